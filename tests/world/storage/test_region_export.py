"""The regions that we write, as a reader that we did not write sees them."""

import io
import itertools

import anvil
import numpy as np
import pytest
from support.terrain import generated

from gymcraft import BadInputError
from gymcraft.formats.save import Save
from gymcraft.world.blocks.containers import container_at
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Stack
from gymcraft.world.state.terrain_info import BIOME_ROW, BIOMES
from gymcraft.world.storage.region_export import region_files


@pytest.fixture(scope="module")
def level():
    return generated(3, size=40, village=False)  # its edges are not those of chunks


def their_chunk(files, x, z):
    return anvil.Region.from_file(io.BytesIO(files[f"r.{x >> 5}.{z >> 5}.mca"])).get_chunk(x, z)


def test_another_reader_sees_every_block(level):
    files, rules, known = dict(region_files(level)), level.rules, {}
    assert sorted(files) == ["r.-1.-1.mca", "r.-1.0.mca", "r.0.-1.mca", "r.0.0.mca"]
    seen = np.zeros((64, 384, 64), np.uint16)
    for x, z in itertools.product(range(-2, 2), repeat=2):
        chunk = their_chunk(files, x, z)
        assert (chunk.version, chunk.data["Status"].value) == (3955, "minecraft:full")
        for y in range(level.corner[1] >> 4, (level.corner[1] + level.size[1] + 15) >> 4):
            states = []
            for block in chunk.stream_blocks(section=y):
                key = block.id, tuple((name, str(value)) for name, value in block.properties.items())
                if key not in known:
                    known[key] = rules.state_of(block.name(), dict(key[1]))
                states.append(known[key])
            cube = np.reshape(states, (16, 16, 16)).transpose(2, 0, 1)
            seen[16 * x + 32 :, 16 * y + 64 :, 16 * z + 32 :][:16, :16, :16] = cube
    inside = seen[12:52, level.corner[1] + 64 :, 12:52][:, : level.size[1]]
    assert np.array_equal(inside, level.blocks)
    assert np.count_nonzero(seen) == np.count_nonzero(level.blocks)
    assert len(known) > 20


def test_the_heightmap_ends_over_the_highest_block(level):
    longs = their_chunk(dict(region_files(level)), -1, 0).data["Heightmaps"]["WORLD_SURFACE"].value
    assert len(longs) == 37
    for x, z in itertools.product(range(16), repeat=2):
        at = 16 * z + x
        top = np.flatnonzero(level.blocks[x - 16 + 20, :, z + 20])[-1] + level.corner[1]
        assert longs[at // 7] >> at % 7 * 9 & 511 == top + 65


def test_biomes_are_written_where_they_lie(tmp_path):
    level = Level((-16, 0, 16), (16, 4, 16))
    level.header.land.biomes[1 * BIOME_ROW + 3] = BIOMES.index("desert")
    for name, data in region_files(level):
        (tmp_path / name).write_bytes(data)
    chunk = Save(tmp_path).chunk(-1, 1)
    assert chunk.biome_at((-11, 2, 30)) == chunk.biome_at((-11, 200, 30)) == "minecraft:desert"
    assert chunk.biome_at((-2, 2, 21)) == "minecraft:plains"


def test_chests_and_furnaces_are_written_with_what_they_hold():
    level = Level((0, 0, 0), (4, 4, 4))
    rules = level.rules
    level.blocks[:3, 1, 2] = [rules.state_of(name) for name in ("chest", "furnace", "barrel")]
    chest, furnace = (level.containers[container_at(level.world, x, 1, 2)] for x in (0, 1))
    named = level.text_index("""{"minecraft:custom_name":'"剑"'}""")
    chest.slots[26] = Stack(rules.items["iron_sword"].id, 1, 7, named)
    chest.data = level.text_index("{Lock:" + "x" * 70_000 + "}")  # too long for NBT
    furnace.slots[1], furnace.burn_ticks = Stack(rules.items["coal"].id, 5), 90
    chest, furnace, barrel = their_chunk(dict(region_files(level)), 0, 0).data["block_entities"]
    assert [chest[key].value for key in ("id", "x", "y", "z")] == ["minecraft:chest", 0, 1, 2]
    (sword,), (coal,) = chest["Items"], furnace["Items"]
    assert (sword["Slot"].value, sword["id"].value) == (26, "minecraft:iron_sword")
    assert {tag.name: tag.value for tag in sword["components"].tags} == {
        "minecraft:custom_name": '"剑"',
        "minecraft:damage": 7,
    }
    assert (coal["count"].value, furnace["BurnTime"].value, len(barrel["Items"])) == (5, 90, 0)


def test_a_world_that_is_too_high_is_refused():
    with pytest.raises(BadInputError, match="y from -64 to 319"):
        region_files(Level((0, 318, 0), (1, 3, 1)))
