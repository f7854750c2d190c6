"""Goes to the position that the goal names."""

from gymcraft.agents import skills
from gymcraft.agents.body import Body, perform
from gymcraft.agents.game import Game, Turns


def reach(game: Game, body: Body) -> Turns:
    x, y, z = (game.info["goal"]["position"][axis] for axis in "xyz")
    yield from perform(game, skills.travel(body, (x, y, z)), f"Go to {x} {y} {z}", "the goal")
    return "has arrived"
