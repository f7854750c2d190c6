"""Mining blocks and picking things up."""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from heapq import nsmallest
from itertools import filterfalse

from gymcraft.agents.block_kinds import is_built
from gymcraft.agents.body import Body, Skill, SkillError, action, coordinates, target_of
from gymcraft.agents.planning.heuristics import FLUIDS, is_common
from gymcraft.agents.planning.recipe_index import HAND
from gymcraft.agents.skills.digging import PICK_UP_REACH, break_action, plug_leaks, seconds_to_dig, uses_left
from gymcraft.agents.skills.menus import check_inventory, equip_actions, first_held
from gymcraft.agents.skills.prospecting import look_for
from gymcraft.agents.skills.travelling import approach, travel_until
from gymcraft.agents.skills.walking import REACH, check_in_world, go_to, is_near, watch
from gymcraft.rules.ids import short
from gymcraft.type_info import ACTION_PICK_UP_ITEM
from gymcraft.util.geometry import Cell, Point, above, beside, cell_of, centre, flat_distance

_BESIDE = 1.35  # from here a fresh drop can be taken at once, before it rolls off an edge
_SAFE_FALL = 3
_SHORTLIST = 40
_NOT_MINED = (*FLUIDS, "minecraft:air", "minecraft:cave_air", "minecraft:void_air", "minecraft:bubble_column")


def mine(
    body: Body, block: str, count: int = 1, tools: tuple[str, ...] | None = None, search: bool = True
) -> Skill[None]:
    """Mines `count` blocks of a kind or a `#tag`, and collects what they drop.

    With too few seen, it searches or stops.
    """
    memory, blocks, done = body.memory, _breakable(body, block), 0
    while done < count:
        yield from check_inventory(body)
        blocks = _harvestable(body, blocks, tools)
        if search and len(memory.find(blocks)) < count - done:
            yield from watch(body, filterfalse(is_common, blocks))
        if cells := memory.find(blocks):
            cells = nsmallest(_SHORTLIST, sorted(cells), key=partial(math.dist, body.cell))
            cells.sort(key=partial(_effort, body))
            done += yield from mine_some(body, cells, 1 if memory.in_arena else count - done, tools)
        elif not search:
            return
        elif not (yield from look_for(body, blocks, partial(_is_search_over, body, blocks, tools))):
            raise SkillError(f"found only {done} of {count} {short(block)}")


def mine_at(body: Body, cell: Cell, tools: tuple[str, ...] | None = None) -> Skill[None]:
    """Mines a block that has been seen with the first of `tools` at hand, and collects what it drops."""
    check_in_world(body, cell)
    if not (block := body.memory.block_at(cell)):
        raise SkillError(f"no block has been seen at {coordinates(cell)}")
    if block in body.rules.blocks:
        _breakable(body, block)
    yield from mine_some(body, [cell], 1, tools)


def collect(body: Body, item: str, within: float = math.inf) -> Skill[None]:
    """Picks up every stack of an item or a `#tag` in sight."""
    items = body.recipes.members(item)
    if not (stacks := [each.entity_id for each in body.dropped_items(within) if each.item.item_id in items]):
        raise SkillError(f"no dropped {short(item)} is in sight")
    yield from pick_up(body, stacks)


def _breakable(body: Body, name: str) -> list[str]:
    """The blocks to mine for a name. Of a tag, it leaves out building blocks if there are others."""
    blocks = [block for block in body.recipes.block_members(name) if block not in _NOT_MINED]
    if not (blocks := [block for block in blocks if body.rules.blocks[block].hardness >= 0]):
        raise SkillError(f"{short(name)} cannot be broken")
    return list(filterfalse(is_built, blocks)) or blocks


def _harvestable(body: Body, blocks: list[str], tools: tuple[str, ...] | None) -> list[str]:
    """The blocks that a held tool gets drops from. Fails if there are none."""
    held = [block for block in blocks if _has_tool(body, tools or body.recipes.tools_for(block))]
    if not held:
        first_held(body.inventory, tools or body.recipes.tools_for(blocks[0]))
    return held


def _has_tool(body: Body, tools: tuple[str, ...]) -> bool:
    return any(tool == HAND or body.inventory.counts[tool] for tool in tools)


def _is_search_over(body: Body, blocks: list[str], tools: tuple[str, ...] | None) -> bool:
    """A search also ends when the tunnel has worn out the last tool that could mine the find."""
    if any(map(body.memory.count, blocks)):
        return True
    needed = (tools or body.recipes.tools_for(block) for block in blocks)
    return body.inventory.visible and not any(_has_tool(body, each) for each in needed)


