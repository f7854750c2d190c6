"""Boxes of blocks, changed all at once."""

import math
from typing import Any, NamedTuple

import numpy as np

from gymcraft.commands.block_data import forget_data
from gymcraft.commands.coordinates import need_loaded
from gymcraft.world.commanding import wake_box
from gymcraft.world.level import Blocks, Cell, Level
from gymcraft.world.state import Area


class Box(NamedTuple):
    corner: Cell
    size: Cell

    @property
    def volume(self) -> int:
        return math.prod(self.size)

    def cell(self, index: Any) -> Cell:
        return self.corner[0] + index[0], self.corner[1] + index[1], self.corner[2] + index[2]

    def index(self, cell: Cell) -> Cell:  # type: ignore[override]
        return cell[0] - self.corner[0], cell[1] - self.corner[1], cell[2] - self.corner[2]

    def holds(self, cell: Cell) -> bool:
        return all(0 <= at < size for at, size in zip(self.index(cell), self.size, strict=True))

    def overlaps(self, other: "Box") -> bool:
        sides = zip(self.index(other.corner), self.size, other.size, strict=True)
        return all(-theirs < gap < ours for gap, ours, theirs in sides)

    def states(self, level: Level) -> Blocks:
        """A view of the world's own."""
        for index in ((0, 0, 0), tuple(size - 1 for size in self.size)):
            need_loaded(level, self.cell(index))
        starts = (here - there for here, there in zip(self.corner, level.corner, strict=True))
        return level.blocks[
            tuple(slice(start, start + size) for start, size in zip(starts, self.size, strict=True))
        ]

    def put(self, level: Level, states: Any, where: np.ndarray[Any, Any], joins: bool) -> None:
        """What those cells held is lost. With `joins`, new fences take their shape from their neighbours."""
        forget_data(level, lambda cell: self.holds(cell) and bool(where[self.index(cell)]))
        np.copyto(self.states(level), states, casting="unsafe", where=where)
        wake_box(level.world, Area(*self.corner, *self.size), joins)


def between(first: Cell, second: Cell) -> Box:
    (x, y, z), (width, height, depth) = (
        map(min, first, second),
        (abs(a - b) + 1 for a, b in zip(first, second, strict=True)),
    )
    return Box((x, y, z), (width, height, depth))
