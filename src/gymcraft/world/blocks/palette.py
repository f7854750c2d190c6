"""The state of a cell, by its index, in either of the two ways that a world stores it.

The worlds of a batch keep one byte for each cell, which is an id in the world's own palette. As in the game,
a world that outgrows its palette changes to whole states, which every other world uses from the start.
"""

from gymcraft.jit.decorators import kernel
from gymcraft.world.state.records import NONE, PALETTE_SIZE, World
from gymcraft.world.tables.schema import AIR


@kernel
def state_in(w: World, index: int) -> int:
    return w.palette.entries[w.palette_ids[index]].state if w.is_paletted else w.blocks[index]


@kernel
def flags_of(w: World, index: int) -> int:
    return w.palette.entries[w.palette_ids[index]].flags if w.is_paletted else w.tables.flags[w.blocks[index]]


@kernel
def cell_count(w: World) -> int:
    return w.header.area.size_x * w.header.area.size_y * w.header.area.size_z


@kernel
def palette_id(w: World, state: int) -> int:
    """Adds the state if it is new. Returns NONE if the palette is full."""
    palette = w.palette
    for number in range(palette.count):
        if palette.entries[number].state == state:
            return number
    if palette.count == PALETTE_SIZE:
        return NONE
    entry = palette.entries[palette.count]
    entry.state, entry.flags = state, w.tables.flags[state]
    palette.count += 1
    return palette.count - 1


@kernel
def reset_palette(w: World) -> None:
    """Call it before all cells are written anew. The id of air is 0."""
    w.is_paletted, w.palette.count = w.has_palette_ids, 0
    palette_id(w, AIR)


@kernel
def _store_whole_states(w: World) -> None:
    for index in range(cell_count(w)):
        w.blocks[index] = w.palette.entries[w.palette_ids[index]].state
    w.is_paletted = False


@kernel
def put_state(w: World, index: int, state: int) -> None:
    """Only stores the state. `set_block` also tells the neighbours."""
    if w.is_paletted:
        number = palette_id(w, state)
        if number != NONE:
            w.palette_ids[index] = number
            return
        _store_whole_states(w)
    w.blocks[index] = state
