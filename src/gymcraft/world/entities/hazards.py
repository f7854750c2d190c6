"""Drowning, suffocation, lava, fire, cactus and sunlight. Fall damage is in physics/movement.py."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.blocks.light import is_sunny, sees_sky
from gymcraft.world.entities.health import (
    HEAD,
    has_effects,
    hurt,
    hurt_with_armor,
    tick_effects,
)
from gymcraft.world.state.records import FIRE_RESISTANCE, NONE, WATER_BREATHING, Entity, World
from gymcraft.world.state.rng import next_float
from gymcraft.world.tables.schema import CUBE, FIRE, HAZARDS, PRICKLY

MAX_AIR = 300


@kernel
def is_unaffected_in_shade(e: Entity) -> bool:
    active = e.touching & (HAZARDS | CUBE) | e.breath_used | e.fire_ticks | e.mind.cooldown
    return active == 0 and not has_effects(e)


@kernel
def is_unaffected(w: World, e: Entity) -> bool:
    """Whether `tick_hazards` would change nothing."""
    return is_unaffected_in_shade(e) and not w.tables.entities[e.type].burns_by_day


@kernel
def _tick_air(w: World, e: Entity) -> None:
    can_breathe = w.tables.entities[e.type].breathes_water or e.effect_levels[WATER_BREATHING] > 0
    e.breath_used = (
        e.breath_used + 1 if e.water_depth > e.eye_height and not can_breathe else max(0, e.breath_used - 4)
    )
    if e.breath_used >= MAX_AIR + 20:
        e.breath_used = MAX_AIR
        if not e.player or w.header.settings.drowning_damage:
            hurt(w, e, 2.0, 0)


@kernel
def _is_in_wall(w: World, e: Entity) -> bool:
    """Whether its eyes are in an opaque block. Glass and leaves suffocate nobody."""
    half, y = 0.4 * e.width, math.floor(e.y + e.eye_height)
    for x in range(math.floor(e.x - half), math.floor(e.x + half) + 1):
        for z in range(math.floor(e.z - half), math.floor(e.z + half) + 1):
            if block_of(w, state_at(w, x, y, z)).opaque:
                return True
    return False


@kernel
def _is_outdoors(w: World, e: Entity) -> bool:
    return sees_sky(w, math.floor(e.x), math.floor(e.y + e.eye_height), math.floor(e.z))


@kernel
def burns_in_the_sun(w: World, e: Entity) -> bool:
    """Whether it is undead, has no helmet and stands under the open sky."""
    if not w.tables.entities[e.type].burns_by_day:
        return False
    return (e.inventory == NONE or w.containers[e.inventory].slots[HEAD].item == 0) and _is_outdoors(w, e)


@kernel
def _tick_fire(w: World, e: Entity) -> None:
    kind, in_lava = w.tables.entities[e.type], e.lava_depth > 0
    if in_lava or e.touching & FIRE or (is_sunny(w) and burns_in_the_sun(w, e) and next_float(w) < 0.04):
        e.fire_ticks = max(e.fire_ticks, 300 if in_lava else 160)
    if e.fire_ticks == 0:
        return
    is_spared = e.player != 0 and not w.header.settings.fire_damage
    if not (is_spared or kind.fire_immune or e.effect_levels[FIRE_RESISTANCE] > 0):
        if in_lava or e.touching & FIRE:
            hurt_with_armor(w, e, 4.0 if in_lava else 1.0, 0)
        elif e.fire_ticks % 20 == 0 and e.water_depth == 0:
            hurt(w, e, 1.0, 0)
    doused = kind.fire_immune or e.water_depth > 0 or (w.header.raining and _is_outdoors(w, e))
    e.fire_ticks = 0 if doused else e.fire_ticks - 1


@kernel
def tick_hazards(w: World, e: Entity) -> None:
    e.mind.cooldown = max(0, e.mind.cooldown - 1)
    _tick_air(w, e)
    _tick_fire(w, e)
    if e.touching & CUBE and _is_in_wall(w, e):
        hurt(w, e, 1.0, 0)
    if e.touching & PRICKLY:
        hurt_with_armor(w, e, 1.0, 0)
    if has_effects(e):
        tick_effects(w, e)
