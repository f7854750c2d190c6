"""Blocks that change by themselves: fluids, sand, and plants that lose their footing."""

import pytest
from support.playground import block_at, playground

from gymcraft.tasks.scene import Drop, Fill, Give


def levels(player, y=0):
    return [block_at(player, x, y, 3) for x in range(9)]


def poured(fluid, *placements):
    player = playground(Give(f"{fluid}_bucket", 1, 0), Give("bucket", 1, 8), *placements, radius=12)
    player.do("/use_item 0 block 0 -1 3")
    return player


def test_water_runs_seven_blocks_and_dries_up_without_its_source():
    player = poured("water")
    player.wait(17)
    assert levels(player)[3:5] == ["water[level=3]", "air"]  # a block in 5 ticks
    player.wait(30)
    assert levels(player) == [f"water[level={level}]" for level in range(8)] + ["air"]
    assert player.me.z < 0.4  # carried along
    player.do("/move_to 0.5 0 1.5 0.3", "/use_item 8 block 0 0 3", "/open_menu self")
    assert player.slots() == {0: ("bucket", 1), 8: ("water_bucket", 1)}
    player.wait(120)
    assert levels(player) == ["air"] * 9


def test_lava_runs_three_blocks_slowly_and_burns_items():
    player = poured("lava", Drop("apple", 1, (2, 0, 3)))
    player.do("/move_to 0.5 0 -6")
    player.wait(200)
    assert levels(player)[:5] == ["lava[level=0]", "lava[level=2]", "lava[level=4]", "lava[level=6]", "air"]
    assert not player.drops


def test_water_makes_for_the_nearest_drop_and_washes_plants_away():
    player = poured("water", Fill("air", (3, -3, 3), (3, -1, 3)), Fill("poppy", (1, 0, 3)))
    player.wait(100)
    assert block_at(player, 3, -3, 3) == "water[level=8]"
    assert {block_at(player, *cell) for cell in [(-1, 0, 3), (0, 0, 4), (4, 0, 3)]} == {"air"}
    assert player.lying() == {"poppy": 1}


def test_two_sources_make_a_third():
    player = playground(Fill("water", (1, -1, 0), (3, -1, 0)), Give("bucket", 2, 0))
    player.do("/use_item 0 block 2 -1 0")
    assert block_at(player, 2, -1, 0) == "air"
    player.wait(10)
    assert block_at(player, 2, -1, 0) == "water[level=0]"


def test_water_turns_a_lava_source_into_obsidian_and_its_flow_into_cobblestone():
    player = poured("water", Fill("lava", (2, -1, 3)), Fill("lava[level=2]", (-2, -1, 3)))
    player.wait(40)
    assert [block_at(player, x, -1, 3) for x in (2, -2)] == ["obsidian", "cobblestone"]


def test_a_lake_floods_a_hole_that_is_dug_beside_it():
    player = playground(Fill("water", (3, -2, -2), (6, -1, 2)))
    player.do("/break_block 2 -1 0")
    player.wait(6)
    assert block_at(player, 2, -1, 0) == "water[level=1]"


def test_a_bucket_works_along_the_gaze():
    player = playground(Fill("water", (0, -1, 2)), Give("bucket", 1, 0))
    assert player.fail("/use_item 0") == "item did not accept target"
    player.do(
        "/look_at block 0 -1 2",
        "/step_move 0 0",
        "/move_to 0.5 0 1.6 0",
        "/look_at block 0 -1 2",
        "/use_item 0",
    )
    assert block_at(player, 0, -1, 2) == "air"
    player.do("/use_item 0")
    assert block_at(player, 0, -1, 2) == "water[level=0]"


@pytest.mark.parametrize("block", ["sand", "gravel"])
def test_a_column_falls_when_its_footing_goes(block):
    player = playground(Fill("dirt", (1, 0, 0), (1, 1, 0)), Fill(block, (1, 2, 0), (1, 4, 0)))
    player.do("/break_block 1 0 0", "/break_block 1 1 0")
    player.wait(30)
    assert [block_at(player, 1, y, 0) for y in range(5)] == [block] * 3 + ["air"] * 2


def test_sand_sinks_through_lava_and_leaves_the_rest_of_it():
    player = playground(
        Fill("stone", (1, 0, -1), (3, 2, 1)), Fill("lava", (2, 0, 0), (2, 2, 0)), Give("sand", 1, 0)
    )
    player.do("/set_block 2 3 0 sand", *["/noop"] * 40)
    assert [block_at(player, 2, y, 0) for y in range(4)] == ["sand", "lava[level=0]", "lava[level=0]", "air"]


def test_sand_breaks_on_a_torch():
    player = playground(Fill("torch", (1, 0, 0)), Give("sand", 2, 0))
    player.do("/set_block 1 3 0 sand")
    player.wait(30)
    assert (player.lying(), block_at(player, 1, 0, 0)) == ({"sand": 1}, "torch")


def test_gravel_buries_the_agent_who_suffocates_until_it_digs_itself_out():
    player = playground(Give("gravel", 2, 0), Give("diamond_chestplate", 1, 3))
    player.do("/set_block 0 2 0 gravel", "/set_block 0 4 0 gravel")
    player.wait(20)
    assert [block_at(player, 0, y, 0) for y in range(3)] == ["gravel", "gravel", "air"]
    health = player.me.health
    player.wait(50)
    assert player.me.health == health - 5  # armour does not help
    player.do("/break_block 0 1 0")
    health = player.me.health
    player.wait(50)
    assert player.me.health == health


@pytest.mark.parametrize("block", ["glass", "oak_leaves"])
def test_a_block_that_lets_light_through_suffocates_nobody(block):
    player = playground(commands=[f"fill 0 0 0 0 1 0 {block}"])
    player.wait(30)
    assert player.me.health == 20


def test_a_flower_drops_when_its_ground_is_dug():
    player = playground(Fill("poppy", (1, 0, 0)))
    player.do("/break_block 1 -1 0")
    player.wait(5)
    assert player.lying() == {"dirt": 1, "poppy": 1}


def test_a_door_is_placed_whole_and_opens_and_shuts():
    wall = Fill("stone", (-9, 0, 3), (9, 1, 3)), Fill("air", (0, 0, 3), (0, 1, 3))
    player = playground(*wall, Give("oak_door", 1, 0), Give("stick", 1, 8))
    player.do("/use_item 0 block 0 -1 3")
    assert (
        block_at(player, 0, 1, 3) == "oak_door[facing=south,half=upper,hinge=left,open=false,powered=false]"
    )
    player.fail("/move_to 0.5 0 6.5")
    player.do("/use_item 8 block 0 1 3", "/move_to 0.5 0 6.5", "/use_item 8 block 0 0 3")
    player.fail("/move_to 0.5 0 0.5")
