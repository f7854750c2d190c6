"""Exporting a level as Minecraft 1.21.1 region files (Anvil, .mca)."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from xxhash import xxh3_128

from gymcraft.formats import nbt, region
from gymcraft.formats.block_volume import DATA_VERSION, BlockState
from gymcraft.formats.chunk import BLOCK_BITS, FULL, pack_bits, pack_section
from gymcraft.formats.snbt import Byte, Long
from gymcraft.jit.structs import as_array
from gymcraft.rules import Rules
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Container
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, BIOMES
from gymcraft.world.storage.block_entities import block_entities_of, container_blocks
from gymcraft.world.tables.blocks import MODDED_NOTE
from gymcraft.world.tables.schema import AIR, LAVA, SOLID, WATER

_BOTTOM, _TOP = -64, 319  # of the overworld
_HEIGHT_BITS = 9


@dataclass
class ExportCache:
    """The NBT of the last export, each piece with a key that changes when the piece would."""

    terrain: dict[tuple[int, int], tuple[bytes, dict[str, nbt.Encoded]]] = field(default_factory=dict)
    containers: dict[Cell, tuple[object, nbt.Encoded]] = field(default_factory=dict)


def region_files(
    level: Level,
    others: Mapping[Cell, dict[str, Any]] | None = None,
    cache: ExportCache | None = None,
    pause: Callable[[], None] = lambda: None,
) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the files of a `region` folder. Around the level, its chunks hold air.

    `others` are the block entities that the engine does not keep itself, such as signs. With the same
    `cache` as before, only the chunks and containers that differ are encoded again. `pause` is called
    before each of them.
    """
    low, high = level.corner[1], level.corner[1] + level.size[1] - 1
    if low < _BOTTOM or high > _TOP:
        raise BadInputError(f"a save holds y from {_BOTTOM} to {_TOP}, but this world has {low} to {high}")
    return region.pack(_ChunkWriter(level, cache or ExportCache(), pause).chunks(others or {}))


def _encode_entity(cell: Cell, entity: dict[str, Any]) -> nbt.Encoded:
    return nbt.encode({**entity, **dict(zip("xyz", cell, strict=True)), "keepPacked": Byte(0)})


def _palette_entry(rules: Rules, state: int) -> dict[str, Any]:
    return BlockState(rules.block_of(state).name, tuple(rules.properties_of(state).items())).to_nbt()


