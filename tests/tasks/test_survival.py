import dataclasses
import time

import gymnasium
import pytest
from support.playground import Player, batch

import gymcraft
from gymcraft.env_server.clock import RealClock
from gymcraft.env_server.environment import Environment
from gymcraft.env_server.local import LocalEnv
from gymcraft.tasks import TEST_SEEDS, TRAIN_SEEDS, Give
from gymcraft.tasks.registry import TASKS
from gymcraft.tasks.task_state import TaskState

TASK = TASKS["survival"]
DIG = [f"/break_block 0 {y} 0" for y in (63, 62, 61, 60)]


def test_the_published_figures_and_the_prompt():
    _, info = gymcraft.make("survival").reset(seed=0)
    assert (info["goal"], len(info["milestones"]), info["max_ticks"]) == ({"achievements": 40}, 40, 36_000)
    assert info["bounds"] == {"min": {"x": -32, "y": -8, "z": -32}, "max": {"x": 31, "y": 87, "z": 31}}
    assert all(name in TASK.prompt for name in info["milestones"]) and "36,000" in TASK.prompt
    assert (range(1000), range(1_000_000, 1_000_100)) == (TRAIN_SEEDS, TEST_SEEDS)
    assert (TASK.tier, TASK.max_ticks, TASK.has_score()) == ("assisted", 36_000, True)


def test_a_step_is_cut_at_the_budget_and_nothing_happens_afterwards():
    env = gymcraft.make("survival")
    env.reset(seed=1, options={"max_ticks": 50})
    observation, _, terminated, truncated, info = env.step(batch(*DIG))
    assert (observation["header"].game_tick, terminated, truncated, info["ticks_left"]) == (
        50,
        False,
        True,
        0,
    )
    assert info["action_state"]["description"].endswith("the ticks have run out")
    env.restore(env.snapshot())
    blocks = env.level.blocks.copy()
    observation, _, _, truncated, _ = env.step(batch(*DIG))
    assert (observation["header"].game_tick, truncated) == (50, True) and (env.level.blocks == blocks).all()


def test_a_step_that_ends_on_the_last_tick_counts():
    env = gymcraft.make("survival")
    env.reset(seed=1, options={"max_ticks": 3})
    assert not env.step(batch("/noop", "/noop"))[3]
    *_, truncated, info = env.step(batch("/noop"))
    assert truncated and info["action_state"]["status"] == "completed"


def test_a_world_in_real_time_stops_at_the_budget_too(monkeypatch):
    env = LocalEnv(Environment(TASK, clock=RealClock()))
    env.reset(seed=1, options={"max_ticks": 30})
    later = time.monotonic() + 10
    monkeypatch.setattr(time, "monotonic", lambda: later)
    observation, _, _, truncated, _ = env.step(batch("/noop"))
    assert (observation["header"].game_tick, truncated) == (30, True)


def test_the_arrays_have_the_same_budget():
    env = gymnasium.make("gymcraft/Survival-v0", max_ticks=50, ticks_per_step=40)
    env.reset(seed=1)
    steps = [env.step([0] * 10) for _ in range(2)]
    assert [(step[3], step[4]["ticks"]) for step in steps] == [(False, 40), (True, 50)]


def test_loot_alone_is_not_smelting_or_mining():
    loot = Give("gold_ingot", 1, 8), Give("iron_ingot", 1, 9), Give("obsidian", 1, 10), Give("coal", 1, 11)

    def scene(options):
        return dataclasses.replace(TASK.scene(options), placements=loot)

    player = Player(gymcraft.make(dataclasses.replace(TASK, scene=scene)))
    player.do("/noop")
    assert [name for name, is_reached in player.info["milestones"].items() if is_reached] == ["collect_coal"]


def test_obsidian_from_a_chest_does_not_count_after_some_is_broken_without_a_drop():
    commands = ["give @s iron_pickaxe", "give @s obsidian", "setblock 1 64 0 obsidian"]
    player = Player(gymcraft.make("survival"), commands=commands)
    player.do("/break_block 1 64 0")
    assert not player.info["milestones"]["collect_obsidian"]


@pytest.mark.parametrize("seed", TRAIN_SEEDS[::100])
def test_a_world_has_what_the_achievements_need(seed):
    state = TaskState(TASK, TASK.read_options(None))
    state.start(seed)
    level = state.level
    for block in ("water", "lava", "coal_ore", "iron_ore", "deepslate_gold_ore", "deepslate_diamond_ore"):
        assert len(level.cells_of(block)) >= 5, block
    assert len(level.cells_of("short_grass") + level.cells_of("fern")) >= 40
    animals = [level.rules.entities[each.type].name for each in level.entities[: level.header.entity_count]]
    assert min(animals.count("minecraft:cow"), animals.count("minecraft:sheep")) >= 3
