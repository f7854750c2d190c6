"""Ore veins, pockets of other rock, and cave carving."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import cell_index, state_at
from gymcraft.world.blocks.palette import put_state, state_in
from gymcraft.world.physics.trigonometry import atan2_degrees, sin_cos
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.rng import jitter, next_float, next_int
from gymcraft.world.tables.schema import AIR, SOLID, STEP_X, STEP_Y, STEP_Z
from gymcraft.world.worldgen.records import BOTTOM, LAVA_LEVEL, LAYERS, WATER_LEVEL, TerrainRows, VeinRow
from gymcraft.world.worldgen.surface import (
    LOWEST_GROUND,
    clearance,
    random_column,
    scaled_count,
    surface_height,
)

TUNNELS = 9.0
ENTRANCES = 2.5
_ROOF = LOWEST_GROUND - 6  # what is carved under this meets no soil or water
_STRIDE = 1.5


@kernel
def _replace_stone(w: World, rows: TerrainRows, index: int, vein: VeinRow) -> None:
    state = state_in(w, index)
    put_state(
        w, index, vein.state if state == rows.stone else vein.deep_state if state == rows.deepslate else state
    )


@kernel
def _grow_ore(w: World, rows: TerrainRows, vein: VeinRow, x: int, y: int, z: int) -> None:
    """A random walk that never steps straight back."""
    side, steps = 0, next_int(w, 0, 1 << 52)  # two random bits for each step
    for _ in range(next_int(w, (vein.blocks + 1) // 2, vein.blocks * 3 // 2)):
        index = cell_index(w, x, y, z)
        if index != NONE:
            _replace_stone(w, rows, index, vein)
        side, steps = ((side & 6) + 2 + (steps & 3)) % 6, steps >> 2
        x, y, z = x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side]


@kernel
def _chord(dx: float, dz: float, y: float, radius: float) -> tuple[int, int]:
    """The layers that a flattened ball takes in one column, as a range. Bedrock is left out."""
    half = 0.8 * math.sqrt(max(0.0, radius * radius - dx * dx - dz * dz))
    return max(int(y - BOTTOM - half + 0.5), 2), min(int(y - BOTTOM + half + 0.5), LAYERS - 1)


@kernel
def _grow_pocket(w: World, rows: TerrainRows, vein: VeinRow, x: int, y: int, z: int) -> None:
    radius, lean = vein.radius * (0.7 + 0.5 * next_float(w)), jitter(w, 0.5)
    for dx in range(-int(radius), int(radius) + 1):
        for dz in range(-int(radius), int(radius) + 1):
            column = cell_index(w, x + dx, BOTTOM, z + dz)
            low, high = _chord(dx, dz, y + lean * (dx + dz), radius)
            for layer in range(low, 0 if column == NONE else high):
                _replace_stone(w, rows, column + layer, vein)


@kernel
def place_veins(w: World, rows: TerrainRows) -> None:
    for index in range(rows.vein_count):
        vein = rows.veins[index]
        for _ in range(scaled_count(w, vein.amount)):
            x, z = random_column(w, 0)
            y = next_int(w, vein.low, vein.high)
            if vein.peaked:
                y = (y + next_int(w, vein.low, vein.high) + 1) // 2
            if vein.blocks:
                _grow_ore(w, rows, vein, x, y, z)
            else:
                _grow_pocket(w, rows, vein, x, y, z)


@kernel
def _is_by_water(w: World, x: int, z: int) -> bool:
    for side in range(1, 6):
        if state_at(w, x + STEP_X[side], WATER_LEVEL, z + STEP_Z[side]) == w.tables.water:
            return True
    return False


@kernel
def _carve_sphere(w: World, rows: TerrainRows, x: float, y: float, z: float, radius: float) -> None:
    """Carves a sphere, and leaves nothing that would flow or fall."""
    for cx in range(math.ceil(x - radius), math.ceil(x + radius)):
        for cz in range(math.ceil(z - radius), math.ceil(z + radius)):
            column = cell_index(w, cx, BOTTOM, cz)
            low, high = _chord(cx - x, cz - z, y, radius)
            if high > _ROOF - BOTTOM and (_is_by_water(w, cx, cz) or clearance(w, cx, cz, False) < 4):
                high = _ROOF - BOTTOM
            if column == NONE or low >= high:
                continue
            for layer in range(low, high):
                put_state(w, column + layer, rows.lava if layer <= LAVA_LEVEL - BOTTOM else AIR)
            above = state_in(w, column + high)
            if above == rows.sand or above == rows.gravel:
                put_state(w, column + high, rows.sandstone if above == rows.sand else rows.stone)
            elif above != rows.lava and not w.tables.flags[above] & SOLID:
                put_state(w, column + high, AIR)  # a plant or snow


@kernel
def _carve_tunnel(w: World, rows: TerrainRows, x: float, y: float, z: float, level: float) -> None:
    """Winds from a point towards a level, no steeper than one can walk, and then along it."""
    area, heading, bend = w.header.area, jitter(w, math.pi), 0.0
    width, phase, climb = 1.9 + 0.7 * next_float(w), jitter(w, math.pi), 0.0
    for step in range(next_int(w, 35, 65)):
        swell = max(0.0, sin_cos(math.degrees(phase + 0.17 * step))[0])
        _carve_sphere(w, rows, x, y, z, width + (1.8 * swell**4 if y < _ROOF - 4 else 0.0))
        bend = 0.75 * bend + jitter(w, 0.22)
        climb = 0.8 * climb + jitter(w, 0.25)
        heading += bend
        if not (0 < x - area.x < area.size_x and 0 < z - area.z < area.size_z):
            heading = math.radians(atan2_degrees(-z, -x))
        sin, cos = sin_cos(math.degrees(heading))
        x, z = x + _STRIDE * cos, z + _STRIDE * sin
        y += min(max(climb + 0.08 * (level - y), -0.9), 0.9)


@kernel
def carve_caves(w: World, rows: TerrainRows) -> None:
    count = scaled_count(w, TUNNELS)
    for index in range(count):
        x, z = random_column(w, 0)
        level = LAVA_LEVEL + (_ROOF - 5 - LAVA_LEVEL) * index / count  # the first lies in the lava
        _carve_tunnel(w, rows, x, level + 8 * next_float(w), z, level)
    for _ in range(scaled_count(w, ENTRANCES)):
        for _ in range(8):
            x, z = random_column(w, 4)
            y = surface_height(w, x, z)
            if y > WATER_LEVEL + 3 and clearance(w, x, z, False) > 7:
                _carve_tunnel(w, rows, x, y + 0.5, z, next_int(w, 10, 36))
                break
    for index in range(w.header.land.site_count):
        site = w.header.land.sites[index]
        if site.slope == 0:
            _carve_tunnel(w, rows, site.x, site.y + 1.5, site.z, site.y)
