import json
import math

import pytest
from support.game_data import game_file
from support.playground import playground, task_in, void

from gymcraft.tasks.scene import Fill, Scene
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.state.records import MovementInput
from gymcraft.world.tick import advance

SCENES = [
    "walk", "sprint", "jump", "sprint_jump", "fall", "wall", "slab_step", "jump_up_block", "ice",
    "sink_and_swim_up", "ladder", "sneak_edge",
]  # fmt: skip
FLOOR = Fill("stone", (-3, -1, -3), (3, -1, 24))


def trace(placements, keys, origin=(0, 0, 0)):
    """Positions after each tick. The protocol cannot sneak or sprint, so this presses the keys itself."""
    task = task_in(Scene((-4, -14, -4), (4, 14, 26), tuple(placements), origin))
    play = TaskState(task, task.read_options(None))
    play.start(0)
    agent, positions = play.level.body(), []
    for ticks, held in keys:
        for _ in range(ticks):
            agent.keys = MovementInput(
                "forward" in held, 0, "jump" in held, "sneak" in held, "sprint" in held
            )
            advance(play.level, 1)
            positions.append((agent.x, agent.y, agent.z))
    return positions


@pytest.mark.parametrize("name", SCENES)
def test_motion_matches_the_reference_on_every_tick(name):
    scenes = {each["name"]: each for each in json.loads(game_file("player-motion.json").read_bytes())}
    assert sorted(scenes) == sorted(SCENES)
    scene = scenes[name]
    origin = tuple(map(math.floor, scene["start"]))

    def cell(point):
        return tuple(a - b for a, b in zip(point, origin, strict=True))

    fills = [Fill(fill["block"], cell(fill["from"]), cell(fill["to"])) for fill in scene["fill"]]
    ours = trace(fills, [(each["ticks"], each["held"]) for each in scene["keys"]], origin)
    for tick, (position, expected) in enumerate(zip(ours, scene["positions"], strict=True)):
        assert math.dist(position, expected) < 0.001, f"tick {tick}"


@pytest.mark.parametrize(("held", "speed"), [((), 0.2159), (("sprint",), 0.2806), (("sneak",), 0.0648)])
def test_top_speeds(held, speed):
    *_, before, after = trace([FLOOR], [(30, ("forward", *held))])
    assert after[2] - before[2] == pytest.approx(speed, abs=1e-4)


def test_a_jump_peaks_at_a_block_and_a_quarter():
    assert max(y for _, y, _ in trace([FLOOR], [(1, ["jump"]), (12, [])])) == pytest.approx(1.2522, abs=1e-4)


def test_sneaking_stops_at_an_edge_and_walking_does_not():
    ledge = [Fill("stone", (0, -1, 0))]
    assert trace(ledge, [(60, ["forward", "sneak"])])[-1][1] == 0
    assert trace(ledge, [(20, ["forward"])])[-1][1] < -1


def test_one_who_sneaked_under_a_low_roof_stays_crouched():
    roof = Fill("stone_slab[type=top]", (-3, 1, 2), (3, 1, 20))
    assert trace([FLOOR, roof], [(60, ["forward"])])[-1][2] == pytest.approx(1.7)
    *_, before, after = trace([FLOOR, roof], [(60, ["forward", "sneak"]), (30, ["forward"])])
    assert after[2] - before[2] == pytest.approx(0.0648, abs=1e-4)


def test_stairs_are_walked_up_without_jumping():
    steps = [Fill("oak_stairs[facing=south]", (0, rise, 2 + rise)) for rise in range(3)]
    assert trace([FLOOR, *steps, Fill("stone", (0, 2, 5), (0, 2, 20))], [(40, ["forward"])])[-1][1] == 3


def test_a_fence_can_be_neither_jumped_nor_slipped_through():
    fence = Fill("oak_fence", (-3, 0, 2), (3, 0, 2))
    assert trace([FLOOR, fence], [(60, ["forward", "jump"])])[-1][2] == pytest.approx(2.075)
    player = playground(fence)
    player.do("/move_to 1 0 0.5 0")  # between two posts
    player.do("/look_at block 1 1 9", *["/step_move 1 0"] * 30)
    assert player.me.z < 2.4


@pytest.mark.parametrize(
    ("drop", "floor", "health"),
    [
        (3, "stone", 20),
        (4, "stone", 19),
        (10, "stone", 13),
        (13, "red_bed", 16),
        (13, "hay_block", 18),
        (13, "slime_block", 20),
    ],
)
def test_fall_damage(drop, floor, health):
    player = void(Fill(floor, (0, -drop - 1, 0)), depth=30)
    player.wait(30)
    assert player.me.health == health


def test_water_breaks_a_fall():
    player = void(Fill("stone", (0, -26, 0)), Fill("water", (0, -25, 0)), depth=30)
    player.wait(60)
    assert (player.me.health, player.me.y, player.me.in_water) == (20, -25, True)


@pytest.mark.parametrize("placements", [[Fill("stone", (0, -25, 0))], []], ids=["fall", "void"])
def test_death_fails_the_action_and_ends_the_episode(placements):
    player = void(*placements, depth=30)
    player.wait(300)
    assert player.state["description"].endswith("agent entity is dead")
    assert (player.terminated, player.me.alive, player.me.health) == (True, False, 0)
    assert player.fail("/jump") == "agent entity is dead"


def test_the_edge_of_the_world_is_a_wall_that_is_not_reported():
    player = playground(radius=2)
    player.do(*["/step_move 1 0 0 true"] * 40)
    assert player.me.z == pytest.approx(2.7)
    assert set(player.blocks().values()) == {"grass_block"}


def test_a_positive_strafe_goes_left_and_yaw_wraps():
    player = playground()
    player.do("/step_move 0 1")
    assert player.me.x > 0.5  # facing south, east is on the left
    player.do("/step_move 0 0 170", "/step_move 0 0 170")
    assert player.me.yaw == -20
