"""What a blind script knows, and the pieces that several scripts share.

A script yields the commands of each reply. A failure cancels the rest of a reply, so most have only one.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

GROUND = 64  # the height of the feet at the start, where x and z are 0


class Briefing(NamedTuple):
    tier: str
    options: Mapping[str, Any]  # those that were given
    number: int  # among the world's agents


Script = Callable[[Briefing], Iterator[str]]


def block(*lines: str) -> str:
    return "\n".join(lines)


def pause(ticks: int) -> str:
    """The tier raw has no /wait."""
    return block(*["/noop"] * ticks, "/timeout 60")


def columns(nearest: float, furthest: float) -> list[tuple[int, int]]:
    """The x and z of a ring around the start, in the order of a walk around it."""
    across = range(-int(furthest), int(furthest) + 1)
    ring = [(x, z) for x, z in product(across, across) if nearest <= math.hypot(x, z) <= furthest]
    return sorted(ring, key=lambda column: math.atan2(*column))


def craft(*items: str) -> Iterator[str]:
    """Each is an item, with or without a count."""
    return (f"/craft {item}" for item in items)


def wooden_pickaxe() -> Iterator[str]:
    """From three logs, of up to three kinds."""
    yield from craft("#planks", "#planks", "#planks", "crafting_table", "stick", "wooden_pickaxe")
