"""The game's messages by translation key, and the ids of effects, biomes, particles and enchantments."""

import functools
import itertools
import json
import re
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_name("words.json")

_PLACEHOLDER = re.compile(r"%(?:(\d+)\$)?([s%])")


@functools.cache
def _table() -> Any:
    return json.loads(TABLE.read_bytes())


def say(key: str, *values: object) -> str:
    """The message for a translation key, with its placeholders filled. An unknown key is its own text."""
    return fill_placeholders(_table()["messages"].get(key, key), *values)


def fill_placeholders(template: str, *values: object) -> str:
    order = itertools.count()

    def value(match: re.Match[str]) -> str:
        if match[2] == "%":
            return "%"
        at = int(match[1][:9]) - 1 if match[1] else next(order)
        return str(values[at]) if 0 <= at < len(values) else match[0]

    return _PLACEHOLDER.sub(value, template)


@functools.cache
def ids_of(registry: str) -> tuple[str, ...]:
    """With their namespace. Effects are in the order of their numbers."""
    return tuple(f"minecraft:{name}" for name in _table()[registry])
