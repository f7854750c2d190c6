from collections import Counter

import pytest
from support import loot_tables
from support.playground import ELEVEN, block_at, level_of, playground

from gymcraft.gym.action.components.attack_once_pb2 import ProtoAttackOnce
from gymcraft.gym.action.components.set_attack_target_pb2 import ProtoSetAttackTarget
from gymcraft.tasks.scene import Fill, Give, Spawn


@pytest.mark.parametrize(
    ("weapon", "damage"),
    [
        ("stick", 1),
        ("wooden_sword", 4),
        ("stone_sword", 5),
        ("iron_sword", 6),
        ("diamond_sword", 7),
        ("netherite_sword", 8),
        ("iron_axe", 9),
        ("diamond_pickaxe", 5),
    ],
)
def test_weapon_damage(weapon, damage):
    assert (
        playground(Spawn("cow", (2, 0, 0)), Give(weapon, 1, 0)).do("/attack_once 2")["target_health"]
        == 10 - damage
    )


def test_a_zombies_own_armour_counts():
    player = playground(Spawn("zombie", (2, 0, 0)), Give("iron_sword", 1, 0))
    assert player.do("/attack_once 2")["target_health"] == pytest.approx(20 - 5.904)


def test_a_second_blow_within_half_a_second_does_nothing():
    player = playground(Spawn("iron_golem", (2, 0, 0)), Give("iron_sword", 1, 0))
    healths = [player.do("/attack_once 2")["target_health"] for _ in range(11)]
    assert healths == [94] * 10 + [88]
    player.do("/open_menu self")
    assert player.menu.slots[0].item.nbt == '{"minecraft:damage":2}'


def test_a_blow_knocks_back_all_but_the_steady():
    player = playground(Spawn("pig", (2, 0, 0)), Spawn("iron_golem", (-2, 0, 0)))
    player.do("/attack_once 3", "/attack_once 2", "/noop", "/noop")
    pig, golem = player.mobs()
    assert (pig.x > 3, pig.y > 0.5, golem.y) == (True, True, 0)


def test_attack_once_needs_a_target_in_reach_and_sight():
    player = playground(
        Spawn("pig", (5, 0, 0)), Spawn("pig", (-2, 0, 0)), Fill("glass", (-1, 0, -1), (-1, 2, 1))
    )
    assert {player.fail(f"/attack_once {target}") for target in (1, 2, 3, 99)} == {"no target in range"}


def test_nothing_is_seen_through_the_seam_of_two_blocks():
    player = playground(
        Spawn("pig", (1, 0, 1)), Fill("stone", (1, 0, 0), (1, 2, 0)), Fill("stone", (0, 0, 1), (0, 2, 1))
    )
    assert player.fail("/attack_once 2") == "no target in range"


def test_set_attack_target_chases_to_the_death():
    player = playground(Spawn("pig", (8, 0, 8)), Fill("stone", (-4, 0, 4), (4, 1, 4)))
    assert player.attempt(f"/set_attack_target uuid {player.mobs()[0].uuid}")["description"] == "target died"
    player.wait(1)
    assert (player.mobs(), list(player.lying()), player.me.target_entity_id) == ([], ["porkchop"], 0)


def test_the_target_outlasts_a_timeout_until_it_is_cleared():
    player = playground(Spawn("iron_golem", (2, 0, 0)))
    assert player.attempt("/set_attack_target entity 2", timeout=0.6)["description"] == "action batch timeout"
    assert player.me.target_entity_id == 2
    assert player.send("attack_once", ProtoAttackOnce())["details"]["target_health"] == 98
    player.do("/set_attack_target clear")
    assert player.me.target_entity_id == 0
    report = player.send("set_attack_target", ProtoSetAttackTarget(target_uuid="pig"))
    assert (report["status"], report["description"]) == ("failed", "invalid target uuid")


def test_a_hopeless_chase_ends():
    player = playground(
        Fill("glass", (4, 0, 4), (6, 2, 6)), Fill("air", (5, 0, 5), (5, 1, 5)), Spawn("pig", (5, 0, 5))
    )
    assert player.fail("/set_attack_target entity 2") == "the target took no harm in 600 ticks"


def test_a_fight_with_what_cannot_be_harmed_ends():
    player = playground(Spawn("cow", (2, 0, 0), "resistance", 5), entity_type="warden")
    assert player.fail("/set_attack_target entity 2") == "the target took no harm in 600 ticks"


def loot_of(mob, times, burning=False):
    player, hauls = playground(Spawn(mob, (2, 0, 0)), radius=3, height=4), Counter()
    for seed in range(times):
        player.env.reset(seed=seed)
        victim = level_of(player).entities[1]
        victim.health, victim.fire_ticks = 0.5, 15 * burning
        player.do("/attack_once 2")
        hauls[tuple(sorted((f"minecraft:{item}", count) for item, count in player.lying().items()))] += 1
    return hauls


