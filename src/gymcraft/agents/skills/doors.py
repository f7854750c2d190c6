"""Getting past buildings without breaking them: round the walls, or through a door or a gate."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import product

from gymcraft.agents.block_kinds import doors, is_furniture
from gymcraft.agents.body import Body, NotOfferedError, Skill, SkillError
from gymcraft.agents.skills.menus import check_inventory, right_click_action
from gymcraft.agents.skills.walking import check_in_world, go_to, walk_action, watch
from gymcraft.type_info import ACTION_USE_ITEM
from gymcraft.util.geometry import Cell, above, beside

_MAX_TRIES = 16  # doors to open, and places along the walls to look from
_RANGE = 16  # blocks to a door or a wall
_LOOKOUTS_APART = 4
_WALK_SECONDS = 20


def go_on_foot(body: Body, cell: Cell, within: float) -> Skill[None]:
    """Like `go_to`, but it opens the doors in its way."""
    check_in_world(body, cell)
    errors: list[SkillError] = []

    def walk() -> Skill[bool]:
        try:
            yield from go_to(body, cell, within)
        except NotOfferedError:
            raise
        except SkillError as error:
            errors.append(error)
            return False
        return True

    if not (yield from walk_with_doors(body, walk)):
        raise errors[-1]


def walk_with_doors(body: Body, walk: Callable[[], Skill[bool]]) -> Skill[bool]:
    """Repeats `walk` until it succeeds. In between it uses a door, or looks for one along the walls."""
    passes: Counter[Cell] = Counter()
    blocked: set[Cell] = set()  # the doors that it could not get through from where it is
    lookouts: list[Cell] = []
    while not (yield from walk()):
        if ACTION_USE_ITEM not in body.offered or not _is_at_building(body):
            return False
        yield from watch(body, doors())
        lookouts.append(body.cell)
        while not (door := _next_door(body, passes, blocked)):
            if len(lookouts) >= _MAX_TRIES or not (spot := _next_lookout(body, lookouts)):
                return False
            lookouts.append(spot)
            yield from body.attempt(walk_action(spot), seconds=_WALK_SECONDS)
        if (yield from _pass_through(body, door)):
            passes[door] += 1
            blocked.clear()
        else:
            blocked.add(door)
    return True


def faces_building(body: Body, target: Cell) -> bool:
    """Whether a wall or a door is in the way of the next step towards `target`."""
    here = body.standing_cell
    ahead = [cell for cell in beside(here) if math.dist(cell, target) < math.dist(here, target)]
    return any(_is_wall(body, each) for cell in ahead for each in (cell, above(cell)) if each != target)


def _is_wall(body: Body, cell: Cell) -> bool:
    block = body.memory.blocks.get(cell, "")
    return block in doors() or (body.memory.is_building(cell) and not is_furniture(block))


def _is_at_building(body: Body) -> bool:
    x, y, z = body.standing_cell
    return any(_is_wall(body, (x + dx, y, z + dz)) for dx, dz in product(range(-2, 3), repeat=2))


def _next_door(body: Body, passes: Counter[Cell], blocked: set[Cell]) -> Cell | None:
    """The lower half of a door, or a gate. Each may be passed twice, to get out of a wrong room again."""
    cells = set(body.memory.find(doors()))
    lowest = [cell for cell in cells - blocked if above(cell, -1) not in cells and passes[cell] < 2]
    near = [cell for cell in lowest if math.dist(cell, body.cell) <= _RANGE]
    return min(near, key=lambda cell: (passes[cell], math.dist(cell, body.cell), cell), default=None)


def _next_lookout(body: Body, lookouts: list[Cell]) -> Cell | None:
    """A place beside somebody else's wall, away from those that the agent has looked from."""
    spots = [
        spot
        for spot in body.memory.spots_around(lookouts[0], _RANGE, range(-1, 2))
        if any(_is_wall(body, cell) and cell not in body.memory.placed for cell in beside(spot))
        and all(math.dist(spot, each) >= _LOOKOUTS_APART for each in lookouts)
    ]
    return min(spots, key=lambda spot: math.dist(spot, body.cell), default=None)


def _pass_through(body: Body, door: Cell) -> Skill[bool]:
    """Opens a door, walks through, and closes it. Returns whether it got through.

    Scans do not show whether a door is open, so one that still blocks the way is used a second time.
    """
    yield from check_inventory(body)
    sides = [cell for cell in beside(door) if cell not in body.memory.blocks]
    for near in sorted(sides, key=lambda cell: math.dist(cell, body.cell)):
        far = 2 * door[0] - near[0], door[1], 2 * door[2] - near[2]
        for _ in range(2):
            opening = walk_action(near), right_click_action(body, door)
            if (yield from body.attempt(*opening, seconds=_WALK_SECONDS)):
                break
            if not (yield from body.attempt(walk_action(far), seconds=_WALK_SECONDS)):
                yield from body.attempt(right_click_action(body, door))
                return True
    return False
