"""The planner agent: picks the quest that fits the goal, and plays it."""

from gymcraft.agents.body import Body, SkillError
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.planning.plans import NoPlanError
from gymcraft.agents.planning.recipe_index import vanilla_book
from gymcraft.agents.solvers import obtain, quest_for


class Planner:
    """Gets a `goal` item, or else plays the task, knowing only the game's tables and what it observes."""

    def __init__(self, goal: str | None = None) -> None:
        self._book = vanilla_book()
        self.goal = None if goal is None else self._book.rules.items[goal].name

    def __call__(self, game: Game) -> Turns:
        try:
            if self.goal:
                return (yield from obtain.obtain(game, Body(game, self._book), self.goal))
            if quest := quest_for(game):
                return (yield from quest(game, Body(game, self._book)))
        except (NoPlanError, SkillError) as error:
            return str(error)
        return "this task states no goal that the planner knows; name an item for it to get"
