"""Sky light and block light, as far as spawning, burning and plants need them. Computed on demand."""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at
from gymcraft.world.blocks.palette import light_of
from gymcraft.world.state.records import NONE, World
from gymcraft.world.tables.schema import BORDER, NORTH, SHADE, STEP_X, STEP_Y, STEP_Z

DAY_TICKS = 24000
DUSK, DAWN = 13000, 23000
MAX_LIGHT = 15


@kernel
def is_night(w: World) -> bool:
    return DUSK <= w.header.day_time % DAY_TICKS < DAWN or w.header.thundering


@kernel
def is_sunny(w: World) -> bool:
    return not (is_night(w) or w.header.raining)


@kernel
def sees_sky(w: World, x: int, y: int, z: int) -> bool:
    for above in range(y, w.header.area.y + w.header.area.size_y):
        if flags_at(w, x, above, z) & SHADE:
            return False
    return True


@kernel
def _has_light_source(w: World, start: int, stop: int) -> bool:
    lights = 0
    for index in range(start, stop):
        lights |= light_of(w, index)
    return lights != 0


@kernel
def _has_block_light(w: World, x: int, y: int, z: int) -> bool:
    """Block light drops by one per block. Unlike in the game, it passes through walls."""
    area = w.header.area
    for dx in range(-14, 15):
        for dz in range(abs(dx) - 14, 15 - abs(dx)):
            horizontal = abs(dx) + abs(dz)
            column, lowest = cell_index(w, x + dx, area.y, z + dz), area.y - y
            start, stop = max(horizontal - 14, lowest), min(15 - horizontal, lowest + area.size_y)
            if column == NONE or not _has_light_source(w, column + start - lowest, column + stop - lowest):
                continue
            for dy in range(start, stop):
                if light_of(w, column + dy - lowest) > horizontal + abs(dy):
                    return True
    return False


@kernel
def has_daylight(w: World, x: int, y: int, z: int) -> bool:
    """Daylight reaches under trees and roofs from open sky up to 8 blocks away."""
    for probe in range(0 if is_night(w) else 12):
        distance, side = probe // 4 * 4, NORTH + probe % 4
        if sees_sky(w, x + distance * STEP_X[side], y + distance // 2, z + distance * STEP_Z[side]):
            return True
    return False


@kernel
def is_dark(w: World, x: int, y: int, z: int) -> bool:
    return not has_daylight(w, x, y, z) and not _has_block_light(w, x, y, z)


@kernel
def sky_light(w: World) -> int:
    """The light level under the open sky."""
    return 4 if is_night(w) else 12 if w.header.raining else MAX_LIGHT


@kernel
def has_light(w: World, x: int, y: int, z: int, level: int, sky: int) -> bool:
    """Whether a cell's light is at least `level`, which is 8 or more, when the open sky gives `sky`.

    It searches outwards through the cells that let light pass, since light drops by one with each of them.
    """
    if sky >= level and sees_sky(w, x, y, z):
        return True
    queue, distances = w.scratch.light_queue, w.scratch.light_distances  # by offset; a distance plus one
    clear(distances)
    queue[0], distances[0x888], first, last = 0x888, 1, 0, 1
    while first < last:
        cell, first = queue[first], first + 1
        cx, cy, cz = x + (cell >> 8) - 8, y + (cell >> 4 & 15) - 8, z + (cell & 15) - 8
        state, needed = state_at(w, cx, cy, cz), level + distances[cell] - 1
        if w.tables.states[state].light >= needed:
            return True
        if block_of(w, state).opaque or state == BORDER:
            continue
        if sky >= needed and sees_sky(w, cx, cy, cz):
            return True
        for side in range(6 if needed < MAX_LIGHT else 0):
            neighbour = cell + 256 * STEP_X[side] + 16 * STEP_Y[side] + STEP_Z[side]
            if distances[neighbour] == 0:
                queue[last], distances[neighbour], last = neighbour, distances[cell] + 1, last + 1
    return False
