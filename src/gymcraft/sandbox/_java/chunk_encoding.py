"""The parts of the packets for chunks, light and changed blocks. Arrays are indexed y, z, x, as in those."""

import functools

import numpy as np

from gymcraft.formats.chunk import BLOCK_BITS, pack_bits
from gymcraft.formats.java.packets import Fields, encode_varint
from gymcraft.formats.java.server_packets import packet
from gymcraft.jit.structs import as_array
from gymcraft.rules import vanilla
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.schema import LAVA, SOLID, WATER

FULL_SKY_LIGHT = 0xF0  # a cell's light has sky light in the high four bits, and block light in the low four

# The fewest and the most bits of an index into a palette, and the bits of an id where there is no palette.
_BLOCK_WIDTHS, _BIOME_WIDTHS = (BLOCK_BITS, 8, 15), (1, 3, 6)
_NOT_AIR, _BLOCKS_MOTION = 1, 2
_HEIGHTMAPS = {"WORLD_SURFACE": _NOT_AIR, "MOTION_BLOCKING": _BLOCKS_MOTION}


def client_state(state: int) -> int:
    """A modded block is shown as stone, which is how it behaves."""
    return state if state < vanilla().state_count else vanilla().state_of("stone")


def block_fields(states: Array, biomes: Array) -> Fields:
    """The sections and heightmaps of `map_chunk`. `biomes` has 4 x 4 ids, which hold at every height."""
    kinds = np.take(_state_kinds(), states).reshape(-1, 256)
    counts = np.count_nonzero(kinds.reshape(-1, 4096), axis=1).tolist()
    encoded_biomes = _paletted_container(np.tile(biomes.ravel(), 4), *_BIOME_WIDTHS)
    sections = (
        count.to_bytes(2) + _paletted_container(section, *_BLOCK_WIDTHS) + encoded_biomes
        for count, section in zip(counts, states.reshape(-1, 4096), strict=True)
    )
    tops = np.arange(1, len(kinds) + 1, dtype=np.uint16)[:, None]
    heightmaps = {
        name: pack_bits(((kinds & kind != 0) * tops).max(0), len(kinds).bit_length())
        for name, kind in _HEIGHTMAPS.items()
    }
    return {"chunkData": b"".join(sections), "heightmaps": heightmaps}


def light_fields(light: Array, sections: list[int] | None = None) -> Fields:
    """For some sections, counted from 0; or for all, with the one below the world and the one above it."""
    rows = dict(enumerate(light.reshape(-1, 4096), 1))
    if sections is None:
        rows = {0: np.zeros(4096, np.uint8), **rows, len(rows) + 1: np.full(4096, FULL_SKY_LIGHT, np.uint8)}
    else:
        rows = {section + 1: rows[section + 1] for section in sections}
    cells, fields = np.array(list(rows.values())), {}
    for kind, levels in (("sky", cells >> 4), ("block", cells & 15)):
        packed = dict(zip(rows, levels[:, ::2] | levels[:, 1::2] << 4, strict=True))
        lit = [index for index, data in packed.items() if data.any()]
        fields[f"{kind}LightMask"] = _bit_set(lit)
        fields[f"empty{kind.title()}LightMask"] = _bit_set([index for index in rows if index not in lit])
        fields[f"{kind}Light"] = [packed[index].tobytes() for index in lit]
    return fields


def block_updates(corner: Cell, states: Array, is_changed: Array) -> bytes:
    """One packet for each section with changes, of the chunk that starts at `corner`."""
    sections: dict[int, list[tuple[int, int, int, int]]] = {}
    for (y, z, x), state in zip(np.argwhere(is_changed).tolist(), states[is_changed].tolist(), strict=True):
        sections.setdefault((corner[1] + y) >> 4, []).append((x, y & 15, z, state))
    packets = []
    for section_y, changes in sections.items():
        if len(changes) == 1:
            x, y, z, state = changes[0]
            cell = corner[0] + x, 16 * section_y + y, corner[2] + z
            packets.append(packet("block_change", location=cell, type=state))
        else:
            place = (corner[0] >> 4) % 2**22 << 42 | (corner[2] >> 4) % 2**22 << 20 | section_y % 2**20
            records = [state << 12 | x << 8 | z << 4 | y for x, y, z, state in changes]
            packets.append(packet("multi_block_change", chunkCoordinates=place.to_bytes(8), records=records))
    return b"".join(packets)


def _paletted_container(values: Array, min_bits: int, max_bits: int, direct_bits: int) -> bytes:
    if (values == values[0]).all():
        return b"\0" + encode_varint(int(values[0])) + b"\0"
    is_present = np.zeros(int(values.max()) + 1, bool)
    is_present[values] = True
    palette = np.flatnonzero(is_present)
    bits = max(min_bits, (len(palette) - 1).bit_length())
    if bits > max_bits:
        bits, head = direct_bits, b""
    else:
        indexes = np.zeros(len(is_present), np.uint8)
        indexes[palette] = np.arange(len(palette))
        values, head = indexes[values], b"".join(map(encode_varint, [len(palette), *palette.tolist()]))
    longs = pack_bits(values, bits)
    return bytes([bits]) + head + encode_varint(len(longs)) + longs.astype(">i8").tobytes()


def _bit_set(indexes: list[int]) -> list[int]:
    bits = sum(1 << index for index in indexes)
    data = bits.to_bytes((bits.bit_length() + 63) // 64 * 8, "little")
    longs: list[int] = np.frombuffer(data, "<i8").tolist()
    return longs


@functools.cache
def _state_kinds() -> Array:
    tables = vanilla_tables()
    is_air = np.isin(as_array(tables.states)["block"], list(vanilla().block_tag("air")))
    blocks_motion = as_array(tables.flags) & (SOLID | WATER | LAVA) != 0
    kinds: Array = (~is_air * _NOT_AIR | blocks_motion * _BLOCKS_MOTION).astype(np.uint8)
    return kinds
