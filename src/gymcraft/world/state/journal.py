"""The journal of changed blocks, for whoever keeps a copy of the world.

Kernels note the boxes in which they change blocks, but only while a reader is open. Entities change in nearly
every tick, so they have no journal: compare `Level.entity_rows` with a copy instead.
"""

import ctypes
from typing import Self

import numpy as np

from gymcraft.jit.decorators import entry_on_demand
from gymcraft.jit.structs import as_array
from gymcraft.util.geometry import Cell
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import JOURNAL_LENGTH, Journal, World


@entry_on_demand
def note_blocks(w: World, x: int, y: int, z: int, size_x: int, size_y: int, size_z: int) -> None:
    if w.has_journal:
        box = w.journal.boxes[w.journal.count % JOURNAL_LENGTH]
        box.x, box.y, box.z, box.size_x, box.size_y, box.size_z = x, y, z, size_x, size_y, size_z
        w.journal.count += 1


class JournalReader:
    """Use it on the thread that runs the world. Its first `read` gives the whole world."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._position = -JOURNAL_LENGTH - 1
        level.journal = self._journal = level.journal or Journal()
        level.journal_readers += 1
        level.world.journal = ctypes.addressof(self._journal)  # type: ignore[assignment]
        level.world.has_journal = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._level.journal_readers -= 1
        self._level.world.has_journal = self._level.journal_readers > 0

    def read(self) -> list[tuple[Cell, Cell]]:
        """The corner and size of each box since the last call. They may overlap, and reach beyond the world.

        A reader that fell too far behind gets all blocks.
        """
        start, self._position = self._position, self._journal.count
        if self._position - start > JOURNAL_LENGTH:
            return [(self._level.corner, self._level.size)]
        rows = as_array(self._journal.boxes)[np.arange(start, self._position) % JOURNAL_LENGTH]
        return [(row[:3], row[3:]) for row in dict.fromkeys(rows.tolist())]
