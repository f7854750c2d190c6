"""The planner agent: picks the solver that fits the goal, and runs it."""

from gymcraft.agents.body import Body, SkillError
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.planning.plans import NoPlanError
from gymcraft.agents.planning.recipe_index import vanilla_recipe_index
from gymcraft.agents.solvers import obtain, solver_for


class Planner:
    """Gets a `goal` item, or else plays the task, knowing only the game's tables and what it observes."""

    def __init__(self, goal: str | None = None) -> None:
        self._recipes = vanilla_recipe_index()
        self.goal = None if goal is None else self._recipes.rules.items[goal].name

    def __call__(self, game: Game) -> Turns:
        try:
            if self.goal:
                return (yield from obtain.obtain(game, Body(game, self._recipes), self.goal))
            if solver := solver_for(game):
                return (yield from solver(game, Body(game, self._recipes)))
        except (NoPlanError, SkillError) as error:
            return str(error)
        return "this task states no goal that the planner knows; name an item for it to get"
