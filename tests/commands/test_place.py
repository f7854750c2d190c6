"""`place` and `locate`."""

import json
import re
import zipfile

import numpy as np
import pytest
from support.console import Table
from support.game_data import game_file, sample
from support.terrain import generated
from support.world_files import structure_file

from gymcraft.commands import Console
from gymcraft.commands.blocks.structures import MEMBERS
from gymcraft.world.storage.block_entities import block_entities_of

NO_TEMPLATE = 'There is no template with id "{}"'


@pytest.fixture
def run(tmp_path):
    blocks = {(0, 0, 0): "chest[facing=east]", (2, 0, 0): "gold_block", (0, 1, 1): "create:cogwheel"}
    stock = {(0, 0, 0): {"Items": [{"id": "minecraft:apple", "count": 3}]}}
    structure_file(tmp_path / "generated/a/structures/b/hut.nbt", (3, 2, 2), blocks, stock)
    return Table(tmp_path)


def block(run, *cell):
    return run.level.rules.format_state(run.level.state_at(cell)).removeprefix("minecraft:")


@pytest.mark.parametrize(
    ("turn", "gold", "facing"),
    [
        ("", (7, 64, 5), "east"),
        (" clockwise_90", (5, 64, 7), "south"),
        (" 180 left_right", (3, 64, 5), "west"),
        (" counterclockwise_90 front_back 1 7", (5, 64, 7), "south"),
    ],
)
def test_a_template_is_placed_and_turned(run, turn, gold, facing):
    assert run(f"place template a:b/hut 5 64 5{turn}") == 'Loaded template "a:b/hut" at 5, 64, 5'
    assert block(run, *gold) == "gold_block"
    assert block(run, 5, 64, 5).startswith(f"chest[facing={facing}")
    assert block_entities_of(run.level)[5, 64, 5]["Items"][0]["count"] == 3
    assert [line for line in run.host.logged if line.startswith("WARN")] == [
        "WARN a:b/hut: unknown blocks count as plain solid ones (create:cogwheel)"
    ]


def test_a_template_comes_from_an_enabled_pack_and_mod_blocks_outlast_a_reload(run, tmp_path):
    pack = tmp_path / "datapacks" / "huts"
    structure_file(pack / "data/c/structure/cog.nbt", (1, 1, 1), {(0, 0, 0): "create:shaft"})
    (pack / "pack.mcmeta").write_text('{"pack":{"pack_format":48,"description":""}}', "utf-8")
    (tags := pack / "data/minecraft/tags/block").mkdir(parents=True)
    (tags / "climbable.json").write_text('{"values":["chain"]}', "utf-8")
    run.must("place template a:b/hut 5 64 5", "reload", "place template c:cog 9 64 9")
    run.must('datapack disable "file/huts"')
    assert run("place template c:cog") == NO_TEMPLATE.format("c:cog")
    assert (block(run, 5, 65, 6), block(run, 9, 64, 9)) == ("create:cogwheel", "create:shaft")
    run.must("execute if block 9 64 9 create:shaft", "tp Steve 9 66 9")
    run.wait(20)
    assert run.level.body().y == 65


def test_a_sign_keeps_its_text(run, tmp_path):
    sign = {(1, 0, 0): {"id": "minecraft:sign", "front_text": {"color": "red"}}}
    structure_file(tmp_path / "generated/a/structures/sign.nbt", (2, 1, 1), {(1, 0, 0): "oak_sign"}, sign)
    run.must("place template a:sign 5 64 5 180")
    assert run("data get block 4 64 5 front_text.color").endswith('"red"')


def test_integrity_leaves_blocks_out_by_its_seed(run, tmp_path):
    cells = {(x, 0, z): "gold_block" for x in range(10) for z in range(10)}
    structure_file(tmp_path / "generated/minecraft/structures/floor.nbt", (10, 1, 10), cells)
    run.must(
        *(f"place template floor 1 {y} 1 none none 0.5 {seed}" for y, seed in ((66, 1), (67, 1), (68, 2)))
    )
    first, same, other = (run.level.blocks[:, y - run.level.corner[1]] for y in (66, 67, 68))
    assert 30 < np.count_nonzero(first) < 70
    assert np.array_equal(first, same) and not np.array_equal(first, other)


