"""The blocks, biomes, light and block entities that a game client would hold after some packets."""

import dataclasses
import io

import numpy as np


@dataclasses.dataclass
class ClientChunk:
    """Arrays are indexed x, y, z from the chunk's lowest corner."""

    states: np.ndarray
    biomes: np.ndarray
    counts: list
    heightmaps: dict
    sky: np.ndarray  # with one more section at each end, like `block`
    block: np.ndarray


class ClientLevel:
    def __init__(self, client):
        self.client = client
        registries = {
            fields["id"]: fields for name, fields in client.setup_packets if name == "registry_data"
        }
        self.biome_names = [each["key"] for each in registries["minecraft:worldgen/biome"]["entries"]]
        dimension = registries["minecraft:dimension_type"]["entries"][0]["value"]
        self.min_y, self.height = dimension["min_y"], dimension["height"]
        self.chunks, self.block_entities = {}, {}

    def update(self):
        """Applies and returns the client's new packets."""
        packets = self.client.clear()
        for name, fields in packets:
            if apply := getattr(self, f"_on_{name}", None):
                apply(fields)
        return packets

    def box(self, what, corner, size):
        """A box of `states`, `sky` or `block`."""
        (x, y, z), (size_x, size_y, size_z) = corner, size
        xs, zs = range(x >> 4, (x + size_x + 15) >> 4), range(z >> 4, (z + size_z + 15) >> 4)
        whole = np.block([[[getattr(self.chunks[cx, cz], what) for cz in zs]] for cx in xs])
        y += (0 if what == "states" else 16) - self.min_y
        return whole[x % 16 : x % 16 + size_x, y : y + size_y, z % 16 : z % 16 + size_z]

    def at(self, what, cell):
        return self.box(what, cell, (1, 1, 1)).item()

    def _on_map_chunk(self, fields):
        data, counts, states, biomes = io.BytesIO(fields["chunkData"]), [], [], []
        for _ in range(self.height // 16):
            counts.append(int.from_bytes(data.read(2)))
            states.append(_container(data, 16, range(4, 9), 15))
            biomes.append(_container(data, 4, range(1, 4), 6))
        assert not data.read()
        heightmaps = {
            name: _unpack(np.array(longs, np.int64), self.height.bit_length(), 256).reshape(16, 16).T
            for name, longs in fields["heightmaps"].items()
        }
        unlit = np.full((16, self.height + 32, 16), -1)
        x, z = fields["x"], fields["z"]
        chunk = ClientChunk(np.hstack(states), np.hstack(biomes), counts, heightmaps, unlit, unlit.copy())
        self.chunks[x, z] = chunk
        self._on_update_light(fields | {"chunkX": x, "chunkZ": z})
        for each in fields["blockEntities"]:
            cell = 16 * x + each["x"], each["y"], 16 * z + each["z"]
            self.block_entities[cell] = each["type"], each.get("nbtData")

    def _on_unload_chunk(self, fields):
        del self.chunks[fields["chunkX"], fields["chunkZ"]]

    def _on_update_light(self, fields):
        chunk = self.chunks[fields["chunkX"], fields["chunkZ"]]
        for kind, light in (("sky", chunk.sky), ("block", chunk.block)):
            for at in _bits(fields[f"empty{kind.title()}LightMask"]):
                light[:, 16 * at : 16 * at + 16] = 0
            for at, data in zip(_bits(fields[f"{kind}LightMask"]), fields[f"{kind}Light"], strict=True):
                levels = _unpack(np.frombuffer(data, "<i8"), 4, 4096)
                light[:, 16 * at : 16 * at + 16] = levels.reshape(16, 16, 16).transpose(2, 0, 1)

    def _on_block_change(self, fields):
        self._set(*(fields["location"][axis] for axis in "xyz"), fields["type"])

    def _on_multi_block_change(self, fields):
        x, y, z = (16 * fields["chunkCoordinates"][axis] for axis in "xyz")
        for each in fields["records"]:
            self._set(x + (each >> 8 & 15), y + (each & 15), z + (each >> 4 & 15), each >> 12)

    def _on_tile_entity_data(self, fields):
        cell = tuple(fields["location"][axis] for axis in "xyz")
        self.block_entities[cell] = fields["action"], fields["nbtData"]

    def _set(self, x, y, z, state):
        self.chunks[x >> 4, z >> 4].states[x & 15, y - self.min_y, z & 15] = state


def _container(data, side, palette_bits, direct_bits):
    bits = data.read(1)[0]
    assert bits in (0, *palette_bits, direct_bits)
    palette = [_varint(data) for _ in range(0 if bits == direct_bits else _varint(data) if bits else 1)]
    longs = np.frombuffer(data.read(8 * _varint(data)), ">i8")
    values = _unpack(longs, bits, side**3) if bits else np.zeros(side**3, int)
    return (np.array(palette)[values] if palette else values).reshape(side, side, side).transpose(2, 0, 1)


def _unpack(longs, bits, count):
    assert len(longs) == -(-count // (64 // bits))
    return (longs[:, None] >> bits * np.arange(64 // bits) & (1 << bits) - 1).ravel()[:count]


def _varint(data):
    byte = data.read(1)[0]
    return byte if byte < 0x80 else byte & 0x7F | _varint(data) << 7


def _bits(longs):
    return [64 * index + bit for index, long in enumerate(longs) for bit in range(64) if long >> bit & 1]
