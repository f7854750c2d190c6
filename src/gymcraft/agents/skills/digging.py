"""Helpers for digging: choosing the tool, picking up filler blocks, and plugging leaks."""

import math
from collections.abc import Sequence

from gymcraft.agents.block_kinds import is_furniture
from gymcraft.agents.body import Body, Skill, action, eye_above, xyz
from gymcraft.agents.planning.heuristics import FILLERS
from gymcraft.agents.planning.recipe_index import HAND
from gymcraft.agents.skills.menus import check_inventory
from gymcraft.agents.skills.walking import walk_action
from gymcraft.type_info import ACTION_BREAK_BLOCK, ACTION_PICK_UP_ITEM, ACTION_SET_BLOCK, Action
from gymcraft.util.geometry import Cell, above, beside, centre, flat_distance

PICK_UP_REACH = 1.5
_FILLERS_WANTED = 24
_PLUGGING_STEPS = 4
_LAVA_RANGE = 3  # blocks that it flows
_HARDEST = 5  # obsidian is not worth the time


def break_action(cell: Cell) -> Action:
    return action(ACTION_BREAK_BLOCK, **xyz(cell))


def place_action(cell: Cell, block: str) -> Action:
    return action(ACTION_SET_BLOCK, **xyz(cell), block=block)


def filler(body: Body) -> str | None:
    """The block that the agent can best spare."""
    return next((block for block in FILLERS if body.inventory.counts[block]), None)


def can_dig(body: Body, block: str) -> bool:
    kind = body.rules.blocks.get(block)
    return kind is None or (0 <= kind.hardness <= _HARDEST and not is_furniture(block))


def cheapest_tool(body: Body, cells: Sequence[Cell]) -> str:
    """The slowest tool that harvests the most demanding of these blocks, to save the best tool."""
    held, known = body.inventory.counts, body.memory.blocks
    lists = [body.recipes.tools_for(known[cell]) for cell in cells if cell in known]
    for tools in sorted(lists, key=lambda tools: (HAND in tools, len(tools))):
        if tool := next((tool for tool in reversed(tools) if held[tool]), None):
            return tool
    # A weaker tool of the right kind is faster than the hand, though nothing drops.
    if required := [tools[-1] for tools in lists if tools and HAND not in tools]:
        kind = required[0].rpartition("_")[2]
        return next((item for item in held if item.endswith(kind)), HAND)
    return HAND


def uses_left(body: Body, tool: str) -> int:
    if tool == HAND or not body.rules.items[tool].durability:
        return 2**31
    return body.rules.items[tool].durability - body.inventory.wear(tool)


def seconds_to_dig(body: Body, cells: Sequence[Cell], tool: str) -> float:
    """A timeout for digging, with a margin. It cuts short digging under water, which is five times slower."""
    known = body.memory.blocks
    times = [body.recipes.dig_seconds(known[cell], tool) for cell in cells if cell in known]
    return 3 + 2 * len(cells) * max(times, default=0)


def pick_up_fillers(body: Body) -> list[Action]:
    """Actions that pick up filler blocks within reach, until the agent has enough."""
    if sum(body.inventory.counts[block] for block in FILLERS) >= _FILLERS_WANTED:
        return []
    feet = body.feet
    return [
        action(ACTION_PICK_UP_ITEM, entity_id=stack.entity_id)
        for stack in body.dropped_items(within=3)
        if stack.item.item_id in FILLERS and flat_distance(feet, (stack.x, 0, stack.z)) < PICK_UP_REACH - 0.2
    ]


def open_sides(body: Body) -> list[Cell]:
    """The open cells that touch the agent's own two."""
    here = body.standing_cell
    walls = (above(here, -1), *beside(above(here)), *beside(here), above(here, 2))
    return [cell for cell in walls if cell not in body.memory.blocks]


def wall_in(body: Body) -> Skill[bool]:
    """Closes every side. False if it lacks the blocks, or something is in the way."""
    yield from check_inventory(body)
    blocks = _fillers(body)
    if len(cells := open_sides(body)) > len(blocks):
        return False
    body.memory.walls.update(cells)
    centring = walk_action(body.standing_cell, 0.12)
    return not (yield from body.attempt(centring, *map(place_action, cells, blocks)))


def plug_leaks(body: Body, dug: Sequence[Cell] = ()) -> Skill[None]:
    """Blocks the fluids that digging has exposed, and fills lava that could flow to the agent."""
    for _ in range(_PLUGGING_STEPS if body.digs_paths else 0):
        if not (fluids := body.memory.fluids):
            return
        here = body.cell
        rims = (cell for hole in dug for cell in (above(hole), *beside(hole)) if cell not in dug)
        lava = (cell for cell in body.memory.lava_near(here, _LAVA_RANGE) if cell[1] >= here[1])
        leaks = [cell for cell in (*lava, *rims) if cell in fluids and cell not in (here, above(here))]
        leaks = [cell for cell in dict.fromkeys(leaks) if math.dist(eye_above(body.feet), centre(cell)) < 4.5]
        plugs = list(map(place_action, leaks, _fillers(body)))
        if not plugs or (yield from body.attempt(*plugs)):
            return


def _fillers(body: Body) -> list[str]:
    return [block for block in FILLERS for _ in range(body.inventory.counts[block])]
