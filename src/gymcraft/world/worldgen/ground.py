"""The height, the biome and the blocks of each column, before ores, caves and structures."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.words import copy_bytes
from gymcraft.world.state.records import World
from gymcraft.world.state.terrain_info import BIOME_CELL, TerrainSite
from gymcraft.world.worldgen.noise import (
    BROAD,
    DETAIL,
    MIDDLE,
    WARMTH,
    WETNESS,
    fill_lattices,
    hash_position,
    noise_at,
    sample_row,
)
from gymcraft.world.worldgen.records import (
    BOTTOM,
    COVERS,
    HIGHEST_GROUND,
    LAYERS,
    LOWEST_GROUND,
    PEAK_LEVEL,
    WARMTHS,
    WATER_LEVEL,
    WETNESSES,
    TerrainRows,
)
from gymcraft.world.worldgen.surface import biome_index, truncate


@kernel
def _hills(broad: float, middle: float, detail: float) -> float:
    upland = max(0.0, broad)
    return 65.5 + 6.5 * broad + 8 * upland * upland + (3 + 2 * upland) * middle + 0.8 * detail


@kernel
def _climate(warmth: float, wetness: float, detail: float) -> int:
    """An index into `TerrainRows.climates`, from the noise."""
    warmth, wetness = 0.5 + 0.55 * warmth + 0.025 * detail, 0.5 + 0.6 * wetness - 0.05 * detail
    row = truncate(warmth * WARMTHS, 0, WARMTHS - 1)
    return row * WETNESSES + truncate(wetness * WETNESSES, 0, WETNESSES - 1)


@kernel
def natural_height(w: World, x: int, z: int) -> int:
    """The height that a column has before any site is levelled."""
    return int(_hills(noise_at(w, BROAD, x, z), noise_at(w, MIDDLE, x, z), noise_at(w, DETAIL, x, z)))


@kernel
def natural_biome(w: World, rows: TerrainRows, x: int, z: int) -> int:
    """The biome of a column's climate, whatever its height."""
    climate = _climate(noise_at(w, WARMTH, x, z), noise_at(w, WETNESS, x, z), noise_at(w, DETAIL, x, z))
    return rows.climates[climate]


@kernel
def _blend_towards(w: World, site: TerrainSite, x: int) -> None:
    """Adds a site's floor to the weighted heights of a row's columns around it."""
    row, area, reach = w.scratch.terrain.row, w.header.area, site.radius + site.slope
    dx, middle = max(0, abs(x - site.x) - site.radius), site.z - area.z
    if dx >= site.slope:
        return
    for column in range(max(0, middle - reach + 1), min(area.size_z, middle + reach)):
        dz = max(0, abs(column - middle) - site.radius)
        if dx + dz > 0:
            away = math.sqrt(dx * dx + dz * dz) * (1.2 + 0.2 * row.noise[DETAIL][column])
            weight = max(0.0, site.slope / away - 1)
            weight *= math.sqrt(weight)
            row.totals[column] += weight * (site.y + 0.5)
            row.weights[column] += weight
        elif row.floors[column] == 0:
            row.floors[column] = site.y


@kernel
def _shape_row(w: World, x: int) -> None:
    """Finds the heights and the climates of the columns at one x."""
    row, noise, count = w.scratch.terrain.row, w.scratch.terrain.row.noise, w.header.area.size_z
    sample_row(w, x)
    for column in range(count):
        row.totals[column] = _hills(noise[BROAD][column], noise[MIDDLE][column], noise[DETAIL][column])
        row.weights[column], row.floors[column] = 1.0, 0
    for index in range(w.header.land.site_count):
        _blend_towards(w, w.header.land.sites[index], x)
    for column in range(count):
        row.heights[column] = truncate(
            row.totals[column] / row.weights[column], LOWEST_GROUND, HIGHEST_GROUND
        )
        row.climates[column] = _climate(noise[WARMTH][column], noise[WETNESS][column], noise[DETAIL][column])


@kernel
def _biome(rows: TerrainRows, height: int, climate: int, detail: float) -> int:
    if height <= WATER_LEVEL:
        return rows.river
    if height <= WATER_LEVEL + 1 + (detail > 0.2):
        return rows.beach
    if height > PEAK_LEVEL + 2 * detail:
        return rows.peaks
    return rows.climates[climate]


@kernel
def _lay_column(w: World, rows: TerrainRows, bottom: int, column: int, bits: int) -> int:
    """Returns the column's biome. `bits` are random."""
    row, ids = w.scratch.terrain.row, w.palette_ids
    floor = row.floors[column]
    height = floor if floor else row.heights[column]
    biome = _biome(rows, height, row.climates[column], row.noise[DETAIL][column])
    copy_bytes(ids, bottom, rows.bare_columns[height - LOWEST_GROUND][bits >> 8 & 3], LAYERS)
    ids[bottom + (bits >> 10 & 1)] = rows.bedrock
    soil, top = rows.biomes[biome].soil, bottom + height - 1 - BOTTOM
    ids[top - 4] = ids[top - 3] = soil[2]
    ids[top - 2] = ids[top - 1] = soil[1]
    ids[top] = soil[0]
    if height > WATER_LEVEL and not floor:
        ids[top + 1] = rows.biomes[biome].cover[bits % COVERS]
    return biome


@kernel
def build_ground(w: World, rows: TerrainRows) -> None:
    area, land = w.header.area, w.header.land
    fill_lattices(w)
    for i in range(area.size_x):
        _shape_row(w, area.x + i)
        for j in range(area.size_z):
            bits = hash_position(land.seed, area.x + i + 5000, area.z + j + 5000)
            biome = _lay_column(w, rows, (i * area.size_z + j) * LAYERS, j, bits)
            if i % BIOME_CELL <= 1 and j % BIOME_CELL <= 1:  # the last of these is near the square's middle
                land.biomes[biome_index(w, area.x + i, area.z + j)] = biome
