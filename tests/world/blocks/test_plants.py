"""Farming and trees. The expected times follow from the game's formulas, as its wiki gives them."""

import dataclasses

import numpy as np
import pytest
from support import vanilla_data
from support.playground import Player, block_at, level_of, playground, skip, task_in

import gymcraft
from gymcraft.tasks import Fill, Give, Spawn, goal, meadow
from gymcraft.tasks.registry import find_task
from gymcraft.world.command_kernels import put_block

RANDOM_TICK = 4096 / 3  # the mean ticks between two random ticks of a block
FIELD = Fill("farmland[moisture=7]", (1, -1, -1), (3, -1, 1)), Fill("water", (4, -1, 0))


def count(player, *states):
    level = level_of(player)
    return int(np.isin(level.blocks, [level.rules.parse_state(each) for each in states]).sum())


def count_blocks(player, name):
    level = level_of(player)
    return sum(level.rules.block_of(state).name.endswith(name) for state in level.blocks.ravel().tolist())


def mean_ticks(player, waiting, step=100):
    """The mean time that each of some things takes, from how many of them still wait."""
    total, first = 0, waiting()
    while left := waiting():
        total += left * step
        skip(player, step)
        assert player.tick < 1_000_000
    return total / first - step / 2


def test_from_tilling_to_the_harvest():
    tools = Give("wooden_hoe", 1, 8), Give("wheat_seeds", 2, 9), Give("bone_meal", 9, 10)
    player = playground(*tools, counted=goal.placed("wheat") + goal.harvested("wheat") * 10)
    assert "wrong soil" in player.fail("/use_item 9 block 2 -1 0")
    assert "wrong soil" in player.fail("/set_block 2 0 0 wheat")
    player.do("/use_item 8 block 2 -1 0", "/use_item 8 block 2 -1 1")
    assert block_at(player, 2, -1, 0) == "farmland[moisture=0]"
    player.do("/use_item 0 block 2 -1 0", "/set_block 2 0 1 wheat", "/break_block 2 0 1")
    assert player.reward == 2
    doses = 0
    while player.attempt("/use_item 10 block 2 0 0")["status"] == "completed":
        doses += 1
    assert 2 <= doses <= 4 and block_at(player, 2, 0, 0) == "wheat[age=7]"
    player.do("/break_block 2 0 0")
    assert player.reward == 12 and player.lying()["wheat"] == 1


@pytest.mark.parametrize(("item", "crop"), [("carrot", "carrots"), ("potato", "potatoes")])
def test_a_vegetable_is_planted_on_farmland_and_eaten_elsewhere(item, crop):
    player = playground(*FIELD, Give(item, 2, 0))
    player.do("/use_item 0 block 2 -1 0")
    assert block_at(player, 2, 0, 0) == f"{crop}[age=0]"
    assert player.attempt("/use_item 0")["description"] == "item consumed"


def test_a_hoe_needs_air_above_the_soil():
    player = playground(
        Fill("short_grass", (1, 0, 0)), Fill("coarse_dirt", (0, -1, 1)), Give("iron_hoe", 1, 0)
    )
    player.fail("/use_item 0 block 1 -1 0")
    player.do("/use_item 0 block 0 -1 1")
    assert block_at(player, 0, -1, 1) == "dirt"


@pytest.mark.parametrize(
    ("crop", "ages", "is_moist", "in_rows", "random_ticks_per_age"),
    [
        ("wheat", 7, True, True, 3),
        ("carrots", 7, True, False, 6),
        ("potatoes", 7, False, True, 7),
        ("beetroots", 3, True, True, 3 * 3 / 2),
    ],
)
def test_crops_grow_at_the_speed_of_the_game(crop, ages, is_moist, in_rows, random_ticks_per_age):
    """Ripe melon stems stand between the rows and around the field, which keeps dry farmland as it is."""
    soil = Fill(f"farmland[moisture={7 * is_moist}]", (1, 2, -15), (15, 2, 15))
    rows = [Fill(crop, (x, 3, -14), (x, 3, 14)) for x in range(2, 15, 2 if in_rows else 1)]
    player = playground(soil, Fill("melon_stem[age=7]", (1, 3, -15), (15, 3, 15)), *rows, radius=16)
    level_of(player).header.raining = is_moist
    unripe = [f"{crop}[age={age}]" for age in range(ages)]
    mean = mean_ticks(player, lambda: count(player, *unripe), step=1000)
    assert mean == pytest.approx(ages * random_ticks_per_age * RANDOM_TICK, rel=0.08)


