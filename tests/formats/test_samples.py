"""Files that the real game wrote."""

import json
from collections import Counter

import numpy as np
import pytest
from support.game_data import sample
from support.world_files import stored_chunks

from gymcraft.formats import nbt, structure
from gymcraft.formats.save import Save


def counts(cut):
    found = Counter()
    for place, count in zip(*np.unique(cut.cells, return_counts=True), strict=True):
        found[cut.palette[place].name] += count
    return found


@pytest.mark.parametrize(("version", "place"), [("1.21.1", (0, 0)), ("26.2", (-2, -9))])
def test_a_real_region_gives_the_known_answers(version, place):
    folder = sample(f"region/{version}")
    answers, save = json.loads((folder / "answers.json").read_text("utf-8")), Save(folder)
    chunks = {each: save.chunk(*each) for each in stored_chunks(folder, *place)}
    assert len(chunks) == answers["chunks_stored"]
    assert sum(chunk.is_full for chunk in chunks.values()) == answers["chunks_full"]
    for block in answers["blocks"]:
        cell = tuple(block["pos"])
        chunk = chunks[cell[0] >> 4, cell[2] >> 4]
        assert (str(chunk.block_at(cell)), chunk.biome_at(cell)) == (block["state"], block["biome"])
        assert str(save.read_box(cell, cell).block_at((0, 0, 0))) == block["state"]
    for whole in answers["chunks"]:
        x, z = whole["chunk"]
        assert chunks[x, z].data_version == whole["data_version"]
        assert (
            counts(save.read_box((16 * x, -64, 16 * z), (16 * x + 15, 319, 16 * z + 15)))
            == whole["block_counts"]
        )
    unfinished = answers["unfinished_chunk"]
    assert chunks[tuple(unfinished["chunk"])].status == unfinished["status"]
    assert save.chunk(*answers["absent_chunk"]) is None


def test_a_real_structure_gives_the_known_answers_and_is_written_back():
    path = sample("structures/plains_compost_pile.nbt")
    cut = structure.read(path)
    found = counts(cut)
    assert (cut.size, len(cut.palette), found.total()) == ((11, 7, 7), 33, 539)
    assert [found[f"minecraft:{name}"] for name in ("air", "oak_slab", "oak_fence")] == [287, 46, 33]
    theirs, ours = nbt.loads(path.read_bytes()), nbt.loads(structure.dumps(cut, 3465))
    for root in (theirs, ours):
        root["blocks"].sort(key=lambda block: block["pos"])
    assert ours == theirs
