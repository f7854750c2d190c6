"""The skills for farming, animals, armour, bows and beds, each in a small scene."""

import dataclasses

import pytest
from support.playground import task_in
from support.playing import Hands

import gymcraft
from gymcraft.agents import SkillError, skills
from gymcraft.agents.solvers import obtain
from gymcraft.tasks import Fill, Give, Spawn, meadow
from gymcraft.tasks.task import FAR_SIGHT


def field(*placements, time_of_day=0, **items):
    gifts = [Give(item, count, slot) for slot, (item, count) in enumerate(items.items(), 8)]
    task = task_in(meadow(14, 8, *gifts, *placements, time_of_day=time_of_day))
    return Hands(gymcraft.make(dataclasses.replace(task, sight=FAR_SIGHT)), seed=0)


def held(hands):
    counts = hands.use(skills.check_inventory).counts
    return {item.removeprefix("minecraft:"): count for item, count in counts.items()}


def test_wheat_is_planted_by_water_ripened_and_harvested():
    pond, grass = Fill("water", (7, -1, 0)), Fill("short_grass", (2, 0, -4), (6, 0, 4))
    hands = field(pond, grass, wooden_hoe=1, wheat_seeds=2, bone_meal=8)
    crops = hands.use(skills.plant, "wheat_seeds", 2)
    assert all(abs(x - hands.body.home[0] - 7) <= 4 for x, _, _ in crops)
    with pytest.raises(SkillError, match="no ripe #crops"):
        hands.use(skills.harvest)
    while crops[0] not in hands.body.memory.ripe:
        hands.use(skills.use_item, "bone_meal", crops[0])
    assert hands.use(skills.harvest) == 1
    assert held(hands)["wheat"] == 1
    assert hands.body.memory.find(["minecraft:wheat"]) == [crops[1]]


def test_a_sapling_needs_no_hoe_but_seeds_do():
    hands = field(oak_sapling=1, wheat_seeds=1)
    (cell,) = hands.use(skills.plant, "#saplings")
    assert hands.body.memory.plants[cell] == "minecraft:oak_sapling"
    with pytest.raises(SkillError, match="missing 1 wooden_hoe"):
        hands.use(skills.plant, "wheat_seeds")


def test_breed_brings_two_animals_together():
    hands = field(Spawn("cow", (-9, 0, 3)), Spawn("cow", (9, 0, -3)), wheat=2)
    hands.use(skills.breed, "cow")
    assert (len(hands.body.mobs()), held(hands)) == (3, {})


def test_use_item_walks_to_a_mob():
    hands = field(Spawn("cow", (9, 0, 0)), bucket=1)
    hands.use(skills.use_item, "bucket", None, hands.body.mobs()[0].entity_id)
    assert held(hands) == {"milk_bucket": 1}


def test_a_plan_hunts_for_what_animals_drop():
    hands = field(Spawn("pig", (9, 0, 0)), furnace=1, coal=1)
    list(obtain.acquire(hands.game, hands.body, "cooked_porkchop"))
    assert held(hands)["cooked_porkchop"] == 1


def test_shoot_kills_from_afar_and_stops_without_arrows():
    hands = field(Spawn("pig", (8, 0, 0)), Spawn("iron_golem", (-8, 0, 0)), bow=1, arrow=4)
    ids = {mob.entity_type: mob.entity_id for mob in hands.body.mobs()}
    hands.use(skills.shoot, ids["minecraft:pig"])
    assert "minecraft:pig" not in [mob.entity_type for mob in hands.body.mobs()]
    hands.use(skills.travel, hands.body.home)
    with pytest.raises(SkillError, match="missing 1 arrow"):
        hands.use(skills.shoot, ids["minecraft:iron_golem"])


def test_wear_takes_the_best_piece_for_each_slot():
    hands = field(leather_helmet=1, iron_helmet=1, golden_boots=1)
    hands.use(skills.wear)
    worn = [hands.body.inventory.worn(slot) for slot in ("head", "chest", "feet")]
    assert worn == ["minecraft:iron_helmet", "", "minecraft:golden_boots"]


def test_sleep_places_a_bed_and_works_only_at_night():
    hands = field(time_of_day=14_000, white_bed=1)
    hands.use(skills.sleep)
    assert hands.body.tick >= 100 and hands.body.memory.count("minecraft:white_bed") == 2
    with pytest.raises(SkillError, match="only at night"):
        field(white_bed=1).use(skills.sleep)
