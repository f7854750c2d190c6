"""The eleven registries that a server of 1.21.1 sends, from registries.json, where each entry is SNBT."""

import functools
import json
from pathlib import Path
from typing import Any

from gymcraft.formats import snbt

TABLE = Path(__file__).with_name("registries.json")


def registry_names() -> list[str]:
    return list(_table())


def entry_names(registry: str) -> list[str]:
    """In the order of their numbers. Like all names here, they lack `minecraft:`."""
    return list(_table()[registry]["entries"])


def entry(registry: str, name: str) -> dict[str, Any]:
    value: dict[str, Any] = snbt.parse(_table()[registry]["entries"][name])
    return value


def tags(registry: str) -> dict[str, list[int]]:
    names = entry_names(registry)
    return {tag: list(map(names.index, each.split())) for tag, each in _table()[registry]["tags"].items()}


@functools.cache
def _table() -> dict[str, dict[str, dict[str, str]]]:
    table: dict[str, dict[str, dict[str, str]]] = json.loads(TABLE.read_bytes())
    return table
