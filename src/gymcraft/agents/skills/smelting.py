"""Smelting in a furnace."""

import math

from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.planning.recipe_index import FURNACE, Smelting
from gymcraft.agents.skills.menus import (
    SlotMove,
    check_inventory,
    moves_to_slot,
    open_own_menu,
    slot_action,
    slot_with_room,
)
from gymcraft.agents.skills.placing import open_station
from gymcraft.agents.skills.surviving import wait
from gymcraft.rules.ids import short

_INPUT, _FUEL, _OUTPUT = range(3)


def smelt(body: Body, item: str, count: int = 1) -> Skill[None]:
    """Makes `count` more of an item or a `#tag` from the inventory, walking to a furnace or placing one."""
    if not (
        ways := [each for member in body.recipes.members(item) for each in body.recipes.smeltings(member)]
    ):
        raise SkillError(f"no smelting recipe makes {short(item)}")
    held = (yield from check_inventory(body)).counts
    yield from follow_smelting(body, max(ways, key=lambda way: max(held[each] for each in way.inputs)), count)


def follow_smelting(body: Body, way: Smelting, times: int) -> Skill[None]:
    most = body.recipes.stack_size(way.item)
    for start in range(0, times, most):
        yield from _smelt_stack(body, way, min(most, times - start))


def _smelt_stack(body: Body, way: Smelting, times: int) -> Skill[None]:
    held = (yield from check_inventory(body)).counts
    raw = max(way.inputs, key=held.__getitem__)
    pieces = {fuel: math.ceil(times * way.ticks / body.recipes.burn_ticks(fuel)) for fuel in way.fuels}
    fuel = max(pieces, key=lambda fuel: held[fuel] / pieces[fuel])
    lacks = {raw: times - held[raw], fuel: pieces[fuel] - held[fuel]}
    lacks[FURNACE] = not (held[FURNACE] or body.memory.count(FURNACE))
    if missing := [f"{count:d} {short(item)}" for item, count in lacks.items() if count > 0]:
        raise SkillError(f"cannot smelt {short(way.item)}: missing {', '.join(missing)}")
    yield from _empty_furnace(body)
    inventory = body.inventory
    left = {slot.slot_id: slot.item.count for slot in inventory.own}
    moves = list(moves_to_slot(inventory, left, raw, times, inventory.container[_INPUT].slot_id))
    moves += moves_to_slot(inventory, left, fuel, pieces[fuel], inventory.container[_FUEL].slot_id)
    yield from body.do(slot_action(inventory, moves))
    yield from wait(body, times * way.ticks + 2)  # the menu shows no progress
    before = (yield from check_inventory(body)).counts[way.item]
    yield from _empty_furnace(body)
    yield from body.do(open_own_menu())  # the next furnace may be another
    if (made := body.inventory.counts[way.item] - before) < times:
        raise SkillError(f"the furnace made only {made} of {times} {short(way.item)}")


def _empty_furnace(body: Body) -> Skill[None]:
    if body.inventory.menu_type != FURNACE:
        yield from open_station(body, FURNACE)
    for index in (_OUTPUT, _INPUT, _FUEL):
        inventory = body.inventory
        if len(inventory.container) <= _OUTPUT:
            raise SkillError("the furnace's menu is not open")
        if (stack := inventory.container[index].item).count:
            target = slot_with_room(body, stack.item_id, stack.count)
            move = SlotMove(inventory.container[index].slot_id, target, stack.count)
            yield from body.do(slot_action(inventory, [move]))
