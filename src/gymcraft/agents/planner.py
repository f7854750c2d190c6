"""The planner agent: picks the solver that fits the goal, and runs it."""

from collections.abc import Callable

from gymcraft.agents.body import Body, SkillError
from gymcraft.agents.game import Game, Turns, agent_name_of
from gymcraft.agents.planning.plans import NoPlanError
from gymcraft.agents.planning.recipe_index import vanilla_recipe_index
from gymcraft.agents.solvers import build, chest, golem, hunt, navigate, night, obtain, parkour, team
from gymcraft.agents.solvers.survival.schedule import play_survival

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
    "achievements": play_survival,
}
_BY_TEAM_GOAL: dict[str, Solver] = {  # these come first in a world of several agents
    "blueprint": team.build_together,
    "together": team.craft_together,
    "last_alive": team.outlast,
}
_BY_ENVIRONMENT: dict[str, Solver] = {  # the mod's tasks, which state no goal
    "gymcraft:iron_mining": lambda game, body: obtain.obtain(game, body, "minecraft:raw_iron"),
    "gymcraft:iron_golem_warden": golem.slay_warden,
    "gymcraft:parkour_mob": parkour.climb,
}


def _solver_for(game: Game) -> Solver | None:
    goal = game.info.get("goal") or {}
    solvers = [*(_BY_TEAM_GOAL.items() if agent_name_of(game.info) else ()), *_BY_GOAL.items()]
    stated = next((solver for key, solver in solvers if key in goal), None)
    return stated or _BY_ENVIRONMENT.get(game.remote_metadata.get("env_type_id", ""))


class Planner:
    """Gets a `goal` item, or else plays the task, knowing only the game's tables and what it observes."""

    def __init__(self, goal: str | None = None) -> None:
        self._recipes = vanilla_recipe_index()
        self.goal = None if goal is None else self._recipes.rules.items[goal].name

    def __call__(self, game: Game) -> Turns:
        try:
            if self.goal:
                return (yield from obtain.obtain(game, Body(game, self._recipes), self.goal))
            if solver := _solver_for(game):
                return (yield from solver(game, Body(game, self._recipes)))
        except (NoPlanError, SkillError) as error:
            return str(error)
        return "this task states no goal that the planner knows; name an item for it to get"
