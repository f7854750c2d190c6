import gzip
import random
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.world_files import chunk, paletted, store, stored_chunks, structure_file

from gymcraft import BadInputError
from gymcraft.formats import nbt, region, structure
from gymcraft.formats.chunk import Chunk, pack_section
from gymcraft.formats.save import Save
from gymcraft.formats.snbt import Byte

CELL, STAIRS = (-3, 70, 21), "minecraft:oak_stairs[facing=east]"
CHUNK = chunk(-1, 1, {CELL: STAIRS}, [{"id": "minecraft:sign", "x": -3, "y": 71, "z": 21}])
PLAIN = nbt.dumps(CHUNK)
# LZ4BlockOutputStream of lz4-java 1.8.0 made it from PLAIN, in blocks of 64 bytes so that both methods occur.
LZ4 = (Path(__file__).parents[1] / "samples" / "chunk.lz4block").read_bytes()
PACKED = {1: gzip.compress(PLAIN), 2: zlib.compress(PLAIN), 3: PLAIN, 4: LZ4}


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("compression", PACKED)
def test_every_compression_is_read(tmp_path, compression, external):
    store(tmp_path, -1, 1, b"" if external else PACKED[compression], compression + 128 * external)
    if external:
        (tmp_path / "c.-1.1.mcc").write_bytes(PACKED[compression])
    found = Save(tmp_path).chunk(-1, 1)
    assert (str(found.block_at(CELL)), found.biome_at(CELL)) == (STAIRS, "minecraft:plains")
    assert [found.block_at((-3, y, 21)).name for y in (63, 64, 200)] == ["minecraft:dirt"] + [
        "minecraft:air"
    ] * 2
    assert found.block_entities == {(-3, 71, 21): {"id": "minecraft:sign"}}


BAD_CHUNKS = {
    "own way .'mod:zstd'": (b"\0\x08mod:zstd...", 127),
    "compression 9 is unknown": (PLAIN, 9),
    "c.-1.1.mcc, which is missing": (b"", 130),
    "compressed data is cut short": (PACKED[2][:-9], 2),
    "LZ4 data is cut short": (LZ4[:-9], 4),
    "checksum": (LZ4[:17] + b"\0\0" + LZ4[19:], 4),
    "32 MiB": (LZ4[:13] + b"\xff" * 4 + LZ4[17:], 4),
    "older than Minecraft 1.18": ({"DataVersion": 2586, "Level": {}}, 2),
    "is not an id": (chunk(-1, 1, {CELL: "stone\nop me"}), 2),
}


@pytest.mark.parametrize("reason", BAD_CHUNKS)
def test_a_bad_chunk_is_refused_by_its_place(tmp_path, reason):
    store(tmp_path, -1, 1, *BAD_CHUNKS[reason])
    with pytest.raises(BadInputError, match=f"chunk -1, 1 .*{reason}"):
        Save(tmp_path).chunk(-1, 1)


@pytest.mark.parametrize(
    "palette",
    [
        ["minecraft:stone", "minecraft:water"],
        [{"": "minecraft:stone"}, {"id": "minecraft:water", "properties": {"level": "3"}}],
    ],
)
def test_the_palettes_of_26_3_are_read(palette):
    found = Chunk(CHUNK | {"sections": [{"Y": Byte(0), "block_states": paletted(palette, [0, 1] * 2048, 4)}]})
    water = "minecraft:water" + "[level=3]" * isinstance(palette[0], dict)
    assert [str(found.block_at((x, 0, 0))) for x in (0, 1)] == ["minecraft:stone", water]


@settings(max_examples=25)
@given(st.sampled_from([1, 2, 3, 16, 17, 33, 64, 65, 300, 4096]), st.integers(0, 999), st.booleans())
def test_sections_of_every_width_are_packed_as_the_format_says(kinds, seed, of_biomes):
    side, bits, key = (4, 1, "biomes") if of_biomes else (16, 4, "block_states")
    places = [at % kinds for at in range(side**3)]
    random.Random(seed).shuffle(places)
    expected = paletted([f"a:n{at}" for at in range(max(places) + 1)], places, bits)
    cells = np.reshape(places, (side,) * 3).transpose(2, 0, 1)
    assert nbt.loads(nbt.dumps(pack_section(cells, "a:n{}".format, bits))) == expected
    found = Chunk(CHUNK | {"sections": [{"Y": Byte(-2), key: expected}]})
    assert np.array_equal((found.biomes if of_biomes else found.blocks)[-2].cells, cells)


