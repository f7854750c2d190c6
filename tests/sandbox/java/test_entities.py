"""What a client sees of other players, mobs and objects."""

import pytest
from support.seen_world import SeenWorld, entries, play

from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.rules import vanilla


@pytest.fixture
def enter(stage, join):
    """Makes clients who stand on the stage, far from Steve's reach."""
    for command in ["gamerule doMobSpawning false", "time set midnight", "tp Steve -5.5 80 -5.5"]:
        stage.run(command)
    stage.step()
    stage.run("kill @e[type=item]")

    def enter(x=0.5, z=0.5, **options):
        client = join(**options)
        stage.run(f"tp {client.name} {x} 80 {z} 0 0")
        play(stage, client, ticks=2)
        return client

    return enter


def position_of(box, selector):
    text = box.run(f"data get entity {selector} Pos").reply.split("[")[1].strip("]")
    return [float(each.strip(" d")) for each in text.split(",")]


def test_the_list_has_all_players_with_their_game_modes(box, enter):
    first = enter()
    robin = box.join("Robin")
    second = enter(2.5)
    box.run("gamemode creative Robin")
    box.step()
    modes = {"Steve": 0, "Robin": 1, first.name: 0, second.name: 0}
    for client in (first, second):
        seen = SeenWorld(client)
        assert seen.modes == {str(offline_uuid(name)): mode for name, mode in modes.items()}
        assert {each.uuid for each in seen.all("player")} == {*seen.modes} - {str(offline_uuid(client.name))}
    robin.leave()
    second.leave()
    while second.name in box.run("list").reply:
        first.sync()
    box.step()
    assert len(SeenWorld(first).modes) == 2
    assert [each.uuid for each in SeenWorld(first).all("player")] == [str(offline_uuid("Steve"))]


def test_every_type_of_entity_spawns_with_metadata_that_the_client_accepts(box, enter):
    client = enter()
    box.run(f"gamemode spectator {client.name}")
    names = {each.name.removeprefix("minecraft:") for each in vanilla().entities}
    names -= {"player", "fishing_bobber", "lightning_bolt"}
    for name in sorted(names):
        box.run(f'summon {name} 3 80 3 {{NoAI:1b,Invulnerable:1b,CustomName:\'"Tom"\',Item:{{id:"stone"}}}}')
    box.step()
    named = {each.type for each in SeenWorld(client).entities.values() if each.metadata["custom_name"]}
    assert named == names - {"marker"}


def test_changes_of_metadata_and_equipment_are_sent_once(box, enter):
    client = enter()
    for name, z in [("sheep", -2), ("creeper", 0), ("zombie", 2)]:
        box.run(f"summon {name} 4 80 {z} {{NoAI:1b}}")
    box.run('summon item -4 80 4 {Item:{id:"apple",count:3}}')
    box.step()
    assert SeenWorld(client).one("sheep").metadata["wool"] == 0
    for command in [
        "data merge entity @n[type=sheep] {Sheared:1b,Age:-999}",
        "data merge entity @n[type=creeper] {powered:1b,Health:7f}",
        "data merge entity @n[type=item] {CustomName:'\"Lunch\"'}",
        "item replace entity @n[type=zombie] armor.head with iron_helmet",
        "item replace entity Steve weapon.offhand with shield",
        "effect give @n[type=sheep] invisibility",
    ]:
        box.run(command)
    box.step()
    seen, items = SeenWorld(client), vanilla().items
    sheep, creeper, drop = (seen.one(name).metadata for name in ("sheep", "creeper", "item"))
    assert (sheep["wool"], sheep["baby"], sheep["shared_flags"]) == (16, True, 32)
    assert (creeper["is_powered"], creeper["health"], creeper["swell_dir"]) == (True, 7, -1)
    assert (drop["item"]["itemId"], drop["item"]["itemCount"]) == (items["apple"].id, 3)
    assert "Lunch" in str(drop["custom_name"])
    assert seen.one("zombie").equipment == {5: items["iron_helmet"].id}
    assert seen.one("player").equipment == {1: items["shield"].id}
    box.run("clear Steve")
    box.step(6)
    client.clear()
    box.step(9)
    assert [name for name, _ in client.clear() if "entity" in name] == []


