import csv
import dataclasses
import math

import pytest
from support.game_data import game_file
from support.playground import ELEVEN, Player, block_at, level_of, playground, short, task_in

import gymcraft
from gymcraft.rules import vanilla
from gymcraft.tasks.scene import Fill, Give, Spawn, meadow
from gymcraft.world import tick


def at_night(*placements, **options):
    player = playground(*placements, **options)
    level_of(player).header.day_time = 18000
    return player


def test_every_mob_lives_and_keeps_its_temper():
    for kind in vanilla().entities:
        if kind.living and short(kind.name) not in ("player", "ender_dragon", "giant"):
            player = at_night(Spawn(kind.name, (5, 0, 0)))
            [mob] = player.mobs()
            assert (mob.health, mob.hostile) == (kind.max_health, kind.category == "monster")
            hurt = player.wait_until(lambda player=player: player.me.health < 20, 400)
            assert hurt == (mob.hostile and (kind.attack_damage > 0 or "creeper" in kind.name)), kind.name


def test_mobs_have_the_size_and_health_that_the_game_reports():
    with game_file("mobs.csv").open(encoding="utf-8") as file:
        rows = {row["entity"]: row for row in csv.DictReader(file)}
    for name in ELEVEN:
        player = playground(Spawn(name, (5, 0, 0)))
        mob = level_of(player).entities[1]
        expected = [float(rows[name][key]) for key in ("width", "height", "eye_height", "max_health")]
        assert [mob.width, mob.height, mob.eye_height, player.mobs()[0].max_health] == pytest.approx(expected)


def test_a_zombie_finds_its_way_round_at_its_own_speed_and_hits_once_a_second():
    player = at_night(Spawn("zombie", (0, 0, 9)), Fill("oak_fence", (-4, 0, 3), (4, 0, 3)))
    places = []
    while player.me.health == 20 and player.tick < 400:
        player.wait(1)
        places.append((player.mobs()[0].x, player.mobs()[0].z))
    assert max(map(math.dist, places, places[1:])) == pytest.approx(0.114, abs=0.003)
    player.wait(19)
    assert player.me.health == 17
    assert player.wait_until(lambda: player.terminated, 400)


def test_a_wall_hides_the_agent():
    player = at_night(
        Spawn("zombie", (5, 0, 0)), Fill("stone", (-1, 0, -1), (1, 2, 1)), Fill("air", (0, 0, 0), (0, 1, 0))
    )
    player.wait(1000)
    assert player.me.health == 20


@pytest.mark.parametrize(
    ("mob", "roofed", "burns"),
    [("zombie", False, True), ("skeleton", False, True), ("zombie", True, False), ("husk", False, False)],
)
def test_the_undead_burn_in_the_sun(mob, roofed, burns):
    roof = [Fill("oak_leaves", (-9, 4, -9), (9, 4, 9))] * roofed
    player = playground(
        Spawn(mob, (5, 0, 0)), Fill("stone", (-1, 0, -1), (1, 2, 1)), Fill("air", (0, 0, 0), (0, 1, 0)), *roof
    )
    player.wait(700)
    assert bool(player.mobs()) != burns


def test_a_skeleton_shoots_from_afar():
    player = at_night(Spawn("skeleton", (9, 0, 0)))
    assert player.wait_until(lambda: player.me.health < 20, 200)
    assert (player.me.health, player.mobs()[0].distance > 7) == (16, True)


def test_a_creeper_blows_up_after_hissing_unless_one_runs():
    player = playground(Spawn("creeper", (3, 0, 0)))
    assert player.wait_until(lambda: not player.mobs(), 60)
    assert player.tick >= 30
    assert player.me.health < 5
    assert block_at(player, 3, -1, 0) == "air"
    runner = playground(Spawn("creeper", (2, 0, 0)), radius=20)
    runner.do("/move_to -19 0 0.5")
    assert (runner.me.health, len(runner.mobs())) == (20, 1)


def test_a_spider_minds_its_own_business_by_day_until_it_is_hit():
    player = playground(Spawn("spider", (2, 0, 0)), radius=3)
    player.wait(300)
    assert player.me.health == 20
    player.attempt("/set_attack_target entity 2", timeout=5)
    assert player.me.health < 20


def test_a_spider_climbs_a_wall_to_its_prey():
    player = at_night(Spawn("spider", (7, 0, 0)), Fill("stone", (-2, 0, -2), (2, 3, 2)))
    level_of(player).body().x, level_of(player).body().y = 2.5, 4
    assert player.wait_until(lambda: player.me.health < 20, 400)


def test_animals_wander_follow_their_food_and_flee_when_hit():
    player = playground(Spawn("cow", (8, 0, 0)), Give("wheat", 1, 8))
    assert player.wait_until(lambda: player.mobs()[0].x != 8.5, 1000)
    player.do("/move_to {0.x} 0 {0.z} 7".format(player.mobs()[0]), "/open_menu self")
    player.do(*player.moves((8, 0, 1)), *["/noop"] * 150)
    assert player.mobs()[0].distance < 3
    [cow] = player.mobs()
    player.do("/attack_once 2")
    assert player.wait_until(
        lambda: math.hypot(player.mobs()[0].x - cow.x, player.mobs()[0].z - cow.z) > 3.5, 100
    )


