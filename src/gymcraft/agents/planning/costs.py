"""Roughly how many seconds each item would take, which is how a plan chooses between ways."""

import math
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from gymcraft.agents.planning.heuristics import habitat
from gymcraft.agents.planning.recipe_index import (
    CRAFTING_TABLE,
    FURNACE,
    HAND,
    Crafting,
    ItemSource,
    Mining,
    OtherSource,
    RecipeIndex,
    Smelting,
)

_CRAFT = 0.5
_WALK = 2.0
_SEARCH = 1e3  # for a block that has not been seen
_BLIND_SEARCH = 1e5  # and of which it is not known where it lies
_NO_SKILL = {"stonecutting": 1e12, "smithing": 1e13, "hunting": 1e13}
_NO_WAY = 1e15
_ONLY_CIRCULAR = 1e20  # wheat comes from hay, and hay from wheat


class Means(NamedTuple):
    """What there is to work with, whatever the amounts."""

    items: frozenset[str] = frozenset()
    blocks: frozenset[str] = frozenset()
    stations: frozenset[str] = frozenset()  # the table and the furnace, if they stand ready
    may_search: bool = False
    may_wish: bool = False  # count the ways that there is no skill for, at a great cost


Needs = list[tuple[tuple[str, ...], float]]  # items to choose from, and how many for one of the result


def station_for(way: ItemSource) -> str | None:
    if isinstance(way, Crafting):
        return CRAFTING_TABLE if way.width > 2 else None
    return FURNACE if isinstance(way, Smelting) else None


@cache
def needs(way: ItemSource, stations: frozenset[str] = frozenset()) -> Needs:
    """A tool or station counts once for each item that it helps to make, which errs towards fewer of them."""
    station = station_for(way)
    setup: Needs = [((station,), 1)] if station and station not in stations else []
    match way:
        case Crafting():
            counts = Counter(each.choices for each in way.grid)
            return [(choices, count / way.amount) for choices, count in counts.items()] + setup
        case Smelting():
            return [(way.inputs, 1), (way.fuels, 1), *setup]
        case Mining():
            return [] if HAND in way.tools else [(way.tools, 1)]
    return [(way.choices, 1)] if way.choices else []


@lru_cache(maxsize=64)
def ways_towards(book: RecipeIndex, goal: str, may_wish: bool = False) -> dict[str, list[ItemSource]]:
    """The ways to `goal`, and to all that those need. Raw materials tend to come first."""
    found: dict[str, list[ItemSource]] = {}
    queue = list(book.members(goal))
    for item in queue:
        if item not in found:
            found[item] = [way for way in book.ways(item) if may_wish or not isinstance(way, OtherSource)]
            queue += [each for way in found[item] for choices, _ in needs(way) for each in choices]
    return dict(reversed(found.items()))


class _Web(NamedTuple):
    """The ways with their needs, where each set of choices goes by a number. A plan prices it many times."""

    ways: list[tuple[ItemSource, list[tuple[int, float]]]]
    choices: list[tuple[str, ...]]
    choices_with: dict[str, list[int]]  # by item


@lru_cache(maxsize=256)
def _web(book: RecipeIndex, goal: str, may_wish: bool, stations: frozenset[str]) -> _Web:
    towards = ways_towards(book, goal, may_wish)
    numbers: dict[tuple[str, ...], int] = {}
    ways = [
        (way, [(numbers.setdefault(choices, len(numbers)), count) for choices, count in needs(way, stations)])
        for each in towards.values()
        for way in each
    ]
    choices_with = {item: [number for each, number in numbers.items() if item in each] for item in towards}
    return _Web(ways, list(numbers), choices_with)


class Costs:
    def __init__(self, book: RecipeIndex, goal: str, means: Means) -> None:
        self._ways, self._means = ways_towards(book, goal, means.may_wish), means
        self.of_item = {item: _first_guess(item, ways, means) for item, ways in self._ways.items()}
        self.best_ways = cache(self._best_ways)
        self._settle(_web(book, goal, means.may_wish, means.stations))

    def _settle(self, web: _Web) -> None:
        of_item = self.of_item
        of_choice = [min(map(of_item.__getitem__, choices)) for choices in web.choices]
        efforts = ((way.item, self._effort(way), needed) for way, needed in web.ways)
        priced = [each for each in efforts if each[1] < math.inf]
        improved = True
        while improved:
            improved = False
            for item, cost, needed in priced:
                for number, count in needed:
                    cost += count * of_choice[number]
                # The margin ends the endless gains of a recipe that copies its own ingredient.
                if cost < 0.999 * of_item[item]:
                    of_item[item], improved = cost, True
                    for number in web.choices_with[item]:
                        of_choice[number] = min(of_choice[number], cost)

    def _best_ways(self, choices: tuple[str, ...]) -> list[ItemSource]:
        """The open ways to any of `choices`, cheapest first."""
        priced = [(self._of_way(way), way) for item in choices for way in self._ways[item]]
        return [way for cost, way in sorted(priced, key=lambda pair: pair[0]) if cost < math.inf]

    def _of_way(self, way: ItemSource) -> float:
        needed, of_item = needs(way, self._means.stations), self.of_item.__getitem__
        return self._effort(way) + sum(count * min(map(of_item, choices)) for choices, count in needed)

    def _effort(self, way: ItemSource) -> float:
        match way:
            case Crafting():
                return _CRAFT / way.amount
            case Mining() if way.block in self._means.blocks:
                return (_WALK + way.hardness) / way.amount
            case Mining() if way.natural and self._means.may_search:
                return ((_SEARCH if habitat(way.block) else _BLIND_SEARCH) + way.hardness) / way.amount
            case Mining():
                return math.inf
            case Smelting():
                return way.ticks / 20
        return _NO_SKILL[way.method]


def _first_guess(item: str, ways: list[ItemSource], means: Means) -> float:
    if item in means.items:
        return 0.0
    if means.may_wish:
        return _ONLY_CIRCULAR if ways else _NO_WAY
    return math.inf


@lru_cache(maxsize=4096)
def costs(book: RecipeIndex, goal: str, means: Means) -> Costs:
    return Costs(book, goal, means)
