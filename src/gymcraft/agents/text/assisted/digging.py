"""Digging a block that the model has seen, and fetching its drops."""

import math
from contextlib import suppress
from functools import partial

from gymcraft.agents import skills
from gymcraft.agents.block_kinds import has_collision
from gymcraft.agents.body import Body, Skill, SkillError, coordinates
from gymcraft.agents.skills.digging import PICK_UP_REACH
from gymcraft.agents.skills.doors import walk_with_doors
from gymcraft.agents.skills.footpaths import find_path, follow, path_into_reach
from gymcraft.agents.skills.gathering import pick_up
from gymcraft.agents.skills.travelling import approach, walk_directly
from gymcraft.agents.skills.walking import REACH, is_near, is_underground
from gymcraft.agents.text.assisted.breaking import break_blocks, tool_for
from gymcraft.agents.text.assisted.tunnels import step_to
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell, Point, above, beside, bottom_centre, flat_distance

_BESIDE = 1.35  # from here a fresh drop can be taken at once
_VEIN_RANGE, _FIELD_RANGE = 5, 10  # from the first block, for solid blocks and for plants
_NEARBY = 6
_SHORT_SEARCH, _LONG_SEARCH = 150, 1500  # cells of floor
_MAX_WALKS = 3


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


def _dig_and_collect(body: Body, cell: Cell, block: str) -> Skill[bool]:
    """False if the block is no longer there."""
    yield from skills.check_inventory(body)
    tool_for(body, block, must_drop=True)  # fails before the walk, not after it
    if body.standing_cell != above(cell):
        yield from _go_into_reach(body, cell)
    elif block.endswith("_ore"):  # it steps aside if it can, or a vein would lead down a pit
        yield from _by_known_floor(body, cell)
    before = {stack.entity_id for stack in body.dropped_items()}
    if not (yield from break_blocks(body, [cell], block, must_drop=True)):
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
    if (yield from walk_with_doors(body, partial(_walk_into_reach, body, cell))):
        return
    raise SkillError(f"you know no way on foot to {coordinates(cell)}, so dig towards it")


def _walk_into_reach(body: Body, cell: Cell) -> Skill[bool]:
    if (yield from _by_known_floor(body, cell)):
        return True
    if is_underground(body):
        return False
    # Any place near it will do. Asked for one that it cannot reach, `move_to` finds the cave below.
    yield from walk_directly(body, bottom_centre(cell), REACH - 1)
    return (yield from _by_known_floor(body, cell))


def _by_known_floor(body: Body, cell: Cell) -> Skill[bool]:
    """Goes beside the cell, or else into reach of it. It takes no long way round to get beside a near one."""
    first_search = _LONG_SEARCH if math.dist(body.cell, cell) > _NEARBY else _SHORT_SEARCH
    for within, max_cells in ((_BESIDE, first_search), (REACH, _LONG_SEARCH)):
        if is_near(body.feet, cell, within):
            return True
        path = path_into_reach(body, cell, within, max_cells)
        if path and (yield from follow(body, path)) and is_near(body.feet, cell, REACH):
            return True
    return False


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
        yield from step_to(body, here, end)
    if body.memory.in_arena or any(
        each.entity_id == entity_id and flat_distance(body.feet, (each.x, 0, each.z)) < PICK_UP_REACH
        for each in body.dropped_items()
    ):
        yield from pick_up(body, [entity_id])


def _is_by_item(place: Point, spot: Cell) -> bool:
    return flat_distance(bottom_centre(spot), place) < PICK_UP_REACH - 0.35
