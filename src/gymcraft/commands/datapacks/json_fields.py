"""Reads the JSON of packs, and the same data as NBT. Raises ValueError for what the game rejects."""

import json
import math
import re
from typing import Any, TypeVar

from gymcraft.commands.arguments.basic import NumberRange
from gymcraft.commands.data.nbt_values import is_deeper_than
from gymcraft.commands.errors import UnsupportedError
from gymcraft.rules import Registry
from gymcraft.rules.ids import full_name
from gymcraft.util.text import decode_text

_T = TypeVar("_T")

MAX_NESTING = 64
ID = re.compile(r"(?:[a-z0-9_.-]+:)?[a-z0-9_./-]+")
_NOUNS: dict[type, str] = {dict: "JSON object", list: "json array", str: "string", int: "number"}


def read_json(data: bytes) -> Any:
    try:
        value = json.loads(decode_text(data).text, strict=False)
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_NESTING} deep") from None
    if is_deeper_than(value, MAX_NESTING):
        raise ValueError(f"it is nested more than {MAX_NESTING} deep")
    return value


def typed(value: Any, kind: type[_T]) -> _T:
    if not isinstance(value, kind):
        raise ValueError(f"Not a {_NOUNS[kind]}: {_brief(value)}")
    return value


def required(data: Any, key: str) -> Any:
    if key not in typed(data, dict):
        raise ValueError(f"No key {key} in MapLike[{_brief(data)}]")
    return data[key]


def reject_keys(data: Any, keys: str, what: str) -> None:
    """Raises for any of `keys`, which are valid but unsupported. As in the game, unknown keys are ignored."""
    if found := next((key for key in keys.split() if key in typed(data, dict)), None):
        raise UnsupportedError(f"'{found}' in {what}")


def flag(value: Any) -> bool:
    if not isinstance(value, int):  # NBT stores booleans as bytes
        raise ValueError(f"Not a boolean: {_brief(value)}")
    return bool(value)


def number(value: Any) -> float:
    if not isinstance(value, int | float) or not abs(value) < 1e38:
        raise ValueError(f"Not a number: {_brief(value)}")
    return value


def bounds(value: Any) -> NumberRange:
    if not isinstance(value, dict):
        return NumberRange(number(value), value)
    low = number(value["min"]) if "min" in value else -math.inf
    return NumberRange(low, number(value["max"]) if "max" in value else math.inf)


def id_of(value: Any) -> str:
    if not ID.fullmatch(typed(value, str)):
        raise ValueError(f"Not a valid resource location: {value:.80}")
    return full_name(value)


def short_id(value: Any) -> str:
    return id_of(value).removeprefix("minecraft:")


def member(registry: Registry[Any], value: Any) -> int:
    if (found := registry.get(name := id_of(value))) is None:
        raise ValueError(f"Unknown registry key: {name}")
    return int(found.id)


def members(registry: Registry[Any], value: Any) -> frozenset[int]:
    """An id, a list of ids, or a tag."""
    if isinstance(value, str) and value.startswith("#"):
        return registry.tags.get(id_of(value[1:]), frozenset())
    return frozenset(member(registry, each) for each in (value if isinstance(value, list) else [value]))


def _brief(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))[:120]
