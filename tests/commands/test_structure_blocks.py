"""Structure blocks, and the other commands that saving and restoring a box rests on."""

import numpy as np
import pytest
from support.console import Table
from support.world_files import structure_file

from gymcraft.commands.blocks.templates import find_template
from gymcraft.commands.data.block_data import block_data
from gymcraft.formats import snbt

SWORD = """{Slot:0b,id:"iron_sword",count:1,components:{damage:7,custom_name:'"剑"',custom_data:{a:[I;1]}}}"""
CONTAINERS = """chest trapped_chest barrel furnace blast_furnace smoker hopper dispenser dropper brewing_stand
crafter shulker_box red_shulker_box"""
CONTENTS = f"""{{CustomName:'"宝箱"',Lock:"key",Items:[{SWORD},{{Slot:2b,id:"minecraft:coal",count:5}}]}}"""
TEXT = """{is_waxed:1b,front_text:{color:"red",messages:['"你好"','""','"a\\\\"b"','""']}}"""
WITH_DATA = {
    **dict.fromkeys(CONTAINERS.split(), CONTENTS),
    **dict.fromkeys(("oak_sign", "oak_wall_sign", "oak_hanging_sign", "oak_wall_hanging_sign"), TEXT),
    "barrel[facing=up]": """{CustomName:'"empty"'}""",
    "chest[facing=east]": "",
}


@pytest.fixture
def run(tmp_path):
    return Table(tmp_path)


def structure_block(mode="SAVE", offset=(0, -6, 0), size=(2, 2, 2), more=""):
    """For 5 70 5, from where the default box is 5 64 5 to 6 65 6."""
    numbers = [f"pos{axis}:{value}" for axis, value in zip("XYZ", offset, strict=True)]
    numbers += [f"size{axis}:{value}" for axis, value in zip("XYZ", size, strict=True)]
    return f'structure_block[mode={mode.lower()}]{{mode:"{mode}",name:"a:copy",{",".join(numbers)}{more}}}'


def trigger(run, **settings):
    run.must(f"setblock 5 70 5 {structure_block(**settings)}", "setblock 5 71 5 redstone_block")
    run.must("fill 5 70 5 5 71 5 air")


def exists(run):
    return run("place template a:copy 5 64 5 none none 0") == 'Loaded template "a:copy" at 5, 64, 5'


@pytest.mark.parametrize(
    "power",
    ["setblock 6 70 5 redstone_block", "fill 4 70 5 3 70 5 redstone_block", "clone 1 64 1 1 64 1 5 69 5"],
)
def test_a_powered_block_copies_its_box_into_memory(run, tmp_path, power):
    run.must("setblock 1 64 1 redstone_block", "setblock 5 64 5 gold_block", "setblock 6 65 6 structure_void")
    run.must(f"setblock 5 70 5 {structure_block()}")
    assert not exists(run)
    run.must(power, "fill 5 64 5 6 65 6 stone", "place template a:copy 5 64 5")
    run.must("execute if block 5 64 5 gold_block if block 6 64 6 air if block 6 65 6 stone")
    assert not list(tmp_path.iterdir())


def test_it_acts_only_when_a_neighbour_changes_and_the_power_comes_on(run):
    run.must(
        "setblock 5 71 5 redstone_block", f"setblock 5 70 5 {structure_block()}", "setblock 6 71 5 stone"
    )
    assert not exists(run)
    run.must("setblock 4 70 5 stone", "setblock 5 64 5 gold_block", "setblock 6 70 5 redstone_block")
    run.must("place template a:copy 9 64 9", "execute if block 9 64 9 air")
    run.must("setblock 5 71 5 air", "setblock 6 70 5 air", "setblock 6 70 5 redstone_block")
    run.must("place template a:copy 9 64 9", "execute if block 9 64 9 gold_block")


def test_offsets_and_sizes_stop_at_48(run):
    trigger(run, offset=(0, -99, 0), size=(1, 99, 1))  # from y 22 to 69, most of it under this world
    template = find_template(run.console, "a:copy")
    assert template.size == (1, 48, 1)
    assert [template.block_at((0, y - 22, 0)).name for y in (22, 63)] == [
        "minecraft:air",
        "minecraft:grass_block",
    ]


def test_a_box_with_no_volume_makes_a_template_that_cannot_be_placed(run):
    trigger(run, size=(2, -1, 2))
    assert run("place template a:copy 5 64 5") == "Failed to place template"


