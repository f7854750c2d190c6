"""The state of a cell, by its index, in either of the two ways that a world stores it.

The worlds of a batch keep one byte for each cell, which is an id in the world's own palette. As in the game,
a world that outgrows its palette changes to whole states, which every other world uses from the start.
In those, `palette_ids` is the memory of `blocks`, so that the terrain generator can write ids in any world.
"""

from gymcraft.jit.decorators import kernel
from gymcraft.world.state.caches import PALETTE_SIZE, Palette
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import AIR


@kernel
def state_in(w: World, index: int) -> int:
    return w.palette.entries[w.palette_ids[index]].state if w.is_paletted else w.blocks[index]


@kernel
def flags_of(w: World, index: int) -> int:
    return w.palette.entries[w.palette_ids[index]].flags if w.is_paletted else w.tables.flags[w.blocks[index]]


@kernel
def light_of(w: World, index: int) -> int:
    """The light that the block gives."""
    return w.palette.lights[w.palette_ids[index]] if w.is_paletted else w.tables.states[w.blocks[index]].light


@kernel
def cell_count(w: World) -> int:
    return w.header.area.size_x * w.header.area.size_y * w.header.area.size_z


@kernel
def _add_to_palette(w: World, state: int) -> int:
    entry = w.palette.entries[w.palette.count]
    entry.state, entry.flags = state, w.tables.flags[state]
    w.palette.lights[w.palette.count] = w.tables.states[state].light
    w.palette.count += 1
    return w.palette.count - 1


@kernel
def set_palette(w: World, palette: Palette) -> None:
    """Takes the states of a palette, whose first is air. The caller then writes the id of every cell."""
    w.is_paletted, w.palette.count = True, 0
    for number in range(palette.count):
        _add_to_palette(w, palette.entries[number].state)


@kernel
def store_whole_states(w: World) -> None:
    blocks, ids = w.blocks, w.palette_ids
    for index in range(cell_count(w) - 1, -1, -1):  # backwards, since the two may be the same memory
        blocks[index] = w.palette.entries[ids[index]].state
    w.is_paletted = False


@kernel
def encode_state(w: World, state: int) -> int:
    """What a cell stores for a state: its id, which is added if it is new, or else the state itself."""
    if w.is_paletted:
        for number in range(w.palette.count):
            if w.palette.entries[number].state == state:
                return number
        if w.palette.count < PALETTE_SIZE:
            return _add_to_palette(w, state)
        store_whole_states(w)
    return state


@kernel
def put_encoded(w: World, index: int, encoded: int) -> None:
    """`encoded` must be from the latest call of `encode_state`, since any call may change the storage."""
    if w.is_paletted:
        w.palette_ids[index] = encoded
    else:
        w.blocks[index] = encoded


@kernel
def put_state(w: World, index: int, state: int) -> None:
    """Only stores the state. `set_block` also tells the neighbours."""
    put_encoded(w, index, encode_state(w, state))


@kernel
def fill_with_air(w: World) -> None:
    blocks, ids = w.blocks, w.palette_ids
    w.is_paletted, w.palette.count = w.has_palette_ids, 0
    if w.is_paletted:
        air = _add_to_palette(w, AIR)
        for index in range(cell_count(w)):
            ids[index] = air
    else:
        for index in range(cell_count(w)):
            blocks[index] = AIR


@kernel
def copy_blocks(w: World, template: World) -> None:
    """The template has whole states and, unless its palette is empty, their ids too."""
    if w.has_palette_ids and template.palette.count > 0:
        set_palette(w, template.palette)
        ids, original_ids = w.palette_ids, template.palette_ids
        for index in range(cell_count(w)):
            ids[index] = original_ids[index]
    else:
        w.is_paletted = False
        blocks, originals = w.blocks, template.blocks
        for index in range(cell_count(w)):
            blocks[index] = originals[index]
