"""Neighbour updates: after a block changes, schedules ticks for the blocks that may now flow or fall."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import flags_at
from gymcraft.world.state.records import MAX_UPDATES, World
from gymcraft.world.tables.rows import FALLS, FIRE, LAVA, NEEDS_FLOOR, STEP_X, STEP_Y, STEP_Z, UP, WATER

WATER_TICKS, LAVA_TICKS, FALL_TICKS, FIRE_TICKS = 5, 30, 2, 160


@kernel
def schedule_tick(w: World, x: int, y: int, z: int, wait: int) -> None:
    header = w.header
    for index in range(header.update_count):
        update = header.updates[index]
        if update.x == x and update.y == y and update.z == z:
            update.wait = min(update.wait, wait)
            return
    if header.update_count < MAX_UPDATES:
        update = header.updates[header.update_count]
        update.x, update.y, update.z, update.wait = x, y, z, wait
        header.update_count += 1


@kernel
def update_neighbours(w: World, x: int, y: int, z: int) -> None:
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
