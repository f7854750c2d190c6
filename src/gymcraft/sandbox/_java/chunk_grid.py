"""A copy of the world's blocks as clients have them, and its light, which is computed where it is needed."""

import itertools
from typing import NamedTuple

import numpy as np

from gymcraft.jit.structs import as_array
from gymcraft.rules import vanilla
from gymcraft.sandbox._java import registries
from gymcraft.sandbox._java.chunk_encoding import FULL_SKY_LIGHT, client_state
from gymcraft.sandbox._java.lighting import REACH, compute_light, light_properties
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, BIOMES
from gymcraft.world.tables.schema import AIR

ChunkPos = tuple[int, int]

_RINGS = 2  # of chunks around the level: the wall, and the margin for computing the wall's light
_GROUP = 2  # chunks a side that get their first light together, and so share a margin


class Columns(NamedTuple):
    """A rectangle in world coordinates, without its east and south edges."""

    west: int
    north: int
    east: int
    south: int

    @classmethod
    def of_chunk(cls, chunk: ChunkPos, side: int = 1) -> "Columns":
        x, z = chunk
        return cls(16 * x, 16 * z, 16 * (x + side), 16 * (z + side))

    def chunks(self) -> list[ChunkPos]:
        if self.west >= self.east or self.north >= self.south:
            return []
        xs, zs = range(self.west >> 4, self.east + 15 >> 4), range(self.north >> 4, self.south + 15 >> 4)
        return list(itertools.product(xs, zs))

    def grown(self, by: int) -> "Columns":
        return Columns(self.west - by, self.north - by, self.east + by, self.south + by)

    def intersection(self, other: "Columns") -> "Columns":
        return Columns(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def union(self, other: "Columns") -> "Columns":
        return Columns(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


class ChunkGrid:
    """Arrays are indexed y, z, x. Barriers fill all columns outside the level, as its border does."""

    def __init__(self, level: Level) -> None:
        self._level, self.heights = level, registries.dimension_range(level)
        x, y, z = level.corner
        self.inside = Columns(x, z, x + level.size[0], z + level.size[2])
        aligned = Columns(x & ~15, z & ~15, self.inside.east + 15 & ~15, self.inside.south + 15 & ~15)
        self._with_wall, self._whole = aligned.grown(16), aligned.grown(16 * _RINGS)
        self.chunks = frozenset(self._with_wall.chunks())  # all others are alike
        self._layers = slice(y - self.heights.start, y - self.heights.start + level.size[1])
        self.barrier = vanilla().state_of("barrier")
        shape = len(self.heights), self._whole.south - self._whole.north, self._whole.east - self._whole.west
        self._states, self._light = np.full(shape, self.barrier, np.uint16), np.zeros(shape, np.uint8)
        self._states[self._index(self.inside)] = AIR
        self._lit: set[ChunkPos] = set()
        self._stale_light: dict[ChunkPos, Columns] = {}  # around the changes in a chunk, oldest first
        for chunk in self.inside.chunks():
            part = Columns.of_chunk(chunk).intersection(self.inside)
            self._states[self._index(part)][self._layers] = self._read_level(part)

    def corner_of(self, chunk: ChunkPos) -> Cell:
        return 16 * chunk[0], self.heights.start, 16 * chunk[1]

    def states(self, chunk: ChunkPos) -> Array:
        if chunk not in self.chunks:
            return np.full((len(self.heights), 16, 16), self.barrier, np.uint16)
        return self._states[self._index(Columns.of_chunk(chunk))].copy()

    def biomes(self, chunk: ChunkPos) -> Array:
        """4 x 4 ids, by z and x. Outside the level they are those of its edge."""
        level = self._level
        xs, zs = (
            np.clip(16 * at + np.arange(2, 16, 4) - level.corner[axis], 0, level.size[axis] - 1)
            // BIOME_CELL
            % BIOME_ROW
            for at, axis in zip(chunk, (0, 2), strict=True)
        )
        numbers = as_array(level.header.land.biomes).reshape(BIOME_ROW, BIOME_ROW)[np.ix_(xs, zs)].T
        return np.array([registries.id_of("worldgen/biome", BIOMES[each]) for each in numbers.flat])

    def needs_light(self, chunk: ChunkPos) -> bool:
        return chunk in self.chunks and chunk not in self._lit

    def light(self, chunk: ChunkPos) -> Array:
        if chunk not in self.chunks:
            return np.full((len(self.heights), 16, 16), FULL_SKY_LIGHT, np.uint8)
        if chunk not in self._lit:
            first = chunk[0] - chunk[0] % _GROUP, chunk[1] - chunk[1] % _GROUP
            group = Columns.of_chunk(first, _GROUP).intersection(self._with_wall)
            self._light[self._index(group)] = self._compute_light(group)
            self._lit.update(group.chunks())
        return self._light[self._index(Columns.of_chunk(chunk))].copy()

    def read_changes(self, chunk: ChunkPos) -> Array:
        """Brings a chunk of the level up to date, and marks the cells that have changed."""
        before, part = self.states(chunk), Columns.of_chunk(chunk).intersection(self.inside)
        self._states[self._index(part)][self._layers] = self._read_level(part)
        after = self.states(chunk)
        is_changed: Array = before != after
        cells, properties = np.flatnonzero(is_changed), light_properties()
        cells = cells[properties[before.ravel()[cells]] != properties[after.ravel()[cells]]]
        if len(cells):
            xs, zs = 16 * chunk[0] + (cells & 15), 16 * chunk[1] + (cells >> 4 & 15)
            stale = Columns(int(xs.min()), int(zs.min()), int(xs.max()) + 1, int(zs.max()) + 1).grown(REACH)
            if not self._lit.isdisjoint(stale.chunks()):
                self._stale_light[chunk] = stale.union(self._stale_light.get(chunk, stale))
        return is_changed

    def relight_next(self) -> dict[ChunkPos, list[int]]:
        """Computes the light around the oldest change, and returns the sections in which it differs."""
        if not self._stale_light:
            return {}
        area = self._stale_light.pop(next(iter(self._stale_light)))
        before = {chunk: self.light(chunk) for chunk in area.chunks() if chunk in self._lit}
        self._light[self._index(area)] = self._compute_light(area)
        differing = {
            chunk: np.flatnonzero((old != self.light(chunk)).reshape(-1, 4096).any(1)).tolist()
            for chunk, old in before.items()
        }
        return {chunk: sections for chunk, sections in differing.items() if sections}

    def _compute_light(self, area: Columns) -> Array:
        return compute_light(self._states[self._index(area.grown(REACH))])

    def _read_level(self, area: Columns) -> Array:
        x, _, z = self._level.corner
        states = self._level.blocks[area.west - x : area.east - x, :, area.north - z : area.south - z]
        if states.max() >= (count := vanilla().state_count):
            states = np.where(states < count, states, client_state(count))
        return states.transpose(1, 2, 0)

    def _index(self, area: Columns) -> tuple[slice, slice, slice]:
        x, z = self._whole[:2]
        return slice(None), slice(area.north - z, area.south - z), slice(area.west - x, area.east - x)
