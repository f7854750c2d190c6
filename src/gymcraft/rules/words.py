"""The game's own wording, and the ids of effects, biomes, particles and enchantments."""

import functools
import itertools
import json
import re
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_name("words.json")

_GAP = re.compile(r"%(?:(\d+)\$)?([s%])")


@functools.cache
def _table() -> Any:
    return json.loads(TABLE.read_bytes())


def say(key: str, *values: object) -> str:
    """A message by the game's key, with its gaps filled. A key that we lack stands for itself."""
    return fill(_table()["messages"].get(key, key), *values)


def fill(form: str, *values: object) -> str:
    order = itertools.count()

    def value(gap: re.Match[str]) -> str:
        if gap[2] == "%":
            return "%"
        at = int(gap[1][:9]) - 1 if gap[1] else next(order)
        return str(values[at]) if 0 <= at < len(values) else gap[0]

    return _GAP.sub(value, form)


@functools.cache
def ids_of(registry: str) -> tuple[str, ...]:
    """With their namespace. Effects are in the order of their numbers."""
    return tuple(f"minecraft:{name}" for name in _table()[registry])
