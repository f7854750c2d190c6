"""Chooses the next achievement. One that fails, or takes too long, is put off and tried again later."""

import math
from collections import Counter
from contextlib import suppress

from gymcraft.agents import skills
from gymcraft.agents.body import Body, DeadlineError, NotOfferedError, SkillError, noops, perform
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.planning.plans import NoPlanError
from gymcraft.agents.solvers.survival.achievements import ACHIEVEMENTS, Achievement
from gymcraft.agents.solvers.survival.survivor import Play, Survivor

_RETRY_TICKS = 600  # after the first failure. It doubles with each further one
_LONGEST_RETRY_TICKS = 6000
_IDLE_TICKS = 300
_UPKEEP_TICKS = 1500


def play_survival(game: Game, body: Body) -> Turns:
    survivor = Survivor(game, body)
    failures, retry_at = Counter[str](), Counter[str]()
    while left := [each for each in ACHIEVEMENTS if not survivor.has_reached(each.name)]:
        yield from _attempt(survivor, survivor.keep_up(), _UPKEEP_TICKS)
        if not (achievement := _choose(survivor, left, retry_at)):
            yield from _pass_time(survivor)
            continue
        name, start = achievement.name, body.tick
        survivor.purpose = f"for the achievement {name}"
        went_well = yield from _attempt(survivor, achievement.play(survivor), achievement.max_ticks)
        if not went_well or body.tick == start:
            spent = body.tick - start  # the others get twice as long
            delay = max(_RETRY_TICKS << failures[name], 2 * spent)
            retry_at[name] = body.tick + min(delay, _LONGEST_RETRY_TICKS)
            failures[name] += 1
    return "has reached every achievement"


def _choose(survivor: Survivor, left: list[Achievement], retry_at: Counter[str]) -> Achievement | None:
    due = (each for each in left if retry_at[each.name] <= survivor.body.tick)
    return next(
        (each for each in due if not survivor.has_reached(each.name) and each.is_ready(survivor)), None
    )


def _attempt(survivor: Survivor, play: Play[None], max_ticks: int) -> Play[bool]:
    """Returns whether `play` ran to its end."""
    body = survivor.body
    body.deadline = body.tick + max_ticks
    try:
        yield from play
    except NotOfferedError:
        raise
    except (SkillError, NoPlanError, DeadlineError):
        return False
    finally:
        body.deadline = math.inf
    return True


def _pass_time(survivor: Survivor) -> Play[None]:
    game, body, why = survivor.game, survivor.body, "no achievement is within reach now"
    start = body.tick
    with suppress(SkillError):
        if body.is_night and not survivor.is_fit_to_fight:
            yield from perform(game, skills.shelter(body), "Dig in", "it is night")
        yield from perform(game, skills.wait(body, _IDLE_TICKS), "Wait", why)
    if body.tick == start:
        yield from perform(game, body.do(*noops(_IDLE_TICKS)), "Wait", why)
