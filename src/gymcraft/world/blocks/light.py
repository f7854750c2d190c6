"""Sky light and block light, as far as monster spawning and burning need them. Computed on demand."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import cell_index, flags_at
from gymcraft.world.state.records import NONE, World
from gymcraft.world.tables.schema import NORTH, SHADE, STEP_X, STEP_Z

DAY_TICKS = 24000
DUSK, DAWN = 13000, 23000


@kernel
def is_night(w: World) -> bool:
    return DUSK <= w.header.day_time % DAY_TICKS < DAWN or w.header.thundering


@kernel
def sees_sky(w: World, x: int, y: int, z: int) -> bool:
    for above in range(y, w.header.area.y + w.header.area.size_y):
        if flags_at(w, x, above, z) & SHADE:
            return False
    return True


@kernel
def _has_block_light(w: World, x: int, y: int, z: int) -> bool:
    """Block light drops by one per block. Unlike in the game, it passes through walls."""
    area = w.header.area
    for dx in range(-14, 15):
        for dz in range(abs(dx) - 14, 15 - abs(dx)):
            horizontal = abs(dx) + abs(dz)
            column, lowest = cell_index(w, x + dx, area.y, z + dz), area.y - y
            for dy in range(
                max(horizontal - 14, lowest),
                min(15 - horizontal, lowest + area.size_y) if column != NONE else lowest,
            ):
                if w.tables.states[w.blocks[column + dy - lowest]].light > horizontal + abs(dy):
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
