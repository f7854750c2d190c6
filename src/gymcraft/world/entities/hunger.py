"""Hunger: eating and drinking, saturation, exhaustion, natural regeneration and starvation."""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.entities.health import (
    give_effect,
    heal,
    hurt,
)
from gymcraft.world.entities.item_entities import exchange_item
from gymcraft.world.entities.lifecycle import end_action
from gymcraft.world.state.entity_index import is_creative
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import CONSUMED, DONE, NO_ITEM, Entity, World

MAX_FOOD = 20


@kernel
def tick_eating(w: World, e: Entity) -> None:
    stack = w.containers[e.inventory].slots[e.job.slot]
    if stack.item != e.job.target:
        end_action(e, NO_ITEM)
        return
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
    if not is_creative(w, e):
        exchange_item(w, e, stack, food.leftover)
    end_action(e, DONE)


@kernel
def tick_hunger(w: World, e: Entity) -> None:
    """As on normal difficulty, where starvation stops at half a heart."""
    if e.invulnerable:
        e.exhaustion = 0.0
    if e.exhaustion > 4:
        e.exhaustion -= 4
        e.hunger = min(MAX_FOOD, e.hunger + (e.saturation <= 0))
        e.saturation = max(0.0, e.saturation - 1)
    heals = 0 < e.health < w.tables.entities[e.type].max_health and e.hunger <= 2
    heals &= w.header.settings.natural_regeneration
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
