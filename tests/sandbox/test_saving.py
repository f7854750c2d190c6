"""What is saved, when, and what comes back."""

import itertools
import shutil

import anvil
import pytest

from gymcraft.rules import vanilla
from gymcraft.sandbox import _saving
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.world.storage import snapshot
from gymcraft.world.storage.region_export import ExportCache, region_files
from gymcraft.world.tables.blocks import MODDED_NOTE

QUERIES = ["list", "seed", "time query daytime", "execute as @e run data get entity @s"]


def saved(folder):
    return snapshot.load((folder / "world" / "gymcraft.snapshot").read_bytes())[0]


def chunk_at(folder, x, z):
    return anvil.Region.from_file(str(folder / f"world/region/r.{x >> 5}.{z >> 5}.mca")).get_chunk(x, z)


def test_a_reader_that_is_not_ours_reads_the_world_block_for_block(box, tmp_path):
    assert box.run("fill -2 80 -2 1 80 1 oak_stairs[facing=west,half=top]").ok
    assert box.run("save-all flush").messages[-1] == "Saved the game"
    level = saved(tmp_path)
    rules = level.rules
    expected = {
        state: (rules.block_of(state).name, rules.properties_of(state)) for state in set(level.blocks.flat)
    }
    for x, z in itertools.product((-1, 0), repeat=2):
        chunk = chunk_at(tmp_path, x, z)
        for section in range(-1, 6):
            for index, block in enumerate(chunk.stream_blocks(section=section)):
                cell = 16 * x + index % 16, 16 * section + index // 256, 16 * z + index // 16 % 16
                properties = {key: str(value) for key, value in block.properties.items()}
                assert (block.name(), properties) == expected[level.state_at(cell)], cell
            assert index == 4095
    assert str(chunk_at(tmp_path, -1, 0).get_block(15, 80, 1).properties["facing"]) == "west"


def test_the_default_world_is_256_wide_and_has_a_village(start):
    box = start(size=256)
    assert box.run("setblock -128 80 127 stone").ok
    assert "The nearest minecraft:village_plains" in box.run("locate structure village_plains").messages[0]


def test_it_comes_back_as_it_was_and_goes_on_alike(start, tmp_path):
    box = start()
    box.join("Alex")
    for command in ["give Alex diamond 5", "summon zombie 5 64 5", "time set night", "tag Steve add hero"]:
        assert box.run(command).ok
    box.step(50)
    before = [box.run(query).messages for query in QUERIES]
    box.run("save-all")
    halfway = (tmp_path / "world" / "gymcraft.snapshot").read_bytes()
    box.step(200)
    after = [box.run(query).messages for query in QUERIES]
    box.close()
    (tmp_path / "world" / "gymcraft.snapshot").write_bytes(halfway)
    box = start(seed=99, size=64)
    assert [box.run(query).messages for query in QUERIES] == before != after
    box.step(200)
    assert [box.run(query).messages for query in QUERIES] == after


def test_it_saves_by_itself_every_five_minutes(box, tmp_path):
    box.step(5999)
    assert saved(tmp_path).header.tick == 0
    box.step()
    assert saved(tmp_path).header.tick == 6000


@pytest.mark.parametrize(
    ("writes", "block"), [(0, "air"), (1, "gold_block"), (3, "gold_block"), (5, "gold_block")]
)
def test_a_save_that_is_cut_short_comes_back_whole_or_not_at_all(start, tmp_path, monkeypatch, writes, block):
    box, write, count = start(), _saving.write_atomically, itertools.count()

    def fill_the_disk(path, data):
        if next(count) >= writes:
            raise OSError(28, "No space left on device")
        write(path, data)

    box.run("fill -1 80 -1 0 80 0 gold_block")
    with monkeypatch.context() as patch, pytest.raises(GymCraftError, match="No space left"):
        patch.setattr(_saving, "write_atomically", fill_the_disk)
        assert not box.run("save-all").ok
        box.close()
    draft = tmp_path / "world" / "region" / ".r.0.0.mca.0123.tmp"
    draft.touch()
    box = start()
    for x, z in itertools.product((-1, 0), repeat=2):
        assert box.run(f"execute if block {x} 80 {z} {block}").ok
        assert chunk_at(tmp_path, x, z).get_block(x & 15, 80, z & 15).id == block
    assert not draft.exists()


