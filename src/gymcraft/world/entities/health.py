"""Health and damage: armour, invulnerability ticks, knockback, healing and status (potion) effects."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import is_zero
from gymcraft.world.inventory.stacks import damage_item
from gymcraft.world.state.entity_index import find_player
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import (
    HURT,
    IDLE,
    INSTANT_DAMAGE,
    INSTANT_HEALTH,
    KILLED,
    MAX_EFFECTS,
    NONE,
    POISON,
    REGENERATION,
    RESISTANCE,
    SLEEPING,
    WOKEN,
    Entity,
    World,
)
from gymcraft.world.state.resting import wake_all
from gymcraft.world.tables.schema import EffectInstance

HURT_COOLDOWN = 10
FEET, HEAD = 1, 4  # the first and the last armour slot


@kernel
def hurt(w: World, e: Entity, damage: float, attacker: int) -> bool:
    """Returns whether it is a new hit. For 10 ticks after one, only damage in excess of it counts."""
    wake_all(w)
    is_new_hit = e.hurt_cooldown == 0
    if e.health <= 0 or e.invulnerable or damage <= (0.0 if is_new_hit else e.last_damage):
        return False
    by_player = find_player(w, attacker) != NONE
    if e.player and by_player and not w.header.settings.pvp and attacker != e.id:
        return False
    if is_new_hit:
        e.hurt_cooldown, e.last_damage = HURT_COOLDOWN, 0.0
    if is_new_hit or by_player or e.player:  # goals and advancements count each of a player's hits
        log_event(w, HURT, e.type, attacker, e.id)
    taken = (damage - e.last_damage) * max(0.0, 1 - 0.2 * e.effect_levels[RESISTANCE])
    e.health = e.health - taken if e.health - taken > 1e-6 else 0.0
    e.last_damage, e.mind.provoked = damage, True
    e.mind.in_love = False
    if e.job.kind == SLEEPING:
        e.job.kind, e.job.outcome = IDLE, WOKEN
    if attacker != 0:
        e.mind.attacker = attacker
    if e.health <= 0:
        log_event(w, KILLED, e.type, attacker, e.id)
    return is_new_hit


@kernel
def heal(w: World, e: Entity, amount: float) -> None:
    if e.health > 0:
        e.health = min(e.health + amount, w.tables.entities[e.type].max_health)


@kernel
def hurt_with_armor(w: World, e: Entity, damage: float, attacker: int) -> bool:
    """Returns whether it counts as a new hit."""
    armor, toughness = w.tables.entities[e.type].armor, 0.0
    slots = range(FEET, HEAD + 1 if e.inventory != NONE else 0)
    for slot in slots:
        piece = w.tables.items[w.containers[e.inventory].slots[slot].item]
        armor, toughness = armor + piece.armor, toughness + piece.toughness
    protection = min(20.0, max(armor / 5, armor - damage / (2 + toughness / 4)))
    if not hurt(w, e, damage * (1 - protection / 25), attacker):
        return False
    e.exhaustion += 0.1
    for slot in slots:
        damage_item(w, w.containers[e.inventory].slots[slot], max(1, int(damage / 4)))
    return True


@kernel
def knockback_resistance_of(w: World, e: Entity) -> float:
    """From 0 to 1, where 1 means no knockback at all."""
    resistance = w.tables.entities[e.type].knockback_resistance
    for slot in range(FEET, HEAD + 1 if e.inventory != NONE else 0):
        resistance += w.tables.items[w.containers[e.inventory].slots[slot].item].knockback_resistance
    return min(resistance, 1.0)


@kernel
def knock_back(w: World, e: Entity, strength: float, dx: float, dz: float) -> None:
    wake_all(w)
    strength *= 1 - knockback_resistance_of(w, e)
    if strength > 0:
        scale = strength / max(1e-4, math.sqrt(dx * dx + dz * dz))
        e.vx, e.vz = e.vx / 2 + dx * scale, e.vz / 2 + dz * scale
        if e.on_ground:
            e.vy = min(0.4, e.vy / 2 + strength)


@kernel
def has_effects(e: Entity) -> bool:
    return not is_zero(e.effect_levels)


@kernel
def give_effect(w: World, e: Entity, given: EffectInstance, strength: float) -> None:
    """`strength` is below 1 for a splash. A weaker or shorter effect does not replace the current one."""
    wake_all(w)
    effect, undead = given.effect, w.tables.entities[e.type].undead
    if given.level == 0 or (undead and (effect == POISON or effect == REGENERATION)):  # noqa: SIM109
        return
    ticks, level = int(given.ticks * strength + 0.5), e.effect_levels[effect]
    if effect == INSTANT_HEALTH or effect == INSTANT_DAMAGE:  # noqa: SIM109
        if (effect == INSTANT_HEALTH) != undead:
            heal(w, e, int((2 << given.level) * strength + 0.5))
        else:
            hurt(w, e, int((3 << given.level) * strength + 0.5), 0)
    elif ticks > 0 and (
        given.level > level or (given.level == level and 0 <= e.effect_ticks[effect] < ticks)
    ):
        e.effect_levels[effect], e.effect_ticks[effect] = given.level, ticks


@kernel
def _is_due(e: Entity, effect: int, period: int) -> bool:
    level, ticks = e.effect_levels[effect], e.effect_ticks[effect]
    return level > 0 and (ticks if ticks > 0 else e.age) % max(1, period >> min(level - 1, 8)) == 0


@kernel
def tick_effects(w: World, e: Entity) -> None:
    """Speed, strength and resistance are read by the code that they affect."""
    if _is_due(e, REGENERATION, 50):
        heal(w, e, 1.0)
    if _is_due(e, POISON, 25) and e.health > 1:
        hurt(w, e, 1.0, 0)
    for effect in range(MAX_EFFECTS):
        e.effect_ticks[effect] -= e.effect_ticks[effect] > 0
        if e.effect_ticks[effect] == 0:
            e.effect_levels[effect] = 0
