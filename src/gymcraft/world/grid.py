"""Finds the block in a cell. Around the world stands an unseen wall; above and below it is air."""

from gymcraft.world.compiling import kernel
from gymcraft.world.state import NONE, World
from gymcraft.world.tables import AIR, BORDER, BlockRow


@kernel
def cell_index(w: World, x: int, y: int, z: int) -> int:
    """A cell's place in `w.blocks`, or NONE outside the world."""
    area = w.header.area
    x, y, z = x - area.x, y - area.y, z - area.z
    if 0 <= x < area.size_x and 0 <= y < area.size_y and 0 <= z < area.size_z:
        return (x * area.size_z + z) * area.size_y + y
    return NONE


@kernel
def state_at(w: World, x: int, y: int, z: int) -> int:
    index = cell_index(w, x, y, z)
    if index != NONE:
        return w.blocks[index]
    return AIR if cell_index(w, x, w.header.area.y, z) != NONE else BORDER


@kernel
def flags_at(w: World, x: int, y: int, z: int) -> int:
    return w.tables.flags[state_at(w, x, y, z)]


@kernel
def block_of(w: World, state: int) -> BlockRow:
    return w.tables.blocks[w.tables.states[state].block]
