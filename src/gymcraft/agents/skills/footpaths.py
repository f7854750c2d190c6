"""Walks over floor that the agent has seen.

`move_to` ignores height, so alone it may lead out of a mine to the surface, or down a shaft with no way back.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from gymcraft.agents.block_kinds import is_fence
from gymcraft.agents.block_memory import BlockMemory
from gymcraft.agents.body import Body, Skill, noops
from gymcraft.agents.skills.walking import is_near, is_underground, walk_action
from gymcraft.util.geometry import Cell, above, beside, bottom_centre

MAX_SEARCH = 6000  # cells of floor

_WAYPOINT_SPACING, _WAYPOINTS_PER_STEP = 3, 4
_SECONDS_PER_WAYPOINT = 2
_FALL_TICKS = 4
_SLACK = 0.3  # blocks, since a walk stops short of a cell's middle


def find_path(
    body: Body,
    is_goal: Callable[[Cell], bool],
    max_cells: int,
    more_steps: Callable[[Cell], Iterable[Cell]] = lambda _: (),
) -> list[Cell] | None:
    """The shortest walk to a goal, from the agent's own cell on. Every step of it can be walked back."""
    start = body.standing_cell
    queue, came_from = deque([start]), {start: start}
    for _ in range(max_cells):
        if not queue:
            break
        if is_goal(cell := queue.popleft()):
            path = [cell]
            while path[-1] != start:
                path.append(came_from[path[-1]])
            return path[::-1]
        for end in (*steps_from(body.memory, cell), *more_steps(cell)):
            if end not in came_from:
                came_from[end] = cell
                queue.append(end)
    return None


def path_into_reach(body: Body, cell: Cell, within: float, max_cells: int) -> list[Cell] | None:
    """To a place from which `is_near` holds for a block."""
    return find_path(body, lambda spot: is_near(bottom_centre(spot), cell, within - _SLACK), max_cells)


def follow(body: Body, path: list[Cell]) -> Skill[bool]:
    """Returns whether it got to the end. It allows no time for another way, should the path prove wrong."""
    waypoints = path[:0:-_WAYPOINT_SPACING][::-1] or path
    for start in range(0, len(waypoints), _WAYPOINTS_PER_STEP):
        walks = [walk_action(cell) for cell in waypoints[start : start + _WAYPOINTS_PER_STEP]]
        if (yield from body.attempt(*walks, seconds=1 + _SECONDS_PER_WAYPOINT * len(walks))):
            return False
    if body.cell[1] > path[-1][1]:  # a walk downhill ends in mid-air
        yield from body.attempt(*noops(_FALL_TICKS))
    if abs(body.cell[1] - path[-1][1]) > _WAYPOINT_SPACING:  # it has arrived above or below
        return False
    if is_underground(body):
        for step in pairwise(path):
            body.memory.note_tunnel_step(*step)
    return True


def steps_from(memory: BlockMemory, cell: Cell) -> Iterator[Cell]:
    """The neighbours that are level with a cell, or one block above or below it."""
    for side in beside(cell):
        for end, headroom in ((side, side), (above(side), above(cell, 2)), (above(side, -1), above(side))):
            is_open = headroom not in memory.blocks and memory.can_stand(end)
            if is_open and not is_fence(memory.blocks[above(end, -1)]):
                yield end
