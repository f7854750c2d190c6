"""What to do next: from the tables and what is known, the chores that lead to an item. Nothing here acts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from gymcraft.agents.planning.costs import Means, costs, station_for, ways_towards
from gymcraft.agents.planning.plan_failures import obstacle
from gymcraft.agents.planning.plan_steps import Collect, PlaceStation, PlanStep, SearchAndMine, gathered, uses
from gymcraft.agents.planning.recipe_index import (
    CRAFTING_TABLE,
    FURNACE,
    HAND,
    Crafting,
    ItemSource,
    Mining,
    RecipeIndex,
    Smelting,
)
from gymcraft.util.errors import GymCraftError


class NoPlanError(GymCraftError):
    """The message says what cannot be had."""


class Situation(NamedTuple):
    """Counts by name."""

    held: Mapping[str, int]
    dropped: Mapping[str, int]  # lying in sight
    blocks: Mapping[str, int]  # seen, and not yet mined


def plan(book: RecipeIndex, goal: str, situation: Situation, count: int = 1) -> list[PlanStep]:
    """The chores, in order, after which the agent holds `count` of `goal`, an item or a `#tag`.

    It makes do with the blocks that were seen where it can, and plans to search for the rest. Luck is taken
    as average.
    """
    search = _Search(book, goal)
    draft = search.first_draft(situation)
    for _ in range(count):
        if (taken := search.take(draft, book.members(goal), (), may_search=True)) is None:
            raise NoPlanError(obstacle(book, goal, draft.means()))
        draft, _ = taken
    return gathered(draft.chores, situation.held)


@lru_cache(maxsize=64)
def blocks_of_use(book: RecipeIndex, goal: str) -> frozenset[str]:
    """Every block that some plan for `goal` could use."""
    ways = [way for each in ways_towards(book, goal).values() for way in each]
    return frozenset(way.block for way in ways if isinstance(way, Mining))


@dataclass
class _Draft:
    """A plan so far, and what would be left after it."""

    stock: dict[str, float]
    dropped: dict[str, float]
    blocks: dict[str, float]
    stations: frozenset[str]
    load: Smelting | None = None  # the last, while more may join it and share its fuel
    heat: int = 0  # the ticks left of that fuel
    chores: list[PlanStep] = field(default_factory=list)

    def copy(self) -> "_Draft":
        counts = dict(self.stock), dict(self.dropped), dict(self.blocks)
        return _Draft(*counts, self.stations, self.load, self.heat, list(self.chores))

    def gain(self, item: str, amount: float) -> None:
        self.stock[item] = round(self.stock.get(item, 0) + amount, 6)

    def means(self) -> Means:
        return Means(_present(self.stock) | _present(self.dropped), _present(self.blocks), self.stations)


def _present(counts: dict[str, float]) -> frozenset[str]:
    return frozenset(name for name, count in counts.items() if count >= 1)


class _Search:
    """Depth first, one item at a time, trying the cheapest way first. A draft passed in is never changed."""

    def __init__(self, book: RecipeIndex, goal: str) -> None:
        self._book, self._goal = book, goal

    def first_draft(self, situation: Situation) -> _Draft:
        # Leaving out what is of no use keeps the cache of costs effective.
        items, blocks = ways_towards(self._book, self._goal), blocks_of_use(self._book, self._goal)
        return _Draft(
            {name: count for name, count in situation.held.items() if name in items},
            {name: count for name, count in situation.dropped.items() if name in items},
            {name: count for name, count in situation.blocks.items() if name in blocks},
            frozenset(name for name in (CRAFTING_TABLE, FURNACE) if situation.blocks.get(name)),
        )

    def take(
        self, draft: _Draft, choices: tuple[str, ...], why: tuple[str, ...], may_search: bool
    ) -> tuple[_Draft, str] | None:
        """Sets aside one of `choices`, after getting it if need be."""
        choices = tuple(item for item in choices if item not in why)
        if not (stocked := self._stocked(draft, choices, why, may_search)):
            return None
        item = max(choices, key=lambda item: stocked.stock.get(item, 0))
        stocked.gain(item, -1)
        return stocked, item

    def _stocked(
        self, draft: _Draft, choices: tuple[str, ...], why: tuple[str, ...], may_search: bool
    ) -> _Draft | None:
        if any(draft.stock.get(item, 0) >= 1 for item in choices):
            return draft.copy()
        if item := next((item for item in choices if draft.dropped.get(item)), None):
            draft = draft.copy()
            draft.gain(item, draft.dropped.pop(item))
            draft.chores.append(PlanStep(Collect(item), why))
            return draft
        for searching in (False, True) if may_search else (False,):
            prices = costs(self._book, self._goal, draft.means()._replace(may_search=searching))
            for way in prices.best_ways(choices):
                if done := self._follow(draft, way, why, searching):
                    return done
        return None

    def _follow(
        self, draft: _Draft, way: ItemSource, why: tuple[str, ...], may_search: bool
    ) -> _Draft | None:
        if isinstance(way, Mining):
            return self._mine(draft, way, why, may_search)
        if isinstance(way, Smelting):
            return self._smelt(draft, way, why, may_search)
        assert isinstance(way, Crafting)
        return self._craft(draft, way, why, may_search)

    def _craft(self, draft: _Draft, way: Crafting, why: tuple[str, ...], may_search: bool) -> _Draft | None:
        inner, grid = (way.item, *why), []
        for ingredient in way.grid:
            if not (taken := self.take(draft, ingredient.choices, inner, may_search)):
                return None
            draft, item = taken
            grid.append(ingredient._replace(choices=(item,)))
        return self._make(draft, way._replace(grid=tuple(grid)), why, may_search)

    def _smelt(self, draft: _Draft, way: Smelting, why: tuple[str, ...], may_search: bool) -> _Draft | None:
        if not (taken := self.take(draft, way.inputs, (way.item, *why), may_search)):
            return None
        draft, item = taken
        if not (draft.load and draft.load.inputs == (item,)):
            draft.load, draft.heat = way._replace(inputs=(item,)), 0
        load, heat = draft.load, draft.heat
        if heat < way.ticks:
            if not (taken := self.take(draft, way.fuels, (way.item, *why), may_search)):
                return None
            draft, fuel = taken
            heat = self._book.heat(fuel) + (heat if load.fuels == (fuel,) else 0)
            load = load._replace(fuels=(fuel,))
        draft.load, draft.heat = load, heat - way.ticks
        return self._make(draft, load, why, may_search)

    def _make(
        self, draft: _Draft, way: Crafting | Smelting, why: tuple[str, ...], may_search: bool
    ) -> _Draft | None:
        """With all that goes in set aside, it takes only the station."""
        if (station := station_for(way)) and station not in draft.stations:
            if not (taken := self.take(draft, (station,), (way.item, *why), may_search)):
                return None
            draft, _ = taken
            draft.stations |= {station}
            draft.chores.append(PlanStep(PlaceStation(station), (way.item, *why)))
        if draft.load and uses(way, draft.load.item):
            draft.load = None
        draft.gain(way.item, way.amount if isinstance(way, Crafting) else 1)
        draft.chores.append(PlanStep(way, why))
        return draft

    def _mine(self, draft: _Draft, way: Mining, why: tuple[str, ...], may_search: bool) -> _Draft | None:
        if HAND in way.tools:
            draft = draft.copy()
        elif taken := self.take(draft, way.tools, (way.item, *why), may_search):
            draft, tool = taken
            draft.gain(tool, 1)
        else:
            return None
        while draft.stock.get(way.item, 0) < 1:
            if draft.blocks.get(way.block):
                draft.blocks[way.block] -= 1
                draft.chores.append(PlanStep(way, why))
            elif may_search and way.natural:
                draft.chores.append(PlanStep(SearchAndMine(way), why))
            else:
                return None
            draft.gain(way.item, way.amount)
        return draft
