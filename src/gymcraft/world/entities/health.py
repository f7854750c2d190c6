"""Health: taking damage, invulnerability ticks, death and healing."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import HURT, KILLED, RESISTANCE, Entity, World

HURT_COOLDOWN = 10


@kernel
def hurt(w: World, e: Entity, damage: float, attacker: int) -> bool:
    """Returns whether it is a new hit. For 10 ticks after one, only damage in excess of it counts."""
    is_new_hit = e.hurt_cooldown == 0
    if e.health <= 0 or e.invulnerable or damage <= (0.0 if is_new_hit else e.last_damage):
        return False
    if is_new_hit:
        e.hurt_cooldown, e.last_damage = HURT_COOLDOWN, 0.0
    taken = (damage - e.last_damage) * max(0.0, 1 - 0.2 * e.effect_levels[RESISTANCE])
    e.health = e.health - taken if e.health - taken > 1e-6 else 0.0
    e.last_damage, e.mind.provoked = damage, True
    if attacker != 0:
        e.mind.attacker = attacker
    log_event(w, HURT, e.type, attacker, e.id)
    if e.health <= 0:
        log_event(w, KILLED, e.type, attacker, e.id)
    return is_new_hit


@kernel
def heal(w: World, e: Entity, amount: float) -> None:
    if e.health > 0:
        e.health = min(e.health + amount, w.tables.entities[e.type].max_health)
