"""Skills respect what was built, and refuse at once what cannot be done."""

import dataclasses
import math

import pytest
from support.playground import task_in
from support.playing import Hands

import gymcraft
from gymcraft.agents import SkillError, skills
from gymcraft.agents.body import action
from gymcraft.tasks import Fill, Give, meadow
from gymcraft.tasks.task import FAR_SIGHT, Sight
from gymcraft.type_info import ACTION_BREAK_BLOCK, ACTION_DROP_ITEM

HOUSE = Fill("oak_planks", (3, 0, -3), (11, 3, 3)), Fill("air", (4, 0, -2), (10, 2, 2))
PICKAXE = Give("stone_pickaxe", 1, 8)


def door(x, z, facing="east", is_open="false"):
    state = f"oak_door[facing={facing},open={is_open},half="
    return Fill(state + "lower]", (x, 0, z)), Fill(state + "upper]", (x, 1, z))


def field(*placements, sight=FAR_SIGHT):
    """Its `broken` lists the blocks that the agent has tried to break."""
    env = gymcraft.make(dataclasses.replace(task_in(meadow(16, 8, *placements)), sight=sight))
    hands = Hands(env, seed=0)
    hands.broken, step = [], hands.game.step

    def noting(batch):
        hands.broken += [
            each["payload"] for each in batch["actions"] if each["component_id"] == ACTION_BREAK_BLOCK
        ]
        return step(batch)

    hands.game.step = noting
    return hands


def at(hands, x, y, z):
    home = hands.body.home
    return home[0] + x, home[1] + y, home[2] + z


def assert_walks_to(hands, *offset):
    hands.use(skills.travel, cell := at(hands, *offset))
    assert math.dist(hands.body.cell, cell) < 1.5
    assert hands.broken == []


@pytest.mark.parametrize("sight", [Sight(), FAR_SIGHT])
@pytest.mark.parametrize(
    "entrance", [door(3, 0), door(11, 1), door(7, 3, "north"), door(3, 2, is_open="true")]
)
def test_travel_goes_in_and_out_by_the_door(entrance, sight):
    hands = field(*HOUSE, *entrance, sight=sight)
    assert_walks_to(hands, 8, 0, 0)
    assert_walks_to(hands, 8, 0, -6)


@pytest.mark.parametrize("digs_paths", [True, False])
def test_travel_opens_a_gate(digs_paths):
    hands = field(Fill("oak_fence", (3, 0, -16), (3, 0, 16)), Fill("oak_fence_gate[facing=east]", (3, 0, 5)))
    hands.body.digs_paths = digs_paths
    assert_walks_to(hands, 8, 0, 0)


def test_travel_walks_round_a_house():
    assert_walks_to(field(*HOUSE), 13, 0, 0)


def test_without_digging_a_closed_house_is_out_of_reach():
    hands = field(*HOUSE)
    hands.body.digs_paths = False
    with pytest.raises(SkillError, match="no way on foot"):
        hands.use(skills.travel, at(hands, 8, 0, 0))
    assert hands.broken == []


@pytest.mark.parametrize("station", ["crafting_table", "furnace"])
def test_collect_digs_round_a_station_that_blocks_a_tunnel(station):
    rock = Fill("stone", (-8, 0, -8), (8, 5, 8)), Fill("air", (-1, 0, 0), (5, 1, 0))
    hands = field(*rock, PICKAXE, Give("stick", 1, 9), Give(station, 1, 10))
    hands.use(skills.travel, at(hands, 4, 0, 0))
    hands.use(lambda body: body.do(action(ACTION_DROP_ITEM, slot_id=9)))
    hands.use(skills.wait, 40)
    hands.use(skills.travel, at(hands, -1, 0, 0))
    cell = hands.use(skills.place, station, at(hands, 1, 0, 0))
    hands.use(skills.collect, "stick")
    assert hands.body.inventory.counts["minecraft:stick"] == 1
    assert hands.broken and cell not in [(each.x, each.y, each.z) for each in hands.broken]


def test_mining_logs_prefers_a_tree_to_a_house():
    hands = field(*HOUSE, Fill("oak_log", (3, 0, 0), (3, 2, 0)), Fill("birch_log", (-6, 0, 0), (-6, 2, 0)))
    hands.use(skills.mine, "#logs", 2)
    hands.use(skills.craft, "#planks", 8)
    assert hands.body.inventory.counts == {"minecraft:birch_planks": 8}


@pytest.mark.parametrize("name", ["iron_ore", "deepslate_iron_ore", "#iron_ores"])
def test_an_ore_stands_for_both_of_its_forms(name):
    hands = field(PICKAXE, Fill("iron_ore", (2, 0, 0)), Fill("deepslate_iron_ore", (-2, 0, 0)))
    hands.use(skills.mine, name, 2)
    assert hands.body.inventory.counts["minecraft:raw_iron"] == 2


@pytest.mark.parametrize(
    ("skill", "arguments", "problem"),
    [
        (skills.travel, ((0, -60, 0),), "outside the world, where y runs from -8 to 87"),
        (skills.travel, ((0, -8, 0),), "in the bedrock"),
        (skills.travel, ((500, 64, 0),), "outside the world, where x"),
        (skills.go_to, ((0, 64, -500),), "outside the world, where z"),
        (skills.mine_at, ((0, 200, 0),), "outside the world"),
        (skills.mine, ("diamond_ore",), "missing 1 iron_pickaxe"),
        (skills.mine, ("bedrock",), "bedrock cannot be broken"),
        (skills.mine, ("water",), "water cannot be broken"),
        (skills.use_item, ("bucket",), "missing 1 bucket"),
        (skills.wear, (), "no armour"),
        (skills.till, (), "missing 1 #hoes"),
        (skills.plant, ("wheat_seeds",), "missing 1 wheat_seeds"),
        (skills.harvest, ("stone",), "stone is not a crop"),
        (skills.breed, ("zombie",), "zombie cannot be bred"),
        (skills.breed, ("cow",), "missing 2 wheat"),
        (skills.hunt, ("arrow",), "arrow is not a mob"),
        (skills.shoot, (999_999,), "no living entity"),
    ],
)
def test_the_impossible_is_refused_at_once(skill, arguments, problem):
    hands = Hands(gymcraft.make("obtain_diamond"), seed=0)
    start = hands.body.tick
    with pytest.raises(SkillError, match=problem):
        hands.use(skill, *arguments)
    assert hands.body.tick - start <= 1  # to look into the inventory
