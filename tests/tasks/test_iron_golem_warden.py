import pytest
from support.playground import Player

import gymcraft

IRON = [f"/set_block {cell} iron_block" for cell in ("-2 64 -1", "-2 65 -1", "-2 65 0", "-2 65 -2")]
HEAD = "/set_block -2 66 -1 carved_pumpkin"
NAMES = ("golem_spawned", "golem_healed_at_least_once", "warden_slain")


@pytest.fixture
def player():
    return Player(gymcraft.make("iron_golem_warden"))


def mob(player, name):
    mobs = player.obs["gymcraft:nearby_entities"].entities
    return next(each for each in mobs if each.entity_type == f"minecraft:{name}")


def wait_until(player, is_over):
    for _ in range(250):
        if is_over():
            return
        player.wait(8)
    pytest.fail("it never happened")


def test_the_start(player):
    warden = mob(player, "warden")
    assert (warden.x, warden.y, warden.z, warden.health) == (-3.5, 64, -3.5, 500)
    assert player.info["warden_spawn"] == {"x": -4, "y": 64, "z": -4}
    assert player.info["milestones"] == dict.fromkeys(NAMES, "pending")
    assert (player.info["milestone_failures"], player.info["max_steps"]) == ({}, 256)
    player.do("/open_menu self", "/move_to 4.5 64 0.5 0.3")
    assert player.slots() == {0: ("iron_block", 4), 8: ("carved_pumpkin", 1), 9: ("iron_ingot", 64)}
    assert player.blocks()[6, 65, 0] == "glass"


def test_a_wasted_pumpkin_fails_all_milestones(player):
    player.do(HEAD)
    assert (player.reward, player.terminated, player.info["failure_reason"]) == (0, True, "golem_unspawnable")
    assert player.info["milestones"] == dict.fromkeys(NAMES, "failed")
    assert player.info["milestone_failures"] == dict.fromkeys(NAMES, "golem_unspawnable")


def test_the_warden_kills_an_idle_agent(player):
    player.do("/noop")
    wait_until(player, lambda: player.terminated)
    assert player.info["failure_reason"] == "agent_dead"


def test_a_golem_pays_for_its_birth_and_one_healing_and_falls_without_more(player):
    player.do(*IRON, HEAD)
    assert (player.reward, player.info["stage"]) == (2, "golem_spawned")
    wait_until(player, lambda: mob(player, "iron_golem").health < 100)
    golem = mob(player, "iron_golem")
    assert golem.health == 100 - 22
    player.do(f"/move_to {golem.x} 64 {golem.z} 2.5", f"/use_item 9 entity {golem.entity_id}")
    assert player.reward == 1
    wait_until(player, lambda: player.terminated)
    assert list(player.info["milestones"].values()) == ["achieved", "achieved", "failed"]
    assert player.info["milestone_failures"] == {"warden_slain": "golem_destroyed"}
