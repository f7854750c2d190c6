"""Damage reduction by armour, and knockback."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.entities.health import hurt
from gymcraft.world.inventory.stacks import damage_item
from gymcraft.world.state.records import NONE, Entity, World

FEET, HEAD = 1, 4  # the first and the last armour slot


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
    strength *= 1 - knockback_resistance_of(w, e)
    if strength > 0:
        scale = strength / max(1e-4, math.sqrt(dx * dx + dz * dz))
        e.vx, e.vz = e.vx / 2 + dx * scale, e.vz / 2 + dz * scale
        if e.on_ground:
            e.vy = min(0.4, e.vy / 2 + strength)
