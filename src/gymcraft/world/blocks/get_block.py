"""Reading the block at a position. An invisible wall surrounds the world; above and below it is air."""

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.world.blocks.palette import flags_of, state_in
from gymcraft.world.state.records import NONE, World
from gymcraft.world.tables.schema import AIR, BORDER, BlockRow

LAYER = 16  # the bits of one cell in a column of `corner_flags`
EACH_LAYER = 0x0001_0001_0001_0001  # times some flags, it has those for all four cells


@kernel
def cell_index(w: World, x: int, y: int, z: int) -> int:
    """A cell's index in `w.blocks`, or NONE outside the world."""
    area = w.header.area
    x, y, z = x - area.x, y - area.y, z - area.z
    if x | y | z | (area.size_x - 1 - x) | (area.size_y - 1 - y) | (area.size_z - 1 - z) >= 0:  # one branch
        return (x * area.size_z + z) * area.size_y + y
    return NONE


@kernel
def _state_outside(w: World, x: int, z: int) -> int:
    return AIR if cell_index(w, x, w.header.area.y, z) != NONE else BORDER


@kernel
def state_at(w: World, x: int, y: int, z: int) -> int:
    index = cell_index(w, x, y, z)
    return state_in(w, index) if index != NONE else _state_outside(w, x, z)


@kernel
def flags_at(w: World, x: int, y: int, z: int) -> int:
    index = cell_index(w, x, y, z)
    return flags_of(w, index) if index != NONE else w.tables.flags[_state_outside(w, x, z)]


@kernel_inlined
def _four_flags_of(w: World, index: int) -> int:
    low, high = (
        flags_of(w, index) | flags_of(w, index + 1) << 16,
        flags_of(w, index + 2) | flags_of(w, index + 3) << 16,
    )
    return low | high << 32


@kernel
def _four_flags_at(w: World, x: int, y: int, z: int) -> int:
    flags, up = 0, 0
    while up < 4:
        flags |= flags_at(w, x, y + up, z) << 16 * up
        up += 1
    return flags


@kernel_inlined
def corner_flags(w: World, x: int, y: int, z: int, x1: int, y1: int, z1: int) -> tuple[int, int, int, int]:
    """The flags of the first 2 x 4 x 2 cells of a box, which is all of it for most entities.

    The columns are those at (x, z), (x, z + 1), (x + 1, z) and (x + 1, z + 1). Each has 16 bits for a cell, from
    the lowest up, and cells beyond the box have no flags. Loops over so few cells would cost more than the reads.
    """
    area, dx, dz = w.header.area, int(x + 1 < x1), int(z + 1 < z1)
    first, along_x, along_z = cell_index(w, x, y, z), dx * area.size_z * area.size_y, dz * area.size_y
    if first | cell_index(w, x + dx, y + 3, z + dz) != NONE:
        a, b = _four_flags_of(w, first), _four_flags_of(w, first + along_z)
        c, d = _four_flags_of(w, first + along_x), _four_flags_of(w, first + along_x + along_z)
    else:
        a, b = _four_flags_at(w, x, y, z), _four_flags_at(w, x, y, z + dz)
        c, d = _four_flags_at(w, x + dx, y, z), _four_flags_at(w, x + dx, y, z + dz)
    layers = ~(-2 << 16 * min(y1 - y, 4) - 1)
    return a & layers, b & layers * dz, c & layers * dx, d & layers * (dx & dz)


@kernel
def flags_between(w: World, x0: int, y0: int, z0: int, x1: int, y1: int, z1: int) -> int:
    """The union of the flags of all cells from one corner up to, but not including, the other."""
    flags, x, y, z = 0, x0, y0, z0
    while x < x1 and y < y1 and z < z1:
        a, b, c, d = corner_flags(w, x, y, z, x1, y1, z1)
        flags |= a | b | c | d
        x, y, z = next_corner(x, y, z, y0, z0, y1, z1)
    flags |= flags >> 32
    return (flags | flags >> 16) & 0xFFFF


@kernel_inlined
def next_corner(x: int, y: int, z: int, y0: int, z0: int, y1: int, z1: int) -> tuple[int, int, int]:
    """Where the next part of a box starts, for `corner_flags`. After the last, x lies beyond the box."""
    if y + 4 < y1:
        return x, y + 4, z
    return (x, y0, z + 2) if z + 2 < z1 else (x + 2, y0, z0)


@kernel
def block_of(w: World, state: int) -> BlockRow:
    return w.tables.blocks[w.tables.states[state].block]


@kernel
def with_age(w: World, state: int, age: int) -> int:
    """The same state with another `StateRow.age`."""
    return state + (age - w.tables.states[state].age) * block_of(w, state).age_stride
