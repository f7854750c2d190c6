"""What to do next: from the tables and what is known, the chores that lead to an item. Nothing here acts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gymcraft._errors import GymCraftError
from gymcraft.agents.body import short
from gymcraft.agents.book import CRAFTING_TABLE, HAND, Book, Crafting, Mining, OtherWay, Way
from gymcraft.agents.costs import Costs, Means, costs, needs, ways_towards


class NoPlanError(GymCraftError):
    """The message says what cannot be had."""


class Situation(NamedTuple):
    """Counts by name."""

    held: Mapping[str, int]
    dropped: Mapping[str, int]  # lying in sight
    blocks: Mapping[str, int]  # seen, and not yet mined


class Collect(NamedTuple):
    item: str


class Search(NamedTuple):
    """Find a block that has not been seen, then mine it."""

    mining: Mining


class Place(NamedTuple):
    block: str


Job = Crafting | Mining | Collect | Search | Place


@dataclass(frozen=True)
class Chore:
    job: Job  # a Crafting here has one choice in each cell
    why: tuple[str, ...]  # the items that it leads to, the goal last
    times: int = 1


def plan(book: Book, goal: str, situation: Situation, count: int = 1) -> list[Chore]:
    """The chores, in order, after which the agent holds `count` of `goal`. Luck is taken as average.

    It makes do with the blocks that were seen where it can, and plans to search for the rest.
    """
    search = _Search(book, goal)
    draft = search.first_draft(situation)
    for _ in range(count):
        if (taken := search.take(draft, (goal,), (), may_search=True)) is None:
            raise NoPlanError(_obstacle(book, goal, draft))
        draft, _ = taken
    return _gathered(draft.chores, situation.held)


def blocks_of_use(book: Book, goal: str) -> list[str]:
    """Every block that some plan for `goal` could use."""
    ways = [way for each in ways_towards(book, goal).values() for way in each]
    return sorted({way.block for way in ways if isinstance(way, Mining)})


@dataclass
class _Draft:
    """A plan so far, and what would be left after it."""

    stock: dict[str, float]
    dropped: dict[str, float]
    blocks: dict[str, float]
    has_table: bool
    chores: list[Chore] = field(default_factory=list)

    def copy(self) -> "_Draft":
        return _Draft(
            dict(self.stock), dict(self.dropped), dict(self.blocks), self.has_table, list(self.chores)
        )

    def gain(self, item: str, amount: float) -> None:
        self.stock[item] = round(self.stock.get(item, 0) + amount, 6)

    def means(self) -> Means:
        return Means(_present(self.stock) | _present(self.dropped), _present(self.blocks), self.has_table)


def _present(counts: dict[str, float]) -> frozenset[str]:
    return frozenset(name for name, count in counts.items() if count >= 1)


class _Search:
    """Depth first, one item at a time, trying the cheapest way first. A draft passed in is never changed."""

    def __init__(self, book: Book, goal: str) -> None:
        self._book, self._goal = book, goal

    def first_draft(self, situation: Situation) -> _Draft:
        # Leaving out what is of no use keeps the cache of costs effective.
        items, blocks = ways_towards(self._book, self._goal), set(blocks_of_use(self._book, self._goal))
        return _Draft(
            {name: count for name, count in situation.held.items() if name in items},
            {name: count for name, count in situation.dropped.items() if name in items},
            {name: count for name, count in situation.blocks.items() if name in blocks},
            has_table=situation.blocks.get(CRAFTING_TABLE, 0) > 0,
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
            draft.chores.append(Chore(Collect(item), why))
            return draft
        for searching in (False, True) if may_search else (False,):
            prices = costs(self._book, self._goal, draft.means()._replace(may_search=searching))
            for way in prices.best_ways(choices):
                if done := self._follow(draft, way, why, searching):
                    return done
        return None

    def _follow(self, draft: _Draft, way: Way, why: tuple[str, ...], may_search: bool) -> _Draft | None:
        if isinstance(way, Mining):
            return self._mine(draft, way, why, may_search)
        assert isinstance(way, Crafting)
        return self._craft(draft, way, why, may_search)

    def _craft(self, draft: _Draft, way: Crafting, why: tuple[str, ...], may_search: bool) -> _Draft | None:
        inner, grid = (way.item, *why), []
        for ingredient in way.grid:
            if not (taken := self.take(draft, ingredient.choices, inner, may_search)):
                return None
            draft, item = taken
            grid.append(ingredient._replace(choices=(item,)))
        if way.width > 2 and not draft.has_table:
            if not (taken := self.take(draft, (CRAFTING_TABLE,), inner, may_search)):
                return None
            draft, _ = taken
            draft.has_table = True
            draft.chores.append(Chore(Place(CRAFTING_TABLE), inner))
        draft.gain(way.item, way.amount)
        draft.chores.append(Chore(way._replace(grid=tuple(grid)), why))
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
                draft.chores.append(Chore(way, why))
            elif may_search and way.natural:
                draft.chores.append(Chore(Search(way), why))
            else:
                return None
            draft.gain(way.item, way.amount)
        return draft


def _gathered(chores: list[Chore], held: Mapping[str, int]) -> list[Chore]:
    """Joins each chore to an earlier one like it, where the ingredients allow: three logs in one trip."""
    result: list[Chore] = []
    for chore in chores:
        alike = [index for index, earlier in enumerate(result) if earlier.job == chore.job]
        for index in alike:
            joined = [
                *result[:index],
                replace(result[index], times=result[index].times + 1),
                *result[index + 1 :],
            ]
            if not isinstance(chore.job, Crafting) or _has_ingredients(joined, held):
                result = joined
                break
        else:
            result.append(chore)
    return result


def _has_ingredients(chores: list[Chore], held: Mapping[str, int]) -> bool:
    stock: dict[str, float] = Counter(held)  # type: ignore[assignment]
    for chore in chores:
        match chore.job:
            case Crafting(item, amount, grid):
                for ingredient in grid:
                    stock[ingredient.choices[0]] -= chore.times
                    if stock[ingredient.choices[0]] < -1e-6:
                        return False
                stock[item] += amount * chore.times
            case Mining(item, amount) | Search(Mining(item, amount)):
                stock[item] += amount * chore.times
            case Collect(item):
                stock[item] += 1  # at least
            case Place(block):
                stock[block] -= 1
    return True


def _obstacle(book: Book, goal: str, draft: _Draft) -> str:
    """Follows the cheapest way down, counting those that there is no skill for, to where it breaks off."""
    possible = costs(book, goal, draft.means()._replace(may_search=True))
    wished = costs(book, goal, draft.means()._replace(may_search=True, may_wish=True))
    chain, cause = [goal], "is neither crafted nor mined from a solid natural block"
    while ways := wished.best_ways((chain[-1],)):
        if isinstance(ways[0], OtherWay):
            cause = f"comes from {ways[0].method}, and the planner has no skill for that"
            break
        if not (lacking := _lacking(ways[0], possible, wished)):
            cause = "takes more than there is"
            break
        if lacking in chain:
            chain, cause = chain[: chain.index(lacking) + 1], "is crafted only from things made of it"
            break
        chain.append(lacking)
    return f"cannot get {', which takes '.join(map(short, chain))}, which {cause}"


def _lacking(way: Way, possible: Costs, wished: Costs) -> str | None:
    for choices, _ in needs(way):
        if not any(possible.best_ways((item,)) or possible.of_item[item] == 0 for item in choices):
            return min(choices, key=wished.of_item.__getitem__)
    return None