def test_the_real_sample_is_placed(run, tmp_path):
    data = sample("structures/plains_compost_pile.nbt").read_bytes()
    (tmp_path / "generated/a/structures/pile.nbt").write_bytes(data)
    run.must("place template a:pile 2 64 2 clockwise_90")
    names = [
        run.level.rules.block_of(state).name for state in run.level.blocks[run.level.blocks > 0].tolist()
    ]
    assert (names.count("minecraft:oak_slab"), names.count("minecraft:oak_fence")) == (46, 33)


@pytest.mark.parametrize(
    "name", ["a:../../../out", "..:out", "a:b/../b/hut", "a:/b/hut", "a:", "a:" + "x" * 300]
)
def test_a_template_id_stays_in_its_folder(run, tmp_path, name):
    for place in ("out.nbt", "structures/out.nbt"):
        structure_file(tmp_path / place, (1, 1, 1), {(0, 0, 0): "stone"})
    assert run(f"place template {name}") == NO_TEMPLATE.format(name)


def test_a_broken_template_is_logged(run, tmp_path):
    (tmp_path / "generated/a/structures/bad.nbt").write_bytes(b"\x0a\0")
    assert run("place template a:bad") == NO_TEMPLATE.format("a:bad")
    assert "cut short" in run.host.logged[-1]


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("place template a:b/hut 19 64 0", "That position is not loaded"),
        ("place template a:b/hut 0 64 0 90", 'Invalid value "90"'),
        ("place template igloo/top", "The embedded world does not support"),
        ("place structure village_plains 15 64 0", "That position is not loaded"),
        ("place structure castle", 'There is no structure with type "minecraft:castle"'),
        ("place structure mansion", "The embedded world does not support the structure minecraft:mansion"),
        ("place feature oak", "The embedded world does not support"),
        ("place jigsaw a b 1", "The embedded world does not support"),
        ("locate poi home", "The embedded world does not support"),
        ("locate structure #castle", 'There is no structure with type "#minecraft:castle"'),
        ("locate structure mansion", 'Could not find a structure of type "minecraft:mansion" nearby'),
        (
            "locate biome desert",
            'Could not find a biome of type "minecraft:desert" within reasonable distance',
        ),
        ("locate biome moon", "Can't find element 'minecraft:moon' of type 'minecraft:worldgen/biome'"),
    ],
)
def test_failures_change_nothing(run, command, reply):
    before = run.level.blocks.copy()
    assert run(command).startswith(reply)
    assert np.array_equal(run.level.blocks, before)


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("village_plains", "hay_block"),
        ("igloo", "packed_ice"),
        ("desert_pyramid", "blue_terracotta"),
        ("ruined_portal", "obsidian"),
        ("mineshaft", "cobweb"),
    ],
)
def test_our_structures_are_built_with_their_loot(run, name, mark):
    assert run(f"place structure {name} 1 80 2") == f'Generated structure "minecraft:{name}" at 1, 80, 2'
    assert all(y < 70 for _, y, _ in run.level.cells_of(mark)) and run.level.cells_of(mark)
    assert any(entity["Items"] for entity in block_entities_of(run.level).values())
    assert len(run.console.entities()) == 1 + 3 * (name == "village_plains")


def test_locate_finds_what_the_terrain_has():
    level = generated(1, size=96, village=True)
    console = Console(level)
    pattern = r"The nearest #minecraft:village \(minecraft:village_plains\) "
    pattern += r"is at \[(\S+), ~, (\S+)\] \((\d+) blocks away\)"
    outcome = console.run("locate structure #village")
    x, z, distance = map(int, re.fullmatch(pattern, *outcome.messages).groups())
    assert outcome.result == distance == int(np.hypot(x, z))
    assert any(abs(hx - x) < 12 and abs(hz - z) < 12 for hx, _, hz in level.cells_of("hay_block"))
    (reply,) = console.run("locate biome beach").messages
    place = re.fullmatch(r"The nearest minecraft:beach is at \[(.*)\] \(\d+ blocks away\)", reply)[1]
    assert console.run(f"execute if biome {place.replace(',', '')} beach").messages == ["Test passed"]


def test_the_ids_and_tags_are_the_games():
    with zipfile.ZipFile(game_file("vanilla-1.21.1.zip")) as data:
        files = (re.search(r"(tags/)?worldgen/structure/(\w+)\.json", name) for name in data.namelist())
        theirs = {
            "#" * bool(file[1]) + f"minecraft:{file[2]}": json.loads(data.read(file.string)).get("values")
            for file in files
            if file
        }
    assert theirs.keys() == MEMBERS.keys()
    for name, values in theirs.items():
        assert MEMBERS[name] == {member for value in values or [name] for member in theirs[value] or [value]}
