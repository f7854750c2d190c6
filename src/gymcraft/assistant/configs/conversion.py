"""Turns the text that a model gives into a value of the type that the config has there."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gymcraft.assistant.configs import json_format, line_yaml_format
from gymcraft.assistant.configs.entries import ConfigEntry, ConfigKey, format_key
from gymcraft.assistant.configs.formats import LINE_YAML, LOOSE_YAML, SNBT, YAML, Format
from gymcraft.util.errors import BadInputError

_PAPER_WORDS = ("default", "disabled")  # Paper takes them in place of a number or a boolean
_TYPE_NAMES = {
    bool: "true or false", int: "a whole number", float: "a number", list: "a list in JSON",
    dict: "a table in JSON", str: "a text",
}  # fmt: skip


def convert_value(file_format: Format, entries: Sequence[ConfigEntry], old: ConfigEntry, given: str) -> Any:
    """The value that takes the place of `old`, which is one of `entries`."""
    value, kind = parse_value(given), type(old.value)
    if not file_format.is_typed:
        is_boolean = old.value in ("true", "false") and given.lower() in ("true", "false")
        return given.lower() if is_boolean else given
    if file_format in (YAML, LOOSE_YAML) and old.is_single:
        if old.value in _PAPER_WORDS and isinstance(value, int | float):
            return value
        if value in _PAPER_WORDS and kind in (int, float):
            return value
        if kind is int and type(value) is float and not value.is_integer():
            return value  # people write YAML, and 1 there may mean 1.0
    if kind is str:
        value = value if isinstance(value, str) else given
        return line_yaml_format.scalar(value) if file_format is LINE_YAML else value
    if file_format is SNBT and (number := re.fullmatch(r"(-?[0-9.]+)[bslfd]", given.strip(), re.IGNORECASE)):
        value = parse_value(number[1])
    value = value if old.value is None else _as_type(old.key, kind, value)
    return _with_member_types(old.key, value, _types_in(entries)) if file_format.has_typed_lists else value


def parse_value(given: str) -> Any:
    """The value of the text as JSON or JSON5, or else the text itself."""
    import json5

    if given.strip().lower() in ("true", "false"):
        return given.strip().lower() == "true"
    try:
        json_format.entries(given)  # which limits the nesting
        with suppress(ValueError):
            value = json.loads(given)
            return given if isinstance(value, float) and not math.isfinite(value) else value
        return json5.loads(given)
    except ValueError:
        return given


def _as_type(key: ConfigKey, kind: type, value: Any) -> Any:
    is_number, bits = type(value) in (int, float), getattr(kind, "bits", 0)
    if type(value) is kind:
        return value
    if kind is str and isinstance(value, int | float):
        return json.dumps(value)
    if issubclass(kind, float) and is_number and abs(value) < (math.inf if type(value) is float else 2**53):
        return kind(value)
    is_whole = (is_number and value % 1 == 0) or (bits == 8 and isinstance(value, bool))  # 1b is true
    if issubclass(kind, int) and kind is not bool and is_whole:
        if bits and not -(limit := 2 ** (bits - 1)) <= value < limit:
            raise BadInputError(f"{format_key(key)} takes a whole number from {-limit} to {limit - 1}")
        return kind(value)
    names = (name for base, name in _TYPE_NAMES.items() if issubclass(kind, base))
    wanted = next(names, "a date, which needs the file's content")
    raise BadInputError(f"{format_key(key)} takes {wanted}, not {value!r:.60}")


def _types_in(entries: Sequence[ConfigEntry]) -> dict[ConfigKey, type]:
    """The type at each key, and at each key without its indexes, where the items of a list agree."""
    seen: dict[ConfigKey, set[type]] = {}
    for each in entries:
        if each.item_type:
            seen[_any_item((*each.key, 0))] = {each.item_type}
        if each.value is not None:
            seen.setdefault(_any_item(each.key), set()).add(type(each.value))
    return {key: kinds.pop() for key, kinds in seen.items() if len(kinds) == 1}


def _any_item(key: ConfigKey) -> ConfigKey:
    return tuple(0 if isinstance(part, int) else part for part in key)


def _with_member_types(key: ConfigKey, value: Any, types: dict[ConfigKey, type]) -> Any:
    """JSON cannot tell a byte from a long, so each member gets the type of the one that was there."""

    def member(part: str | int, given: Any) -> Any:
        kind = types.get(_any_item(inner := (*key, part)))
        return _with_member_types(inner, _as_type(inner, kind, given) if kind else given, types)

    if isinstance(value, list):
        return [member(*each) for each in enumerate(value)]
    if isinstance(value, dict):
        return {name: member(name, each) for name, each in value.items()}
    return value
