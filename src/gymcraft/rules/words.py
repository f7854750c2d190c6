"""The game's messages by translation key, and the ids of effects, biomes, particles and enchantments."""

import functools
import itertools
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

TABLE = Path(__file__).with_name("words.json")

_PLACEHOLDER = re.compile(r"%(?:(\d+)\$)?([s%])")


@functools.cache
def _table() -> Any:
    return json.loads(TABLE.read_bytes())


class RichText(str):
    """Plain text that also has its text component, as JSON data, with translation keys and styles."""

    component: Any

    def __new__(cls, text: str, component: Any = None) -> Self:
        rich = super().__new__(cls, text)
        rich.component = str(text) if component is None else component
        return rich


def component_of(value: object) -> Any:
    return value.component if isinstance(value, RichText) else str(value)


def styled(text: str, **style: object) -> RichText:
    component = component_of(text)
    parent = component if isinstance(component, dict) else {"text": "", "extra": [component]}
    return RichText(text, parent | style)


def join_texts(texts: Sequence[str], separator: str = ", ") -> str:
    """Like `str.join`, but keeps the components."""
    if not any(isinstance(each, RichText) for each in (*texts, separator)):
        return separator.join(texts)
    parts = [component_of(each) for text in texts for each in (separator, text)]
    return RichText(separator.join(texts), ["", *parts[1:]])


def say(key: str, *values: object) -> RichText:
    """The message for a translation key, with its placeholders filled. An unknown key is its own text."""
    if (template := _table()["messages"].get(key)) is None:
        return RichText(fill_placeholders(key, *values))
    arguments = [each if type(each) is int else component_of(each) for each in values]
    return RichText(fill_placeholders(template, *values), {"translate": key, "with": arguments})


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