@pytest.mark.parametrize("forget", ["reload", 'datapack disable "file/p"'])
def test_a_copy_hides_a_file_until_the_packs_are_loaded_again(run, tmp_path, forget):
    (tmp_path / "datapacks/p").mkdir(parents=True)
    (tmp_path / "datapacks/p/pack.mcmeta").write_text('{"pack":{"pack_format":48,"description":""}}', "utf-8")
    structure_file(tmp_path / "generated/a/structures/copy.nbt", (1, 1, 1), {(0, 0, 0): "stone"})
    run.must("reload", "setblock 5 64 5 gold_block")
    trigger(run)
    run.must("datapack list", "place template a:copy 9 64 9", "execute if block 9 64 9 gold_block")
    run.must(forget, "place template a:copy 9 64 9", "execute if block 9 64 9 stone")


def test_load_mode_places_the_template_and_corner_mode_forgets_it(run):
    run.must("setblock 6 64 5 gold_block")
    trigger(run)
    trigger(run, mode="LOAD", offset=(4, -6, 4), more=',rotation:"CLOCKWISE_90"')
    run.must("execute if block 9 64 10 gold_block")
    trigger(run, mode="CORNER")
    assert not exists(run)


def test_integrity_zero_places_nothing(run):
    trigger(run)
    run.must(f"setblock 5 64 5 chest{CONTENTS}")
    blocks, data = run.level.blocks.copy(), run("data get block 5 64 5")
    assert exists(run)
    assert np.array_equal(run.level.blocks, blocks) and run("data get block 5 64 5") == data


@pytest.mark.parametrize("block", WITH_DATA)
def test_a_template_and_setblock_give_back_the_same_data(run, block):
    run.must(f"setblock 5 64 5 {block}{WITH_DATA[block]}")
    shown = run("data get block 5 64 5")
    data = shown.partition("block data: ")[2]
    trigger(run)
    for restore in ("place template a:copy 5 64 5", f"setblock 5 64 5 {block}{data}"):
        run.must('setblock 5 64 5 barrel[facing=down]{Items:[{Slot:1b,id:"dirt",count:1}]}', restore)
        assert run("data get block 5 64 5") == shown
    assert len(run.console.entities()) == 1


@pytest.mark.parametrize(
    ("test", "reply"),
    [
        ("if blocks 2 63 2 8 63 8 3 63 2 all", "Test passed, count: 49"),
        ("if blocks 2 63 2 8 63 8 2 64 2 all", "Test failed"),
        ("if blocks 2 70 2 3 71 3 2 60 2 masked", "Test passed, count: 0"),
        ("unless blocks 2 70 2 3 71 3 2 60 2 masked", "Test failed, count: 0"),
        ("if blocks 2 70 2 3 71 3 2 60 2 masked run seed", "Seed: [0]"),
        ("if blocks 2 80 2 2 318 2 2 81 2 all", "Test passed, count: 239"),
        ("if blocks 2 -64 2 2 -60 2 2 70 2 all", "Test passed, count: 5"),
        ("if blocks 2 70 2 2 71 2 2 319 2 all", "Test failed"),
        ("if blocks 2 320 2 2 320 2 2 70 2 all", "That position is out of this world!"),
    ],
)
def test_boxes_are_compared_as_in_the_game(run, test, reply):
    assert run(f"execute {test}") == reply


def test_fill_empties_a_chest_that_it_leaves_standing(run):
    run.must(f"setblock 5 64 5 chest{CONTENTS}", "fill 5 64 5 6 64 5 chest")
    assert block_data(run.level, (5, 64, 5))["Items"] == []


def test_a_destroyed_hopper_spills_and_a_shulker_box_keeps_its_items(run):
    run.must(f"setblock 5 64 5 hopper{CONTENTS}", "setblock 5 64 5 hopper destroy")
    run.must('execute if entity @e[nbt={Item:{id:"minecraft:coal",count:5}}]', "kill @e[type=item]")
    assert block_data(run.level, (5, 64, 5))["Items"] == []
    run.must(f"setblock 7 64 5 shulker_box{CONTENTS}", "fill 7 64 5 7 64 5 air destroy")
    item = snbt.parse(run("data get entity @e[type=item,limit=1] Item").partition("data: ")[2])
    assert [each["item"]["count"] for each in item["components"]["minecraft:container"]] == [1, 5]


def test_giving_too_many_stores_success_though_it_fails(run):
    outcome = run.console.run("execute as Steve store success storage a:b ok byte 1 run give @s stick 6401")
    assert (outcome.messages, outcome.ok) == (["Can't give more than 6400 of [Stick]"], False)
    assert run("data get storage a:b ok").endswith(": 1b")
