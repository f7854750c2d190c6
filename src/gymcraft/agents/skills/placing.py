"""Putting blocks down."""

import math

from gymcraft.agents.body import Body, Skill, SkillError, action, eye_above, short, xyz
from gymcraft.agents.memory import Cell, centre, flat_distance
from gymcraft.agents.skills.menus import check_inventory
from gymcraft.agents.skills.walking import REACH, explore, go_to
from gymcraft.type_info import ACTION_SET_BLOCK

_CLEARANCE = 1.1  # from the agent to a cell's middle along x or z: half of each, and room to slide
_TRIES = 12


def place(body: Body, block: str, cell: Cell | None = None) -> Skill[Cell]:
    """Puts a block from the inventory in `cell`, or on free floor nearby. Returns where it stands."""
    kind = body.book.rules.blocks[block]
    inventory = yield from check_inventory(body)
    if not inventory.counts[body.book.rules.items[kind.item].name]:
        raise SkillError(f"cannot place {short(kind.name)}: missing 1 {short(kind.name)}")
    if cell is not None:
        yield from go_to(body, cell, REACH)
        yield from _put(body, kind.name, cell)
        return cell
    tried: set[Cell] = set()
    problem = "there is no free floor in reach"
    for _ in range(_TRIES):
        if (cell := _free_floor(body, tried)) is None:
            if (yield from explore(body)):
                continue
            break
        tried.add(cell)
        if not (failure := (yield from body.attempt(action(ACTION_SET_BLOCK, **xyz(cell), block=kind.name)))):
            body.memory.put(cell, kind.name)
            return cell
        problem = failure.description
    raise SkillError(f"cannot place {short(kind.name)}: {problem}")


def _put(body: Body, block: str, cell: Cell) -> Skill[None]:
    yield from body.do(action(ACTION_SET_BLOCK, **xyz(cell), block=block))
    body.memory.put(cell, block)


def _free_floor(body: Body, tried: set[Cell]) -> Cell | None:
    feet = body.feet

    def fits(cell: Cell) -> bool:
        x, _, z = middle = centre(cell)
        clear = max(abs(x - feet[0]), abs(z - feet[2])) >= _CLEARANCE
        return clear and cell not in tried and math.dist(eye_above(feet), middle) <= REACH

    def nuisance(cell: Cell) -> float:
        """A block against another could wall in something that is needed later."""
        x, y, z = cell
        neighbours = ((x - 1, y, z), (x + 1, y, z), (x, y, z - 1), (x, y, z + 1))
        crowding = sum(each in body.memory.blocks for each in neighbours)
        return flat_distance(feet, centre(cell)) + 2 * crowding + 2 * abs(y - feet[1])

    cells = filter(fits, body.memory.spots_around(body.cell, 3, range(-1, 2)))
    return min(cells, key=lambda cell: (nuisance(cell), cell), default=None)
