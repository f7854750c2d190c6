"""Boxes and sets of block positions."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gymcraft.util.geometry import Cell, cell_of
from gymcraft.util.types import Array

ChunkPos = tuple[int, int]
SECTION = (16, 16, 16)
UP, DOWN = (0, 1, 0), (0, -1, 0)
EAST, WEST, SOUTH, NORTH = (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)
SIDES = (EAST, WEST, SOUTH, NORTH)

_WHOLE_SECTION = np.broadcast_to(True, SECTION)


def section_of(cell: Cell) -> Cell:
    return cell[0] >> 4, cell[1] >> 4, cell[2] >> 4


def chunk_of(cell: Cell) -> ChunkPos:
    return cell[0] >> 4, cell[2] >> 4


def index_in_section(cell: Cell) -> Cell:
    return cell[0] & 15, cell[1] & 15, cell[2] & 15


def offset(cell: Cell, by: Cell) -> Cell:
    return cell[0] + by[0], cell[1] + by[1], cell[2] + by[2]


def opposite(step: Cell) -> Cell:
    return -step[0], -step[1], -step[2]


def neighbours(cell: Cell) -> list[Cell]:
    return [offset(cell, step) for step in (UP, DOWN, *SIDES)]


class BoundingBox(NamedTuple):
    """Both corners are inside it."""

    low: Cell
    high: Cell

    @classmethod
    def around(cls, *cells: Cell) -> "BoundingBox":
        axes = list(zip(*cells, strict=True))
        return cls(cell_of([min(each) for each in axes]), cell_of([max(each) for each in axes]))

    @property
    def size(self) -> Cell:
        return cell_of([high - low + 1 for low, high in zip(self.low, self.high, strict=True)])

    @property
    def volume(self) -> int:
        return math.prod(self.size)

    def inflated(self, by: int, down: int | None = None, up: int | None = None) -> "BoundingBox":
        down, up = by if down is None else down, by if up is None else up
        return BoundingBox(offset(self.low, (-by, -down, -by)), offset(self.high, (by, up, by)))

    def intersects(self, other: "BoundingBox") -> bool:
        sides = zip(self.low, self.high, other.low, other.high, strict=True)
        return all(low <= their_high and their_low <= high for low, high, their_low, their_high in sides)

    def contains(self, other: "BoundingBox") -> bool:
        return BoundingBox.around(*self, *other) == self

    def moved(self, by: Cell) -> "BoundingBox":
        return BoundingBox(offset(self.low, by), offset(self.high, by))

    def cells(self) -> Iterator[Cell]:
        """From the bottom up."""
        xs, ys, zs = (range(low, high + 1) for low, high in zip(self.low, self.high, strict=True))
        return ((x, y, z) for y in ys for x in xs for z in zs)

    def chunks(self) -> list[ChunkPos]:
        (west, north), (east, south) = chunk_of(self.low), chunk_of(self.high)
        return list(itertools.product(range(west, east + 1), range(north, south + 1)))

    def sections(self) -> Iterator[tuple[Cell, tuple[slice, ...]]]:
        """Each section that it touches, and the part of that section."""
        for section in BoundingBox(section_of(self.low), section_of(self.high)).cells():
            sides = zip(section, self.low, self.high, strict=True)
            yield section, tuple(slice(max(0, a - 16 * at), min(16, b - 16 * at + 1)) for at, a, b in sides)


def move_sections(sections: dict[Cell, Array], by: Cell, empty: int) -> dict[Cell, Array]:
    """Arrays of sections, with all their values moved through the world."""
    moved: dict[Cell, Array] = {}
    for (x, y, z), values in sections.items():
        low = offset((16 * x, 16 * y, 16 * z), by)
        for target, part in BoundingBox(low, offset(low, (15, 15, 15))).sections():
            shifts = (16 * at - start for at, start in zip(target, low, strict=True))
            source = tuple(slice(a.start + by, a.stop + by) for a, by in zip(part, shifts, strict=True))
            if target not in moved:
                moved[target] = np.full(SECTION, empty, values.dtype)
            moved[target][part] = values[source]
    return moved


class CellSet:
    """An immutable set of positions, stored as a mask for each non-empty section."""

    def __init__(self, masks: Iterable[tuple[Cell, Array]] = ()) -> None:
        self.masks = {section: mask for section, mask in masks if mask.any()}

    @classmethod
    def of_boxes(cls, *boxes: BoundingBox) -> "CellSet":
        masks: dict[Cell, Array] = {}
        for section, part in (each for box in boxes for each in box.sections()):
            if _WHOLE_SECTION[part].shape == SECTION:
                masks[section] = _WHOLE_SECTION
            elif masks.get(section) is not _WHOLE_SECTION:
                masks.setdefault(section, np.zeros(SECTION, bool))[part] = True
        return cls(masks.items())

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> "CellSet":
        masks: dict[Cell, Array] = {}
        for cell in cells:
            if (section := section_of(cell)) not in masks:
                masks[section] = np.zeros(SECTION, bool)
            masks[section][index_in_section(cell)] = True
        return cls(masks.items())

    def __contains__(self, cell: Cell) -> bool:
        mask = self.masks.get(section_of(cell))
        return mask is not None and bool(mask[index_in_section(cell)])

    def __iter__(self) -> Iterator[Cell]:
        for section in sorted(self.masks):
            rows = np.argwhere(self.masks[section]) + np.multiply(section, 16)
            yield from map(tuple, rows.tolist())

    def __len__(self) -> int:
        return sum(int(np.count_nonzero(mask)) for mask in self.masks.values())

    def __bool__(self) -> bool:
        return bool(self.masks)

    def __or__(self, other: "CellSet") -> "CellSet":
        shared = {at: mask | other.masks[at] for at, mask in self.masks.items() if at in other.masks}
        return CellSet((self.masks | other.masks | shared).items())

    def __and__(self, other: "CellSet") -> "CellSet":
        return CellSet((at, mask & other.masks[at]) for at, mask in self.masks.items() if at in other.masks)

    def __sub__(self, other: "CellSet") -> "CellSet":
        theirs = other.masks
        return CellSet((at, mask & ~theirs[at] if at in theirs else mask) for at, mask in self.masks.items())

    def first(self) -> Cell:
        return next(iter(self))

    def chunks(self) -> set[ChunkPos]:
        return {(x, z) for x, _, z in self.masks}

    def in_chunks(self, chunks: set[ChunkPos]) -> "CellSet":
        return CellSet(((x, y, z), mask) for (x, y, z), mask in self.masks.items() if (x, z) in chunks)

    def section_bounds(self) -> list[BoundingBox]:
        """For each section, the smallest box around its part of the set."""
        boxes = []
        for section, mask in self.masks.items():
            used = [np.flatnonzero(mask.any(others)) for others in ((1, 2), (0, 2), (0, 1))]
            box = BoundingBox(cell_of([each[0] for each in used]), cell_of([each[-1] for each in used]))
            boxes.append(box.moved(cell_of(np.multiply(section, 16).tolist())))
        return boxes

    def bounds(self) -> BoundingBox:
        return BoundingBox.around(*(corner for box in self.section_bounds() for corner in box))

    def inflated(self, by: int, down: int | None = None, up: int | None = None) -> "CellSet":
        """The boxes of `section_bounds`, made larger."""
        return CellSet.of_boxes(*(box.inflated(by, down, up) for box in self.section_bounds()))

    def moved(self, *steps: Cell) -> "CellSet":
        """The positions that any one of the steps leads to."""
        cells = CellSet()
        for step in steps:
            cells |= CellSet(move_sections(self.masks, step, False).items())
        return cells

    def near(self, distance: int) -> "CellSet":
        """The positions that are at most so far from one of these along each axis."""
        cells = self
        for step in (UP, EAST, SOUTH):
            for _ in range(distance):
                cells |= cells.moved(step, opposite(step))
        return cells

    def boxes(self) -> Iterator[BoundingBox]:
        """Boxes that make up the set exactly, each within one section, from the bottom up."""
        for section in sorted(self.masks, key=lambda each: each[1]):
            left = self.masks[section].transpose(1, 0, 2).copy()  # indexed y, x, z
            while left.any():
                low = [int(each) for each in np.unravel_index(left.argmax(), SECTION)]
                part = [slice(each, each + 1) for each in low]
                for axis in (2, 1, 0):
                    part[axis] = slice(low[axis], 16)
                    is_whole = left[tuple(part)].all(tuple({0, 1, 2} - {axis}))
                    length = is_whole.size if is_whole.all() else int(is_whole.argmin())
                    part[axis] = slice(low[axis], low[axis] + length)
                left[tuple(part)] = False
                y, x, z = part
                box = BoundingBox((x.start, y.start, z.start), (x.stop - 1, y.stop - 1, z.stop - 1))
                yield box.moved((16 * section[0], 16 * section[1], 16 * section[2]))