def test_moves_do_not_drift_and_come_at_the_games_rate(box, enter):
    early = enter()
    box.run("summon cow 3.123 80 3.456 {NoAI:1b}")
    box.step()
    for step in range(90):
        box.run(f"execute as @n[type=cow] at @s run tp @s ~-0.03013 ~ ~0.00011 {step * 3} 0")
        box.step()
        if step == 40:
            late = enter(-3.5)
    box.step(3)
    for client in (early, late):
        cow = SeenWorld(client).one("cow")
        assert cow.position == pytest.approx(position_of(box, "@n[type=cow]"), abs=1 / 4096)
        assert cow.yaw % 256 == cow.head_yaw % 256 == 267 * 256 // 360
    assert (
        25 <= len([each for each in early.received("entity_move_look") if each["entityId"] == cow.id]) <= 32
    )
    box.run(f"tp {late.name} 5.5 80 5.5")  # too far for a relative move
    box.step(3)
    assert SeenWorld(early).entities[late.entity_id].position == [5.5, 80, 5.5]


def test_entities_come_and_go_with_the_view_distance(start, join):
    box = start(size=48)
    near, far = join(on=box, view_distance=2), join(on=box, view_distance=4)
    box.run("gamemode spectator @a")
    box.run("summon pig 18 80 0 {NoAI:1b,Tags:[mine],CustomName:'\"Tom\"'}")
    for x, expected in [(0, [1, 1]), (-20, [0, 1]), (-10, [1, 1])]:
        box.run(f"tp @a {x} 80 0")
        play(box, near, far)
        pigs = [SeenWorld(client).all("pig") for client in (near, far)]
        assert [sum(bool(pig.metadata["custom_name"]) for pig in each) for each in pigs] == expected


def test_players_see_each_other_move_sneak_and_swing_but_no_spectator(box, enter):
    actor, viewer = enter(), enter(3.5)
    actor.send("position_look", x=0.75, y=80, z=0.5, yaw=90, pitch=45, onGround=True)
    actor.send("entity_action", entityId=actor.entity_id, actionId=0, jumpBoost=0)
    actor.send("arm_animation", hand=1)
    play(box, actor, ticks=2)
    seen = SeenWorld(viewer).entities[actor.entity_id]
    assert (seen.position, seen.yaw, seen.head_yaw) == ([0.75, 80, 0.5], 64, 64)
    assert (seen.metadata["shared_flags"], seen.metadata["pose"]) == (2, 5)
    assert viewer.received("animation") == [{"entityId": actor.entity_id, "animation": 3}]
    assert actor.received("animation") == []
    for command, is_seen in [(f"spectator {actor.name}", False), (f"spectator {viewer.name}", True)]:
        box.run(f"gamemode {command}")
        box.step()
        assert (actor.entity_id in SeenWorld(viewer).entities) == is_seen


def test_a_mob_swings_is_hurt_and_falls_over_before_it_is_removed(box, enter):
    client = enter()
    box.run("summon zombie 0.5 80 1.5")
    box.step(15)
    zombie, hit = SeenWorld(client).one("zombie"), client.last("damage_event")
    assert (hit["entityId"], hit["sourceCauseId"]) == (client.entity_id, zombie.id + 1)
    assert entries(client, "damage_type")[hit["sourceTypeId"]] == "minecraft:mob_attack"
    assert client.last("animation") == {"entityId": zombie.id, "animation": 0}
    box.run(f"damage @n[type=zombie] 99 player_attack by {client.name}")
    box.step(19)
    assert client.last("damage_event")["entityId"] == zombie.id
    corpse = SeenWorld(client).one("zombie")
    assert (corpse.metadata["health"], corpse.statuses) == (0, [3])
    box.step(2)
    assert SeenWorld(client).all("zombie") == []


def test_a_pickup_names_who_got_how_many(box, enter):
    full, other = enter(), enter(4.5)
    box.run(f"give {full.name} apple {36 * 64 - 2}")
    box.run("kill @e[type=item]")
    box.run('summon item 0.5 80 0.5 {Item:{id:"apple",count:5}}')
    box.run('summon item 0.5 80 0.5 {Item:{id:"apple",count:1}}')
    box.step(45)  # the rest merges, which is no pickup
    for client in (full, other):
        pickups = client.received("collect")
        assert {each["collectorEntityId"] for each in pickups} == {full.entity_id}
        assert sum(each["pickupItemCount"] for each in pickups) == 2
    drop = SeenWorld(other).one("item")
    assert drop.metadata["item"]["itemCount"] == 4
    box.run("tp @e[type=item] 4.5 80 0.5")
    box.step()
    assert list(full.last("collect").values()) == [drop.id, other.entity_id, 4]
    assert SeenWorld(full).all("item") == []


