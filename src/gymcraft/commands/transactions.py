"""Makes a command fail whole when it reaches one of the world's limits."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.state.records import SLOTS

TEXTS_PER_CONTAINER = SLOTS + 1
UNKNOWN = 2**31  # as a bound
_NOTES = ("blocks", "entities")


@contextmanager
def transaction(level: Level, *, entities: int = 0, containers: int = 0, texts: int = 0) -> Iterator[None]:
    """Undoes the block's changes if it raises `WorldFullError`.

    The arguments are upper bounds of what it makes. The world is copied only if that much may not fit.
    """
    header, limits = level.header, level.header.limits
    if (
        entities <= max(0, limits.entities - header.live_entities)
        and containers <= limits.containers - header.container_count
        and texts <= level.room_for_texts()
    ):
        yield
        return
    backup = _Backup(level)
    try:
        yield
    except WorldFullError:
        backup.restore()
        raise


class _Backup:
    """It is restored in place, so the records that callers hold stay valid."""

    def __init__(self, level: Level) -> None:
        self._level, self._header = level, bytes(level.header)
        self._tables = {name: _bytes_of(rows).copy() for name, rows in level.table_rows().items()}
        self._blocks, self._hash_table = level.blocks.copy("K"), level.update_hash_table.copy()
        self._texts, notes = list(level.side.texts), level.side.notes
        self._notes = {
            section: {key: value.copy() for key, value in notes[section].items()}
            for section in _NOTES
            if section in notes
        }

    def restore(self) -> None:
        level = self._level
        for rows in level.table_rows().values():
            _bytes_of(rows)[:] = 0
        ctypes.memmove(ctypes.addressof(level.header), self._header, len(self._header))
        for name, rows in level.table_rows().items():
            _bytes_of(rows)[:] = self._tables[name]
        level.blocks[...], level.update_hash_table[...] = self._blocks, self._hash_table
        level.side.texts = self._texts
        for section in _NOTES:
            level.side.notes.pop(section, None)
        level.side.notes |= self._notes


def _bytes_of(rows: Array) -> Array:
    """NumPy would copy records field by field."""
    return rows.view("u1")
