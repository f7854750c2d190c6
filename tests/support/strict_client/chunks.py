"""Chunks: their sections, heightmaps, block entities and light, and where the client has room for them."""

import functools
import io
import math
import re

import numpy as np

from support.strict_client.facts import by_name, require, require_id, state_count, table

_LIGHT_BYTES = 2048
_SPARE_RADIUS = 3  # of the client's store of chunks, beyond the view distance
# Blocks that only their block entity draws, so that they are invisible without one, and that entity's type.
_DRAWN_BLOCKS = {
    "chest": 1, "trapped_chest": 2, "ender_chest": 3, ".*_hanging_sign": 8, ".*(?<!hanging)_sign": 7,
    ".*_banner": 19, ".*shulker_box": 23, ".*_bed": 24,
}  # fmt: skip


class Chunks:
    def __init__(self, registries):
        self._registries = registries
        self._loaded, self._center, self._view_distance = set(), (0, 0), 0
        self._min_y = self._height = 0
        self._batch = None

    def can_show(self, x, y, z):
        is_outside = not self._min_y <= y < self._min_y + self._height
        return is_outside or (math.floor(x) >> 4, math.floor(z) >> 4) in self._loaded

    def on_login(self, fields):
        self._view_distance = fields["viewDistance"]
        self.on_respawn(fields)

    def on_respawn(self, fields):
        number = fields["worldState"]["dimension"]
        self._registries.require_id("dimension_type", number)
        dimension = list(self._registries.entries["dimension_type"].values())[number]
        self._min_y, self._height = (dimension["min_y"], dimension["height"]) if dimension else (-64, 384)

    def on_update_view_position(self, fields):
        self._center = fields["chunkX"], fields["chunkZ"]

    def on_update_view_distance(self, fields):
        self._view_distance = fields["viewDistance"]

    def on_chunk_batch_start(self, fields):
        self._batch = 0

    def on_chunk_batch_finished(self, fields):
        count, self._batch = self._batch, None
        require(count == fields["batchSize"], f"the batch had {count} chunks, not {fields['batchSize']}")

    def on_unload_chunk(self, fields):
        self._loaded.discard((fields["chunkX"], fields["chunkZ"]))

    def on_map_chunk(self, fields):
        if self._batch is not None:
            self._batch += 1
        distance = max(abs(fields["x"] - self._center[0]), abs(fields["z"] - self._center[1]))
        require(distance <= max(2, self._view_distance) + _SPARE_RADIUS, "the chunk is out of range")
        self._loaded.add((fields["x"], fields["z"]))
        states = self._read_sections(io.BytesIO(fields["chunkData"]))
        self._check_heightmaps(fields["heightmaps"], states)
        self._check_block_entities(fields["blockEntities"], states)
        self.on_update_light(fields)
        require(fields["skyLight"], "the chunk has no sky light")

    def on_update_light(self, fields):
        for layer, empty_layer in (("skyLight", "emptySkyLight"), ("blockLight", "emptyBlockLight")):
            sent, empty = _bit_set(fields[f"{layer}Mask"]), _bit_set(fields[f"{empty_layer}Mask"])
            require((sent | empty).bit_length() <= self._height // 16 + 2, f"{layer} has too many sections")
            require(not sent & empty, f"a section of {layer} is both sent and empty")
            require(sent.bit_count() == len(fields[layer]), f"{layer} has other arrays than its mask says")
            require(all(len(each) == _LIGHT_BYTES for each in fields[layer]), f"{layer} has a wrong size")

    def on_block_change(self, fields):
        require_id(fields["type"], state_count(), "the block state")

    def on_multi_block_change(self, fields):
        for record in fields["records"]:
            require_id(record >> 12, state_count(), "the block state")

    def on_block_action(self, fields):
        require_id(fields["blockId"], len(table("blocks")), "the block")

    def _read_sections(self, data):
        """The block states, by y, z and x."""
        sections = []
        for _ in range(self._height // 16):
            count = int.from_bytes(_read(data, 2))
            states = _read_container(data, 4096, range(4, 9), state_count())
            _read_container(data, 64, range(1, 4), len(self._registries.entries["worldgen/biome"]))
            blocks = np.count_nonzero(~_is_air()[states])
            require(count == blocks, f"a section's block count is {count}, and it has {blocks} blocks")
            sections.append(states)
        require(not data.read(), "the sections are followed by further bytes")
        return np.array(sections, int).reshape(self._height, 16, 16)

    def _check_heightmaps(self, heightmaps, states):
        bits = self._height.bit_length()
        tops = (~_is_air()[states] * np.arange(1, self._height + 1)[:, None, None]).max(axis=0).ravel()
        for name, longs in heightmaps.items():
            require(len(longs) == math.ceil(256 / (64 // bits)), f"the heightmap {name} has a wrong size")
            heights = _unpack(np.array(longs, np.int64).view(np.uint64), bits, 256)
            is_right = heights == tops if name == "WORLD_SURFACE" else heights <= tops
            require(is_right.all(), f"the heightmap {name} does not fit the blocks")

    def _check_block_entities(self, entries, states):
        sent = {(each["y"] - self._min_y, each["z"], each["x"]): each["type"] for each in entries}
        for cell in sent:
            is_in_block = 0 <= cell[0] < self._height and not _is_air()[states[cell]]
            require(is_in_block, "a block entity has no block")
        needed = _drawn_types()[states]
        for cell in map(tuple, np.argwhere(needed)):
            require(sent.get(cell) == needed[cell], f"the state {states[cell]} lacks its block entity")


def _read_container(data, size, palette_bits, registry_size):
    bits, palette = _read(data, 1)[0], None
    if bits == 0:
        palette = [_read_varint(data)]
    elif bits < palette_bits.stop:
        bits = max(bits, palette_bits.start)
        palette = [_read_varint(data) for _ in range(_read_varint(data))]
        require(len(palette) <= 1 << bits, f"a palette is too long for {bits} bits")
    else:
        bits = (registry_size - 1).bit_length()
    count, expected = _read_varint(data), math.ceil(size / (64 // bits)) if bits else 0
    require(count == expected, f"a container of {bits} bits has {count} longs, not {expected}")
    longs = np.frombuffer(_read(data, 8 * count), ">u8")
    values = _unpack(longs, bits, size) if bits else np.zeros(size, int)
    if palette is not None:
        require_id(values.max(), len(palette), "the palette entry")
        require_id(max(palette), registry_size, "the palette's id")
        return np.array(palette)[values]
    require_id(values.max(), registry_size, "the id")
    return values


def _unpack(longs, bits, size):
    shifts = np.arange(64 // bits, dtype=np.uint64) * np.uint64(bits)
    return ((longs[:, None] >> shifts) & np.uint64((1 << bits) - 1)).ravel()[:size].astype(int)


def _bit_set(longs):
    return sum((each % 2**64) << 64 * index for index, each in enumerate(longs))


def _read(data, count):
    chunk = data.read(count)
    require(len(chunk) == count, "the sections end too early")
    return chunk


def _read_varint(data):
    value = shift = 0
    while (byte := _read(data, 1)[0]) & 0x80:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
    return value | byte << shift


@functools.cache
def _is_air():
    airs = [by_name("blocks")[name]["minStateId"] for name in ("air", "cave_air", "void_air")]
    return np.isin(np.arange(state_count()), airs)


@functools.cache
def _drawn_types():
    types = np.zeros(state_count(), int)
    for pattern, kind in _DRAWN_BLOCKS.items():
        for block in table("blocks"):
            if re.fullmatch(pattern, block["name"]):
                types[block["minStateId"] : block["maxStateId"] + 1] = kind
    return types
