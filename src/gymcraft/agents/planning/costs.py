"""Estimates the seconds that each item takes to get, which is how a plan chooses between sources."""

import math
from collections import Counter
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from gymcraft.agents.planning.heuristics import habitat
from gymcraft.agents.planning.recipe_index import (
    CRAFTING_TABLE,
    FURNACE,
    HAND,
    WILD_MOBS,
    Crafting,
    Hunting,
    ItemSource,
    Mining,
    OtherSource,
    RecipeIndex,
    Smelting,
)

_CRAFT = 0.5
_WALK = 2.0
_SEARCH = 1e3  # for a block that has not been seen
_BLIND_SEARCH = 1e5  # for one whose habitat is unknown too
_NO_SKILL = {"stonecutting": 1e12, "smithing": 1e13, WILD_MOBS: 1e13}
_NO_WAY = 1e15
_ONLY_CIRCULAR = 1e20  # wheat comes from hay, and hay from wheat


class Resources(NamedTuple):
    """What is available, regardless of amounts."""

    items: frozenset[str] = frozenset()
    blocks: frozenset[str] = frozenset()
    stations: frozenset[str] = frozenset()  # the table and the furnace, if they stand ready
    may_search: bool = False
    unsupported: bool = False  # include sources that no skill covers, at a high cost


Needs = list[tuple[tuple[str, ...], float]]  # items to choose from, and how many for one of the result


def station_for(source: ItemSource) -> str | None:
    if isinstance(source, Crafting):
        return CRAFTING_TABLE if source.width > 2 else None
    return FURNACE if isinstance(source, Smelting) else None


@cache
def needs(source: ItemSource, stations: frozenset[str] = frozenset()) -> Needs:
    """What a source needs. Tools and stations are charged per item made, which favours using fewer."""
    station = station_for(source)
    setup: Needs = [((station,), 1)] if station and station not in stations else []
    match source:
        case Crafting():
            counts = Counter(each.choices for each in source.grid)
            return [(choices, count / source.amount) for choices, count in counts.items()] + setup
        case Smelting():
            return [(source.inputs, 1), (source.fuels, 1), *setup]
        case Mining():
            return [] if HAND in source.tools else [(source.tools, 1)]
        case Hunting():
            return []
    return [(source.choices, 1)] if source.choices else []


@lru_cache(maxsize=64)
def relevant_sources(
    recipes: RecipeIndex, goal: str, unsupported: bool = False
) -> dict[str, list[ItemSource]]:
    """The sources of `goal` and of everything that they need. Raw materials tend to come first."""
    found: dict[str, list[ItemSource]] = {}
    queue = list(recipes.members(goal))
    for item in queue:
        if item not in found:
            sources = recipes.sources(item)
            found[item] = [each for each in sources if unsupported or not isinstance(each, OtherSource)]
            queue += [each for source in found[item] for choices, _ in needs(source) for each in choices]
    return dict(reversed(found.items()))


class _SourceGraph(NamedTuple):
    """Sources and their needs. Sets of choices are numbered for speed, as a plan prices this many times."""

    sources: list[tuple[ItemSource, list[tuple[int, float]]]]
    choices: list[tuple[str, ...]]
    choices_with: dict[str, list[int]]  # by item


@lru_cache(maxsize=256)
def _source_graph(
    recipes: RecipeIndex, goal: str, unsupported: bool, stations: frozenset[str]
) -> _SourceGraph:
    towards = relevant_sources(recipes, goal, unsupported)
    numbers: dict[tuple[str, ...], int] = {}
    sources: list[tuple[ItemSource, list[tuple[int, float]]]] = []
    for source in chain.from_iterable(towards.values()):
        needed = needs(source, stations)
        sources.append((source, [(numbers.setdefault(each, len(numbers)), count) for each, count in needed]))
    choices_with = {item: [number for each, number in numbers.items() if item in each] for item in towards}
    return _SourceGraph(sources, list(numbers), choices_with)


class Costs:
    def __init__(self, recipes: RecipeIndex, goal: str, resources: Resources) -> None:
        self._sources, self._resources = relevant_sources(recipes, goal, resources.unsupported), resources
        self.of_item = {item: _first_guess(item, each, resources) for item, each in self._sources.items()}
        self.best_sources = cache(self._best_sources)
        self._relax(_source_graph(recipes, goal, resources.unsupported, resources.stations))

    def _relax(self, graph: _SourceGraph) -> None:
        of_item = self.of_item
        of_choice = [min(map(of_item.__getitem__, choices)) for choices in graph.choices]
        efforts = ((source.item, self._effort(source), needed) for source, needed in graph.sources)
        priced = [each for each in efforts if each[1] < math.inf]
        improved = True
        while improved:
            improved = False
            for item, cost, needed in priced:
                for number, count in needed:
                    cost += count * of_choice[number]
                # The margin stops endless gains from a recipe that duplicates its own ingredient.
                if cost < 0.999 * of_item[item]:
                    of_item[item], improved = cost, True
                    for number in graph.choices_with[item]:
                        of_choice[number] = min(of_choice[number], cost)

    def _best_sources(self, choices: tuple[str, ...]) -> list[ItemSource]:
        """The usable sources of any of `choices`, cheapest first."""
        priced = [(self._of_source(source), source) for item in choices for source in self._sources[item]]
        return [source for cost, source in sorted(priced, key=lambda pair: pair[0]) if cost < math.inf]

    def _of_source(self, source: ItemSource) -> float:
        needed, of_item = needs(source, self._resources.stations), self.of_item.__getitem__
        return self._effort(source) + sum(count * min(map(of_item, choices)) for choices, count in needed)

    def _effort(self, source: ItemSource) -> float:
        match source:
            case Crafting():
                return _CRAFT / source.amount
            case Mining() if source.block in self._resources.blocks:
                return (_WALK + source.hardness) / source.amount
            case Mining() if source.natural and self._resources.may_search:
                search = _SEARCH if habitat(source.block) else _BLIND_SEARCH
                return (search + source.hardness) / source.amount
            case Mining():
                return math.inf
            case Smelting():
                return source.ticks / 20
            case Hunting():
                return _SEARCH / source.amount if self._resources.may_search else math.inf
        return _NO_SKILL[source.method]


def _first_guess(item: str, sources: list[ItemSource], resources: Resources) -> float:
    if item in resources.items:
        return 0.0
    if resources.unsupported:
        return _ONLY_CIRCULAR if sources else _NO_WAY
    return math.inf


@lru_cache(maxsize=4096)
def costs(recipes: RecipeIndex, goal: str, resources: Resources) -> Costs:
    return Costs(recipes, goal, resources)
