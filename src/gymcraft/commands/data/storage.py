"""Command storage. It is saved as text, but only the parts that a command changes are dumped again.

Packs fill tables of hundreds of kilobytes one entry at a time, and keep their variables beside them.
"""

from typing import Any, NamedTuple

from gymcraft.commands.data.nbt_values import MAX_TEXT
from gymcraft.commands.errors import CommandError
from gymcraft.formats import snbt
from gymcraft.util.types import Compound
from gymcraft.world.state.level import Level


class _Node(NamedTuple):
    value: Any  # never changed in place
    text: str
    children: dict[Any, "_Node"]  # by key in a compound, and by the id of their value in a list


_NOTHING = _Node(None, "", {})


class Storages:
    def __init__(self, level: Level) -> None:
        self._level = level
        self._roots: dict[str, _Node] = {}

    def read(self, name: str) -> Compound:
        """The result is shared, so copy whatever you change."""
        root: Compound = self._root(name).value
        return root

    def write(self, name: str, data: Compound) -> None:
        root = _node_of(data, self._root(name))
        self._roots[name] = root
        self._level.side.notes.setdefault("storage", {})[name] = root.text

    def _root(self, name: str) -> _Node:
        if (text := self._level.side.notes.get("storage", {}).get(name)) is None:
            return _Node({}, "{}", {})
        if text != self._roots.get(name, _NOTHING).text:  # as after restoring a snapshot
            self._roots[name] = _node_of(snbt.parse(text), _NOTHING)
        return self._roots[name]


def _node_of(value: Any, old: _Node, depth: int = 0) -> _Node:
    """Reuses the parts of `old` that are still in their places."""
    if value is old.value:
        return old
    if depth >= snbt.MAX_DEPTH:
        raise CommandError("arguments.nbtpath.too_deep")
    children: dict[Any, _Node]
    if isinstance(value, dict):
        children = {
            key: _node_of(value[key], old.children.get(key, _NOTHING), depth + 1) for key in sorted(value)
        }
        value = {key: each.value for key, each in children.items()}
        text = "{" + ",".join(f"{snbt.dump_key(key)}:{each.text}" for key, each in children.items()) + "}"
    elif type(value) is list:
        nodes = [old.children.get(id(each)) or _node_of(each, _NOTHING, depth + 1) for each in value]
        value, children = [each.value for each in nodes], {id(each.value): each for each in nodes}
        text = "[" + ",".join(each.text for each in nodes) + "]"
    else:
        text, children = snbt.dump(value), {}
    if len(text) > MAX_TEXT:
        raise CommandError("arguments.nbtpath.too_large")
    return _Node(value, text, children)
