"""Goes to the position that the goal names."""

from gymcraft.agents import skills
from gymcraft.agents.body import Body, perform
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.solvers.obtain import FOR_THE_GOAL


def reach(game: Game, body: Body) -> Turns:
    x, y, z = (game.info["goal"]["position"][axis] for axis in "xyz")
    yield from perform(game, skills.travel(body, (x, y, z)), f"Go to {x} {y} {z}", FOR_THE_GOAL)
    return "has arrived"
