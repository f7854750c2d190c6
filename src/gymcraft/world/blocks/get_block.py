"""Reading the block at a position. An invisible wall surrounds the world; above and below it is air."""

import numpy as np

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.world.blocks.palette import flags_of, state_in
from gymcraft.world.state.records import NONE, Area, World
from gymcraft.world.tables.schema import AIR, BORDER, BlockRow

LAYER = 16  # the bits of one cell in `column_flags`
EACH_LAYER = 0x0001_0001_0001_0001  # times some flags, it has those for all four cells


@kernel_inlined
def _in_range(value: int, limit: int) -> bool:
    """`0 <= value < limit`, in one comparison."""
    return np.uint64(value) < np.uint64(limit)  # type: ignore[return-value]


@kernel_inlined
def _index_from_corner(area: Area, x: int, y: int, z: int) -> int:
    index = (x * area.size_z + z) * area.size_y + y
    return index & 0xFFFFFFFF  # so that the compiler knows that it is not NONE


@kernel_inlined
def cell_index(w: World, x: int, y: int, z: int) -> int:
    """A cell's index among the world's blocks, or NONE outside the world."""
    area = w.header.area
    x, y, z = x - area.x, y - area.y, z - area.z
    if _in_range(x, area.size_x) and _in_range(y, area.size_y) and _in_range(z, area.size_z):
        return _index_from_corner(area, x, y, z)
    return NONE


@kernel
def _state_outside(w: World, x: int, z: int) -> int:
    area = w.header.area
    return AIR if _in_range(x - area.x, area.size_x) and _in_range(z - area.z, area.size_z) else BORDER


@kernel
def state_at(w: World, x: int, y: int, z: int) -> int:
    index = cell_index(w, x, y, z)
    return state_in(w, index) if index != NONE else _state_outside(w, x, z)


@kernel
def flags_at(w: World, x: int, y: int, z: int) -> int:
    index = cell_index(w, x, y, z)
    return flags_of(w, index) if index != NONE else w.tables.flags[_state_outside(w, x, z)]


@kernel_inlined
def small_box_index(w: World, x: int, y: int, z: int, x1: int, y1: int, z1: int) -> int:
    """The index of a box's first cell, if the box has at most 2 x 4 x 2 cells and is well inside the world.

    Most entities fit into such a box. Loops over so few cells would cost more than reading them all.
    """
    area = w.header.area
    dx, dy, dz = x1 - x - 1, y1 - y - 1, z1 - z - 1
    x, y, z = x - area.x, y - area.y, z - area.z
    is_inside = _in_range(x, area.size_x - dx) and 0 <= y < area.size_y - 3 and _in_range(z, area.size_z - dz)
    is_small = _in_range(dx | dz | dy >> 1, 2)  # dx and dz are 0 or 1, and dy is 0 to 3
    if is_small and is_inside:
        return _index_from_corner(area, x, y, z)
    return NONE


@kernel_inlined
def column_flags(w: World, index: int) -> int:
    """The flags of four cells, from this one up."""
    low = flags_of(w, index) | flags_of(w, index + 1) << LAYER
    high = flags_of(w, index + 2) | flags_of(w, index + 3) << LAYER
    return low | high << 2 * LAYER


@kernel_inlined
def small_box_flags(w: World, first: int, dx: int, dz: int) -> tuple[int, int, int, int]:
    """The `column_flags` of a small box. `dx` and `dz` are 0 or 1.

    The columns are those at (x, z), (x, z + dz), (x + dx, z) and (x + dx, z + dz).
    """
    area = w.header.area
    along_x, along_z = dx * area.size_z * area.size_y, dz * area.size_y
    a, b = column_flags(w, first), column_flags(w, first + along_z)
    return a, b, column_flags(w, first + along_x), column_flags(w, first + along_x + along_z)


@kernel
def _flags_of_any_box(w: World, x0: int, y0: int, z0: int, x1: int, y1: int, z1: int) -> int:
    flags, top = 0, w.header.area.y + w.header.area.size_y
    for x in range(x0, x1):
        for z in range(z0, z1):
            first, y = cell_index(w, x, y0, z), y0
            while first != NONE and y < min(y1, top):  # a `for` would be vectorised, which is slower here
                flags |= flags_of(w, first + y - y0)
                y += 1
            while y < y1:
                flags |= flags_at(w, x, y, z)
                y += 1
    return flags


@kernel
def flags_between(w: World, x0: int, y0: int, z0: int, x1: int, y1: int, z1: int) -> int:
    """The union of the flags of all cells from one corner up to, but not including, the other."""
    first, top, area = small_box_index(w, x0, y0, z0, x1, y1, z1), y1 - y0 - 1, w.header.area
    if first == NONE or top > 2:
        return _flags_of_any_box(w, x0, y0, z0, x1, y1, z1)
    along_x, along_z, flags = (x1 - x0 - 1) * area.size_z * area.size_y, (z1 - z0 - 1) * area.size_y, 0
    for corner in range(4):
        column = first + (corner >> 1) * along_x + (corner & 1) * along_z
        flags |= flags_of(w, column) | flags_of(w, column + (top >> 1)) | flags_of(w, column + top)
    return flags


@kernel
def block_of(w: World, state: int) -> BlockRow:
    return w.tables.blocks[w.tables.states[state].block]


@kernel
def with_age(w: World, state: int, age: int) -> int:
    """The same state with another `StateRow.age`."""
    return state + (age - w.tables.states[state].age) * block_of(w, state).age_stride
