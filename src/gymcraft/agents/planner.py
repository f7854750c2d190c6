"""The planner agent: makes a plan, does its first chore with a skill, and plans again."""

from collections import Counter

from gymcraft.agents import skills
from gymcraft.agents.body import Body, NotOfferedError, Skill, SkillError, perform, short
from gymcraft.agents.book import CRAFTING_TABLE, Crafting, Mining, vanilla_book
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.plans import Chore, Collect, NoPlanError, Place, Search, Situation, blocks_of_use, plan
from gymcraft.agents.skills.crafting import follow_recipe

_MAX_FAILURES = 8  # in a row


class _NotFoundError(SkillError):
    """There is nowhere left to look."""


class Planner:
    """Gets hold of one `goal` item, knowing only the game's tables and what it has observed."""

    def __init__(self, goal: str) -> None:
        self._book = vanilla_book()
        self.goal = self._book.rules.items[goal].name
        self._blocks = sorted({*blocks_of_use(self._book, self.goal), CRAFTING_TABLE})

    def __call__(self, game: Game) -> Turns:
        try:
            return (yield from self._play(game, Body(game, self._book)))
        except NoPlanError as error:
            return str(error)
        except SkillError as error:
            return f"cannot get {short(self.goal)}: {error}"

    def _play(self, game: Game, body: Body) -> Turns:
        yield from perform(game, skills.watch(body, self._blocks), "Look around")
        failures = 0
        while True:
            yield from perform(game, skills.check_inventory(body), "Look around")
            if not (chores := plan(self._book, self.goal, self._situation(body))):
                return f"holds {short(self.goal)}"
            doing, skill = self._how(body, chores[0])
            why = "for " + " > ".join(map(short, chores[0].why)) if chores[0].why else "the goal"
            try:
                yield from perform(game, skill, doing, why)
                failures = 0
            except (NotOfferedError, _NotFoundError):
                raise
            except SkillError:
                # What failed has been noted, so the next plan goes round it.
                if (failures := failures + 1) == _MAX_FAILURES:
                    raise

    def _situation(self, body: Body) -> Situation:
        dropped: Counter[str] = Counter()
        for stack in body.dropped_items():
            dropped[stack.item.item_id] += stack.item.count
        blocks = {block: len(body.memory.find([block])) for block in self._blocks}
        return Situation(body.inventory.counts, dropped, blocks)

    def _how(self, body: Body, chore: Chore) -> tuple[str, Skill[object]]:
        times = chore.times
        match chore.job:
            case Mining(block=block, tools=tools):
                return f"Mine {times} {short(block)}", skills.mine(body, block, times, tools)
            case Crafting(item, amount) as recipe:
                return f"Craft {times * amount} {short(item)}", follow_recipe(body, recipe, times)
            case Collect(item):
                return f"Collect {short(item)}", skills.collect(body, item)
            case Place(block):
                return f"Place {short(block)}", skills.place(body, block)
            case Search(mining):
                return f"Search for {short(mining.block)}", _search(body, mining)


def _search(body: Body, mining: Mining) -> Skill[None]:
    """One walk only, since any new sight may allow a better plan."""
    if not (yield from skills.explore(body)):
        raise _NotFoundError(
            f"it takes more {short(mining.item)}, and no {short(mining.block)} is left to find"
        )
