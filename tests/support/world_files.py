"""Small saves and structures, put together by the format's description and not by our writers."""

import gzip
import struct
import zlib

from gymcraft.formats import nbt
from gymcraft.formats.snbt import Byte, Long, LongArray


def paletted(palette, places, fewest_bits):
    if len(palette) == 1:
        return {"palette": palette}
    bits = max(fewest_bits, (len(palette) - 1).bit_length())
    groups = (places[at : at + 64 // bits] for at in range(0, len(places), 64 // bits))
    longs = (sum(place << bits * at for at, place in enumerate(group)) for group in groups)
    return {"palette": palette, "data": LongArray(Long(each - (each >> 63 << 64)) for each in longs)}


def state(text):
    name, _, rest = text.partition("[")
    properties = dict(pair.split("=") for pair in rest[:-1].split(",")) if rest else {}
    return {"Name": name if ":" in name else f"minecraft:{name}"} | (
        {"Properties": properties} if rest else {}
    )


def chunk(x, z, blocks=(), entities=(), biome="minecraft:plains", status="minecraft:full"):
    """Dirt from y 48 to 63. `blocks` maps cells of the world, from y 64 to 79, to states as text."""
    names, places = ["air", *sorted(set(dict(blocks).values()))], [0] * 4096
    for (bx, by, bz), text in dict(blocks).items():
        places[(by - 64) * 256 + (bz - 16 * z) * 16 + bx - 16 * x] = names.index(text)
    layers = {3: paletted([state("dirt")], [], 4), 4: paletted(list(map(state, names)), places, 4)}
    sections = [
        {"Y": Byte(y), "block_states": each, "biomes": {"palette": [biome]}} for y, each in layers.items()
    ]
    head = {"DataVersion": 3465, "xPos": x, "zPos": z, "Status": status}
    return {**head, "sections": [{"Y": Byte(-5)}, *sections], "block_entities": list(entities)}


def store(folder, x, z, data, compression=2):
    """Adds a chunk to its region file. A compound is deflated first."""
    data = zlib.compress(nbt.dumps(data)) if isinstance(data, dict) else data
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"r.{x >> 5}.{z >> 5}.mca"
    file = bytearray(path.read_bytes() if path.exists() else bytes(8192))
    file += bytes(-len(file) % 4096)  # the last chunk is not padded, as with Paper
    struct.pack_into(
        ">I", file, 4 * (x % 32 + z % 32 * 32), len(file) // 4096 << 8 | (len(data) + 4) // 4096 + 1
    )
    path.write_bytes(file + struct.pack(">iB", len(data) + 1, compression) + data)


def structure_file(path, size, blocks, entities=None):
    names = sorted(set(blocks.values()))
    listed = [
        {"pos": list(cell), "state": names.index(text)}
        | ({"nbt": entities[cell]} if cell in (entities or ()) else {})
        for cell, text in blocks.items()
    ]
    root = {"DataVersion": 3955, "size": list(size), "palette": list(map(state, names)), "blocks": listed}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(nbt.dumps(root), mtime=0))
    return path


def stored_chunks(folder, region_x, region_z):
    """The x and z of the chunks that one region file holds, finished or not."""
    path = folder / f"r.{region_x}.{region_z}.mca"
    table = struct.unpack_from(">1024I", (path.read_bytes() if path.exists() else b"").ljust(4096, b"\0"))
    return [(32 * region_x + at % 32, 32 * region_z + at // 32) for at, entry in enumerate(table) if entry]
