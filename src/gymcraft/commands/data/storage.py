"""Command storage. It is saved as text, but only the keys that a command changes are parsed and dumped again.

Packs keep large tables in the same storage as the variables that they change many times in each tick.
"""

import copy
from collections.abc import Collection

from gymcraft.commands.data.nbt_values import MAX_TEXT, to_text
from gymcraft.commands.errors import CommandError
from gymcraft.formats import snbt
from gymcraft.util.types import Compound
from gymcraft.world.state.level import Level


class Storages:
    def __init__(self, level: Level) -> None:
        self._level = level
        self._texts: dict[str, str] = {}  # what the cache of each storage was made from
        self._values: dict[str, Compound] = {}
        self._entries: dict[str, dict[str, str]] = {}  # `key:value` by key

    def read(self, name: str, changing: Collection[str] | None) -> Compound:
        """Only the keys in `changing` are copies, or with None all of them."""
        return {
            key: copy.deepcopy(value) if changing is None or key in changing else value
            for key, value in self._load(name).items()
        }

    def write(self, name: str, data: Compound) -> None:
        before, values, entries = self._load(name), dict[str, object](), {}
        for key in sorted(data):
            if data[key] is before.get(key):
                values[key], entries[key] = before[key], self._entries[name][key]
            else:
                text = to_text({key: data[key]})
                values[key], entries[key] = snbt.parse(text)[key], text[1:-1]
        if len(text := f"{{{','.join(entries.values())}}}") > MAX_TEXT:
            raise CommandError("arguments.nbtpath.too_large")
        self._level.side.notes.setdefault("storage", {})[name] = self._texts[name] = text
        self._values[name], self._entries[name] = values, entries

    def _load(self, name: str) -> Compound:
        text = self._level.side.notes.get("storage", {}).get(name)
        if text is None:
            return {}
        if text != self._texts.get(name):  # as after restoring a snapshot
            values = snbt.parse(text)
            self._texts[name], self._values[name] = text, values
            self._entries[name] = {key: snbt.dump({key: value})[1:-1] for key, value in values.items()}
        return self._values[name]
