"""Damage and death."""

from gymcraft.world.compiling import kernel
from gymcraft.world.events import report
from gymcraft.world.state import HURT, KILLED, Entity, World

HURT_COOLDOWN = 10


@kernel
def hurt(w: World, e: Entity, damage: float, attacker: int) -> None:
    """For half a second after a blow, only what a harder one adds to it counts."""
    if e.health <= 0 or (e.hurt_cooldown > 0 and damage <= e.last_damage):
        return
    if e.hurt_cooldown == 0:
        e.hurt_cooldown, e.last_damage = HURT_COOLDOWN, 0.0
    e.health = max(0.0, e.health - (damage - e.last_damage))
    e.last_damage = damage
    report(w, HURT, e.type, attacker, e.id)
    if e.health <= 0:
        report(w, KILLED, e.type, attacker, e.id)
