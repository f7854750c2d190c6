"""Walking. Every walk ends on floor that has been seen."""

import math
from collections.abc import Iterable
from itertools import product

from gymcraft.agents.body import Body, Skill, SkillError, action, coordinates, eye_above, xyz
from gymcraft.rules.ids import full_name
from gymcraft.type_info import ACTION_MOVE_TO, ACTION_UPDATE_INTERESTING_BLOCKS, Action
from gymcraft.util.geometry import Cell, Point, above, bottom_centre, cell_of, centre, flat_distance

REACH = 4.0  # the game allows 4.5; the rest is for sliding on after a walk
_STOP_DISTANCE = 0.3
_DEEP = 12  # blocks below the start
_TRIES = 5
_EDGE_COST = 1.0
_VIEW_SPACINGS = (3, 2)  # look coarsely everywhere before looking closely


def go_to(body: Body, cell: Cell, within: float = 1.5) -> Skill[None]:
    """Walks until `cell` is in reach and at most `within` blocks away horizontally, but not underfoot.

    If no floor has been seen there, it goes as near as it can, and looks again.
    """
    check_in_world(body, cell)
    tried: set[Cell] = set()
    problem = "no floor has been seen near it"
    for _ in range(_TRIES):
        if is_near(body.feet, cell, within):
            return
        tried.add(body.cell)
        if (spot := _best_spot(body, cell, within, tried)) is None:
            break
        tried.add(spot)
        if failure := (yield from body.attempt(walk_action(spot))):
            problem = failure.description
    if not is_near(body.feet, cell, within):
        raise SkillError(f"cannot get to {coordinates(cell)}: {problem}")


def explore(body: Body) -> Skill[bool]:
    """Walks to the nearest known floor that it has not looked around from. False if there is none."""
    for spacing in _VIEW_SPACINGS:
        across = range(1 - spacing, spacing)
        offsets = list(product(across, (-1, 0, 1), across))
        covered = {(x + dx, y + dy, z + dz) for x, y, z in body.viewpoints for dx, dy, dz in offsets}
        if spots := [spot for spot in body.memory.spots() if spot not in covered]:
            spot = min(spots, key=lambda spot: (_effort(body, spot), spot))
            body.viewpoints.add(spot)  # also if it proves to be out of reach
            yield from body.attempt(walk_action(spot))
            return True
    return False


def watch(body: Body, blocks: Iterable[str]) -> Skill[None]:
    """Adds `blocks` to the scan for interesting blocks, if the environment has one."""
    names = [block for block in blocks if full_name(block) not in body.watched]
    if names and ACTION_UPDATE_INTERESTING_BLOCKS in body.offered:
        # One id that the server's version lacks fails them all, which leaves only the general scan.
        yield from body.attempt(action(ACTION_UPDATE_INTERESTING_BLOCKS, add_block_ids=names))
        body.viewpoints = {body.cell}


def unwatch(body: Body, blocks: Iterable[str]) -> Skill[None]:
    """Removes `blocks` from the scan for interesting blocks, which lists only so many."""
    if names := sorted(body.watched.intersection(map(full_name, blocks))):
        yield from body.attempt(action(ACTION_UPDATE_INTERESTING_BLOCKS, remove_block_ids=names))


def check_in_world(body: Body, cell: Cell) -> None:
    if bounds := body.bounds:
        for axis, value, low, high in zip("xyz", cell, *bounds, strict=True):
            if not low <= value <= high:
                limits = f"{axis} runs from {low} to {high}"
                raise SkillError(f"{coordinates(cell)} is outside the world, where {limits}")


def is_underground(body: Body) -> bool:
    memory, here = body.memory, body.cell
    if here[1] < body.home[1] - _DEEP:
        return True
    roof = next((above(here, by) for by in range(2, 8) if above(here, by) in memory.blocks), None)
    return not (roof is None or memory.is_building(roof) or memory.blocks[roof].endswith(("_leaves", "_log")))


def move_action(point: Point, stop_distance: float) -> Action:
    return action(ACTION_MOVE_TO, **xyz(point), stop_distance=stop_distance)


def walk_action(spot: Cell, stop_distance: float = _STOP_DISTANCE) -> Action:
    return move_action(bottom_centre(spot), stop_distance)


def is_near(feet: Point, cell: Cell, within: float) -> bool:
    if cell_of(feet) == (cell[0], cell[1] + 1, cell[2]):  # it may be about to be mined
        return False
    middle = centre(cell)
    return flat_distance(feet, middle) <= within and math.dist(eye_above(feet), middle) <= REACH


def _best_spot(body: Body, cell: Cell, within: float, tried: set[Cell]) -> Cell | None:
    around = body.memory.spots_around(cell, min(math.ceil(within), int(REACH)), range(-5, 3))
    near = [spot for spot in around if is_near(bottom_centre(spot), cell, max(within - _STOP_DISTANCE, 0))]
    if near := [spot for spot in near if spot not in tried]:
        return min(near, key=lambda spot: (_effort(body, spot), spot))
    others = (spot for spot in body.memory.spots() if spot not in tried)
    return min(others, key=lambda spot: (math.dist(spot, cell), _effort(body, spot), spot), default=None)


def _effort(body: Body, spot: Cell) -> float:
    feet = body.feet
    return (
        flat_distance(feet, bottom_centre(spot))
        + 4 * abs(spot[1] - feet[1])
        + _EDGE_COST * body.memory.at_edge(spot)
    )
