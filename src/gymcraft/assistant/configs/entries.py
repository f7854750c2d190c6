"""What each format's parser returns: the values, each with its key and its span in the text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gymcraft.util.errors import BadInputError

MAX_DEPTH = 64

ConfigKey = tuple[str | int, ...]


class Int(int):
    """Java's int."""

    bits = 32


class ConfigEntry(NamedTuple):
    key: ConfigKey
    start: int
    end: int
    value: Any  # an empty list or dict for a list or a table, whose members have entries of their own
    item_type: type | None = None  # of a list that declares it
    lacks_quotes: bool = False  # strict YAML would refuse it

    @property
    def is_single(self) -> bool:
        return not isinstance(self.value, list | dict)


class ParseError(BadInputError):
    """A syntax error. Its message never quotes the text, which may hold secrets."""

    def __init__(self, line: int, problem: str) -> None:
        plain = re.sub(r"""('[:,=\]}]'|'\\t')|['"(].*""", r"\1", problem, flags=re.DOTALL)
        super().__init__(f"line {line}: {plain.strip()}")


def line_at(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def check_depth(key: ConfigKey, text: str, at: int) -> None:
    if len(key) > MAX_DEPTH:
        raise ParseError(line_at(text, at), f"it is nested more than {MAX_DEPTH} deep")


def format_key(key: ConfigKey) -> str:
    """Such as a.b[1]."c.d". A key of one part, as in .properties, needs no quotes."""
    if len(key) == 1 and isinstance(key[0], str):
        return key[0]
    parts = (
        f"[{part}]" if isinstance(part, int) else f'."{part}"' if "." in part else f".{part}" for part in key
    )
    return "".join(parts).removeprefix(".")


def effective_entries(entries: Sequence[ConfigEntry]) -> list[ConfigEntry]:
    """Of two values with one key, only the last counts. Members must come before their list or table."""
    kept: dict[ConfigKey, ConfigEntry] = {}
    replaced: ConfigKey | None = None
    for each in reversed(entries):
        if replaced is None or each.key[: len(replaced)] != replaced:
            replaced = each.key if each.key in kept else None
            if replaced is None:
                kept[each.key] = each
    return list(reversed(kept.values()))


def scalar_values(entries: Iterable[ConfigEntry]) -> dict[ConfigKey, str]:
    """Each scalar's `repr`, for comparing: 1 differs from 1.0 and true, and NaN equals itself."""
    return {each.key: repr(each.value) for each in entries if each.is_single}
