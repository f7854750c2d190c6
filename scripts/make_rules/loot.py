"""The few words that drop rules are written in."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from gymcraft.rules.model import LootOutcome, LootRoll

from .names import Names


class Roll(NamedTuple):
    """A `LootRoll` that still names its items."""

    chances: dict[tuple[str, int], float]  # by item and amount
    properties: dict[str, object]
    conditions: dict[str, Any]

    def at(self, **properties: object) -> "Roll":
        """Only for block states with these values."""
        return self._replace(properties=self.properties | properties)

    def only(self, **conditions: bool) -> "Roll":
        """Only under these conditions of `LootRoll`."""
        return self._replace(conditions=self.conditions | conditions)

    def otherwise(self, item: str) -> "Roll":
        """One of this item in place of nothing."""
        return self._replace(chances=self.chances | {(item, 1): 1 - sum(self.chances.values())})


def some(item: str, least: int = 1, most: int | None = None, *, chance: float = 1.0) -> Roll:
    """Every amount from `least` to `most` is as likely as the others; those under 1 give nothing."""
    amounts = range(least, (least if most is None else most) + 1)
    return Roll({(item, amount): chance / len(amounts) for amount in amounts if amount > 0}, {}, {})


def tries(item: str, times: int, chance: float, *, plus: int = 0) -> Roll:
    """One item for each try that succeeds."""
    odds = {n: math.comb(times, n) * chance**n * (1 - chance) ** (times - n) for n in range(times + 1)}
    return Roll({(item, n + plus): odds[n] for n in odds if n + plus}, {}, {})


def one_of(*items: str, chance: float = 1.0) -> Roll:
    return Roll({(item, 1): chance / len(items) for item in items}, {}, {})


def to_drops(rolls: Iterable[Roll], items: Names) -> tuple[LootRoll, ...]:
    # Rounding keeps the table the same where the last digit of a power differs between platforms.
    return tuple(
        LootRoll(
            tuple(
                LootOutcome(items.ids[item], n, round(chance, 12))
                for (item, n), chance in roll.chances.items()
            ),
            tuple((name, str(value).lower()) for name, value in roll.properties.items()),
            **roll.conditions,
        )
        for roll in rolls
    )
