"""Tasks are won through array observations and actions alone."""

import math

import gymnasium
import pytest
from support.hands import Hands

import gymcraft
from gymcraft.agents import Planner
from gymcraft.runs import Setup, play


def mine(player, block, drop):
    before, (right, ahead, up) = player.count(drop), player.cells(block)[0]
    player.look_at(right, ahead, up + 0.9)
    assert player.aim == block
    player.press_until(lambda: player.entities("item"), "attack")
    for _ in range(200):
        if player.count(drop) > before:
            return
        _, right, ahead, _ = player.entities("item")[0]
        player.face(player.yaw + math.degrees(math.atan2(right, ahead)))
        player.press(*["forward"] * (math.hypot(right, ahead) > 1))
    raise AssertionError(f"the {drop} was not picked up")


def walk_to_the_middle(player):
    while math.hypot(player["x"], player["z"]) > 0.03:
        player.face(math.degrees(math.atan2(player["x"], -player["z"])))
        player.press("forward")
    player.press(ticks=5)


def test_raw_iron_with_the_milestones_of_the_protocol():
    player = Hands(gymnasium.make("gymcraft/IronMining-v0"))
    for _ in range(3):
        mine(player, "#logs", "#logs")
    for product in ("#planks", "#planks", "#planks", "crafting_table", "stick"):
        player.press(recipe=f"craft {product}")
    walk_to_the_middle(player)
    assert not player.allows("craft wooden_pickaxe")
    player.face(180, 45)
    player.press("use", item="crafting_table")
    player.press(recipe="craft wooden_pickaxe", item="wooden_pickaxe")
    for _ in range(3):
        mine(player, "stone", "cobblestone")
    walk_to_the_middle(player)
    player.press(recipe="craft stone_pickaxe", item="stone_pickaxe")
    mine(player, "iron_ore", "raw_iron")

    protocol = play(gymcraft.make("iron_mining"), Planner(), Setup("iron_mining"))
    assert player.terminated and player.info["success"] and protocol.success
    assert (player.reached, player.earned) == (protocol.milestones, protocol.reward)
    assert player.obs["goal"][5:].tolist() == [1] * 6


def test_a_weak_tool_loses_the_iron():
    player = Hands(gymnasium.make("gymcraft/IronMining-v0", actions="discrete"))
    player.pick("look_down")
    player.pick("attack")
    assert player.terminated and player.info["failure_reason"] == "iron_lost"


def test_parkour_in_the_discrete_set():
    player = Hands(gymnasium.make("gymcraft/ParkourMob-v0", actions="discrete"))
    for _ in range(6):
        player.pick("look_down")
    for _ in range(8):
        for name in ("jump", "noop", "noop", "use", *["noop"] * 8):
            if not player.info["success"]:
                player.pick(name)
    assert player.info["success"]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_goal_points_at_the_target_of_the_protocol(seed):
    target = gymcraft.make("navigate").reset(seed=seed)[1]["goal"]["position"]
    player = Hands(gymnasium.make("gymcraft/Navigate-v0"), seed)
    player.face(45)
    right, ahead, up, distance = player.obs["goal"][:4]
    x, z = -(right + ahead) * math.sqrt(0.5), (ahead - right) * math.sqrt(0.5)
    found = [32 * distance * each for each in (x, up, z)]
    assert found == pytest.approx([target["x"], target["y"] - 64, target["z"]], abs=0.01)


def test_half_a_wall_is_built_from_its_blueprint():
    player = Hands(gymnasium.make("gymcraft/Build-v0", blueprint="wall"))
    for block in ["cobblestone"] * 5 + ["oak_planks"] * 3:
        missing = [cell for cell in player.cells(block, "blueprint") if cell not in player.cells(block)]
        player.look_at(*min(reversed(missing), key=lambda cell: cell[2]))
        player.press("use", item=block)
        player.press()
    assert player.reached == ["begun", "half_built"] and player.earned == pytest.approx(10 * 8 / 15)
