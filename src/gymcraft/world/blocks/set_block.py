"""Setting and removing a block: containers drop their contents, fences connect and neighbours update."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.containers import drop_contents
from gymcraft.world.blocks.farmland import WATER_RANGE
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at
from gymcraft.world.blocks.palette import put_state, state_in
from gymcraft.world.blocks.tick_queue import schedule_tick
from gymcraft.world.blocks.ticking_sections import mark_if_ticking, mark_ticking_in
from gymcraft.world.physics.collision import NO_OBSTACLE, bounding_box, collect_shape
from gymcraft.world.state.entity_index import can_collide, entities_near, entity_index
from gymcraft.world.state.journal import note_blocks
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.resting import wake_all
from gymcraft.world.tables.schema import (
    AIR,
    BORDER,
    FALLS,
    FIRE,
    LAVA,
    LEAVES,
    LOG,
    NEEDS_FLOOR,
    NO_DIRECTION,
    NORTH,
    SOLID,
    STEP_X,
    STEP_Y,
    STEP_Z,
    UP,
    WATER,
)

WATER_TICKS, LAVA_TICKS, FALL_TICKS, FIRE_TICKS = 5, 30, 2, 160


@kernel
def update_neighbours(w: World, x: int, y: int, z: int) -> None:
    """After a block changes, schedules ticks for the blocks that may now flow or fall."""
    changed = flags_at(w, x, y, z)
    if changed & (WATER | LAVA | FALLS | FIRE):
        delay = LAVA_TICKS if changed & LAVA else FIRE_TICKS if changed & FIRE else WATER_TICKS
        schedule_tick(w, x, y, z, FALL_TICKS if changed & FALLS else delay)
    for side in range(6):
        nx, ny, nz = x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side]
        flags = flags_at(w, nx, ny, nz)
        if flags & (WATER | LAVA):
            meets_water = flags & LAVA and changed & WATER
            schedule_tick(w, nx, ny, nz, 1 if meets_water else LAVA_TICKS if flags & LAVA else WATER_TICKS)
            if flags & WATER and changed & LAVA:
                schedule_tick(w, x, y, z, 1)
        elif flags & FALLS or (side == UP and flags & NEEDS_FLOOR):
            schedule_tick(w, nx, ny, nz, FALL_TICKS)


@kernel
def connected_state(w: World, state: int, x: int, y: int, z: int) -> int:
    """The state of a fence, wall or pane once it is connected to the neighbours of a cell."""
    block = block_of(w, state)
    for side in range(NORTH, 6 if block.joins else 0):
        neighbour = state_at(w, x + STEP_X[side], y, z + STEP_Z[side])
        joins = neighbour != BORDER and block_of(w, neighbour).family & block.joins != 0
        wanted = int(joins if block.side_values == 3 else not joins)
        stride = block.side_strides[side]
        # A state id is a mixed-radix number of property values. This replaces the digit of one side.
        state += (wanted - (state - block.first_state) // stride % block.side_values) * stride
    return state


@kernel
def is_obstructed(w: World, state: int, x: int, y: int, z: int) -> bool:
    w.scratch.box_count = 0
    for at in range(*entities_near(w, x + 0.5, 1.0)):
        e = w.entities[entity_index(w, at)]
        if not can_collide(w, e):
            continue
        if collect_shape(w, state, x, y, z, bounding_box(e, e.x, e.y, e.z)) != NO_OBSTACLE:
            return True
    return False


@kernel
def _update_plants(w: World, x: int, y: int, z: int, before: int, after: int) -> None:
    """After a block changes, it may grow, leaves may lose or gain their log, and farmland its water."""
    mark_if_ticking(w, x, y, z)
    if w.tables.flags[before] & ~w.tables.flags[after] & WATER:
        mark_ticking_in(
            w, x - WATER_RANGE, y - 1, z - WATER_RANGE, 2 * WATER_RANGE + 1, 2, 2 * WATER_RANGE + 1
        )
    old, new = block_of(w, before).kind, block_of(w, after).kind
    if new == LEAVES and old != LEAVES:
        schedule_tick(w, x, y, z, 1)
    for side in range(6 if old in (LEAVES, LOG) or new in (LEAVES, LOG) else 0):
        nx, ny, nz = x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side]
        if block_of(w, state_at(w, nx, ny, nz)).kind == LEAVES:
            schedule_tick(w, nx, ny, nz, 1)


@kernel
def set_block(w: World, x: int, y: int, z: int, state: int) -> None:
    index = cell_index(w, x, y, z)
    if index == NONE:
        return
    replaced = state_in(w, index)
    if w.tables.states[replaced].block != w.tables.states[state].block:
        drop_contents(w, x, y, z)
    put_state(w, index, connected_state(w, state, x, y, z))
    w.header.block_changes += 1
    wake_all(w)
    w.header.light_changes += w.tables.states[replaced].light != w.tables.states[state].light
    note_blocks(w, x, y, z, 1, 1, 1)
    update_neighbours(w, x, y, z)
    _update_plants(w, x, y, z, replaced, state)
    for side in range(NORTH, 6):
        nx, nz = x + STEP_X[side], z + STEP_Z[side]
        before = state_at(w, nx, y, nz)
        after = connected_state(w, before, nx, y, nz)
        if after != before and not is_obstructed(w, after, nx, y, nz):  # never connect through an entity
            put_state(w, cell_index(w, nx, y, nz), after)
            note_blocks(w, nx, y, nz, 1, 1, 1)


@kernel
def _empty_cell(w: World, x: int, y: int, z: int) -> None:
    state = state_at(w, x, y, z)
    melts = block_of(w, state).melts and flags_at(w, x, y - 1, z) & (SOLID | WATER) != 0
    set_block(w, x, y, z, w.tables.water if melts or w.tables.flags[state] & WATER else AIR)


@kernel
def remove_block(w: World, x: int, y: int, z: int, loot_kind: int) -> int:
    """Removes a block, and its other half if it has one. Returns their row of `Tables.loot`.

    A container drops its items, so the caller has checked that the world is not full.
    """
    row = w.tables.states[state_at(w, x, y, z)]
    loot = 0 if drop_contents(w, x, y, z) else row.loot[loot_kind]
    _empty_cell(w, x, y, z)
    if row.other_half != NO_DIRECTION:
        ox, oy, oz = x + STEP_X[row.other_half], y + STEP_Y[row.other_half], z + STEP_Z[row.other_half]
        other = w.tables.states[state_at(w, ox, oy, oz)]
        if other.block == row.block and other.other_half == row.other_half ^ 1:
            loot = loot if loot != 0 else other.loot[loot_kind]  # only one half has the drop
            _empty_cell(w, ox, oy, oz)
    return loot if w.header.settings.tile_drops else 0
