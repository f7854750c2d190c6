"""Decodes a chunk's NBT: its blocks, biomes and block entities."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from gymcraft.formats.block_volume import AIR, BlockState, read_id
from gymcraft.formats.nbt import field
from gymcraft.formats.snbt import LongArray
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array

FULL = "minecraft:full"
BLOCK_BITS = 4  # the minimum width of a block's palette index
_FIRST_VERSION = 2860  # 1.18 gave chunks their present shape

Entry = TypeVar("Entry")


class ChunkSection(NamedTuple, Generic[Entry]):
    palette: list[Entry]
    cells: Array  # palette indices, indexed x, y, z: 16 a side for blocks, and 4 for biomes


class Chunk:
    """Cells are in world coordinates. An unfinished chunk has a status, but no blocks that can be trusted."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data_version: int = field(data, "DataVersion", int, 0)
        if self.data_version < _FIRST_VERSION:
            raise BadInputError("it is older than Minecraft 1.18; use Optimize World in a newer game")
        self.status = read_id(field(data, "Status", str))
        self.is_full = self.status == FULL
        self.blocks: dict[int, ChunkSection[BlockState]] = {}  # by y >> 4
        self.biomes: dict[int, ChunkSection[str]] = {}
        self.block_entities: dict[Cell, dict[str, Any]] = {}  # without x, y and z
        if self.is_full:
            self._read(data)

    def block_at(self, cell: Cell) -> BlockState:
        x, y, z = cell
        if (section := self.blocks.get(y >> 4)) is None:
            return AIR
        return section.palette[int(section.cells[x & 15, y & 15, z & 15])]

    def biome_at(self, cell: Cell) -> str | None:
        """The biome that is stored for the cell's cube of 4. The game blurs the edges between those."""
        x, y, z = cell
        if (section := self.biomes.get(y >> 4)) is None:
            return None
        return section.palette[int(section.cells[x >> 2 & 3, y >> 2 & 3, z >> 2 & 3])]

    def _read(self, data: dict[str, Any]) -> None:
        sections = field(data, "sections", list)
        if len(sections) > 256:
            raise BadInputError(f"it has {len(sections)} sections")
        for section in sections:
            y = int(field(section, "Y", int))
            if "block_states" in section:  # or it holds only light
                self.blocks[y] = _section(section["block_states"], BlockState.from_nbt, 16, BLOCK_BITS)
            if "biomes" in section:
                self.biomes[y] = _section(section["biomes"], read_id, 4, 1)
        for entity in field(data, "block_entities", list, []):
            x, y, z = (int(field(entity, axis, int)) for axis in "xyz")
            self.block_entities[x, y, z] = {k: v for k, v in entity.items() if k not in ("x", "y", "z")}


def _section(stored: Any, read: Callable[[Any], Entry], side: int, min_bits: int) -> ChunkSection[Entry]:
    entries, shape = field(stored, "palette", list), (side, side, side)
    if not 1 <= len(entries) <= 1 << 16:
        raise BadInputError(f"a palette has {len(entries)} entries")
    palette = list(map(read, entries))
    if len(palette) == 1:
        return ChunkSection(palette, np.broadcast_to(np.uint16(0), shape))
    bits = max(min_bits, (len(palette) - 1).bit_length())
    longs = np.array(field(stored, "data", LongArray), np.int64).view(np.uint64)
    if len(longs) != -(-(side**3) // (64 // bits)):
        raise BadInputError(f"a section's {len(longs)} numbers do not fit its palette of {len(palette)}")
    cells = (longs[:, None] >> _shifts(bits) & np.uint64((1 << bits) - 1)).ravel()[: side**3]
    if cells.max() >= len(palette):
        raise BadInputError("a section points past its palette")
    return ChunkSection(palette, cells.astype(np.uint16).reshape(shape).transpose(2, 0, 1))


def pack_section(cells: Array, entry_of: Callable[[int], Any], min_bits: int) -> dict[str, Any]:
    """The NBT of a cube of numbers that is indexed x, y, z. `entry_of` gives a number's palette entry."""
    flat = cells.transpose(1, 2, 0).ravel()
    present = np.bincount(flat) > 0
    palette = [entry_of(number) for number in np.flatnonzero(present).tolist()]
    if len(palette) == 1:
        return {"palette": palette}
    indices = np.zeros(len(present), np.uint16)
    indices[present] = np.arange(len(palette))
    bits = max(min_bits, (len(palette) - 1).bit_length())
    return {"palette": palette, "data": pack_bits(indices[flat], bits)}


def pack_bits(values: Array, bits: int) -> Array:
    """Packs values into longs, low bits first. No value spans two longs."""
    shifts = _shifts(bits)
    padded = np.zeros(-(-len(values) // len(shifts)) * len(shifts), np.uint64)
    padded[: len(values)] = values
    longs: Array = padded.reshape(-1, len(shifts)) @ (np.uint64(1) << shifts)
    return longs.view(np.int64)


def _shifts(bits: int) -> Array:
    return np.arange(0, 64 - bits + 1, bits, dtype=np.uint64)