def test_crops_need_farmland_and_light():
    roof = Fill("stone", (-9, 3, -9), (9, 3, 9))
    crops = Fill("wheat", (2, 0, 0)), Fill("wheat", (2, 0, 3))
    player = playground(*FIELD, roof, *crops, Give("wheat_seeds", 1, 0), Give("torch", 1, 8), radius=9)
    skip(player, 100_000)
    assert block_at(player, 2, 0, 0) == "wheat[age=0]"
    assert "too dark" in player.fail("/use_item 0 block 1 -1 0")
    player.do("/use_item 8 block 0 -1 2", "/use_item 0 block 1 -1 0")
    skip(player, 200_000)
    assert (block_at(player, 2, 0, 0), block_at(player, 2, 0, 3)) == ("wheat[age=7]", "wheat[age=0]")


def test_farmland_is_moist_within_four_blocks_of_water_and_dries_without():
    player = playground(
        Fill("farmland", (2, -1, 1), (2, -1, 6)), Fill("water", (2, -1, 0)), Give("dirt", 1, 0)
    )
    level_of(player).header.settings.random_tick_speed = 30
    skip(player, 3000)
    assert [block_at(player, 2, -1, z) for z in (1, 4)] == ["farmland[moisture=7]"] * 2
    assert [block_at(player, 2, -1, z) for z in (5, 6)] == ["dirt"] * 2
    assert level_of(player).header.ticking_count == 0  # nothing is left to do
    player.do("/set_block 2 -1 0 dirt")
    skip(player, 5000)
    assert block_at(player, 2, -1, 4) == "dirt"


@pytest.mark.parametrize(("mob", "tramples"), [("cow", True), ("chicken", False)])
def test_a_fall_tramples_farmland_and_the_crop_drops(mob, tramples):
    player = playground(*FIELD, Fill("wheat[age=7]", (2, 0, 0)), Spawn(mob, (2, 2, 0)))
    player.wait(30)
    assert (block_at(player, 2, -1, 0) == "dirt") == (player.lying()["wheat"] == 1) == tramples
    assert player.mobs()[0].y >= 0 or not tramples


def test_commands_plant_crops_that_grow_at_the_random_tick_speed():
    commands = ["fill 1 -1 0 3 -1 0 farmland", "fill 1 0 0 3 0 0 wheat", "gamerule randomTickSpeed {}"]
    for speed, ripe in ((0, 0), (1000, 3)):
        player = playground(Fill("water", (4, -1, 0)), commands=[each.format(speed) for each in commands])
        skip(player, 1000)
        assert count(player, "wheat[age=7]") == ripe


def test_growth_goes_on_alike_after_a_snapshot():
    player = playground(*FIELD, Fill("wheat", (1, 0, -1), (3, 0, 1)), Fill("oak_sapling", (-4, 0, 0)))
    skip(player, 5000)
    saved, futures = player.env.snapshot(), []
    for _ in range(2):
        player.env.restore(saved)
        skip(player, 40_000)
        futures.append(level_of(player).blocks.copy())
    assert np.array_equal(*futures) and count(player, "wheat[age=0]") == 0


def test_saplings_take_fourteen_random_ticks():
    columns = [(x, z) for x in range(-44, 45, 8) for z in range(-44, 45, 8)]
    player = playground(*(Fill("birch_sapling", (x, 0, z)) for x, z in columns), radius=48)
    mean = mean_ticks(player, lambda: count(player, "birch_sapling", "birch_sapling[stage=1]"), step=1000)
    assert mean == pytest.approx(14 * RANDOM_TICK, rel=0.15)
    assert 5 * len(columns) < count(player, "birch_log") < 7 * len(columns)


