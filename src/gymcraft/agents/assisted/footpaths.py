"""Walks over floor that the agent has seen.

`move_to` ignores height, so alone it may lead out of a mine to the surface, or down a shaft with no way back.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

from gymcraft.agents.block_memory import BlockMemory
from gymcraft.agents.body import Body, Skill, noops
from gymcraft.agents.skills.walking import walk_action
from gymcraft.util.geometry import Cell, above, beside

_WAYPOINT_SPACING, _WAYPOINTS_PER_STEP = 3, 4
_STEP_SECONDS = 10
_FALL_TICKS = 4


def find_path(body: Body, is_goal: Callable[[Cell], bool], max_cells: int) -> list[Cell] | None:
    """The shortest walk to a goal, from the agent's own cell on. Every step of it can be walked back."""
    came_from: dict[Cell, Cell] = {}
    start = body.standing_cell
    if (
        cell := next(filter(is_goal, islice(_flood(body.memory, start, came_from), max_cells)), None)
    ) is None:
        return None
    path = [cell]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def follow(body: Body, path: list[Cell]) -> Skill[bool]:
    """Returns whether it got to the end."""
    waypoints = path[:0:-_WAYPOINT_SPACING][::-1] or path
    for start in range(0, len(waypoints), _WAYPOINTS_PER_STEP):
        walks = map(walk_action, waypoints[start : start + _WAYPOINTS_PER_STEP])
        if (yield from body.attempt(*walks, seconds=_STEP_SECONDS)):
            return False
    if body.cell[1] > path[-1][1]:  # a walk downhill ends in mid-air
        yield from body.attempt(*noops(_FALL_TICKS))
    return True


def _flood(memory: BlockMemory, start: Cell, came_from: dict[Cell, Cell]) -> Iterator[Cell]:
    queue = deque([start])
    came_from[start] = start
    while queue:
        yield (cell := queue.popleft())
        for side in beside(cell):
            for end, headroom in (
                (side, side),
                (above(side), above(cell, 2)),
                (above(side, -1), above(side)),
            ):
                if end not in came_from and headroom not in memory.blocks and memory.can_stand(end):
                    came_from[end] = cell
                    queue.append(end)
