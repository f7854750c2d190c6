"""Computes the steps that lead to an item, or says why there are none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from gymcraft.agents.planning.costs import Costs, Resources, costs, needs, relevant_sources, station_for
from gymcraft.agents.planning.plan_steps import (
    Collect,
    PlaceStation,
    PlanStep,
    SearchAndMine,
    merge_steps,
    uses,
)
from gymcraft.agents.planning.recipe_index import (
    CRAFTING_TABLE,
    FURNACE,
    HAND,
    Crafting,
    Hunting,
    ItemSource,
    Mining,
    OtherSource,
    RecipeIndex,
    Smelting,
)
from gymcraft.rules.ids import short
from gymcraft.util.errors import GymCraftError

_STATIONS = frozenset((CRAFTING_TABLE, FURNACE))  # used where they stand, and never mined


class NoPlanError(GymCraftError):
    """The message says what cannot be had."""


class Situation(NamedTuple):
    """Counts by name."""

    held: Mapping[str, int]
    dropped: Mapping[str, int]  # lying in sight
    blocks: Mapping[str, int]  # seen, and not yet mined


def plan(recipes: RecipeIndex, goal: str, situation: Situation, count: int = 1) -> list[PlanStep]:
    """The steps after which the agent holds `count` of `goal`, an item or a `#tag`.

    It prefers blocks that have been seen, and plans to search for the rest. Drops count by their average.
    """
    search = _Search(recipes, goal)
    draft = search.first_draft(situation)
    for _ in range(count):
        if (taken := search.take(draft, recipes.members(goal), (), may_search=True)) is None:
            raise NoPlanError(_explain_no_plan(recipes, goal, draft.resources()))
        draft, _ = taken
    return merge_steps(draft.steps, situation.held)


@lru_cache(maxsize=64)
def useful_blocks(recipes: RecipeIndex, goal: str) -> frozenset[str]:
    """Every block that some plan for `goal` could use."""
    sources = [source for each in relevant_sources(recipes, goal).values() for source in each]
    return frozenset(source.block for source in sources if isinstance(source, Mining))


@dataclass
class _Draft:
    """A plan so far, and what would be left after it."""

    stock: dict[str, float]
    dropped: dict[str, float]
    blocks: dict[str, float]
    stations: frozenset[str]
    load: Smelting | None = None  # the latest furnace load, while more can join it and share its fuel
    burn_ticks: int = 0  # the ticks left of that fuel
    steps: list[PlanStep] = field(default_factory=list)

    def copy(self) -> "_Draft":
        counts = dict(self.stock), dict(self.dropped), dict(self.blocks)
        return _Draft(*counts, self.stations, self.load, self.burn_ticks, list(self.steps))

    def gain(self, item: str, amount: float) -> None:
        self.stock[item] = round(self.stock.get(item, 0) + amount, 6)

    def resources(self) -> Resources:
        return Resources(_present(self.stock) | _present(self.dropped), _present(self.blocks), self.stations)


def _present(counts: dict[str, float]) -> frozenset[str]:
    return frozenset(name for name, count in counts.items() if count >= 1)


class _Search:
    """Depth first, one item at a time, trying the cheapest way first. A draft passed in is never changed."""

    def __init__(self, recipes: RecipeIndex, goal: str) -> None:
        self._recipes, self._goal = recipes, goal

    def first_draft(self, situation: Situation) -> _Draft:
        # Leaving out irrelevant items and blocks keeps the cost cache effective.
        items, blocks = (
            relevant_sources(self._recipes, self._goal),
            useful_blocks(self._recipes, self._goal),
        )
        return _Draft(
            {name: count for name, count in situation.held.items() if name in items},
            {name: count for name, count in situation.dropped.items() if name in items},
            {name: count for name, count in situation.blocks.items() if name in blocks - _STATIONS},
            frozenset(name for name in _STATIONS if situation.blocks.get(name)),
        )

    def take(
        self, draft: _Draft, choices: tuple[str, ...], why: tuple[str, ...], may_search: bool
    ) -> tuple[_Draft, str] | None:
        """Reserves one of `choices`, first adding the steps to get it if necessary."""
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
            draft.steps.append(PlanStep(Collect(item), why))
            return draft
        for searching in (False, True) if may_search else (False,):
            prices = costs(self._recipes, self._goal, draft.resources()._replace(may_search=searching))
            for source in prices.best_sources(choices):
                if done := self._follow(draft, source, why, searching):
                    return done
        return None

    def _follow(
        self, draft: _Draft, source: ItemSource, why: tuple[str, ...], may_search: bool
    ) -> _Draft | None:
        if isinstance(source, Mining):
            return self._mine(draft, source, why, may_search)
        if isinstance(source, Smelting):
            return self._smelt(draft, source, why, may_search)
        if isinstance(source, Hunting):
            return _hunt(draft, source, why)
        assert isinstance(source, Crafting)
        return self._craft(draft, source, why, may_search)

    def _craft(
        self, draft: _Draft, source: Crafting, why: tuple[str, ...], may_search: bool
    ) -> _Draft | None:
        inner, grid = (source.item, *why), []
        for ingredient in source.grid:
            if not (taken := self.take(draft, ingredient.choices, inner, may_search)):
                return None
            draft, item = taken
            grid.append(ingredient._replace(choices=(item,)))
        return self._make(draft, source._replace(grid=tuple(grid)), why, may_search)

    def _smelt(
        self, draft: _Draft, source: Smelting, why: tuple[str, ...], may_search: bool
    ) -> _Draft | None:
        if not (taken := self.take(draft, source.inputs, (source.item, *why), may_search)):
            return None
        draft, item = taken
        if not (draft.load and draft.load.inputs == (item,)):
            draft.load, draft.burn_ticks = source._replace(inputs=(item,)), 0
        load, burn_ticks = draft.load, draft.burn_ticks
        if burn_ticks < source.ticks:
            if not (taken := self.take(draft, source.fuels, (source.item, *why), may_search)):
                return None
            draft, fuel = taken
            burn_ticks = self._recipes.burn_ticks(fuel) + (burn_ticks if load.fuels == (fuel,) else 0)
            load = load._replace(fuels=(fuel,))
        draft.load, draft.burn_ticks = load, burn_ticks - source.ticks
        return self._make(draft, load, why, may_search)

    def _make(
        self, draft: _Draft, source: Crafting | Smelting, why: tuple[str, ...], may_search: bool
    ) -> _Draft | None:
        """Adds the step, and its station if that is missing. The ingredients are already reserved."""
        if (station := station_for(source)) and station not in draft.stations:
            if not (taken := self.take(draft, (station,), (source.item, *why), may_search)):
                return None
            draft, _ = taken
            draft.stations |= {station}
            draft.steps.append(PlanStep(PlaceStation(station), (source.item, *why)))
        if draft.load and uses(source, draft.load.item):
            draft.load = None
        draft.gain(source.item, source.amount if isinstance(source, Crafting) else 1)
        draft.steps.append(PlanStep(source, why))
        return draft

    def _mine(self, draft: _Draft, source: Mining, why: tuple[str, ...], may_search: bool) -> _Draft | None:
        if HAND in source.tools:
            draft = draft.copy()
        elif taken := self.take(draft, source.tools, (source.item, *why), may_search):
            draft, tool = taken
            draft.gain(tool, 1)
        else:
            return None
        while draft.stock.get(source.item, 0) < 1:
            if draft.blocks.get(source.block):
                draft.blocks[source.block] -= 1
                draft.steps.append(PlanStep(source, why))
            elif may_search and source.natural:
                draft.steps.append(PlanStep(SearchAndMine(source), why))
            else:
                return None
            draft.gain(source.item, source.amount)
        return draft


def _hunt(draft: _Draft, source: Hunting, why: tuple[str, ...]) -> _Draft:
    draft = draft.copy()
    while draft.stock.get(source.item, 0) < 1:
        draft.steps.append(PlanStep(source, why))
        draft.gain(source.item, source.amount)
    return draft


def _explain_no_plan(recipes: RecipeIndex, goal: str, resources: Resources) -> str:
    """Follows the cheapest chain of sources, including unsupported ones, to the point where it fails."""
    possible = costs(recipes, goal, resources._replace(may_search=True))
    unrestricted = costs(recipes, goal, resources._replace(may_search=True, unsupported=True))
    chain, cause = [goal], "is neither crafted nor mined from a solid natural block"
    while sources := unrestricted.best_sources(recipes.members(chain[-1])):
        if isinstance(sources[0], OtherSource):
            cause = f"comes from {sources[0].method}, and the planner has no skill for that"
            break
        if not (lacking := _lacking(sources[0], possible, unrestricted)):
            cause = "takes more than there is"
            break
        if lacking in chain:
            chain, cause = chain[: chain.index(lacking) + 1], "is crafted only from things made of it"
            break
        chain.append(lacking)
    return f"cannot get {', which takes '.join(map(short, chain))}, which {cause}"


def _lacking(source: ItemSource, possible: Costs, unrestricted: Costs) -> str | None:
    for choices, _ in needs(source):
        if not any(possible.best_sources((item,)) or possible.of_item[item] == 0 for item in choices):
            return min(choices, key=unrestricted.of_item.__getitem__)
    return None
