"""Blocks that the real game wrote, on their way back into a world."""

import shutil

import numpy as np
import pytest
from support.game_data import sample
from support.world_files import stored_chunks

from gymcraft.assistant.undo.block_record import BlockRecord, dump_record, load_record
from gymcraft.formats import nbt, region, structure
from gymcraft.formats.block_volume import AIR, VOID, BlockState, BlockVolume
from gymcraft.formats.save import Save
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.blocks.kinds import is_air
from gymcraft.remote.blocks.template_files import template_file
from gymcraft.remote.dialect import dialect_of


def test_a_structure_file_for_26_3_has_both_spellings():
    cut = BlockVolume([BlockState("minecraft:oak_log", (("axis", "x"),))], np.zeros((1, 1, 1), int))
    assert set(nbt.loads(structure.dumps(cut, 5023))["palette"][0]) == {
        "Name",
        "Properties",
        "id",
        "properties",
    }
    assert set(nbt.loads(structure.dumps(cut, 4903))["palette"][0]) == {"Name", "Properties"}


@pytest.mark.parametrize(("version", "place"), [("1.21.1", (0, 0)), ("26.2", (-2, -9))])
def test_a_real_chunk_goes_through_a_record_into_a_template_whole(tmp_path, version, place):
    real = shutil.copytree(sample(f"region/{version}"), tmp_path / "region", copy_function=shutil.copyfile)
    chunks = [region.read_chunk(real, *each) for each in stored_chunks(real, *place)]
    full = (each for each in chunks if each["Status"] == "minecraft:full")
    chunk = max(full, key=lambda each: len(each["block_entities"]))
    at, blocks = (chunk["xPos"], chunk["zPos"]), BlockMap()
    column = CellSet.of_boxes(
        BoundingBox((16 * at[0], -64, 16 * at[1]), (16 * at[0] + 15, 319, 16 * at[1] + 15))
    )
    blocks.add_chunk(at, Save(real).chunk(*at), column, str)
    cells = blocks.where(lambda state: not is_air(state), column)
    record = load_record(dump_record(BlockRecord(blocks, BlockMap(), cells)))
    with template_file(tmp_path, dialect_of(version), record.before, record.changed):
        [data] = (path.read_bytes() for path in tmp_path.glob("generated/**/*.nbt"))
    cut, original = structure.loads(data), Save(real).read_box(*cells.bounds())
    names = [np.array([*map(str, each.palette), str(AIR)])[each.cells] for each in (cut, original)]
    assert (names[0] == np.char.replace(names[1], "cave_air", "air")).all() and (
        cut.cells != VOID
    ).sum() > 10_000
    assert len(cut.block_entities) == len(chunk["block_entities"])
    assert all(
        each.items() <= original.block_entities[cell].items() for cell, each in cut.block_entities.items()
    )
    assert nbt.loads(data)["DataVersion"] == chunk["DataVersion"] and not (tmp_path / "generated").exists()