class _ChunkWriter:
    def __init__(self, level: Level, cache: ExportCache, pause: Callable[[], None]) -> None:
        self._level, self._cache, self._pause, rules = level, cache, pause, level.rules
        self._entry = functools.cache(functools.partial(_palette_entry, rules))
        flags, blocks = as_array(level.tables.flags), as_array(level.tables.states)["block"]
        solid, wet = flags & SOLID != 0, flags & (WATER | LAVA) != 0
        self._tests = {
            "WORLD_SURFACE": ~np.isin(blocks, list(rules.block_tag("air"))),
            "OCEAN_FLOOR": solid,
            "MOTION_BLOCKING": solid | wet,
            "MOTION_BLOCKING_NO_LEAVES": (solid | wet) & ~np.isin(blocks, list(rules.block_tag("leaves"))),
        }
        self._bits = sum(test.astype(np.uint8) << bit for bit, test in enumerate(self._tests.values()))
        modded_names = level.side.notes.get(MODDED_NOTE)
        self._common_hash = xxh3_128(repr((level.corner, level.size, modded_names)).encode())
        self._common_hash.update(np.asarray(self._bits).tobytes())
        self._common_hash.update(bytes(level.header.land.biomes))

    def chunks(self, others: Mapping[Cell, dict[str, Any]]) -> Iterator[dict[str, Any]]:
        level, entities = self._level, defaultdict(list)
        encoded = self._containers()
        for cell, entity in others.items():
            self._pause()
            encoded[cell] = _encode_entity(cell, entity)
        for (x, _, z), data in encoded.items():
            entities[x >> 4, z >> 4].append(data)
        margins = [(low & 15, -(low + size) & 15) for low, size in zip(level.corner, level.size, strict=True)]
        blocks = np.pad(level.blocks, margins, constant_values=AIR)
        first_x, first_y, first_z = (low >> 4 for low in level.corner)
        for dx, dz in itertools.product(range(blocks.shape[0] // 16), range(blocks.shape[2] // 16)):
            self._pause()
            x, z = first_x + dx, first_z + dz
            column = blocks[16 * dx : 16 * dx + 16, :, 16 * dz : 16 * dz + 16]
            yield {
                "DataVersion": DATA_VERSION,
                "xPos": x,
                "yPos": _BOTTOM >> 4,
                "zPos": z,
                "Status": FULL,
                "LastUpdate": Long(level.header.tick),
                "InhabitedTime": Long(0),
                "isLightOn": Byte(0),  # so the game lights it when it loads it
                **self._terrain(x, z, column, first_y),
                "block_entities": entities[x, z],
                "block_ticks": [],
                "fluid_ticks": [],
                "structures": {"References": {}, "starts": {}},
            }

    def _containers(self) -> dict[Cell, nbt.Encoded]:
        before, now = self._cache.containers, {}
        for cell, container in container_blocks(self._level).items():
            self._pause()
            key = self._level.state_at(cell), container and self._contents(container)
            if cell in before and before[cell][0] == key:
                now[cell] = before[cell]
            else:
                now[cell] = key, _encode_entity(cell, block_entities_of(self._level, {cell: container})[cell])
        self._cache.containers = now
        return {cell: data for cell, (_, data) in now.items()}

    def _contents(self, container: Container) -> tuple[object, ...]:
        """It has the texts too, since the index of one that was forgotten is used again."""
        indexes = [container.data, *as_array(container.slots)["components"].tolist()]
        return bytes(container), *(self._level.side.texts[index] for index in indexes if index)

    def _terrain(self, x: int, z: int, column: Array, first_y: int) -> dict[str, nbt.Encoded]:
        content = self._common_hash.copy()
        content.update(column.tobytes())
        digest, parts = self._cache.terrain.get((x, z), (b"", {}))
        if digest != content.digest():
            parts = {
                "sections": nbt.encode(list(self._sections(column, first_y, self._biomes(x, z)))),
                "Heightmaps": nbt.encode(self._heightmaps(column, first_y)),
            }
            self._cache.terrain[x, z] = content.digest(), parts
        return parts

    def _sections(self, column: Array, first_y: int, biomes: dict[str, Any]) -> Iterator[dict[str, Any]]:
        for y in range(_BOTTOM >> 4, (_TOP >> 4) + 1):
            start = 16 * (y - first_y)
            if 0 <= start < column.shape[1]:
                states = pack_section(column[:, start : start + 16], self._entry, BLOCK_BITS)
            else:
                states = {"palette": [self._entry(AIR)]}
            yield {"Y": Byte(y), "block_states": states, "biomes": biomes}

    def _biomes(self, x: int, z: int) -> dict[str, Any]:
        """Biomes are the same at every height."""
        level = self._level
        squares = [
            np.clip(16 * chunk + np.arange(2, 16, 4) - level.corner[axis], 0, level.size[axis] - 1)
            // BIOME_CELL
            % BIOME_ROW
            for chunk, axis in ((x, 0), (z, 2))
        ]
        numbers = as_array(level.header.land.biomes).reshape(BIOME_ROW, BIOME_ROW)[np.ix_(*squares)]
        return pack_section(numbers[:, None].repeat(4, 1), lambda number: f"minecraft:{BIOMES[number]}", 1)

    def _heightmaps(self, column: Array, first_y: int) -> dict[str, Array]:
        """For each column, how far above the world's bottom its highest block of a kind ends."""
        kinds = np.take(self._bits, column.transpose(1, 2, 0)).reshape(-1, 256)
        ends = np.arange(len(kinds), dtype=np.uint16)[:, None] + (16 * first_y - _BOTTOM + 1)
        return {
            name: pack_bits(((kinds >> bit & 1) * ends).max(0), _HEIGHT_BITS)
            for bit, name in enumerate(self._tests)
        }
