"""The `info` of a reset or a step."""

import json
from collections.abc import ItemsView, KeysView, ValuesView
from functools import cached_property
from typing import Any, SupportsIndex

from gymcraft.util.errors import GymCraftError


class Info(str):
    """A JSON object as a string, as `json.loads` takes it, that can also be read by key.

    Indexes, slices, iteration and `in` are those of the string; ask `key in info.keys()` for a key.
    """

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return parse_object(self, "info")

    def __getitem__(self, key: str | SupportsIndex | slice) -> Any:
        return self._fields[key] if isinstance(key, str) else super().__getitem__(key)

    def __reduce__(self) -> tuple[type["Info"], tuple[str]]:
        return Info, (str(self),)

    def get(self, key: str, default: Any = None) -> Any:
        return self._fields.get(key, default)

    def keys(self) -> KeysView[str]:
        return self._fields.keys()

    def values(self) -> ValuesView[Any]:
        return self._fields.values()

    def items(self) -> ItemsView[str, Any]:
        return self._fields.items()


def parse_object(text: str, what: str) -> dict[str, Any]:
    """The JSON object in a server's `text`, which may be empty."""
    try:
        value = json.loads(text or "{}")
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise GymCraftError(f"the server's {what} is not a JSON object: {text[:80]!r}")
    return value
