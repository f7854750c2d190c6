"""Whole tasks for the planner. A quest plays an episode with skills, and returns why it stopped."""

from collections.abc import Callable

from gymcraft.agents.body import Body
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.solvers import build, chest, golem, hunt, navigate, night, obtain, parkour

Quest = Callable[[Game, Body], Turns]


def _obtain_goal(game: Game, body: Body) -> Turns:
    goal = game.info["goal"]
    return obtain.obtain(game, body, goal["item"], goal.get("count", 1))


_BY_GOAL: dict[str, Quest] = {  # by the key in `info["goal"]`
    "item": _obtain_goal,
    "position": navigate.reach,
    "open": chest.open_nearest,
    "blueprint": build.follow_blueprint,
    "kill": hunt.kill,
    "survive_until": night.survive,
}
_BY_ENVIRONMENT: dict[str, Quest] = {  # the mod's, which state no goal
    "gymcraft:iron_mining": lambda game, body: obtain.obtain(game, body, "minecraft:raw_iron"),
    "gymcraft:iron_golem_warden": golem.slay_warden,
    "gymcraft:parkour_mob": parkour.climb,
}


def quest_for(game: Game) -> Quest | None:
    goal = game.info.get("goal") or {}
    stated = next((quest for key, quest in _BY_GOAL.items() if key in goal), None)
    return stated or _BY_ENVIRONMENT.get(game.remote_metadata.get("env_type_id", ""))