def test_a_state_that_would_not_load_does_not_replace_the_save(start, tmp_path, log, monkeypatch):
    box, save = start(), snapshot.save
    with monkeypatch.context() as patch:
        patch.setattr(snapshot, "save", lambda *arguments: save(*arguments)[:-100])
        assert not box.run("save-all").ok
    assert "ERROR]: cannot save" in log()[-1]
    assert saved(tmp_path).header.tick == 0


def test_a_damaged_or_missing_save_is_named_and_not_replaced(box, start, tmp_path):
    box.close()
    path = tmp_path / "world" / "gymcraft.snapshot"
    path.write_bytes(half := path.read_bytes()[:5000])
    with pytest.raises(BadInputError, match=r"gymcraft\.snapshot.*damaged"):
        start()
    assert path.read_bytes() == half
    path.unlink()
    with pytest.raises(BadInputError, match="is missing"):
        start()


@pytest.mark.parametrize("fault", ["damaged", "missing", "missing with level.dat"])
def test_the_previous_save_is_kept_and_named_when_the_newest_is_lost(box, start, tmp_path, fault):
    box.run("setblock 1 80 1 gold_block")
    box.run("save-all")
    box.run("setblock 1 80 1 iron_block")
    box.close()
    newest, previous = (tmp_path / "world" / name for name in ("gymcraft.snapshot", "gymcraft.snapshot_old"))
    if fault == "damaged":
        newest.write_bytes(newest.read_bytes()[:5000])
    else:
        newest.unlink()
    if fault == "missing with level.dat":
        (tmp_path / "world" / "level.dat").unlink()
    with pytest.raises(BadInputError, match=r"copy it to gymcraft\.snapshot ") as caught:
        start()
    assert str(previous) in str(caught.value)
    shutil.copy(previous, newest)
    assert start().run("execute if block 1 80 1 gold_block").ok
    assert chunk_at(tmp_path, 0, 0).get_block(1, 80, 1).id == "gold_block"


def test_a_save_that_was_damaged_on_disk_does_not_become_the_previous_one(box, tmp_path):
    box.step()
    box.run("save-all")
    previous = (tmp_path / "world" / "gymcraft.snapshot_old").read_bytes()
    (tmp_path / "world" / "gymcraft.snapshot").write_bytes(b"damaged")
    box.step()
    box.close()
    assert (tmp_path / "world" / "gymcraft.snapshot_old").read_bytes() == previous
    assert saved(tmp_path).header.tick == 2


def test_a_cache_of_chunks_does_not_change_the_region_files(box):
    level, cache = box._server.level, ExportCache()

    def is_same():
        return dict(region_files(level, cache=cache)) == dict(region_files(level))

    assert is_same() and cache.terrain
    assert box.run("setblock 3 80 3 chest").ok and is_same()
    assert box.run("item replace block 3 80 3 container.0 with stick").ok and is_same()
    box.step(3)
    assert is_same()
    level.header.land.biomes[0] = not level.header.land.biomes[0]
    assert is_same()
    for number in range(2):  # both get the same index, as after a text was forgotten
        level.side.texts[1:] = [f'{{"minecraft:repair_cost":{number}}}']
        level.block_containers()[-1].slots[0].components = 1
        assert is_same()
    level.blocks[0, 0, 0] = vanilla().state_count
    for name in ("mod:a", "mod:b"):  # both get the same number
        level.side.notes[MODDED_NOTE] = [name]
        level.set_rules(vanilla(), level.tables)
        assert is_same()
