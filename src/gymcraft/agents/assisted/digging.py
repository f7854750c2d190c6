"""Digging where the model says: a block that it has seen, or a short tunnel or stairs in a direction."""

import math
from collections.abc import Sequence
from contextlib import suppress

from gymcraft.agents import skills
from gymcraft.agents.block_kinds import has_collision
from gymcraft.agents.body import Body, Skill, SkillError, action, coordinates, noops
from gymcraft.agents.planning.heuristics import LAVA, is_common
from gymcraft.agents.planning.recipe_index import HAND
from gymcraft.agents.skills.digging import PICK_UP_REACH, break_action, seconds_to_dig
from gymcraft.agents.skills.gathering import pick_up
from gymcraft.agents.skills.menus import equip_actions
from gymcraft.agents.skills.travelling import approach
from gymcraft.agents.skills.walking import REACH, check_in_world, is_near, walk_action
from gymcraft.rules.ids import short
from gymcraft.type_info import ACTION_PICK_UP_ITEM
from gymcraft.util.geometry import Cell, above, beside, flat_distance

DIRECTIONS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
SLOPES = {"down": -1, "up": 1}

_BESIDE = 1.35  # from here a fresh drop can be taken at once
_CLUSTER_RANGE = 4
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
    is_ripe, cell = first in memory.ripe, first
    for done in range(count):
        try:
            yield from _dig_and_collect(body, cell, block)
        except SkillError as error:
            if not done:
                raise
            return f"dug {done} of {count}, then: {error}"
        known = memory.blocks if has_collision(block) else memory.plants
        alike = [each for each in known if known[each] == block and (each in memory.ripe) == is_ripe]
        near = [each for each in alike if math.dist(each, first) <= _CLUSTER_RANGE]
        if done + 1 < count and not near:
            return f"dug {done + 1}, and you see no more of it there"
        cell = min(near, key=lambda each: (math.dist(each, cell), each), default=cell)
    return ""


def tunnel(body: Body, direction: str, steps: int, slope: str = "") -> Skill[None]:
    """Clears the way and takes a step, again and again. It stops at a fluid or a drop."""
    (dx, dz), dy = DIRECTIONS[direction], SLOPES.get(slope, 0)
    for done in range(steps):
        x, y, z = body.standing_cell
        try:
            yield from _step_to(body, (x, y, z), (x + dx, y + dy, z + dz))
        except SkillError as error:
            raise type(error)(f"{error}, after {done} of {steps} steps") from None


def _dig_and_collect(body: Body, cell: Cell, block: str) -> Skill[None]:
    if (kind := body.rules.blocks.get(block)) and kind.hardness < 0:
        raise SkillError(f"{short(block)} cannot be broken")
    yield from skills.check_inventory(body)
    _tool_for(body, block, must_drop=True)  # fails before the walk, not after it
    if body.standing_cell != above(cell):
        with suppress(SkillError):  # it may be high up, or walled in
            yield from approach(body, cell, _BESIDE)
        if not is_near(body.feet, cell, REACH):
            yield from approach(body, cell, REACH)
    before = {stack.entity_id for stack in body.dropped_items()}
    yield from _break(body, [cell], block)
    for stack in body.dropped_items(within=_CLUSTER_RANGE + 2):
        if stack.entity_id not in before:
            with suppress(SkillError):  # the result says what was got
                yield from pick_up(body, [stack.entity_id])


def _step_to(body: Body, start: Cell, end: Cell) -> Skill[None]:
    memory = body.memory
    check_in_world(body, end)
    way = [above(end), end]
    if end[1] != start[1]:
        way.insert(0, above(end if end[1] < start[1] else start, 2))
    known_fluids = set(memory.fluids)
    for _ in range(_MAX_WALKS):
        for _ in range(_MAX_DIGS):
            if not (solid := [cell for cell in way if cell in memory.blocks]):
                break
            block = memory.blocks[solid[0]]
            yield from _break(body, [cell for cell in solid if memory.blocks[cell] == block], block, True)
            _stop_at_fluid(body, way, known_fluids)
        _stop_at_fluid(body, [*way, above(end, -1)], known_fluids)
        landing = _landing(body, start, end)
        fall = noops(_FALL_TICKS * (start[1] - landing[1]))
        yield from body.attempt(walk_action(landing), *fall, seconds=3)
        if body.standing_cell[::2] == end[::2]:
            yield from _collect_rubble(body)
            return
    raise SkillError(f"the way to {coordinates(end)} is blocked")


def _landing(body: Body, start: Cell, end: Cell) -> Cell:
    for cell in (end, above(end, -1))[: 1 if end[1] > start[1] else 2]:
        if (floor := above(cell, -1)) in body.memory.blocks:
            return cell
        if fluid := body.memory.fluids.get(floor):
            raise SkillError(f"there is {short(fluid)} at {coordinates(floor)}")
    raise SkillError(f"there is no floor at {coordinates(above(end, -1))} to step on")


def _stop_at_fluid(body: Body, cells: Sequence[Cell], known: set[Cell]) -> None:
    """Water that the model saw before this step is its own choice."""
    for cell in (each for hole in cells for each in (hole, above(hole), *beside(hole))):
        fluid = body.memory.fluids.get(cell)
        if fluid and (cell not in known or (fluid == LAVA and cell in cells)):
            raise SkillError(f"there is {short(fluid)} at {coordinates(cell)}")


def _break(body: Body, cells: Sequence[Cell], block: str, may_waste: bool = False) -> Skill[None]:
    yield from skills.check_inventory(body)
    tool = _tool_for(body, block, must_drop=not may_waste or block.endswith("_ore"))
    actions = *equip_actions(body, tool), *map(break_action, cells)
    failure = yield from body.attempt(*actions, seconds=5 * seconds_to_dig(body, cells, tool))
    if failure and not (may_waste and failure.found_air):
        raise SkillError(failure.description)


def _tool_for(body: Body, block: str, must_drop: bool) -> str:
    """The fastest, except that iron and diamond tools are spared where a cheaper one will do."""
    tools = body.recipes.tools_for(block)
    held = [tool for tool in tools if tool == HAND or body.inventory.counts[tool]]
    if held:
        return next((tool for tool in held if tool.startswith(_CHEAP_TOOLS) or tool == HAND), held[0])
    if must_drop and tools:
        raise SkillError(f"{short(block)} drops nothing without a {short(tools[-1])} or better")
    return HAND


def _collect_rubble(body: Body) -> Skill[None]:
    """Takes what lies at the agent's feet, but no more than a stack of plain ground."""
    held = body.inventory.counts
    for stack in body.dropped_items(within=3):
        item = stack.item.item_id
        is_rubble = is_common(item) or item.startswith("minecraft:cobble")
        is_wanted = not is_rubble or held[item] < _ENOUGH_RUBBLE
        if not is_wanted or flat_distance(body.feet, (stack.x, 0, stack.z)) >= PICK_UP_REACH - 0.2:
            continue
        if (yield from body.attempt(action(ACTION_PICK_UP_ITEM, entity_id=stack.entity_id), seconds=1)):
            body.abandoned_items.add(stack.entity_id)
