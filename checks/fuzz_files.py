"""Mutates NBT, region and structure files, reads them, and pastes and saves what was read.

Fails on any error but a BadInputError, and on a case that takes more than some seconds.
"""

import argparse
import faulthandler
import gzip
import random
import struct
import sys
import tempfile
import time
import traceback
import warnings
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from gymcraft import BadInputError
from gymcraft.formats import nbt, snbt, structure
from gymcraft.formats.block_volume import BlockState, BlockVolume
from gymcraft.formats.save import Save
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.state.level import Level
from gymcraft.world.storage import snapshot
from gymcraft.world.storage.paste import paste, paste_biomes
from gymcraft.world.storage.region_export import region_files

LONGEST_CASE = 10  # seconds
LZ4 = (Path(__file__).parents[1] / "tests" / "samples" / "chunk.lz4block").read_bytes()
EDGES = [
    b"\0",
    b"\xff",
    b"\x7f\xff\xff\xff",
    b"\x80\0\0\0",
    b"\0\0\0\0",
    b"\x09\0\0\0\x01" * 200,
    b"\xc0\x80",
]
ODD_VALUES = """[{a:0},{a:-1},{a:2147483647},{a:-9223372036854775808L},{a:127b},{a:1e999d},{a:""},
    {a:"a:b"},{a:"石"},{a:"minecraft:air"},{a:[]},{a:{}},{a:[L;]},{a:[I;1,2,3]},
    {a:[1,2,3]},{a:[[]]},{a:[{}]},{a:["x"]}]"""
CONTENTS = """{id:"minecraft:chest",BurnTime:5s,CustomName:'"a"',Items:[{Slot:0b,id:"minecraft:coal",count:3},
    {Slot:1b,id:"minecraft:bow",Count:1b,tag:{Damage:3},components:{"minecraft:custom_data":{a:[1.5f,2f]}}}]}"""


def first_files() -> tuple[dict[str, Any], dict[str, Any]]:
    """The NBT of a structure, and of a chunk that holds it."""
    names = ["minecraft:chest", "minecraft:furnace", "minecraft:air", "mod:thing"]
    palette = [*map(BlockState, names), BlockState("minecraft:rail", (("shape", "north_east"),))]
    entities = {(0, 0, z): snbt.parse(CONTENTS) for z in (0, 1)}
    cut, level = (
        BlockVolume(palette, np.arange(12).reshape(2, 2, 3) % 5, entities),
        Level((0, 0, 0), (8, 8, 8)),
    )
    paste(level, cut, (1, 1, 1))
    chunk = nbt.loads(dict(region_files(level))["r.0.0.mca"][8192 + 5 :])
    chunk["sections"] = chunk["sections"][3:6]
    return nbt.loads(structure.dumps(cut)), chunk


def mutate_bytes(data: bytes, chance: random.Random) -> bytes:
    changed = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(changed) + 1)
        piece = chance.choice([chance.randbytes(1), chance.randbytes(1), chance.choice(EDGES), b""])
        changed[at : at + chance.choice([len(piece)] * 5 + [0, 7, len(data)])] = piece
    return bytes(changed)


def mutate(root: dict[str, Any], chance: random.Random) -> bytes:
    """Its bytes, or one of its values, so that some cases get past the NBT reader."""
    data = nbt.dumps(root)
    if chance.random() < 0.4:
        return mutate_bytes(data, chance)
    holders, entries = [root := nbt.loads(data)], []
    for holder in holders:
        holders += [
            each
            for each in (holder.values() if isinstance(holder, dict) else holder)
            if type(each) in (dict, list)
        ]
        entries += [(holder, key) for key in holder] if isinstance(holder, dict) else []
    holder, key = chance.choice(entries)
    holder[key] = chance.choice(snbt.parse(ODD_VALUES))["a"]
    if chance.random() < 0.1:
        del holder[key]
    return nbt.dumps(root)


def read_case(
    kind: str, files: tuple[dict[str, Any], ...], chance: random.Random, folder: Path
) -> BlockVolume | None:
    if kind == "nbt":
        nbt.loads(
            mutate_bytes(chance.choice([bytes, gzip.compress, zlib.compress])(nbt.dumps(files[0])), chance)
        )
        return None
    if kind == "structure":
        return structure.loads(mutate(files[0], chance))
    data = (
        mutate_bytes(LZ4, chance)
        if kind == "lz4"
        else mutate(files[1], chance)
        if kind == "chunk"
        else nbt.dumps(files[1])
    )
    entry, head = struct.pack(">I", 2 << 8 | 1), struct.pack(">iB", len(data) + 1, 4 if kind == "lz4" else 3)
    if kind == "region":
        entry, head = (
            mutate_bytes(part, chance) if chance.random() < 0.6 else part for part in (entry, head)
        )
    file = entry.ljust(8192, b"\0") + head + data
    (folder / "r.0.0.mca").write_bytes(
        file[: chance.randrange(len(file))] if chance.random() < 0.05 else file
    )
    return Save(folder).read_box((0, 0, 0), (7, 7, 7))


def use(cut: BlockVolume, chance: random.Random) -> None:
    """What was read must paste, survive a snapshot and be saved, without any error."""
    level = Level((0, 0, 0), (8, 8, 8))
    paste(level, cut, (3, 0, 3), Transform(chance.randrange(4), chance.choice(["", "x", "z"])))
    if cut.biomes is not None:
        paste_biomes(level, cut.biomes)
    level.header.entity_count, level.header.container_count = 1, max(1, level.header.container_count)
    dict(region_files(snapshot.load(snapshot.save(level, {}, {}))[0]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    files, outcomes = first_files(), Counter[str]()
    seed, end = arguments.first, time.monotonic() + arguments.seconds
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < end:
            faulthandler.dump_traceback_later(LONGEST_CASE, exit=True)
            chance, kind = random.Random(seed), ("nbt", "structure", "chunk", "region", "lz4")[seed % 5]
            try:
                try:
                    cut, outcome = read_case(kind, files, chance, Path(folder)), "read"
                except BadInputError:
                    cut, outcome = None, "refused"
                if cut and kind in ("structure", "chunk"):
                    use(cut, chance)
            except Exception:
                print(f"seed {seed} ({kind}):\n{traceback.format_exc()}")
                return 1
            outcomes[f"{kind} {outcome}"] += 1
            seed += 1
    faulthandler.cancel_dump_traceback_later()
    print(f"{outcomes.total()} cases, no crash and no hang: {dict(sorted(outcomes.items()))}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
