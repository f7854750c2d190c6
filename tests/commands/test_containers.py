"""What becomes of the items in a block when it breaks."""

import pytest
from support.console import Table

from gymcraft.formats.save import Save
from gymcraft.sandbox import Sandbox
from gymcraft.world.blocks.breaking import start_digging
from gymcraft.world.state.records import Limits

SWORD = "iron_sword[damage=7,custom_name='\"剑\"',custom_data={a:1b}]"
BOX = "red_shulker_box{CustomName:'\"Tools\"',Items:[{Slot:26b,id:diamond,count:9}]}"


def mine(table):
    table.must("item replace entity Steve weapon with netherite_pickaxe")
    start_digging(table.level.world, table.level.body(), 2, 64, 0)
    table.wait(130)


def explode(table):
    table.must("tp Steve -19 64 -19", "summon tnt 2 65 0")
    table.wait(85)


def destroy(table):
    table.must("fill 2 64 0 2 65 0 air destroy")


def dropped(table, item):
    return table.console.run(f"execute if items entity @e[type=item] contents {item}").result


@pytest.mark.parametrize("breaking", [mine, explode, destroy])
def test_a_shulker_box_drops_with_its_items(breaking):
    table = Table()
    table.must(f"setblock 2 64 0 {BOX}")
    breaking(table)
    contents = "container=[{slot:26,item:{id:'minecraft:diamond',count:9}}]"
    assert dropped(table, f"red_shulker_box[custom_name='\"Tools\"',{contents}]") == 1
    assert dropped(table, "red_shulker_box") == 1 and not dropped(table, "diamond")
    assert not table.level.block_containers()


@pytest.mark.parametrize("breaking", [mine, explode, destroy])
def test_other_blocks_spill(breaking):
    lists = dict.fromkeys(
        ("hopper", "dispenser", "dropper", "crafter", "brewing_stand", "chiseled_bookshelf", "campfire"),
        "Items:[{Slot:0b,id:book}]",
    )
    singles = {
        "jukebox": "RecordItem:{id:book}",
        "lectern": "Book:{id:book}",
        "decorated_pot": "item:{id:book}",
    }
    for block, data in (lists | singles).items():
        table = Table()
        table.must(f"setblock 2 64 0 {block}{{{data}}}")
        breaking(table)
        assert dropped(table, "book") == 1, block
        table.level.blocks[22, 4, 20] = table.level.rules.state_of(block)  # as a player places it
        assert "book" not in table("data get block 2 64 0").replace("bookshelf", ""), block


def test_a_broken_sign_loses_its_text():
    table = Table()
    table.must("setblock 2 64 0 oak_sign{is_waxed:1b}", "setblock 2 64 2 oak_sign{is_waxed:1b}")
    mine(table)
    assert list(table.level.side.notes["blocks"]) == ["2 64 2"]


def test_a_broken_jukebox_keeps_its_disc_until_the_world_has_room():
    table = Table(limits=Limits(1024, 32, 256))
    table.must("setblock 2 64 0 jukebox{RecordItem:{id:music_disc_13}}", *["summon marker"] * 1022)
    mine(table)
    assert dropped(table, "jukebox") and not dropped(table, "music_disc_13")
    table.must("kill @e[type=marker]")
    table.wait(1)
    assert dropped(table, "music_disc_13") == 1


def test_a_shulker_box_is_carried_saved_placed_and_exported(tmp_path):
    def run(box, *commands):
        for command in commands:
            assert (outcome := box.run(command)).ok, (command, outcome.messages)

    options = {"port": 0, "seed": 1, "size": 32, "realtime": False}
    with Sandbox(tmp_path, **options) as box:
        run(box, "fill -2 84 -2 4 84 2 glass", "tp Steve 0 85 0", f"setblock 0 87 0 {BOX}")
        run(box, f"item replace block 0 87 0 container.0 with {SWORD}", "setblock 0 87 0 air destroy")
        box.step(40)
    with Sandbox(tmp_path, **options) as box:
        steve = box.join("Steve")
        steve.hold("red_shulker_box")
        assert steve.use((2, 84, 0))
        run(box, f"execute if items block 2 85 0 container.0 {SWORD} if block 2 85 0 red_shulker_box")
    (exported,) = Save(tmp_path / "world").read_box((2, 85, 0), (2, 85, 0)).block_entities.values()
    assert exported["CustomName"] == '"Tools"'
    assert [(each["Slot"], each["count"]) for each in exported["Items"]] == [(0, 1), (26, 9)]
    assert exported["Items"][0]["components"]["minecraft:damage"] == 7