def test_a_chicken_falls_slowly_and_a_cow_floats():
    player = playground(
        Spawn("chicken", (3, 12, 0)), Spawn("cow", (-4, -3, 0)), Fill("water", (-9, -3, -9), (-2, -1, 9))
    )
    player.wait(40)
    assert player.mobs()[0].y > 5
    player.wait(600)
    assert [mob.health for mob in player.mobs()] == [4, 10]


def test_a_zombie_hunts_a_villager_and_a_golem_hunts_the_zombie():
    hidden = Fill("stone", (-1, 0, -1), (1, 2, 1)), Fill("air", (0, 0, 0), (0, 1, 0))
    player = at_night(*hidden, Spawn("villager", (5, 0, 5)), Spawn("zombie", (5, 0, -3)), radius=6)
    assert player.wait_until(lambda: not player.mobs("villager"), 3000)
    guarded = at_night(
        *hidden, Spawn("iron_golem", (5, 0, 5)), Spawn("zombie", (5, 0, -3)), Spawn("creeper", (-5, 0, 5))
    )
    assert guarded.wait_until(lambda: not guarded.mobs("zombie"), 300)
    guarded.wait(300)
    assert guarded.mobs("creeper")


def test_a_warden_sniffs_the_agent_out_and_booms_through_walls():
    player = playground(
        Spawn("warden", (4, 0, 0)), Fill("bedrock", (-1, 0, -1), (1, 2, 1)), Fill("air", (0, 0, 0), (0, 1, 0))
    )
    assert player.wait_until(lambda: player.me.health < 20, 700)
    assert (player.me.health, player.tick > 400) == (10, True)


@pytest.mark.parametrize(("disabled", "hunts"), [(False, True), (True, False)])
def test_an_agent_that_is_a_mob_follows_its_own_mind_only_between_actions(disabled, hunts):
    player = playground(
        Spawn("husk", (9, 0, 0)),
        Fill("glass", (8, 0, -1), (9, 0, 1)),
        entity_type="iron_golem",
        disable_vanilla_ai=disabled,
    )
    player.wait(12)
    assert player.place == (0.5, 0, 0.5)
    for _ in range(300):
        player.step({"actions": []})
    assert (not player.mobs()) == hunts
    player.do("/noop")


def test_an_agent_that_is_a_creeper_dies_of_its_own_blast():
    player = playground(Spawn("pig", (2, 0, 0)), entity_type="creeper")
    assert player.fail("/set_attack_target entity 2") == "agent entity is dead"
    assert (player.terminated, player.me.entity_type, player.mobs()) == (True, "minecraft:creeper", [])


def wilderness(*placements, time):
    player = playground(*placements, radius=32, height=8)
    header = level_of(player).header
    header.day_time, header.settings.spawning = time, True
    level_of(player).body().health = 1e6
    for _ in range(3):
        player.wait(1000)
    return header.last_entity_id - 1


def test_monsters_spawn_in_the_dark_and_torches_stop_them():
    torches = [Fill("torch", (x, 0, z)) for x in range(-30, 31, 12) for z in range(-30, 31, 12)]
    assert wilderness(time=18000) >= 6
    assert (
        wilderness(
            Fill("stone", (-32, 4, -32), (32, 4, 32)),
            *torches,
            Fill("glass", (-32, 5, -32), (32, 5, 32)),
            time=18000,
        )
        == 0
    )
    assert wilderness(Fill("stone", (-32, 4, -32), (32, 4, 32)), time=1000) >= 6
    assert wilderness(time=1000) == 0


def test_the_day_passes_and_the_weather_turns():
    player = playground(radius=2)
    header, seen = level_of(player).header, set()
    header.settings.daylight_cycle = header.settings.weather_cycle = True
    level_of(player).body().health = 1e6
    for _ in range(500):
        tick.advance(level_of(player), 6000)
        header.event_count = 0
        player.wait(1)
        seen.add((player.obs["gymcraft:world"].raining, player.obs["gymcraft:world"].thundering))
    assert seen == {(False, False), (True, False), (True, True)}
    assert header.day_time == player.tick


def test_a_calm_world_runs_the_same_with_and_without_life(monkeypatch):
    def snapshot():
        scene = dataclasses.replace(meadow(9, 9, Fill("oak_log", (2, 0, 0), (2, 2, 0))), origin=(0, 0, 0))
        player = Player(gymcraft.make(task_in(scene)))
        player.do(
            "/break_block 2 1 0",
            "/break_block 2 0 0",
            "/pick_up_item 2",
            "/jump",
            "/move_to -7 0 5",
            "/drop_item 0",
        )
        return player.env.snapshot()

    calm = snapshot()
    monkeypatch.setattr(tick, "_advance_physics_only", tick.advance_full)
    assert snapshot() == calm