@pytest.mark.parametrize("wood", ["oak", "birch", "spruce", "jungle", "acacia", "cherry"])
def test_bone_meal_grows_a_tree_whose_leaves_last_until_it_is_felled(wood):
    player = playground(Give(f"{wood}_sapling", 1, 0), Give("bone_meal", 64, 8), height=16)
    player.do("/use_item 0 block 4 -1 0")
    while "sapling" in block_at(player, 4, 0, 0):
        player.do("/use_item 8 block 4 0 0")
    leaves = count_blocks(player, f"{wood}_leaves")
    skip(player, 20_000)
    assert count_blocks(player, f"{wood}_leaves") == leaves > 25
    level = level_of(player)
    for y in range(13):
        if "_log" in block_at(player, 4, y, 0):
            put_block(level.world, 4, y, 0, 0)
    skip(player, 20_000)
    assert count_blocks(player, f"{wood}_leaves") == 0


def test_a_sapling_needs_soil_and_room():
    player = playground(Fill("stone", (0, -1, 2)), Fill("glass", (2, 3, 0)), Give("oak_sapling", 2, 0))
    assert "wrong soil" in player.fail("/use_item 0 block 0 -1 2")
    player.do("/use_item 0 block 2 -1 0")
    skip(player, 200_000)
    assert block_at(player, 2, 0, 0) == "oak_sapling[stage=1]"


def test_leaves_decay_in_one_random_tick_and_drop_their_loot():
    player = playground(commands=["fill -9 3 -9 9 8 9 oak_leaves"])
    leaves = count(player, "oak_leaves")
    skip(player, 1365)
    assert count(player, "oak_leaves") / leaves == pytest.approx(np.exp(-1), abs=0.03)
    skip(player, 4000)
    lying, decayed = player.lying(), leaves - count(player, "oak_leaves")
    assert lying["oak_sapling"] == pytest.approx(decayed / 20, rel=0.25) and 0 < lying["apple"] < 25


def test_leaves_reach_six_blocks_from_a_log_and_those_of_players_and_scenes_persist():
    commands = ["setblock -5 3 0 oak_log", "fill -4 3 0 4 3 0 oak_leaves"]
    player = playground(Fill("birch_leaves", (5, 5, 5)), Give("spruce_leaves", 2, 0), commands=commands)
    player.do("/set_block 0 0 2 spruce_leaves", "/use_item 0 block 0 -1 -2")
    skip(player, 20_000)
    assert [count_blocks(player, f"{wood}_leaves") for wood in ("oak", "birch", "spruce")] == [6, 1, 2]


def test_bone_meal_grows_grass_on_grass_blocks():
    player = playground(Give("bone_meal", 1, 0))
    player.do("/use_item 0 block 2 -1 0")
    assert 10 < count(player, "short_grass") < 70


def test_the_wide_scan_shows_crops_with_their_age_and_any_watched_plant():
    plants = Fill("wheat[age=7]", (2, 0, 0)), Fill("oak_sapling", (0, 0, 2)), Fill("fern", (-2, 0, 0))
    task = task_in(dataclasses.replace(meadow(9, 9, *FIELD, *plants), origin=(0, 0, 0)))
    player = Player(gymcraft.make(dataclasses.replace(task, sight=find_task("obtain_diamond").sight)))
    player.do("/update_interesting_blocks add fern wheat")
    assert [player.blocks().get(each.start) for each in plants] == ["wheat[age=7]", "oak_sapling", None]
    assert sorted(player.blocks("interesting_blocks").values()) == ["fern", "wheat[age=7]"]


def test_saplings_grow_on_the_dirt_tag_of_the_game():
    soils = sorted(vanilla_data.members("block", "#minecraft:dirt") | {"minecraft:farmland"})
    for block in [*soils, "minecraft:sand", "minecraft:dirt_path"]:
        player = playground(Fill(block, (2, -1, 0)), Give("oak_sapling", 1, 0))
        assert (player.attempt("/use_item 0 block 2 -1 0")["status"] == "completed") == (block in soils), (
            block
        )


def test_a_world_of_the_older_rules_starts_to_grow_and_keeps_its_placed_leaves(monkeypatch):
    player = playground(*FIELD, Fill("wheat", (2, 0, 0)), Fill("oak_leaves[distance=7]", (0, 3, 0)))
    header = level_of(player).header
    header.ticking, header.ticking_count, header.settings.random_tick_speed = type(header.ticking)(), 0, 0
    monkeypatch.setattr("gymcraft.world.storage.snapshot.RULES_VERSION", 2)
    player.env.restore(player.env.snapshot())
    skip(player, 200_000)
    assert block_at(player, 2, 0, 0) == "wheat[age=7]" and "persistent=true" in block_at(player, 0, 3, 0)
