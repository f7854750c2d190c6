"""The terrain's surface: queries of height and biome, the noise behind them, and each column's blocks."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.blocks.palette import put_state, state_in
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.rng import next_float, next_int
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, TREE_BLOCKS, TerrainInfo, TerrainSite
from gymcraft.world.tables.schema import AIR, SOLID
from gymcraft.world.worldgen.records import (
    AREA,
    BOTTOM,
    COVERS,
    DEEPSLATE_LEVEL,
    LAYERS,
    PEAK_LEVEL,
    WARMTHS,
    WATER_LEVEL,
    WETNESSES,
    TerrainRows,
)

LOWEST_GROUND, HIGHEST_GROUND = 55, 83


@kernel
def surface_height(w: World, x: int, z: int) -> int:
    """The y at which one stands in a column, trees aside: on a roof if there is one, or on a lake's bed."""
    area = w.header.area
    bottom = cell_index(w, x, area.y, z)
    for layer in range(0 if bottom == NONE else area.size_y - 1, 0, -1):
        state = state_in(w, bottom + layer)
        if w.tables.flags[state] & SOLID:
            of_tree = False
            for index in range(TREE_BLOCKS):
                of_tree |= w.header.land.tree_blocks[index] == w.tables.states[state].block
            if not of_tree:
                return area.y + layer + 1
    return area.y + 1


@kernel
def biome_index(w: World, x: int, z: int) -> int:
    """The index of a column's biome in `TerrainInfo.biomes`."""
    area = w.header.area
    return (x - area.x) // BIOME_CELL % BIOME_ROW * BIOME_ROW + (z - area.z) // BIOME_CELL % BIOME_ROW


@kernel
def biome_at(w: World, x: int, z: int) -> int:
    return w.header.land.biomes[biome_index(w, x, z)]


@kernel
def distance_to_site(site: TerrainSite, x: int, z: int) -> int:
    """How many columns a position is outside a site. It is 0 or less inside."""
    return max(abs(x - site.x), abs(z - site.z)) - site.radius


@kernel
def clearance(w: World, x: int, z: int, buried: bool) -> int:
    """The distance to the nearest site on the surface or, with `buried`, to the nearest underground."""
    land, room = w.header.land, 1000
    for index in range(land.site_count):
        if (land.sites[index].slope == 0) == buried:
            room = min(room, distance_to_site(land.sites[index], x, z))
    return room


@kernel
def random_column(w: World, margin: int) -> tuple[int, int]:
    area = w.header.area
    x = area.x + next_int(w, margin, area.size_x - 1 - margin)
    return x, area.z + next_int(w, margin, area.size_z - 1 - margin)


@kernel
def scaled_count(w: World, amount: float) -> int:
    """Scales an amount per 64 x 64 columns to this world's area, rounding up or down at random."""
    return math.floor(amount * w.header.area.size_x * w.header.area.size_z / AREA + next_float(w))


@kernel
def _hash(seed: int, x: int, z: int) -> int:
    """24 pseudo-random bits from a seed and a position."""
    bits = seed ^ x * 0x2545F4914F6CDD1D ^ z * 0x5851F42D4C957F2D
    bits = (bits ^ bits >> 31) * 0x369DEA0F31A53F85
    return (bits ^ bits >> 29) * 0x27BB2EE687B0B0FD >> 40 & 0xFFFFFF


@kernel
def _noise(land: TerrainInfo, layer: int, x: int, z: int, along: float, across: float) -> float:
    """Value noise from -1 to 1. Each layer's lattice is rotated differently, so that no grid shows."""
    u, v = 1000.3 + x * along + z * across, 1000.6 + z * along - x * across
    i, j, seed = int(u), int(v), land.seed ^ layer << 56
    u, v = u - i, v - j
    u, v = u * u * (3 - 2 * u), v * v * (3 - 2 * v)
    near = _hash(seed, i, j) * (1 - u) + _hash(seed, i + 1, j) * u
    far = _hash(seed, i, j + 1) * (1 - u) + _hash(seed, i + 1, j + 1) * u
    return (near + (far - near) * v) * 2.0**-23 - 1


@kernel
def _detail_noise(land: TerrainInfo, x: int, z: int) -> float:
    return _noise(land, 0, x, z, 0.13, 0.06)


