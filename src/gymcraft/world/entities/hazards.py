"""Hazards (drowning, lava, fire, cactus, sunlight) and hunger (eating, regeneration, starvation)."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.light import is_night, sees_sky
from gymcraft.world.entities.health import (
    HEAD,
    give_effect,
    has_effects,
    heal,
    hurt,
    hurt_with_armor,
    tick_effects,
)
from gymcraft.world.entities.item_entities import exchange_item
from gymcraft.world.entities.lifecycle import end_action
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import CONSUMED, DONE, FIRE_RESISTANCE, NONE, WATER_BREATHING, Entity, World
from gymcraft.world.state.rng import next_float
from gymcraft.world.tables.schema import FIRE, LAVA, PRICKLY, WATER

MAX_AIR = 300
HAZARDS = WATER | LAVA | FIRE | PRICKLY
MAX_FOOD = 20


@kernel
def is_unaffected(w: World, e: Entity) -> bool:
    """Whether `tick_hazards` would change nothing."""
    active = e.touching & HAZARDS | e.breath_used | e.fire_ticks | e.mind.cooldown
    return active == 0 and not has_effects(e) and not w.tables.entities[e.type].burns_by_day


@kernel
def _tick_air(w: World, e: Entity) -> None:
    can_breathe = w.tables.entities[e.type].breathes_water or e.effect_levels[WATER_BREATHING] > 0
    e.breath_used = (
        e.breath_used + 1 if e.water_depth > e.eye_height and not can_breathe else max(0, e.breath_used - 4)
    )
    if e.breath_used >= MAX_AIR + 20:
        e.breath_used = MAX_AIR
        hurt(w, e, 2.0, 0)


@kernel
def _is_outdoors(w: World, e: Entity) -> bool:
    return sees_sky(w, math.floor(e.x), math.floor(e.y + e.eye_height), math.floor(e.z))


@kernel
def _is_in_the_sun(w: World, e: Entity) -> bool:
    shaded = e.inventory != NONE and w.containers[e.inventory].slots[HEAD].item != 0
    return not (shaded or is_night(w) or w.header.raining) and next_float(w) < 0.04 and _is_outdoors(w, e)


@kernel
def _tick_fire(w: World, e: Entity) -> None:
    kind, in_lava = w.tables.entities[e.type], e.lava_depth > 0
    if in_lava or e.touching & FIRE or (kind.burns_by_day and _is_in_the_sun(w, e)):
        e.fire_ticks = max(e.fire_ticks, 300 if in_lava else 160)
    if e.fire_ticks == 0:
        return
    if not (kind.fire_immune or e.effect_levels[FIRE_RESISTANCE] > 0):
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
    if e.touching & PRICKLY:
        hurt_with_armor(w, e, 1.0, 0)
    if has_effects(e):
        tick_effects(w, e)


@kernel
def tick_eating(w: World, e: Entity) -> None:
    stack = w.containers[e.inventory].slots[e.job.slot]
    food = w.tables.items[stack.item]
    e.job.strokes += 1
    if e.job.strokes < food.eat_ticks:
        return
    if w.header.settings.hunger:
        e.hunger = max(0, e.hunger - food.nutrition)
        e.saturation = min(e.saturation + food.saturation, float(MAX_FOOD - e.hunger))
    if stack.item == w.tables.ids.milk_bucket:
        clear(e.effect_levels)
        clear(e.effect_ticks)
    give_effect(w, e, e.dose, 1.0)
    log_event(w, CONSUMED, stack.item, e.id, 0)
    exchange_item(w, e, stack, food.leftover)
    end_action(e, DONE)


@kernel
def tick_hunger(w: World, e: Entity) -> None:
    """As on normal difficulty, where starvation stops at half a heart."""
    if e.exhaustion > 4:
        e.exhaustion -= 4
        e.hunger = min(MAX_FOOD, e.hunger + (e.saturation <= 0))
        e.saturation = max(0.0, e.saturation - 1)
    heals = 0 < e.health < w.tables.entities[e.type].max_health and e.hunger <= 2
    quickly = heals and e.hunger == 0 and e.saturation > 0
    e.food_timer = e.food_timer + 1 if heals or e.hunger == MAX_FOOD else 0
    if e.food_timer >= (10 if quickly else 80):
        e.food_timer = 0
        if heals:
            effort = min(e.saturation, 6.0) if quickly else 6.0
            heal(w, e, effort / 6)
            e.exhaustion += effort
        elif e.health > 1:
            hurt(w, e, 1.0, 0)
