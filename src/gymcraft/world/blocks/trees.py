"""Saplings that grow into trees, and the distance from leaves to a log, by which they decay."""

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at, with_age
from gymcraft.world.blocks.palette import put_state, state_in
from gymcraft.world.blocks.set_block import is_obstructed, set_block
from gymcraft.world.blocks.ticking_sections import mark_if_ticking
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.rng import next_int
from gymcraft.world.tables.schema import (
    GRASS_BLOCK,
    LAVA,
    LEAVES,
    LOG,
    NEEDS_FLOOR,
    REPLACEABLE,
    SOLID,
    STEP_X,
    STEP_Y,
    STEP_Z,
    WATER,
    TreeRow,
)

DECAY_DISTANCE = 7


@kernel
def settled_leaves(w: World, x: int, y: int, z: int) -> int:
    """The state of the leaves in a cell, with the distance that their neighbours give them."""
    distance = DECAY_DISTANCE
    for side in range(6):
        neighbour = state_at(w, x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side])
        if block_of(w, neighbour).kind == LOG:
            distance = 1
        elif block_of(w, neighbour).kind == LEAVES:
            distance = min(distance, w.tables.states[neighbour].age + 1)
    return with_age(w, state_at(w, x, y, z), distance)


@entry_on_demand
def settle_all_leaves(w: World) -> None:
    """Generated leaves all have distance 1 until something changes near them. This gives them their own."""
    area = w.header.area
    for _ in range(DECAY_DISTANCE - 1):
        for index in range(area.size_x * area.size_y * area.size_z):
            if block_of(w, state_in(w, index)).kind == LEAVES:
                column, y = divmod(index, area.size_y)
                x, y, z = area.x + column // area.size_z, area.y + y, area.z + column % area.size_z
                put_state(w, index, settled_leaves(w, x, y, z))
                mark_if_ticking(w, x, y, z)


@kernel
def _has_room(w: World, x: int, y: int, z: int, height: int) -> bool:
    """A trunk needs a block of space all round, where there may only be plants and other trees."""
    for up in range(1, height + 2):
        for around in range(9):
            cx, cz = x + around // 3 - 1, z + around % 3 - 1
            state = state_at(w, cx, y + up, cz)
            flags, kind = w.tables.flags[state], block_of(w, state).kind
            is_open = flags & (REPLACEABLE | NEEDS_FLOOR) != 0 and flags & (SOLID | LAVA) == 0
            if cell_index(w, cx, y + up, cz) == NONE or not (is_open or kind in (LEAVES, LOG)):
                return False
    return True


@kernel
def _place_crown(w: World, tree: TreeRow, x: int, top: int, z: int) -> None:
    """The top layer has no corners, and the others have each by chance."""
    for layer in range(tree.layers):
        radius, y = int(tree.radii[layer]), top - layer
        for dx in range(-radius, radius + 1):
            for dz in range(-radius, radius + 1):
                is_corner = radius > 0 and abs(dx) == radius and abs(dz) == radius
                if is_corner and (layer == 0 or next_int(w, 0, 1) == 0):
                    continue
                is_open = flags_at(w, x + dx, y, z + dz) & (REPLACEABLE | WATER | LAVA) == REPLACEABLE
                if is_open and not is_obstructed(w, tree.leaves, x + dx, y, z + dz):
                    set_block(w, x + dx, y, z + dz, tree.leaves)


@kernel
def advance_sapling(w: World, x: int, y: int, z: int) -> None:
    """A sapling goes to its second stage, and from that to a tree if there is room."""
    state = state_at(w, x, y, z)
    if w.tables.states[state].age == 0:
        set_block(w, x, y, z, with_age(w, state, 1))
        return
    tree = w.tables.trees[block_of(w, state).tree]
    height = next_int(w, tree.least_height, tree.most_height)
    if height == 0 or not _has_room(w, x, y, z, height):
        return
    if block_of(w, state_at(w, x, y - 1, z)).kind == GRASS_BLOCK:
        set_block(w, x, y - 1, z, w.tables.ids.dirt)
    for up in range(height):
        set_block(w, x, y + up, z, tree.log)
    _place_crown(w, tree, x, y + height, z)
