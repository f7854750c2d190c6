"""Damage from the world, armour, effects and hunger, by the game's known figures."""

import pytest
from support.playground import level_of, playground

from gymcraft.tasks.scene import Fill, Give, Spawn
from gymcraft.world.state import records

PIECES = ("boots", "leggings", "chestplate", "helmet")


def armour(material):
    return [Give(f"{material}_{piece}", 1, slot) for slot, piece in enumerate(PIECES, 1)] if material else []


def with_potion(item, potion, *placements):
    player = playground(Give("chest", 1, 8), *placements)
    stack = f'{{id:{item},components:{{potion_contents:{{potion:"minecraft:{potion}"}}}}}}'
    player.do(f"/set_block -1 0 0 chest{{Items:[{stack}]}}", "/open_menu block -1 0 0")
    player.do(*player.moves((35, 9, 1)))
    return player


def first_blow(player):
    assert player.wait_until(lambda: player.me.health < 20, 600)
    return 20 - player.me.health


@pytest.mark.parametrize(
    ("mob", "material", "damage"),
    [
        ("zombie", None, 3),
        ("zombie", "leather", 2.34),
        ("zombie", "iron", 1.38),
        ("zombie", "diamond", 0.69),
        ("spider", None, 2),
        ("warden", "diamond", 15),
        ("warden", "netherite", 13.2),
    ],
)
def test_armour(mob, material, damage):
    player = playground(Spawn(mob, (3, 0, 0)), *armour(material))
    level_of(player).header.day_time = 18000
    assert first_blow(player) == pytest.approx(damage)
    player.do("/open_menu self")
    wear = f'{{"minecraft:damage":{7 if mob == "warden" else 1}}}'
    assert [slot.item.nbt for slot in player.menu.slots[1:5]] == [wear if material else ""] * 4


def test_drowning_starts_after_sixteen_seconds():
    player = playground(Fill("water", (0, 0, 0), (0, 2, 0)), *armour("iron"))
    assert (first_blow(player), player.tick) == (2, 320)
    player.wait(40)
    assert player.me.health == 14


def test_drowning_ends_a_long_action():
    player = playground(Fill("water", (0, 0, 0), (0, 2, 0)), Fill("obsidian", (1, 0, 0)))
    assert (player.fail("/break_block 1 0 0"), player.tick) == ("agent entity is dead", 500)


def test_lava_burns_until_water_puts_it_out():
    player = playground(Fill("lava", (0, 0, 0)), Fill("water", (0, -2, 6), (0, -1, 6)))
    player.wait(11)
    assert (player.me.health, player.me.in_lava) == (12, True)
    level_of(player).body().z = 3.5
    player.wait(61)
    assert player.me.health == 9
    level_of(player).body().z = 6.5
    player.wait(100)
    assert player.me.health == 9


def test_flint_and_steel_lights_a_fire_that_goes_out():
    player = playground(Give("flint_and_steel", 1, 0))
    player.do("/use_item 0 block 0 -1 0")
    assert first_blow(player) == 1
    player.do("/step_move 1 0", *["/step_move 1 0"] * 9)
    player.wait(200)
    health = player.me.health
    player.do("/move_to 0.5 0 0.5 0.1", *["/noop"] * 30)
    assert 10 <= health == player.me.health <= 12


def test_tnt_digs_a_crater_drops_it_all_and_hurts_by_distance():
    player = playground(Fill("tnt", (0, 0, 3)), Fill("obsidian", (1, 0, 3)), Give("flint_and_steel", 1, 0))
    player.do("/use_item 0 block 0 0 3", "/move_to 0.5 0 -2.5 0")
    player.wait(30)
    distance = 3.5 - player.me.z
    impact = 1 - distance / 8
    assert first_blow(player) == pytest.approx((impact**2 + impact) * 28 + 1, abs=0.05)
    assert player.tick == 81
    assert player.me.vz < -0.1
    assert player.lying()["dirt"] > 15
    assert "obsidian" not in player.lying()


def test_lightning_hurts_and_sets_fire():
    player = playground(Spawn("lightning_bolt", (2, 0, 0)), Spawn("pig", (7, 0, 0)))
    player.wait(50)
    assert (player.me.health, player.mobs()[0].health) == (13, 10)


