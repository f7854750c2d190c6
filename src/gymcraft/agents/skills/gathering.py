"""Mining blocks and picking things up."""

import math
from contextlib import suppress

from gymcraft.agents.body import Body, Skill, SkillError, action, short, xyz
from gymcraft.agents.memory import Cell, cell_of, centre, flat_distance
from gymcraft.agents.skills.menus import check_inventory, wielding
from gymcraft.agents.skills.walking import REACH, explore, go_to
from gymcraft.type_info import ACTION_BREAK_BLOCK, ACTION_PICK_UP_ITEM

_PICK_UP_REACH = 1.5
_BESIDE = 1.35  # from here a fresh drop can be taken at once, before it rolls off an edge
_SAFE_FALL = 3


def mine(body: Body, block: str, count: int = 1, tools: tuple[str, ...] | None = None) -> Skill[None]:
    """Mines `count` blocks of a kind and collects what they drop, exploring if it has seen too few."""
    block = body.book.rules.blocks[block].name
    for done in range(count):
        while not (cells := body.memory.find([block])):
            if not (yield from explore(body)):
                raise SkillError(f"found only {done} of {count} {short(block)}")
        yield from mine_at(body, min(cells, key=lambda cell: (_effort(body, cell), cell)), tools)


def mine_at(body: Body, cell: Cell, tools: tuple[str, ...] | None = None) -> Skill[None]:
    """Mines a block that has been seen with the first of `tools` at hand, and collects what it drops."""
    if (block := body.memory.blocks.get(cell)) is None:
        raise SkillError(f"no block has been seen at {cell[0]} {cell[1]} {cell[2]}")
    tools = body.book.tools_for(block) if tools is None else tools
    wielding(body.book, (yield from check_inventory(body)), tools)  # fails before the walk, not after it
    try:
        yield from _stand_beside(body, cell)
        taking_tool = wielding(body.book, (yield from check_inventory(body)), tools)
        before = {stack.entity_id for stack in body.dropped_items()}
        yield from body.do(*taking_tool, action(ACTION_BREAK_BLOCK, **xyz(cell)))
    except SkillError:
        body.memory.shun(cell)
        raise
    body.memory.forget(cell)
    for stack in body.dropped_items():
        if stack.entity_id not in before:
            yield from _pick_up(body, stack.entity_id)


def collect(body: Body, item: str) -> Skill[None]:
    """Picks up every stack of `item` in sight."""
    item = body.book.rules.items[item].name
    if not (stacks := [each.entity_id for each in body.dropped_items() if each.item.item_id == item]):
        raise SkillError(f"no dropped {short(item)} is in sight")
    for entity_id in stacks:
        yield from _pick_up(body, entity_id)


def _effort(body: Body, cell: Cell) -> float:
    """Near blocks first; last those in the floor, and those whose drop might fall."""
    below = cell[0], cell[1] - 1, cell[2]
    risk = 8 * (cell[1] < body.cell[1]) + 4 * (not body.memory.has_ground(below, _SAFE_FALL))
    return math.dist(body.feet, centre(cell)) + risk


def _stand_beside(body: Body, cell: Cell) -> Skill[None]:
    try:
        yield from go_to(body, cell, _BESIDE)
    except SkillError:  # it may be walled in
        yield from go_to(body, cell, REACH)


def _pick_up(body: Body, entity_id: int) -> Skill[None]:
    try:
        if _is_out_of_safe_reach(body, entity_id):
            stack = next(each for each in body.dropped_items() if each.entity_id == entity_id)
            with suppress(SkillError):  # on the way it may have come to rest
                yield from go_to(body, cell_of((stack.x, stack.y, stack.z)), _PICK_UP_REACH)
        if _is_out_of_safe_reach(body, entity_id):
            raise SkillError("the item is not over any floor that has been seen")
        if any(each.entity_id == entity_id for each in body.dropped_items()):  # else merged, or gone
            yield from body.do(action(ACTION_PICK_UP_ITEM, entity_id=entity_id))
    except SkillError:
        body.abandoned_items.add(entity_id)
        raise


def _is_out_of_safe_reach(body: Body, entity_id: int) -> bool:
    """The action walks to the item by itself, and would follow it over an edge."""
    places = [(each.x, each.y, each.z) for each in body.dropped_items() if each.entity_id == entity_id]
    return any(
        flat_distance(body.feet, place) > _PICK_UP_REACH
        and not body.memory.has_ground(cell_of(place), _SAFE_FALL)
        for place in places
    )