@settings(max_examples=25)
@given(st.dictionaries(st.tuples(*[st.integers(-40, 40)] * 2), st.sampled_from([0, 4000, 9000]), max_size=6))
def test_written_chunks_read_back(tmp_path_factory, sizes):
    folder, noise = tmp_path_factory.mktemp("region"), random.Random(0).randbytes
    chunks = {(x, z): {"xPos": x, "zPos": z, "noise": noise(size).hex()} for (x, z), size in sizes.items()}
    for name, data in region.pack(chunks.values()):
        (folder / name).write_bytes(data)
    stored = [each for x in range(-2, 2) for z in range(-2, 2) for each in stored_chunks(folder, x, z)]
    assert {place: region.read_chunk(folder, *place) for place in stored} == chunks


def test_a_chunk_of_over_a_megabyte_gets_its_own_file(tmp_path):
    noise = np.random.default_rng(0).integers(-(2**63), 2**63 - 1, 140_000)
    for name, data in region.pack([{"xPos": 33, "zPos": -1, "noise": noise}]):
        (tmp_path / name).write_bytes(data)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.33.-1.mcc", "r.1.-1.mca"]
    assert region.read_chunk(tmp_path, 33, -1)["noise"] == noise.tolist()


def test_absent_and_unfinished_chunks_are_void(tmp_path):
    store(tmp_path, -1, 1, CHUNK)
    store(tmp_path, -1, 0, chunk(-1, 0, status="minecraft:carvers"))
    (tmp_path / "r.0.0.mca").touch()
    save = Save(tmp_path)
    assert (save.chunk(-1, 0).is_full, save.chunk(0, 0), save.chunk(-2, 0), save.chunk(99, 0)) == (
        False,
        *[None] * 3,
    )
    cut = save.read_box((0, 71, 21), (-3, 63, 15))
    assert [cut.block_at(cell) for cell in ((0, 0, 0), (3, 0, 6))] == [None, None]
    assert (str(cut.block_at((0, 7, 6))), list(cut.block_entities)) == (STAIRS, [(0, 8, 6)])


@pytest.mark.parametrize(
    ("dimension", "place"),
    [
        ("overworld", "我的 world/region"),
        ("overworld", "我的 world/dimensions/minecraft/overworld/region"),
        ("the_nether", "我的 world/DIM-1/region"),
        ("The_End", "我的 world_the_end/DIM1/region"),
        ("minecraft:the_end", "我的 world/dimensions/minecraft/the_end/region"),
        ("aether:the_aether", "我的 world/dimensions/aether/the_aether/region"),
    ],
)
def test_each_layout_of_a_world_is_found(tmp_path, dimension, place):
    (tmp_path / "我的 world").mkdir()
    store(tmp_path / place, -1, 1, CHUNK)
    assert Save(tmp_path / "我的 world", dimension).chunk(-1, 1).is_full


def test_what_is_no_save_is_named(tmp_path):
    with pytest.raises(BadInputError, match="unzip it"):
        Save(tmp_path / "world.ZIP")
    with pytest.raises(BadInputError, match="no region files"):
        Save(tmp_path)
    with pytest.raises(BadInputError, match="not a dimension"):
        Save(tmp_path, "a:../../b")
    (tmp_path / "db").mkdir()
    with pytest.raises(BadInputError, match="Bedrock"):
        Save(tmp_path)


def test_a_structure_keeps_its_gaps_and_block_entities(tmp_path):
    blocks, entities = {(0, 0, 1): STAIRS, (1, 2, 0): "chest"}, {(1, 2, 0): {"Items": []}}
    cut = structure.loads(
        structure.dumps(structure.read(structure_file(tmp_path / "a", (2, 3, 4), blocks, entities)))
    )
    assert (cut.size, str(cut.block_at((0, 0, 1))), cut.block_at((0, 0, 0))) == ((2, 3, 4), STAIRS, None)
    assert cut.block_entities == entities


@pytest.mark.parametrize(("size", "reason"), [((2**30,) * 3, "16,777,216 cells"), ((1, 1, 1), "outside")])
def test_a_bad_structure_is_refused_by_name(tmp_path, size, reason):
    with pytest.raises(BadInputError, match=f"hut.nbt.*{reason}"):
        structure.read(structure_file(tmp_path / "hut.nbt", size, {(0, 1, 0): "stone"}))


def test_the_readers_load_no_numba():
    code = "import sys, gymcraft.formats.save, gymcraft.formats.structure; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
