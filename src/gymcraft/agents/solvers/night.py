"""Lives through a night by hiding."""

from gymcraft.agents import skills
from gymcraft.agents.body import Body, perform
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.solvers.obtain import FOR_THE_GOAL

_DAY = 24_000
_CHECK_EVERY = 1_000  # ticks


def survive(game: Game, body: Body) -> Turns:
    until = game.info["goal"]["survive_until"]
    end = body.tick + (until - body.time_of_day) % _DAY
    while body.tick <= end:
        yield from perform(game, skills.shelter(body), "Dig in", "to hide from the monsters")
        ticks = min(_CHECK_EVERY, end + 1 - body.tick)
        yield from perform(game, skills.wait(body, ticks, is_safe=True), "Wait for morning", FOR_THE_GOAL)
    return "the night is over"
