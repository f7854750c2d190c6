"""Builds the goal's blueprint from the ground beside it, with as few walks as it can."""

import math
from collections import Counter
from collections.abc import Generator
from itertools import product

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, SkillError, eye_above, perform, target_of
from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.agents.skills.digging import break_action, place_action
from gymcraft.agents.skills.walking import REACH, walk_action
from gymcraft.agents.solvers.obtain import acquire
from gymcraft.util.geometry import Cell, Point, bottom_centre, centre

_MARGIN = 2  # between the building and where the agent stands, so that it never slides into a cell


def follow_blueprint(game: Game, body: Body) -> Turns:
    left, rules = blueprint_of(game), body.rules
    for block, count in Counter(left.values()).items():
        yield from acquire(game, body, rules.items[rules.blocks[block].item].name, count, "for the blueprint")
    yield from build_from_ground(game, body, left, list(left))
    return f"{len(left)} blocks of the blueprint cannot be placed from the ground" if left else "has built it"


def blueprint_of(game: Game) -> dict[Cell, str]:
    return {(each["x"], each["y"], each["z"]): each["block"] for each in game.info["goal"]["blueprint"]}


def build_from_ground(
    game: Game, body: Body, left: dict[Cell, str], building: list[Cell]
) -> Generator[Turn, None, None]:
    """Stands outside `building`, and removes the cells that it has placed from `left`."""
    spots = _spots_around(building)
    while left and spots:
        spot = max(spots, key=lambda s: (len(_in_reach(bottom_centre(s), left)), -math.dist(s, body.cell)))
        spots.remove(spot)
        if _in_reach(bottom_centre(spot), left):
            yield from perform(game, _build_from(body, spot, left), "Build", "for the blueprint")


def _spots_around(cells: list[Cell]) -> list[Cell]:
    xs, ys, zs = zip(*cells, strict=True)
    across, along = (range(min(axis) - _MARGIN, max(axis) + _MARGIN + 1) for axis in (xs, zs))
    edge_x, edge_z = (across[0], across[-1]), (along[0], along[-1])
    return [(x, min(ys), z) for x, z in product(across, along) if x in edge_x or z in edge_z]


def _in_reach(feet: Point, left: dict[Cell, str]) -> list[Cell]:
    return [cell for cell in left if math.dist(eye_above(feet), centre(cell)) <= REACH + 0.3]


def _build_from(body: Body, spot: Cell, left: dict[Cell, str]) -> Skill[None]:
    """Builds what is in reach of `spot`, and removes the placed cells from `left`."""
    if (yield from body.attempt(walk_action(spot))):
        try:
            yield from skills.travel(body, spot)
        except SkillError:
            return
    for cell in [cell for cell, block in left.items() if body.memory.blocks.get(cell) == block]:
        del left[cell]  # another agent has placed it
    if not (cells := _in_reach(body.feet, left)):
        return
    work = []
    for cell in cells:
        if cell in body.memory.blocks:
            work.append(break_action(cell))
        work.append(place_action(cell, left[cell]))
    failure = yield from body.attempt(*work)
    for cell in cells[: cells.index(target_of(failure.action)) if failure else None]:
        del left[cell]