def test_swiftness_and_its_bottle():
    player = with_potion("potion", "strong_swiftness")
    started = player.tick
    assert player.attempt("/use_item 9")["description"] == "item consumed"
    assert (player.tick - started, player.slots()[9]) == (32, ("glass_bottle", 1))
    player.do(*["/step_move 1 0"] * 20)
    assert player.me.vz / 0.546 == pytest.approx(0.2159 * 1.4, abs=1e-3)


@pytest.mark.parametrize(
    ("potion", "damage"), [("strength", 9), ("strong_strength", 12), ("weakness", 2), ("water", 6)]
)
def test_strength_and_weakness(potion, damage):
    player = with_potion("potion", potion, Spawn("iron_golem", (0, 0, 3)), Give("iron_sword", 1, 5))
    player.do(*player.moves((5, 0, 1)), "/use_item 9", "/move_to {0.x} 0 {0.z} 2".format(player.mobs()[0]))
    assert player.do("/attack_once 2")["target_health"] == 100 - damage


def test_poison_stops_at_one_and_milk_ends_it():
    player = with_potion("potion", "poison", Give("milk_bucket", 1, 10))
    player.do("/use_item 9")
    player.wait(600)
    assert player.me.health == 1
    level_of(player).body().health = 20
    player.do("/use_item 10")
    health = player.me.health
    player.wait(200)
    assert (player.me.health, player.slots()[10]) == (health, ("bucket", 1))


@pytest.mark.parametrize(("potion", "healed"), [("regeneration", 18), ("healing", 4), ("strong_healing", 8)])
def test_healing(potion, healed):
    player = with_potion("potion", potion)
    level_of(player).body().health = 1
    player.do("/use_item 9")
    player.wait(1000)
    assert player.me.health == 1 + healed


def test_resistance_takes_a_fifth_off_for_each_level():
    player = playground(Fill("lava", (0, 0, 0)))
    level_of(player).body().effect_levels[records.RESISTANCE] = 2
    level_of(player).body().effect_ticks[records.RESISTANCE] = 100
    assert first_blow(player) == pytest.approx(2.4)


def test_a_splash_of_harming_hurts_the_living_and_not_the_undead():
    player = with_potion("splash_potion", "harming", Spawn("husk", (0, 0, 2)))
    player.do("/look_at block 0 -9 0", "/use_item 9")
    player.wait(4)
    assert player.me.health in (14, 15)
    assert player.mobs()[0].health == 20


def hungry(*placements):
    player = playground(*placements)
    level_of(player).header.settings.hunger = True
    return player, level_of(player).body()


def test_healing_costs_food_and_eating_brings_it_back():
    player, agent = hungry(Give("bread", 2, 0), Give("mushroom_stew", 1, 8))
    assert player.fail("/use_item 0") == "use item failed: not hungry"
    agent.health = 5
    player.wait(1000)
    assert (agent.hunger, 9 < agent.health < 12) == (3, True)
    agent.hunger = 12
    player.do("/use_item 0", "/use_item 8", "/open_menu self")
    assert (agent.hunger, player.slots()) == (1, {0: ("bread", 1), 8: ("bowl", 1)})


def test_jumping_makes_hungry_and_starving_stops_at_half_a_heart():
    player, agent = hungry()
    agent.saturation = 0
    player.do(*["/jump"] * 1000)
    assert agent.hunger == 1
    agent.hunger = 20
    player.wait(1000)
    player.wait(1000)
    assert player.me.health == 1


def test_without_hunger_food_is_eaten_for_nothing():
    player = playground(Give("cooked_beef", 1, 0))
    level_of(player).body().health = 5
    assert player.fail("/use_item 0 block 0 -1 1") == "item did not accept target"
    player.do("/use_item 0", *["/noop"] * 200, "/open_menu self")
    assert (player.me.health, player.slots()) == (5, {})


def test_a_meal_that_is_cut_short_is_not_eaten():
    player = playground(Give("bread", 1, 0))
    player.attempt("/use_item 0", timeout=1)
    player.do(*["/noop"] * 40, "/open_menu self")
    assert player.slots() == {0: ("bread", 1)}
