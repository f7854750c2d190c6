"""Boxes of blocks, changed all at once."""

import math
from typing import Any, NamedTuple

import numpy as np

from gymcraft.commands.arguments.coordinates import require_loaded
from gymcraft.commands.data.block_data import clear_block_entities, set_block_data
from gymcraft.util.geometry import Cell
from gymcraft.world.command_kernels import update_box
from gymcraft.world.state.level import Blocks, Level
from gymcraft.world.state.records import Area
from gymcraft.world.tables.schema import AIR

_MIN_Y, _MAX_Y = -64, 319  # of the game's overworld


class BlockBox(NamedTuple):
    corner: Cell
    size: Cell

    @property
    def volume(self) -> int:
        return math.prod(self.size)

    @property
    def last(self) -> Cell:
        """The highest corner."""
        return self.cell([size - 1 for size in self.size])

    def grown(self, margin: int) -> "BlockBox":
        width, height, depth = (size + 2 * margin for size in self.size)
        return BlockBox(self.cell((-margin, -margin, -margin)), (width, height, depth))

    def cell(self, index: Any) -> Cell:
        return self.corner[0] + index[0], self.corner[1] + index[1], self.corner[2] + index[2]

    def index(self, cell: Cell) -> Cell:  # type: ignore[override]
        return cell[0] - self.corner[0], cell[1] - self.corner[1], cell[2] - self.corner[2]

    def holds(self, cell: Cell) -> bool:
        (x, y, z), (width, height, depth) = self.index(cell), self.size
        return 0 <= x < width and 0 <= y < height and 0 <= z < depth

    def overlaps(self, other: "BlockBox") -> bool:
        sides = zip(self.index(other.corner), self.size, other.size, strict=True)
        return all(-theirs < gap < ours for gap, ours, theirs in sides)

    def states(self, level: Level) -> Blocks:
        """A writable view of the world's block states."""
        for cell in (self.corner, self.last):
            require_loaded(level, cell)
        starts = (here - there for here, there in zip(self.corner, level.corner, strict=True))
        return level.blocks[
            tuple(slice(start, start + size) for start, size in zip(starts, self.size, strict=True))
        ]

    def read(self, level: Level) -> Blocks:
        """A copy of the states. Outside the world there is air, and void air beyond the game's heights."""
        states = np.full(self.size, AIR, np.uint16)
        states[:, : max(0, _MIN_Y - self.corner[1])] = level.rules.state_of("void_air")
        states[:, max(0, _MAX_Y + 1 - self.corner[1]) :] = level.rules.state_of("void_air")
        ours, theirs = [], []
        for start, size, origin, extent in zip(self.corner, self.size, level.corner, level.size, strict=True):
            low, high = max(start, origin), min(start + size, origin + extent)
            if low >= high:
                return states
            ours.append(slice(low - start, high - start))
            theirs.append(slice(low - origin, high - origin))
        states[tuple(ours)] = level.blocks[tuple(theirs)]
        return states

    def put(self, level: Level, states: Any, where: np.ndarray[Any, Any], joins: bool) -> None:
        """Discards the cells' block entities. With `joins`, new fences connect to their neighbours."""
        clear_block_entities(level, self.corner, where)
        np.copyto(self.states(level), states, casting="unsafe", where=where)
        update_box(level.world, Area(*self.corner, *self.size), joins)


def replace_block(level: Level, cell: Cell, state: int, data: dict[str, Any]) -> None:
    if level.state_at(cell) != state:
        BlockBox(cell, (1, 1, 1)).put(level, state, np.ones((1, 1, 1), bool), False)
    set_block_data(level, cell, data)


def between(first: Cell, second: Cell) -> BlockBox:
    x, y, z = map(min, first, second)
    width, height, depth = (abs(a - b) + 1 for a, b in zip(first, second, strict=True))
    return BlockBox((x, y, z), (width, height, depth))
