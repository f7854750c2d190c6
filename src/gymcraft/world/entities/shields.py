"""Blocking with a shield."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.entities.lifecycle import end_action
from gymcraft.world.inventory.stacks import damage_item
from gymcraft.world.physics.trigonometry import sin_cos
from gymcraft.world.state.records import BLOCKING, DONE, NO_ITEM, Entity, World

RAISE_TICKS = 5  # until it protects
BLOCK_TICKS = 40  # for whoever cannot hold a button
USING_SPEED = 0.2  # of walking with a raised shield or a drawn bow
_LEAST_WEARING_DAMAGE = 3


@kernel
def block_with_shield(w: World, e: Entity, damage: float, dx: float, dz: float) -> bool:
    """Whether an entity blocks an attack that travels along dx and dz. If so, its shield wears."""
    if e.job.kind != BLOCKING or e.job.strokes < RAISE_TICKS or e.invulnerable:
        return False
    sin, cos = sin_cos(e.yaw)
    shield = w.containers[e.inventory].slots[e.job.slot]
    if shield.item != e.job.target or dz * cos - dx * sin >= 0:
        return False
    if damage >= _LEAST_WEARING_DAMAGE and e.hurt_cooldown == 0:
        damage_item(w, shield, 1 + int(damage))
    return True


@kernel
def tick_holding(w: World, e: Entity) -> bool:
    """One tick of a raised shield or a drawn bow. Returns whether its time is up."""
    job = e.job
    if w.containers[e.inventory].slots[job.slot].item != job.target:
        end_action(e, NO_ITEM)
        return False
    job.strokes += 1
    e.keys.forward, e.keys.left = e.keys.forward * USING_SPEED, e.keys.left * USING_SPEED
    return 0 < job.duration <= job.strokes


@kernel
def tick_blocking(w: World, e: Entity) -> None:
    if tick_holding(w, e):
        end_action(e, DONE)
