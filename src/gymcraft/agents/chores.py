"""What plans are made of."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from gymcraft.agents.book import Book, Crafting, Mining, Smelting


class Collect(NamedTuple):
    item: str


class Search(NamedTuple):
    """Find a block that has not been seen, then mine it."""

    mining: Mining


class Place(NamedTuple):
    block: str


Job = Crafting | Mining | Smelting | Collect | Search | Place


@dataclass(frozen=True)
class Chore:
    job: Job  # a Crafting or Smelting here has one choice for each thing that goes in
    why: tuple[str, ...]  # the items that it leads to, the goal last
    times: int = 1


def gathered(book: Book, chores: list[Chore], held: Mapping[str, int]) -> list[Chore]:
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
            if not isinstance(chore.job, Crafting | Smelting) or _has_ingredients(book, joined, held):
                result = joined
                break
        else:
            result.append(chore)
    return result


def _has_ingredients(book: Book, chores: list[Chore], held: Mapping[str, int]) -> bool:
    stock: dict[str, float] = Counter(held)  # type: ignore[assignment]
    for chore in chores:
        match chore.job:
            case Crafting(item, amount, grid):
                for ingredient in grid:
                    stock[ingredient.choices[0]] -= chore.times
                    if stock[ingredient.choices[0]] < -1e-6:
                        return False
                stock[item] += amount * chore.times
            case Smelting(item, (raw,), (fuel,), ticks):
                stock[raw] -= chore.times
                stock[fuel] -= math.ceil(chore.times * ticks / book.heat(fuel))
                if min(stock[raw], stock[fuel]) < -1e-6:
                    return False
                stock[item] += chore.times
            case Mining(item, amount) | Search(Mining(item, amount)):
                stock[item] += amount * chore.times
            case Collect(item):
                stock[item] += 1  # at least
            case Place(block):
                stock[block] -= 1
    return True
