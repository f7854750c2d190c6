"""Digging where the model says: a block that it has seen, or a short tunnel or stairs in a direction."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from gymcraft.agents import skills
from gymcraft.agents.assisted.footpaths import find_path, follow
from gymcraft.agents.block_kinds import has_collision
from gymcraft.agents.body import Body, Skill, SkillError, coordinates, noops
from gymcraft.agents.planning.heuristics import FALLING_BLOCKS, FILLERS, LAVA
from gymcraft.agents.planning.recipe_index import HAND
from gymcraft.agents.skills.digging import PICK_UP_REACH, break_action, filler, place_action, seconds_to_dig
from gymcraft.agents.skills.gathering import pick_up
from gymcraft.agents.skills.menus import equip_actions
from gymcraft.agents.skills.travelling import approach, is_underground
from gymcraft.agents.skills.walking import REACH, check_in_world, is_near, move_action, walk_action
from gymcraft.agents.view.blocks import is_rubble
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell, Point, above, beside, bottom_centre, flat_distance

DIRECTIONS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
SLOPES = {"down": -1, "up": 1}

_BESIDE = 1.35  # from here a fresh drop can be taken at once
_VEIN_RANGE, _FIELD_RANGE = 5, 10  # from the first block, for solid blocks and for plants
_NEARBY = 6
_SHORT_SEARCH, _LONG_SEARCH = 150, 1500  # cells of floor
_UNDER_WATER = 5  # times as slow
_CHEAP_TOOLS = ("minecraft:stone_", "minecraft:wooden_")
_MAX_DIGS = 12  # for one step forward, since sand and gravel fall
_MAX_WALKS = 3
_FALL_TICKS = 4
_ENOUGH_RUBBLE = 64


def dig(body: Body, x: int, y: int, z: int, count: int) -> Skill[str]:
    """Digs a block, and then the nearest of its kind around it."""
    memory, first = body.memory, (x, y, z)
    if (block := memory.block_at(first)) is None:
        raise SkillError(f"you have seen no block at {x} {y} {z}")
    if (kind := body.rules.blocks.get(block)) and kind.hardness < 0:
        raise SkillError(f"{short(block)} cannot be broken")
    known, spread = (memory.blocks, _VEIN_RANGE) if has_collision(block) else (memory.plants, _FIELD_RANGE)
    is_ripe, cell, done = first in memory.ripe, first, 0
    while True:
        try:
            done += yield from _dig_and_collect(body, cell, block)
        except SkillError as error:
            if not done:
                raise
            return f"dug {done} of {count}, then {error}"
        if done == count:
            return ""
        alike = [each for each in known if known[each] == block and (each in memory.ripe) == is_ripe]
        if not (near := [each for each in alike if math.dist(each, first) <= spread]):
            if not done:
                raise SkillError(f"the {short(block)} is gone")
            return f"dug {done}, and you see no more of it there"
        cell = min(near, key=lambda each: (math.dist(each, cell), each))


def tunnel(body: Body, direction: str, steps: int, slope: str = "") -> Skill[None]:
    """Clears the way and takes a step, again and again. It stops at a fluid."""
    (dx, dz), dy = DIRECTIONS[direction], SLOPES.get(slope, 0)
    for done in range(steps):
        x, y, z = body.standing_cell
        try:
            yield from _step_to(body, (x, y, z), (x + dx, y + dy, z + dz))
        except SkillError as error:
            raise type(error)(f"{error}, after {done} of {steps} steps") from None


def _dig_and_collect(body: Body, cell: Cell, block: str) -> Skill[bool]:
    """False if the block is no longer there."""
    yield from skills.check_inventory(body)
    _tool_for(body, block, must_drop=True)  # fails before the walk, not after it
    if body.standing_cell != above(cell):
        yield from _go_into_reach(body, cell)
    before = {stack.entity_id for stack in body.dropped_items()}
    if not (yield from _break(body, [cell], block, must_drop=True)):
        return False
    for stack in body.dropped_items(within=REACH + 2):
        if stack.entity_id not in before:
            with suppress(SkillError):  # the result says what was got
                yield from _fetch(body, stack.entity_id)
    return True


def _go_into_reach(body: Body, cell: Cell) -> Skill[None]:
    if body.memory.in_arena:
        with suppress(SkillError):  # it may be high up, or walled in
            yield from approach(body, cell, _BESIDE)
        yield from approach(body, cell, REACH)
        return
    if (yield from _by_known_floor(body, cell)):
        return
    if not is_underground(body):
        # Any place near it will do. Asked for one that it cannot reach, `move_to` finds the cave below.
        yield from body.attempt(move_action(bottom_centre(cell), REACH - 1))
        if (yield from _by_known_floor(body, cell)):
            return
    if not body.memory.is_building(cell):
        raise SkillError(f"you know no way on foot to {coordinates(cell)}, so dig towards it")
    yield from approach(body, cell, REACH)  # which opens doors


def _by_known_floor(body: Body, cell: Cell) -> Skill[bool]:
    """Goes beside the cell, or else into reach of it. It takes no long way round to get beside a near one."""
    first_search = _LONG_SEARCH if math.dist(body.cell, cell) > _NEARBY else _SHORT_SEARCH
    for within, max_cells in ((_BESIDE, first_search), (REACH, _LONG_SEARCH)):
        if is_near(body.feet, cell, within):
            return True
        path = find_path(body, partial(_is_in_reach, cell, within - 0.3), max_cells)
        if path and (yield from follow(body, path)) and is_near(body.feet, cell, REACH):
            return True
    return False


def _is_in_reach(target: Cell, within: float, spot: Cell) -> bool:
    return is_near(bottom_centre(spot), target, within)


def _fetch(body: Body, entity_id: int) -> Skill[None]:
    """Picks up a fresh drop. For one in the wall, it digs the last step or two."""
    for _ in range(0 if body.memory.in_arena else _MAX_WALKS):
        stack = next((each for each in body.dropped_items() if each.entity_id == entity_id), None)
        if stack is None or flat_distance(body.feet, place := (stack.x, stack.y, stack.z)) < PICK_UP_REACH:
            break
        if path := find_path(body, partial(_is_by_item, place), _SHORT_SEARCH):
            yield from follow(body, path)
            continue
        here = body.standing_cell
        end = min(beside(here), key=lambda side: flat_distance(bottom_centre(side), place))
        if body.memory.is_building(end) or body.memory.is_building(above(end)):
            return
        yield from _step_to(body, here, end)
    if body.memory.in_arena or any(
        each.entity_id == entity_id and flat_distance(body.feet, (each.x, 0, each.z)) < PICK_UP_REACH
        for each in body.dropped_items()
    ):
        yield from pick_up(body, [entity_id])


def _is_by_item(place: Point, spot: Cell) -> bool:
    return flat_distance(bottom_centre(spot), place) < PICK_UP_REACH - 0.35


def _step_to(body: Body, start: Cell, end: Cell) -> Skill[None]:
    memory = body.memory
    check_in_world(body, end)
    way = [above(end), end]
    if end[1] != start[1]:
        way.insert(0, above(end if end[1] < start[1] else start, 2))
    way = [above(start), start, *way]  # sand or gravel may have fallen on the agent
    known_fluids = set(memory.fluids)
    for _ in range(_MAX_WALKS):
        for _ in range(_MAX_DIGS):
            if not (solid := [cell for cell in way if _is_in_the_way(body, cell, start)]):
                break
            block = memory.blocks[solid[0]]
            alike = [cell for cell in solid if memory.blocks[cell] == block]
            yield from _break(body, alike, block, must_drop=block.endswith("_ore"))
            _stop_at_fluid(body, way, known_fluids)
        _stop_at_fluid(body, [*way, above(end, -1)], known_fluids)
        landing = yield from _landing(body, start, end)
        fall = noops(_FALL_TICKS * (start[1] - landing[1]))
        yield from body.attempt(walk_action(landing), *fall, seconds=3)
        if body.standing_cell[::2] == end[::2]:
            yield from _collect_rubble(body)
            return
    raise SkillError(f"the way to {coordinates(end)} is blocked")


def _is_in_the_way(body: Body, cell: Cell, feet: Cell) -> bool:
    """What the agent stands in, such as a slab, is no obstacle unless it has fallen there."""
    block = body.memory.blocks.get(cell)
    return block is not None and (cell != feet or block in FALLING_BLOCKS)


def _landing(body: Body, start: Cell, end: Cell) -> Skill[Cell]:
    """Where the step ends, which may be one block lower. It bridges a deeper gap."""
    for cell in (end,) if end[1] > start[1] else (end, above(end, -1)):
        if (floor := above(cell, -1)) in body.memory.blocks:
            return cell
        if fluid := body.memory.fluids.get(floor):
            raise SkillError(f"there is {short(fluid)} at {coordinates(floor)}")
    floor, block = above(end, -1), None if body.memory.in_arena else filler(body)
    if not block or (yield from body.attempt(place_action(floor, block))):
        raise SkillError(f"there is no floor at {coordinates(floor)} to step on")
    return end


def _stop_at_fluid(body: Body, cells: Sequence[Cell], known: set[Cell]) -> None:
    """Water that the model saw before this step is its own choice."""
    for cell in (each for hole in cells for each in (hole, above(hole), *beside(hole))):
        fluid = body.memory.fluids.get(cell)
        if fluid and (cell not in known or (fluid == LAVA and cell in cells)):
            raise SkillError(f"there is {short(fluid)} at {coordinates(cell)}")


def _break(body: Body, cells: Sequence[Cell], block: str, must_drop: bool) -> Skill[bool]:
    """False if one of the blocks was no longer there."""
    yield from skills.check_inventory(body)
    tool = _tool_for(body, block, must_drop)
    try:
        equipping = equip_actions(body, tool)
    except SkillError:
        raise SkillError("the inventory is too full to change tools, so /drop something") from None
    seconds = _UNDER_WATER * seconds_to_dig(body, cells, tool)
    failure = yield from body.attempt(*equipping, *map(break_action, cells), seconds=seconds)
    if failure and not failure.found_air:
        raise SkillError(failure.description)
    return not failure


def _tool_for(body: Body, block: str, must_drop: bool) -> str:
    """The fastest, except that iron and diamond tools are spared where a cheaper one will do."""
    tools = body.recipes.tools_for(block)
    held = [tool for tool in tools if tool == HAND or body.inventory.counts[tool]]
    if HAND in held:  # shears would drop leaves and grass in place of saplings and seeds
        held = [tool for tool in held if not tool.endswith(("shears", "_sword"))]
    if held:
        return next((tool for tool in held if tool.startswith(_CHEAP_TOOLS)), held[0])
    if must_drop and tools:
        raise SkillError(f"{short(block)} needs {short(tools[-1])} or better")
    return HAND


def _collect_rubble(body: Body) -> Skill[None]:
    """Takes what lies at its feet. Of plain ground it keeps only a stack of each kind to build with."""
    for stack in body.dropped_items(within=3):
        item, inventory = stack.item.item_id, body.inventory
        is_wanted = not is_rubble(item) or (item in FILLERS and inventory.counts[item] < _ENOUGH_RUBBLE)
        is_beside = flat_distance(body.feet, (stack.x, 0, stack.z)) < PICK_UP_REACH - 0.2
        if is_wanted and is_beside:
            with suppress(SkillError):
                yield from pick_up(body, [stack.entity_id])
