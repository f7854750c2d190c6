"""Queries about the terrain's columns: their height, biome and distance to sites, and random ones."""

import math

import numpy as np

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.rng import next_float, next_int
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, TREE_BLOCKS, TerrainSite
from gymcraft.world.tables.schema import SOLID
from gymcraft.world.worldgen.records import AREA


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
def truncate(value: float, low: float, high: float) -> int:
    """The whole part of a value, kept within limits. Unlike `int`, LLVM can vectorise it on any processor."""
    return int(np.int32(min(max(value, low), high)))
