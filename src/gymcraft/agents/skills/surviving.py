"""What long skills do between their steps to stay alive: get out of the water, hit back, and eat."""

import math

from gymcraft.agents.body import Body, Skill, action
from gymcraft.agents.lore import UNSAFE_FOOD
from gymcraft.agents.memory import Cell, above
from gymcraft.agents.skills.fighting import fight
from gymcraft.agents.skills.menus import check_inventory
from gymcraft.agents.skills.walking import walking
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.type_info import ACTION_NOOP, ACTION_SET_ATTACK_TARGET, ACTION_USE_ITEM

_HUNGRY = 17  # with less than 18, wounds do not heal
_TOO_CLOSE = 3.0
_IGNORE_TICKS = 200
_SHORES = 4  # to try
_LONGEST_WAIT, _WARY_WAIT = 400, 20
_NOOP = action(ACTION_NOOP)


def stay_alive(body: Body, is_safe: bool = False) -> Skill[None]:
    """Takes no step unless the agent is out of its depth, under attack, or hungry with food at hand."""
    yield from _get_ashore(body)
    while not is_safe and ACTION_SET_ATTACK_TARGET in body.offered and (threat := _threat(body)):
        if not (yield from fight(body, threat.entity_id)):
            body.ignored_mobs[threat.entity_id] = body.tick + _IGNORE_TICKS
    if body.food <= _HUNGRY:
        yield from eat(body)


def eat(body: Body) -> Skill[bool]:
    """Eats the most filling thing that it holds. False if there is none."""
    inventory, items = (yield from check_inventory(body)), body.book.rules.items
    foods = {item: known.food for item in inventory.counts if (known := items.get(item))}
    filling = {item: food.nutrition for item, food in foods.items() if food and item not in UNSAFE_FOOD}
    if not filling:
        return False
    slot = inventory.holding(max(filling, key=filling.__getitem__))[0]
    return not (yield from body.attempt(action(ACTION_USE_ITEM, slot_id=slot.slot_id)))


def wait(body: Body, ticks: int, is_safe: bool = False) -> Skill[None]:
    """Lets time pass, and looks up more often when monsters are about, unless it `is_safe` from them."""
    end = body.tick + ticks
    while (left := end - body.tick) > 0:
        is_wary = not is_safe and any(mob.hostile for mob in body.mobs())
        yield from body.do(*[_NOOP] * min(left, _WARY_WAIT if is_wary else _LONGEST_WAIT))
        yield from stay_alive(body, is_safe)


def _get_ashore(body: Body) -> Skill[None]:
    """One who does not swim sinks."""
    memory, tried = body.memory, set[Cell]()
    while len(tried) < _SHORES and _is_out_of_depth(body):
        here = body.cell
        near = (*memory.spots_around(here, 4, range(-1, 7)), *filter(memory.can_stand, memory.trail))
        dry = [spot for spot in near if spot not in tried and not memory.is_wet(above(spot))]
        if not dry:
            return
        tried.add(shore := min(dry, key=lambda spot: math.dist(spot, here)))
        yield from body.attempt(walking(shore), seconds=4 + math.dist(shore, here))


def _is_out_of_depth(body: Body) -> bool:
    me, memory, here = body.me, body.memory, body.cell
    return me.in_lava or (me.in_water and (above(here, -1) in memory.fluids or memory.is_wet(above(here))))


def _threat(body: Body) -> ProtoEntityView | None:
    was_hurt, body.last_health = body.me.health < body.last_health, body.me.health
    for mob in body.mobs():
        if mob.hostile and body.ignored_mobs.get(mob.entity_id, 0) <= body.tick:
            return mob if mob.distance <= _TOO_CLOSE or was_hurt else None
    return None