def mine_some(body: Body, cells: list[Cell], limit: int, tools: tuple[str, ...] | None = None) -> Skill[int]:
    """Goes to the first of `cells`, and mines it and any others then in reach. Returns how many."""
    memory, block = body.memory, body.memory.block_at(cells[0]) or ""
    tools = body.recipes.tools_for(block) if tools is None else tools
    first_held((yield from check_inventory(body)), tools)  # fails before the walk, not after it
    try:
        yield from _stand_beside(body, cells[0])
    except SkillError:
        memory.blacklist(cells[0])
        raise
    tool = first_held((yield from check_inventory(body)), tools)
    others = [cell for cell in cells[1:] if is_near(body.feet, cell, _BESIDE) and not _is_risky(body, cell)]
    chosen = [cell for cell in (cells[0], *others) if memory.block_at(cell) == block]
    if not (chosen := chosen[: min(limit, uses_left(body, tool))]):  # it was dug on the way
        return 0
    before = {stack.entity_id for stack in body.dropped_items()}
    actions = *equip_actions(body, tool), *map(break_action, chosen)
    if failure := (yield from body.attempt(*actions, seconds=seconds_to_dig(body, chosen, tool))):
        if not failure.found_air:
            memory.blacklist(cells[0])
            raise SkillError(failure.description)
        chosen = chosen[: chosen.index(target_of(failure.action))]  # it has decayed or fallen
    yield from plug_leaks(body, chosen)
    kind, items = body.rules.blocks.get(block), body.rules.items
    drops = {items[each.item].name for drop in (kind.drops if kind else ()) for each in drop.outcomes}
    fresh = [stack for stack in body.dropped_items() if stack.entity_id not in before]
    yield from pick_up(body, [stack.entity_id for stack in fresh if stack.item.item_id in drops])
    return len(chosen)


def _is_risky(body: Body, cell: Cell) -> bool:
    return cell[1] < body.cell[1] or body.memory.is_wet(cell)


def _effort(body: Body, cell: Cell) -> float:
    """A sort key: near blocks first, and last those in the floor, by a fluid, or whose drop might fall."""
    memory = body.memory
    if memory.in_arena:
        risk = 8 * (cell[1] < body.cell[1]) + 4 * (not memory.has_ground(above(cell, -1), _SAFE_FALL))
    else:
        climb = max(0, cell[1] - body.cell[1] - 4, body.cell[1] - cell[1])
        risk = 2 * climb + 8 * memory.is_wet(cell) + 3 * (above(cell) in memory.trail)
        risk += 32 * any(map(memory.is_building, beside(cell)))  # it may be a post of a house
    return math.dist(body.feet, centre(cell)) + risk


def _stand_beside(body: Body, cell: Cell) -> Skill[None]:
    try:
        yield from approach(body, cell, _BESIDE)
    except SkillError:  # it may be walled in
        yield from approach(body, cell, REACH)


def pick_up(body: Body, entity_ids: Iterable[int]) -> Skill[None]:
    """Picks up dropped items. Those within reach are taken in a single step."""
    left = list(entity_ids)
    # An item without a position has merged with another, or is gone.
    while places := {each: place for each in left if (place := _item_position(body, each))}:
        in_reach = [each for each, place in places.items() if flat_distance(body.feet, place) < PICK_UP_REACH]
        taken = in_reach or [next(iter(places))]
        left = [each for each in places if each not in taken]
        try:
            if not in_reach:
                yield from _approach_item(body, taken[0], places[taken[0]])
            actions = [
                action(ACTION_PICK_UP_ITEM, entity_id=each) for each in taken if _item_position(body, each)
            ]
            failure = (yield from body.attempt(*actions, seconds=10)) if actions else None
            if failure and len(taken) == 1:
                raise SkillError(failure.description)
        except SkillError:
            body.abandoned_items.update(taken)
            raise


def _approach_item(body: Body, entity_id: int, place: Point) -> Skill[None]:
    """Approaches an item. `pick_up_item` walks too, but would follow it over an edge, and cannot dig."""

    def is_safe() -> bool:
        now = _item_position(body, entity_id)
        if now is None or flat_distance(body.feet, now) <= PICK_UP_REACH:
            return True
        return body.memory.in_arena and body.memory.has_ground(cell_of(now), _SAFE_FALL)

    if not body.memory.in_arena:
        yield from travel_until(body, (cell_of(place)[0], body.cell[1], cell_of(place)[2]), is_safe)
    elif not is_safe():
        with suppress(SkillError):  # on the way it may have come to rest
            yield from go_to(body, cell_of(place), PICK_UP_REACH)
        if not is_safe():
            raise SkillError("the item is not over any floor that has been seen")


def _item_position(body: Body, entity_id: int) -> Point | None:
    return next(
        ((each.x, each.y, each.z) for each in body.dropped_items() if each.entity_id == entity_id), None
    )
