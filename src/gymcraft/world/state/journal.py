"""The journal of changed blocks and entities, for whoever keeps a copy of the world.

Kernels note the boxes in which they change blocks, but only while a reader is open. Entities change in nearly
every tick, so a reader compares them with its own copy instead.
"""

import ctypes
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.recfunctions import repack_fields

from gymcraft.jit.decorators import entry_on_demand
from gymcraft.jit.structs import as_array
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import JOURNAL_LENGTH, Journal, World

ENTITY_FIELDS = ["id", "type", "x", "y", "z", "yaw", "pitch", "health", "crouching", "fire_ticks", "stack"]


@entry_on_demand
def note_blocks(w: World, x: int, y: int, z: int, size_x: int, size_y: int, size_z: int) -> None:
    if w.has_journal:
        box = w.journal.boxes[w.journal.count % JOURNAL_LENGTH]
        box.x, box.y, box.z, box.size_x, box.size_y, box.size_z = x, y, z, size_x, size_y, size_z
        w.journal.count += 1


class Changes(NamedTuple):
    boxes: list[tuple[Cell, Cell]]  # corner and size. They may overlap, and reach beyond the world.
    entities: Array  # the ENTITY_FIELDS of those that are new or have changed
    removed: list[int]  # entity ids


class JournalReader:
    """Use it on the thread that runs the world. Its first `read` gives the whole world."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._position = -JOURNAL_LENGTH - 1
        self._entities = self._current_entities()[:0]
        level.journal = self._journal = level.journal or Journal()
        level.journal_readers += 1
        level.world.journal = ctypes.addressof(self._journal)  # type: ignore[assignment]
        level.world.has_journal = True

    def read(self) -> Changes:
        """What has changed since the last call. A reader that fell too far behind gets all blocks."""
        before, now = self._entities, self._current_entities()
        self._entities = now
        _, old, new = np.intersect1d(before["id"], now["id"], assume_unique=True, return_indices=True)
        is_changed = np.ones(len(now), bool)
        is_changed[new] = before[old] != now[new]
        return Changes(self._read_boxes(), now[is_changed], np.delete(before["id"], old).tolist())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._level.journal_readers -= 1
        self._level.world.has_journal = self._level.journal_readers > 0

    def _read_boxes(self) -> list[tuple[Cell, Cell]]:
        start, self._position = self._position, self._journal.count
        if self._position - start > JOURNAL_LENGTH:
            return [(self._level.corner, self._level.size)]
        rows = as_array(self._journal.boxes)[np.arange(start, self._position) % JOURNAL_LENGTH]
        return [(row[:3], row[3:]) for row in dict.fromkeys(rows.tolist())]

    def _current_entities(self) -> Array:
        rows: Array = repack_fields(self._level.entity_rows()[ENTITY_FIELDS])
        current: Array = rows[rows["id"] != 0]
        return current
