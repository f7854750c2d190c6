"""The skills for open country, each in a small scene."""

import dataclasses
import math

import pytest
from support.playground import task_in
from support.playing import Hands

import gymcraft
from gymcraft.agents import SkillError, skills
from gymcraft.agents.solvers import obtain
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.scene import Fill, Give, Scene, Spawn

PICKAXE = Give("stone_pickaxe", 1, 8)


def quarry(*placements, **options):
    """Stone from -12 to -1, with the senses of the tasks on terrain."""
    rock = Fill("bedrock", (-12, -13, -12), (12, -13, 12)), Fill("stone", (-12, -12, -12), (12, -1, 12))
    task = task_in(Scene((-12, -13, -12), (12, 12, 12), rock + placements, (0, 0, 0)))
    task = dataclasses.replace(task, sight=find_task("obtain_diamond").sight)
    return Hands(gymcraft.make(task), seed=0, options=options)


def held(hands):
    counts = hands.use(skills.check_inventory).counts
    return {item.removeprefix("minecraft:"): count for item, count in counts.items()}


def assert_arrives(hands, cell):
    hands.use(skills.travel, cell)
    assert math.dist(hands.body.feet, (cell[0] + 0.5, cell[1], cell[2] + 0.5)) <= 1
    assert hands.body.me.health == 20


def test_travel_digs_down_and_comes_back():
    hands = quarry(PICKAXE)
    assert_arrives(hands, (1, -10, 0))
    assert_arrives(hands, (0, 0, 0))


def test_travel_tunnels_through_a_wall():
    assert_arrives(quarry(PICKAXE, Fill("stone", (3, 0, -12), (6, 12, 12))), (9, 0, 0))


def test_travel_bridges_a_chasm():
    assert_arrives(quarry(Give("dirt", 16, 8), Fill("air", (3, -12, -12), (6, -1, 12))), (9, 0, 0))


def test_travel_climbs_out_of_a_pit():
    assert_arrives(
        quarry(PICKAXE, Fill("stone", (-12, 0, -12), (12, 7, 12)), Fill("air", (0, 0, 0), (0, 7, 0))),
        (9, 8, 0),
    )


@pytest.mark.parametrize("hazard", ["lava", "water", "air"])
def test_digging_down_gets_past_what_the_rock_hides(hazard):
    assert_arrives(quarry(PICKAXE, Fill(hazard, (-3, -7, -3), (3, -4, 3))), (0, -11, 0))


def test_digging_gets_past_gravel_overhead():
    hill = Fill("stone", (2, 0, -12), (7, 12, 12)), Fill("gravel", (4, 1, -12), (5, 5, 12))
    assert_arrives(quarry(PICKAXE, *hill), (10, 0, 0))


def test_travel_says_when_there_is_no_way():
    with pytest.raises(SkillError, match="cannot get to 9 0 0"):
        quarry(PICKAXE, Fill("bedrock", (3, -12, -12), (3, 12, 12))).use(skills.travel, (9, 0, 0))


def test_smelt_places_a_furnace_and_burns_no_more_than_it_must():
    hands = quarry(Give("raw_iron", 4, 8), Give("oak_planks", 5, 9), Give("furnace", 1, 10))
    hands.use(skills.smelt, "iron_ingot", 3)
    assert held(hands) == {"raw_iron": 1, "oak_planks": 3, "iron_ingot": 3}


def test_a_failed_smelt_names_what_is_missing():
    with pytest.raises(SkillError, match="cannot smelt glass: missing 1 sand, 1 coal, 1 furnace"):
        quarry(Give("sand", 1, 8)).use(skills.smelt, "glass", 2)


def test_a_tool_that_wears_out_is_made_again():
    hands = quarry(Give("wooden_pickaxe", 1, 8), Give("oak_log", 4, 9))
    list(obtain.acquire(hands.game, hands.body, "cobblestone", 70))
    assert held(hands)["cobblestone"] >= 70


def test_fight_draws_the_best_weapon_and_kills():
    hands = quarry(PICKAXE, Give("iron_sword", 1, 9), Spawn("zombie", (5, 0, 0)))
    assert hands.use(skills.fight, hands.body.mobs()[0].entity_id)
    assert not hands.body.mobs()
    assert hands.body.inventory.hand.item.item_id == "minecraft:iron_sword"


def test_fight_gives_up_on_a_mob_behind_walls():
    cage = Fill("glass", (4, 0, -2), (8, 4, 2)), Fill("air", (6, 0, 0), (6, 2, 0))
    hands = quarry(*cage, Spawn("cow", (6, 0, 0)))
    assert not hands.use(skills.fight, hands.body.mobs()[0].entity_id)


def test_eat_takes_the_most_filling_food_that_is_safe():
    hands = quarry(Give("apple", 1, 8), Give("cooked_beef", 2, 9), Give("spider_eye", 1, 10))
    assert [hands.use(skills.eat) for _ in range(4)] == [True, True, True, False]
    assert held(hands) == {"spider_eye": 1}


def test_a_shelter_is_closed_on_every_side():
    hands = quarry(Fill("dirt", (-12, -8, -12), (12, -1, 12)))
    hands.use(skills.shelter)
    x, y, z = hands.body.cell
    seen = {(b.x - x, b.y - y, b.z - z) for b in hands.game.observation["gymcraft:nearby_blocks"].blocks}
    sides = {(dx, dy, dz) for dx, dz in ((1, 0), (-1, 0), (0, 1), (0, -1)) for dy in (0, 1)}
    assert seen == sides | {(0, -1, 0), (0, 2, 0)}


def test_a_zombie_is_held_off_during_a_wait():
    hands = quarry(
        Give("iron_sword", 1, 8), Fill("stone", (-12, 3, -12), (12, 3, 12)), Spawn("zombie", (7, 0, 0))
    )
    hands.use(skills.wait, 400)
    assert (hands.body.mobs(), hands.body.me.health) == ([], 20)


def test_a_skeleton_is_walled_out():
    hands = quarry(
        Give("dirt", 16, 8), Fill("stone", (-12, 4, -12), (12, 4, 12)), Spawn("skeleton", (7, 0, 0))
    )
    hands.use(skills.wait, 400)
    assert (len(hands.body.mobs()), hands.body.me.health, held(hands)) == (1, 20, {"dirt": 7})


def test_a_full_inventory_does_not_keep_the_sword_in_the_bag():
    junk = [Give("stick", 64, slot) for slot in (0, 5, *range(9, 35))]
    hands = quarry(*junk, Give("iron_sword", 1, 8), Spawn("zombie", (5, 0, 0)))
    assert hands.use(skills.fight, hands.body.mobs()[0].entity_id)
    assert hands.body.inventory.hand.item.item_id == "minecraft:iron_sword"
    assert held(hands)["stick"] == 64 * len(junk)


def test_an_agent_digs_itself_out_of_fallen_gravel():
    hands = quarry(commands=["fill ~ ~ ~ ~ ~3 ~ gravel"])
    hands.use(skills.wait, 100)
    health = hands.body.me.health
    hands.use(skills.wait, 100)
    assert hands.body.me.health >= health > 10
    assert hands.body.cell not in hands.body.memory.blocks


def test_without_the_switch_a_wait_does_not_fight_back():
    hands = quarry(
        Give("iron_sword", 1, 8), Fill("stone", (-12, 3, -12), (12, 3, 12)), Spawn("zombie", (4, 0, 0))
    )
    hands.body.stays_alive = False
    hands.use(skills.wait, 80)
    assert hands.body.mobs()[0].health == 20 > hands.body.me.health
