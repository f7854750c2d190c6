"""Reading the block at a position. An invisible wall surrounds the world; above and below it is air."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.palette import flags_of, state_in
from gymcraft.world.state.records import NONE, World
from gymcraft.world.tables.schema import AIR, BORDER, BlockRow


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


@kernel
def flags_between(w: World, x0: int, y0: int, z0: int, x1: int, y1: int, z1: int) -> int:
    """The union of the flags of all cells from one corner up to, but not including, the other."""
    flags, first = 0, cell_index(w, x0, y0, z0)
    inside = first != NONE and cell_index(w, x1 - 1, y1 - 1, z1 - 1) != NONE
    for x in range(x1 - x0):
        for z in range(z1 - z0):
            at = first + (x * w.header.area.size_z + z) * w.header.area.size_y
            y = 0
            while y < y1 - y0:
                flags |= flags_of(w, at + y) if inside else flags_at(w, x0 + x, y0 + y, z0 + z)
                y += 1
    return flags


@kernel
def block_of(w: World, state: int) -> BlockRow:
    return w.tables.blocks[w.tables.states[state].block]


@kernel
def with_age(w: World, state: int, age: int) -> int:
    """The same state with another `StateRow.age`."""
    return state + (age - w.tables.states[state].age) * block_of(w, state).age_stride
