"""The planner's solvers. Each plays a whole episode with skills, and returns why it stopped."""

from collections.abc import Callable

from gymcraft.agents.body import Body
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.solvers import build, chest, golem, hunt, navigate, night, obtain, parkour

Solver = Callable[[Game, Body], Turns]


def _obtain_goal(game: Game, body: Body) -> Turns:
    goal = game.info["goal"]
    return obtain.obtain(game, body, goal["item"], goal.get("count", 1))


_BY_GOAL: dict[str, Solver] = {  # by the key in `info["goal"]`
    "item": _obtain_goal,
    "position": navigate.reach,
    "open": chest.open_nearest,
    "blueprint": build.follow_blueprint,
    "kill": hunt.kill,
    "survive_until": night.survive,
}
_BY_ENVIRONMENT: dict[str, Solver] = {  # the mod's tasks, which state no goal
    "gymcraft:iron_mining": lambda game, body: obtain.obtain(game, body, "minecraft:raw_iron"),
    "gymcraft:iron_golem_warden": golem.slay_warden,
    "gymcraft:parkour_mob": parkour.climb,
}


def solver_for(game: Game) -> Solver | None:
    goal = game.info.get("goal") or {}
    stated = next((solver for key, solver in _BY_GOAL.items() if key in goal), None)
    return stated or _BY_ENVIRONMENT.get(game.remote_metadata.get("env_type_id", ""))
