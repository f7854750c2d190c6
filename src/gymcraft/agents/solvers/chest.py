"""Searches the structures around for a chest, and opens it."""

import math
from collections.abc import Iterator
from contextlib import suppress

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, SkillError, perform
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.skills.placing import open_block
from gymcraft.agents.skills.travelling import travel_until
from gymcraft.agents.solvers.obtain import FOR_THE_GOAL
from gymcraft.rules.ids import short
from gymcraft.type_info import OBS_WORLD
from gymcraft.util.geometry import Cell

_BUILDING_BLOCKS = "#planks"
_VIEW = 3.0  # a place has been looked at from this near


def open_nearest(game: Game, body: Body) -> Turns:
    block = game.info["goal"]["open"]
    yield from perform(game, skills.watch(body, [block]), "Look around")
    places = _places_to_look(body)
    while True:
        if cell := body.memory.nearest(block, body.cell):
            with suppress(SkillError):  # there may be another
                yield from perform(game, open_block(body, cell), f"Open the {short(block)}", FOR_THE_GOAL)
                return f"has opened a {short(block)}"
        elif place := next(places, None):
            yield from perform(
                game, _look_at(body, place, block), f"Search for a {short(block)}", FOR_THE_GOAL
            )
        elif not (yield from perform(game, skills.explore(body), "Explore", FOR_THE_GOAL)):
            return f"no {short(block)} is left to find"


def _places_to_look(body: Body) -> Iterator[Cell]:
    """The nearest structure that it has not been to, and then the buildings that it has seen."""
    tried: list[Cell] = []
    while True:
        world = body.observation.get(OBS_WORLD)
        structures = [(each.x, each.y, each.z) for each in (world.structures if world else ())]
        buildings = body.memory.find(body.recipes.members(_BUILDING_BLOCKS))
        left = [cell for cell in (*structures, *buildings) if all(math.dist(cell, t) > _VIEW for t in tried)]
        if not left:
            return
        # What lies deep under the ground takes long to dig to.
        tried.append(min(left, key=lambda c: (math.dist(c, body.cell) + 4 * abs(c[1] - body.cell[1]), c)))
        yield tried[-1]


def _look_at(body: Body, place: Cell, block: str) -> Skill[None]:
    def is_over() -> bool:
        return body.memory.count(block) > 0 or math.dist(body.cell, place) <= _VIEW

    with suppress(SkillError):  # there are other places
        yield from travel_until(body, place, is_over, _VIEW - 1)
