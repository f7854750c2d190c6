"""Splits a `fill` or `clone` that is past the game's limit into commands that have the same effect."""

import itertools
import math

from gymcraft.formats.commands.syntax import Command
from gymcraft.remote.blocks.cells import BoundingBox, offset
from gymcraft.remote.world.geometry import format_position
from gymcraft.util.geometry import Cell, cell_of

MAX_BLOCKS = 2_000_000
MAX_PARTS = 256

_SHELL_MODES = ("hollow", "outline")
_FILL_BLOCK_AT = 7  # the index of its word


def split_fill(command: Command, dimension: str, box: BoundingBox, limit: int) -> list[str]:
    block, *options = command.words[_FILL_BLOCK_AT:]
    mode, layers = (command.arguments or {}).get("mode"), [(box, block)]
    if mode in _SHELL_MODES:
        options.pop()
        if min(box.size) > 2:
            layers = [(face, block) for face in _faces(box)]
            if mode == "hollow":
                layers.append((box.inflated(-1), "air"))
    return [
        " ".join([f"execute in {dimension} run fill", _corners(part), filling, *options])
        for whole, filling in layers
        for part in _parts(whole, limit)
    ]


def split_clone(
    command: Command, source_dimension: str, source: BoundingBox, dimension: str, box: BoundingBox, limit: int
) -> list[str]:
    """Empty for boxes that overlap, unless the command allows that."""
    may_overlap = (command.arguments or {}).get("how") in ("force", "move")
    if dimension == source_dimension and source.intersects(box) and not may_overlap:
        return []
    words = command.words[1:]
    words = words[8:] if words[0] == "from" else words[6:]
    options = words[5:] if words[0] == "to" else words[3:]
    shift = cell_of([to - start for start, to in zip(source.low, box.low, strict=True)])

    def lead(part: BoundingBox) -> list[int]:
        return [-at if by > 0 else at for at, by in zip(part.low, shift, strict=True)]

    # The parts that lie furthest in the direction of the copy go first, before others overwrite them.
    return [
        " ".join([
            f"clone from {source_dimension} {_corners(part)} to {dimension}",
            format_position(offset(part.low, shift)),
            *options,
        ])
        for part in sorted(_parts(source, limit), key=lead)
    ]  # fmt: skip


def _parts(box: BoundingBox, limit: int) -> list[BoundingBox]:
    """A regular grid. It is cut into columns, so that nothing falls from one part into another."""
    size = list(box.size)
    while math.prod(size) > limit:
        axis = 1 if size[0] == size[2] == 1 else 0 if size[0] >= size[2] else 2
        size[axis] = math.ceil(size[axis] / 2)
    starts = (range(low, high + 1, step) for low, high, step in zip(*box, size, strict=True))

    def far_corner(start: Cell) -> Cell:
        return cell_of([min(at + step - 1, end) for at, step, end in zip(start, size, box.high, strict=True)])

    corners = map(cell_of, itertools.islice(itertools.product(*starts), MAX_PARTS + 1))
    return [BoundingBox(start, far_corner(start)) for start in corners]


def _faces(box: BoundingBox) -> list[BoundingBox]:
    """The floor, the four walls and the ceiling, with no block in two of them."""
    (x0, y0, z0), (x1, y1, z1) = box
    return [
        BoundingBox((x0, y0, z0), (x1, y0, z1)),
        *(BoundingBox((x, y0 + 1, z0), (x, y1 - 1, z1)) for x in (x0, x1)),
        *(BoundingBox((x0 + 1, y0 + 1, z), (x1 - 1, y1 - 1, z)) for z in (z0, z1)),
        BoundingBox((x0, y1, z0), (x1, y1, z1)),
    ]


def _corners(box: BoundingBox) -> str:
    return f"{format_position(box.low)} {format_position(box.high)}"