@kernel
def _hills(land: TerrainInfo, x: int, z: int, detail: float) -> float:
    broad, middle = _noise(land, 1, x, z, 0.024, 0.011), _noise(land, 2, x, z, 0.03, -0.055)
    upland = max(0.0, broad)
    return 65.5 + 6.5 * broad + 8 * upland * upland + (3 + 2 * upland) * middle + 0.8 * detail


@kernel
def _climate(land: TerrainInfo, rows: TerrainRows, x: int, z: int, detail: float) -> int:
    warmth = 0.5 + 0.55 * _noise(land, 3, x, z, 0.009, -0.005) + 0.025 * detail
    wetness = 0.5 + 0.6 * _noise(land, 4, x, z, 0.014, 0.022) - 0.05 * detail
    row = min(max(int(warmth * WARMTHS), 0), WARMTHS - 1)
    return rows.climates[row * WETNESSES + min(max(int(wetness * WETNESSES), 0), WETNESSES - 1)]


@kernel
def natural_column(land: TerrainInfo, rows: TerrainRows, x: int, z: int) -> tuple[int, int]:
    """The height and biome that a column has before any site is levelled."""
    detail = _detail_noise(land, x, z)
    return int(_hills(land, x, z, detail)), _climate(land, rows, x, z, detail)


@kernel
def _levelled(land: TerrainInfo, x: int, z: int, detail: float) -> tuple[int, bool]:
    """A column's height after blending towards nearby sites, and whether it is inside a site."""
    total, weights = _hills(land, x, z, detail), 1.0
    for index in range(land.site_count):
        site = land.sites[index]
        dx, dz = max(0, abs(x - site.x) - site.radius), max(0, abs(z - site.z) - site.radius)
        if dx < site.slope and dz < site.slope:
            if dx + dz == 0:
                return site.y, True
            away = math.sqrt(dx * dx + dz * dz) * (1.2 + 0.2 * detail)
            weight = max(0.0, site.slope / away - 1)
            weight *= math.sqrt(weight)
            total, weights = total + weight * (site.y + 0.5), weights + weight
    return min(max(int(total / weights), LOWEST_GROUND), HIGHEST_GROUND), False


@kernel
def _fill_column(w: World, column: int, low: int, high: int, state: int) -> None:
    for index in range(column + low - BOTTOM, column + high - BOTTOM):
        put_state(w, index, state)


@kernel
def _lay_column(w: World, rows: TerrainRows, column: int, x: int, z: int) -> int:
    """Returns the column's biome."""
    land = w.header.land
    detail, bits = _detail_noise(land, x, z), _hash(land.seed, x + 5000, z + 5000)
    height, kept_clear = _levelled(land, x, z, detail)
    if height <= WATER_LEVEL:
        biome = rows.river
    elif height <= WATER_LEVEL + 1 + (detail > 0.2):
        biome = rows.beach
    elif height > PEAK_LEVEL + 2 * detail:
        biome = rows.peaks
    else:
        biome = _climate(land, rows, x, z, detail)
    soil, deep, rock = rows.biomes[biome].soil, DEEPSLATE_LEVEL - 1 + (bits >> 8 & 3), height - 5
    _fill_column(w, column, BOTTOM, deep, rows.deepslate)
    _fill_column(w, column, deep, rock, rows.stone)
    _fill_column(w, column, height, BOTTOM + LAYERS, AIR)
    _fill_column(w, column, height, WATER_LEVEL + 1, w.tables.water)
    top = column + height - 1 - BOTTOM
    put_state(w, column, rows.bedrock)
    put_state(w, column + (bits >> 10 & 1), rows.bedrock)
    put_state(w, top - 4, soil[2])
    put_state(w, top - 3, soil[2])
    put_state(w, top - 2, soil[1])
    put_state(w, top - 1, soil[1])
    put_state(w, top, soil[0])
    if height > WATER_LEVEL and not kept_clear:
        put_state(w, top + 1, rows.biomes[biome].cover[bits % COVERS])
    return biome


@kernel
def build_surface(w: World, rows: TerrainRows) -> None:
    area = w.header.area
    for i in range(area.size_x):
        for j in range(area.size_z):
            biome = _lay_column(w, rows, (i * area.size_z + j) * LAYERS, area.x + i, area.z + j)
            if i % BIOME_CELL <= 1 and j % BIOME_CELL <= 1:  # the last of these is near the square's middle
                w.header.land.biomes[biome_index(w, area.x + i, area.z + j)] = biome
