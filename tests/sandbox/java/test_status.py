"""What a client knows of its own player."""

import pytest
from support.seen_world import SeenWorld, play


@pytest.fixture
def client(stage, join):
    stage.run("gamerule doMobSpawning false")
    client = join()
    stage.run(f"tp {client.name} 3.5 80 3.5")
    play(stage, client)
    return client.sync()


def run(box, client, *commands):
    for command in commands:
        box.run(f"execute as {client.name} run {command}")
    play(box, client)


def test_health_ends_a_join_and_is_sent_only_when_it_changes(box, join):
    client = join()
    names = [name for name, _ in client.packets]
    assert names.index("update_health") > max(map(names.index, ["position", "map_chunk", "abilities"]))
    assert client.last("experience")["level"] == 0
    box.step(3)
    run(box, client, "damage @s 5")
    assert [list(each.values()) for each in client.received("update_health")] == [[20, 20, 5], [15, 20, 5]]


def test_a_game_mode_brings_its_abilities(box, client):
    for mode, number, flags in [("creative", 1, 13), ("spectator", 3, 7), ("adventure", 2, 0)]:
        run(box, client, f"gamemode {mode}")
        assert client.last("game_state_change")["gameMode"] == number
        assert client.last("abilities")["flags"] == flags


def test_effects_and_armour_change_attributes(box, client):
    run(box, client, "effect give @s speed 1 1", "item replace entity @s armor.chest with diamond_chestplate")
    attributes = SeenWorld(client).player.attributes
    assert attributes == pytest.approx({"movement_speed": 0.14, "armor": 8, "armor_toughness": 2})
    run(box, client, "effect give @s slowness infinite")
    box.step(20)
    effects = [
        (each["effectId"], each["amplifier"], each["duration"]) for each in client.received("entity_effect")
    ]
    assert effects == [(0, 1, 19), (1, 0, -1)]
    assert [each["effectId"] for each in client.received("remove_entity_effect")] == [0]
    assert SeenWorld(client).player.attributes["movement_speed"] == pytest.approx(0.085)


def test_only_its_own_air_is_sent_and_fire_shows(box, client):
    run(box, client, "setblock 3 80 3 fire")
    box.step()
    assert SeenWorld(client).player.metadata["shared_flags"] == 1
    run(box, client, "fill -1 80 -1 4 82 4 barrier", "fill 0 80 0 3 81 3 water")
    box.step(9)
    seen = SeenWorld(client)
    assert seen.player.metadata["shared_flags"] == 0
    assert 289 <= seen.player.metadata["air_supply"] <= 291
    assert "air_supply" not in seen.one("player").metadata


@pytest.mark.parametrize("is_immediate", [False, True])
def test_a_dead_player_respawns_when_the_client_asks(box, client, is_immediate):
    run(box, client, f"gamerule doImmediateRespawn {str(is_immediate).lower()}", "effect give @s speed")
    if is_immediate:
        assert client.last("game_state_change")["gameMode"] == 1
    run(box, client, "kill @s")
    box.step(30)
    assert client.last("update_health")["health"] == 0
    assert client.last("death_combat_event")["playerId"] == client.entity_id
    assert "respawn" not in dict(client.clear())
    client.send("client_command", actionId=0)
    names = [name for name, _ in client.sync().packets]
    order = [names.index(name) for name in ("respawn", "position", "remove_entity_effect", "update_health")]
    assert order == sorted(order)
    assert client.last("update_health")["health"] == 20
    box.run("gamerule doImmediateRespawn false")


def test_whoever_left_while_dead_joins_alive(box, client, join):
    run(box, client, "kill @s")
    client.leave()
    assert [each["health"] for each in join(client.name).received("update_health")] == [20]