def test_a_skeletons_arrow_flies_towards_its_target(box, enter):
    client = enter(-5.5)
    box.run("summon skeleton 5.5 80 0.5")
    for _ in range(30):
        box.step()
        if arrows := SeenWorld(client).all("arrow"):
            break
    assert arrows[0].velocity["x"] < -10_000
    assert arrows[0].yaw == pytest.approx(-64, abs=8)
    assert not arrows[0].metadata["no_gravity"]


def test_creepers_and_tnt_explode_but_not_when_they_are_killed(box, enter):
    client = enter()
    box.run(f"effect give {client.name} resistance infinite 9")
    box.run("gamemode creative Steve")
    box.run("gamerule mobGriefing false")
    for command in ["summon tnt 3 80 3", "kill @e[type=tnt]", "summon creeper 0.5 80 2.5"]:
        box.run(command)
        box.step(20)
    assert SeenWorld(client).one("creeper").metadata["swell_dir"] == 1
    assert client.received("explosion") == []
    box.step(30)
    assert [each["radius"] for each in client.received("explosion")] == [3]
    box.run("summon tnt 5 80 5")
    box.step()
    assert SeenWorld(client).one("tnt").metadata["fuse"] == 79
    box.step(80)
    assert [each["radius"] for each in client.received("explosion")] == [3, 4]
    box.run("summon lightning_bolt 5 90 5")
    box.step()
    assert SeenWorld(client).all("tnt") == []
    assert SeenWorld(client).one("lightning_bolt").position == [5.5, 90, 5.5]
    box.run("gamemode survival Steve")


@pytest.mark.parametrize("ticks", [0, 1, 25])
def test_others_see_a_player_die_and_come_back(box, enter, ticks):
    victim, viewer = enter(), enter(3.5)
    box.run(f"spawnpoint {victim.name} -3 80 3")
    box.run(f"kill {victim.name}")
    box.step(ticks)
    assert (victim.entity_id in SeenWorld(viewer).entities) == (ticks < 20)
    victim.send("client_command", actionId=0)
    play(box, victim)
    assert {"entityId": victim.entity_id, "entityStatus": 3} in viewer.received("entity_status")
    seen = SeenWorld(viewer).entities[victim.entity_id]
    assert (seen.position, seen.metadata["health"], seen.statuses) == ([-2.5, 80, 3.5], 20, [])
    assert viewer.entity_id in SeenWorld(victim).entities


def test_a_raised_shield_and_sleep_show_to_the_player_and_to_others(box, enter):
    actor, viewer = enter(), enter(3.5)

    def seen(key):
        play(box, actor, ticks=2)
        both = SeenWorld(actor).player, SeenWorld(viewer).entities[actor.entity_id]
        assert both[0].metadata[key] == both[1].metadata[key]
        return both[0].metadata[key]

    box.run(f"item replace entity {actor.name} weapon.offhand with shield")
    actor.send("use_item", hand=1, sequence=0, rotation={"x": 0, "y": 0})
    assert seen("living_entity_flags") == 3
    box.run("setblock 0 80 1 red_bed[facing=south,part=foot]")
    box.run("setblock 0 80 2 red_bed[facing=south,part=head]")
    head = {"x": 0, "y": 80, "z": 2}
    actor.send("block_dig", status=5, location=head, face=0, sequence=0)
    assert seen("living_entity_flags") == 0
    cursor = {"cursorX": 0.5, "cursorY": 0.5, "cursorZ": 0.5}
    actor.send("block_place", hand=0, location=head, direction=1, insideBlock=False, sequence=0, **cursor)
    assert (seen("sleeping_pos"), seen("pose")) == (head, 2)
    assert SeenWorld(viewer).entities[actor.entity_id].position == [0.5, 80.6875, 2.5]
    teleports = len(actor.received("position"))
    actor.send("entity_action", entityId=actor.entity_id, actionId=2, jumpBoost=0)
    assert (seen("sleeping_pos"), seen("pose")) == (None, 0)
    assert (
        actor.last("animation") == viewer.last("animation") == {"entityId": actor.entity_id, "animation": 2}
    )
    assert len(actor.received("position")) == teleports + 1
    assert SeenWorld(viewer).entities[actor.entity_id].position == [0.5, 80, 0.5]
