"""Ore veins, pockets of other rock, and cave carving."""

import math

import numpy as np

from gymcraft.jit.decorators import kernel
from gymcraft.jit.words import EVERY_BYTE, equal_bytes, load_word, store_word
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.physics.trigonometry import atan2_degrees, sin_cos
from gymcraft.world.state.records import World
from gymcraft.world.state.rng import jitter, next_float, next_int
from gymcraft.world.state.terrain_scratch import MAX_BALLS
from gymcraft.world.tables.schema import STEP_X, STEP_Y, STEP_Z
from gymcraft.world.worldgen.chords import add_ball, measure_chords, word_over
from gymcraft.world.worldgen.records import (
    BOTTOM,
    LAVA_LEVEL,
    LAYERS,
    LOWEST_GROUND,
    WATER_LEVEL,
    TerrainRows,
    VeinRow,
)
from gymcraft.world.worldgen.surface import (
    clearance,
    random_column,
    scaled_count,
    surface_height,
)

TUNNELS = 9.0
ENTRANCES = 2.5
_ROOF = LOWEST_GROUND - 6  # what is carved under this meets no soil or water
_STRIDE = 1.5
_STEPS = np.array([STEP_X, STEP_Y, STEP_Z])  # indexing a tuple would branch


@kernel
def _blend(word: int, other: int, mask: int) -> int:
    return word ^ (word ^ other) & mask


@kernel
def _grow_ore(w: World, vein: VeinRow, x: int, y: int, z: int) -> None:
    """A random walk that never steps straight back."""
    area, ids, size = w.header.area, w.palette_ids, w.header.area.size_x
    i, layer, j = x - area.x, y - BOTTOM, z - area.z
    side, steps = 0, next_int(w, 0, 1 << 52)  # two random bits for each step
    for _ in range(next_int(w, (vein.blocks + 1) // 2, vein.blocks * 3 // 2)):
        if 0 <= i < size and 0 <= j < size and 0 <= layer < LAYERS:
            index = (i * size + j) * LAYERS + layer
            ids[index] = vein.replacements[ids[index]]
        side, steps = ((side & 6) + 2 + (steps & 3)) % 6, steps >> 2
        i, layer, j = i + _STEPS[0, side], layer + _STEPS[1, side], j + _STEPS[2, side]


@kernel
def _grow_pocket(w: World, rows: TerrainRows, vein: VeinRow, x: int, y: int, z: int) -> None:
    chords, ids = w.scratch.terrain.chords, w.palette_ids
    chords.count = 0
    add_ball(w, x, y, z, vein.radius * (0.7 + 0.5 * next_float(w)), jitter(w, 0.5))
    measure_chords(chords)
    stone, in_stone = rows.stone * EVERY_BYTE, vein.replacements[rows.stone] * EVERY_BYTE
    deepslate, in_deepslate = rows.deepslate * EVERY_BYTE, vein.replacements[rows.deepslate] * EVERY_BYTE
    for index in range(chords.count):
        first, mask = word_over(chords.lows[index], chords.highs[index])
        at = chords.columns[index] * LAYERS + first
        cells = load_word(ids, at)
        changed = _blend(cells, in_stone, equal_bytes(cells, stone) & mask)
        store_word(ids, at, _blend(changed, in_deepslate, equal_bytes(cells, deepslate) & mask))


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
                _grow_ore(w, vein, x, y, z)
            else:
                _grow_pocket(w, rows, vein, x, y, z)


@kernel
def _must_keep_roof(w: World, column: int) -> bool:
    """Whether a column is by water or near a site."""
    area = w.header.area
    x, z = area.x + column // area.size_z, area.z + column % area.size_z
    for side in range(1, 6):
        if state_at(w, x + STEP_X[side], WATER_LEVEL, z + STEP_Z[side]) == w.tables.water:
            return True
    return clearance(w, x, z, False) < 4


@kernel
def _carve_chords(w: World, rows: TerrainRows) -> None:
    """Leaves nothing that would flow or fall."""
    chords, ids = w.scratch.terrain.chords, w.palette_ids
    measure_chords(chords)
    for index in range(chords.count):
        bottom, low, high = chords.columns[index] * LAYERS, chords.lows[index], chords.highs[index]
        if high > _ROOF - BOTTOM and _must_keep_roof(w, chords.columns[index]):
            high = max(low, _ROOF - BOTTOM)
        first, mask = word_over(low, high)
        above = ids[bottom + high]
        ceiling = rows.ceilings[above]
        cells = _blend(load_word(ids, bottom + first), load_word(rows.cave_column, first), mask)
        store_word(ids, bottom + first, cells)
        ids[bottom + high] = ceiling if low < high else above


@kernel
def _carve_tunnel(w: World, rows: TerrainRows, x: float, y: float, z: float, level: float) -> None:
    """Winds from a point towards a level, no steeper than one can walk, and then along it."""
    area, heading, bend = w.header.area, jitter(w, math.pi), 0.0
    width, phase, climb = 1.9 + 0.7 * next_float(w), jitter(w, math.pi), 0.0
    w.scratch.terrain.chords.count = 0
    for step in range(next_int(w, 35, MAX_BALLS)):
        swell = max(0.0, sin_cos(math.degrees(phase + 0.17 * step))[0])
        add_ball(w, x, y, z, width + (1.8 * swell**4 if y < _ROOF - 4 else 0.0), 0.0)
        bend = 0.75 * bend + jitter(w, 0.22)
        climb = 0.8 * climb + jitter(w, 0.25)
        heading += bend
        if not (0 < x - area.x < area.size_x and 0 < z - area.z < area.size_z):
            heading = math.radians(atan2_degrees(-z, -x))
        sin, cos = sin_cos(math.degrees(heading))
        x, z = x + _STRIDE * cos, z + _STRIDE * sin
        y += min(max(climb + 0.08 * (level - y), -0.9), 0.9)
    _carve_chords(w, rows)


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
