"""Changes a block, with all that follows: its contents spill, and fences and panes join or part."""

from gymcraft.world.collision import NOTHING, body_at, gather_shape
from gymcraft.world.compiling import entry, kernel
from gymcraft.world.drops import pop_out
from gymcraft.world.grid import block_of, cell_index, state_at
from gymcraft.world.records import clear
from gymcraft.world.stacks import new_container
from gymcraft.world.state import NONE, World
from gymcraft.world.tables import BORDER, NORTH, STEP_X, STEP_Z

CHEST_SLOTS = 27


@kernel
def _find_container(w: World, x: int, y: int, z: int) -> int:
    for index in range(w.header.container_count):
        container = w.containers[index]
        if container.in_block and container.x == x and container.y == y and container.z == z:
            return index
    return NONE


@entry
def container_at(w: World, x: int, y: int, z: int) -> int:
    """The place of a block's container, which is made on first use. NONE if the world has no more."""
    index = _find_container(w, x, y, z)
    if index == NONE:
        index = new_container(w, CHEST_SLOTS)
        if index != NONE:
            container = w.containers[index]
            container.in_block, container.x, container.y, container.z = True, x, y, z
    return index


@kernel
def _spill(w: World, x: int, y: int, z: int) -> None:
    index = _find_container(w, x, y, z)
    if index != NONE:
        container = w.containers[index]
        for slot in range(container.size):
            if container.slots[slot].item != 0:
                pop_out(w, container.slots[slot], x, y, z)
        clear(container)


@kernel
def joined(w: World, state: int, x: int, y: int, z: int) -> int:
    """The state that a fence, wall or pane takes among the neighbours of a cell."""
    block = block_of(w, state)
    for side in range(NORTH, 6 if block.joins else 0):
        neighbour = state_at(w, x + STEP_X[side], y, z + STEP_Z[side])
        joins = neighbour != BORDER and block_of(w, neighbour).family & block.joins != 0
        wanted = int(joins if block.side_values == 3 else not joins)
        stride = block.side_strides[side]
        state += (wanted - (state - block.first_state) // stride % block.side_values) * stride
    return state


@kernel
def is_obstructed(w: World, state: int, x: int, y: int, z: int) -> bool:
    w.scratch.box_count = 0
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.living and gather_shape(w, state, x, y, z, body_at(e, e.x, e.y, e.z)) != NOTHING:
            return True
    return False


@kernel
def set_block(w: World, x: int, y: int, z: int, state: int) -> None:
    index = cell_index(w, x, y, z)
    if index == NONE:
        return
    if w.tables.states[w.blocks[index]].block != w.tables.states[state].block:
        _spill(w, x, y, z)
    w.blocks[index] = joined(w, state, x, y, z)
    w.header.block_changes += 1
    for side in range(NORTH, 6):
        nx, nz = x + STEP_X[side], z + STEP_Z[side]
        before = state_at(w, nx, y, nz)
        after = joined(w, before, nx, y, nz)
        if after != before and not is_obstructed(w, after, nx, y, nz):  # a rail never grows into somebody
            w.blocks[cell_index(w, nx, y, nz)] = after