@pytest.mark.parametrize(
    ("mob", "burning"), [(mob, False) for mob in ELEVEN] + [("cow", True), ("chicken", True)]
)
def test_drops_come_as_often_as_the_loot_table_says(mob, burning):
    table = "entities/sheep/white" if mob == "sheep" else f"entities/{mob}"
    expected = loot_tables.of_table(table, loot_tables.Scene(burning=burning, by_player=True))
    assert loot_tables.is_likely(loot_of(mob, 1000, burning), expected)


def test_a_burning_pig_drops_cooked_meat():
    assert {item for haul in loot_of("pig", 20, burning=True) for item, _ in haul} == {
        "minecraft:cooked_porkchop"
    }


def build_golem(player, dx=1, dz=0):
    cells = [(0, 0), (0, 1), (-1, 1), (1, 1)]
    player.do(*(f"/set_block {side * dx} {y} {3 + side * dz} iron_block" for side, y in cells))
    player.do("/set_block 0 2 3 carved_pumpkin")


MAKINGS = Give("iron_block", 4, 0), Give("carved_pumpkin", 1, 8), Give("iron_ingot", 3, 9)


@pytest.mark.parametrize("way", [(1, 0), (0, 1)])
def test_a_golem_is_built_and_healed(way):
    player = playground(*MAKINGS)
    build_golem(player, *way)
    [golem] = player.mobs("iron_golem")
    assert (golem.health, set(player.blocks().values())) == (100, {"grass_block"})
    assert player.fail("/use_item 9 entity 2") == "item did not accept target"
    level_of(player).entities[1].health = 60
    player.do("/use_item 9 entity 2", "/open_menu self")
    assert (player.mobs()[0].health, player.slots()) == (85, {9: ("iron_ingot", 2)})


def test_a_block_in_a_corner_keeps_a_golem_from_waking():
    player = playground(*MAKINGS, Fill("short_grass", (1, 0, 3)))
    build_golem(player)
    assert not player.mobs()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("/use_item 9 entity 2", "use item failed: target out of reach"),
        ("/use_item 9 entity 3", "use item failed: target is obstructed"),
        ("/use_item 9 entity 1", "use item failed: no living entity has that id"),
        ("/use_item 9 block 0 0 7", "use item failed: target out of reach"),
        ("/use_item 9 block -3 -1 0", "use item failed: target is obstructed"),
        ("/use_item 9", "item did not accept target"),
        ("/use_item 10", "use item failed: this item does nothing in the embedded world"),
        ("/use_item 11", "source slot is empty"),
    ],
)
def test_use_item_failures(line, reason):
    scene = Spawn("cow", (6, 0, 0)), Spawn("cow", (-2, 0, 0)), Fill("stone", (-1, 0, -2), (-1, 3, 2))
    assert playground(*scene, Give("stick", 1, 9), Give("trident", 1, 10)).fail(line) == reason


def test_a_snowball_is_thrown_at_a_target_that_refuses_it():
    player = playground(Spawn("pig", (3, 0, 0)), Give("snowball", 2, 9))
    player.do("/use_item 9 entity 2", "/noop", "/noop", "/noop", "/open_menu self")
    [pig] = player.mobs()
    assert (pig.health, pig.x > 3.9, player.slots(), player.drops) == (10, True, {9: ("snowball", 1)}, [])


def test_a_pearl_teleports_at_a_price():
    player = playground(Give("ender_pearl", 1, 0), Fill("stone", (-2, 0, 8), (2, 4, 8)))
    player.do("/use_item 0", *["/noop"] * 30)
    assert (7 < player.me.z <= 7.7, player.me.y, player.me.health) == (True, 0, 15)


def test_milking_and_shearing():
    player = playground(
        Spawn("cow", (2, 0, 0)), Spawn("sheep", (-2, 0, 0)), Give("bucket", 1, 0), Give("shears", 1, 8)
    )
    player.do("/use_item 0 entity 2", "/use_item 8 entity 3", "/open_menu self")
    assert player.fail("/use_item 8 entity 3") == "item did not accept target"
    assert (player.slots()[0], list(player.lying())) == (("milk_bucket", 1), ["white_wool"])


def test_a_block_is_placed_against_the_face_in_view():
    player = playground(Give("furnace", 1, 8), Fill("stone", (0, 1, 3)))
    player.do("/use_item 8 block 0 1 3")
    assert block_at(player, 0, 1, 2) == "furnace[facing=north,lit=false]"
