"""What Gymnasium and its users expect of every id."""

import copy
import json
import multiprocessing
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support.hands import IDS, Hands, assert_same, yard

import gymcraft
from gymcraft.tasks import Fill, goal, register
from gymcraft.tasks.registry import TASKS, find_task

PROJECT = Path(__file__).parents[2]


def wander(env, steps, seed=0):
    env.action_space.seed(seed)
    return [env.step(env.action_space.sample()) for _ in range(steps)]


def test_every_task_has_an_id():
    assert {gymnasium.spec(name).kwargs["task"] for name in IDS} >= {
        "obtain_diamond",
        "iron_mining",
        "chop_tree",
    }
    assert "gymcraft/ObtainDiamond-v0" in IDS and len(IDS) == 14


@pytest.mark.parametrize(
    "options", [{}, {"actions": "discrete", "pixels": True, "depth": True, "dense_reward": True}]
)
@pytest.mark.parametrize("env_id", IDS)
def test_check_env_has_nothing_to_say(env_id, options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*Build-v0 is out of date")
        env = gymnasium.make(env_id, **options)
        check_env(env.unwrapped)
        env.reset(seed=1)
        assert all(obs in env.observation_space for obs, *_ in wander(env, 100))


def test_the_spaces_of_an_id_stay_as_they_are():
    """A trained policy depends on every number. A change here needs a new version of the task."""
    found = {}
    for env_id in IDS:
        env = gymnasium.make(env_id, actions="discrete").unwrapped
        lists = {**env.vocabulary._asdict(), "actions": env.action_names, "goal": env.milestone_names}
        found[env_id] = {name: ", ".join(names) for name, names in lists.items()}
    assert found == json.loads((PROJECT / "tests/samples/spaces-v0.json").read_text("utf-8"))


def test_ids_come_with_the_import_and_without_numba():
    program = """
import sys, gymcraft, gymnasium
assert gymnasium.spec('gymcraft/Fight-v0') and 'numba' not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_renderer_is_not_loaded_unless_asked_for():
    program = """
import sys, gymnasium
env = gymnasium.make('gymcraft:gymcraft/Fight-v0')
env.reset(), env.step(env.action_space.sample())
assert env.unwrapped.render() is None and 'gymcraft.world.render' not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_seeds_give_the_worlds_of_the_protocol_also_after_the_first():
    protocol, env = gymcraft.make("iron_mining"), gymnasium.make("gymcraft/IronMining-v0", shuffle=True)
    for seed in (7, None, None):
        ore = protocol.reset(seed=seed, options={"shuffle": True})[1]["iron_ore_position"]
        assert Hands(env, seed).cells("iron_ore") == [(-ore["x"], ore["z"], 0)]


def test_build_has_an_id_for_the_fixed_blueprints_and_one_for_the_generated():
    def blueprints(env_id):
        envs = gymnasium.make_vec(env_id, 30, size=32, view_radius=5)
        return envs.reset(seed=0)[0]["blueprint"]

    with pytest.warns(DeprecationWarning, match="out of date"):
        assert len(np.unique(blueprints("gymcraft/Build-v0"), axis=0)) == 5
    protocol = gymcraft.make("build")
    for seed, view in enumerate(blueprints("gymcraft/Build-v1")):
        cells = protocol.reset(seed=seed, options={"size": 32})[1]["goal"]["blueprint"]
        expected = {(5 - each["x"], 5 + each["z"], each["y"] - 61) for each in cells}
        assert set(map(tuple, np.argwhere(view > 1).tolist())) == expected


def test_the_seed_in_the_info_replays_an_episode():
    env = gymnasium.make("gymcraft/ChopTree-v0")
    first, other = env.reset(), gymnasium.make("gymcraft/ChopTree-v0").reset()
    assert first[1]["seed"] != other[1]["seed"]
    assert_same(first, env.reset(seed=first[1]["seed"]))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("env_id", ["gymcraft/Build-v1", "gymcraft/Fight-v0", "gymcraft/ObtainDiamond-v0"])
def test_a_copy_goes_on_as_the_original(env_id, copied):
    env = copied(gymnasium.make(env_id, pixels=True, dense_reward=True, break_speed=20))
    env.reset(seed=3)
    wander(env, 150)
    twin = copied(env)
    assert_same(env.unwrapped.action_masks(), twin.unwrapped.action_masks())
    assert_same(wander(env, 150, 1), wander(twin, 150, 1))
    assert_same(env.reset(), twin.reset())


@pytest.fixture
def torches():
    task = register(find_task(PROJECT / "examples/make_torches.py"))
    yield "gymcraft/MakeTorches-v0"
    del TASKS[task.name], gymnasium.registry["gymcraft/MakeTorches-v0"]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "context", [m for m in ("fork", "spawn") if m in multiprocessing.get_all_start_methods()]
)
def test_async_envs_equal_the_native_batch_also_for_a_users_task(context, torches):
    native = gymnasium.make_vec(torches, 2, threads=2, max_ticks=20)
    start = native.reset(seed=5)
    spread = gymnasium.make_vec(torches, 2, "async", {"context": context}, max_ticks=20)
    try:
        assert_same(start, spread.reset(seed=5))
        assert_same(wander(native, 50), wander(spread, 50))
    finally:
        spread.close()
    assert "craft torch" in pickle.loads(pickle.dumps(native)).vocabulary.recipes


@pytest.mark.parametrize(
    "options, steps", [({"max_ticks": 10, "ticks_per_step": 4}, 3), ({"max_steps": 5}, 5)]
)
def test_limits_truncate(options, steps):
    env = gymnasium.make("gymcraft/SimpleMob-v0", **options)
    env.reset(seed=0)
    played = wander(env, steps)
    assert [step[3] for step in played] == [False] * (steps - 1) + [True]
    assert played[-1][0]["goal"][4] == 1 and played[-1][4]["ticks"] == options.get("max_ticks", steps)


def test_a_dig_that_is_held_ends_with_the_episode():
    player = yard(Fill("obsidian", (0, 1, 2)), actions="discrete", max_ticks=100)
    player.pick("attack")
    assert player.truncated and player.info["ticks"] == 100


def test_dense_reward_pays_for_coming_nearer_and_takes_it_back():
    won = (goal.success("there", 10, goal.distance((0, 0, 8)) < 1),)
    sparse, dense = yard(goal=won), yard(goal=won, dense_reward=True)
    for player in (sparse, dense):
        player.press("forward", ticks=20)
    assert sparse.earned == 0 and dense.earned == pytest.approx(
        0.1 * (8 - 32 * dense.obs["goal"][3]), abs=1e-5
    )
    dense.press("back", ticks=20)
    dense.press(ticks=20)
    assert dense.earned == pytest.approx(0, abs=1e-3)


def test_dense_reward_pays_once_for_an_item():
    won = (goal.success("all", 10, goal.holds("oak_log") >= 5),)
    player = yard(
        Fill("oak_log", (0, 1, 1)), Fill("stone", (0, 0, 2), (0, 2, 2)), goal=won, dense_reward=True
    )
    for _ in range(2):
        player.press_until(lambda: player.aim == "stone", "attack")
        player.press_until(lambda: player.count("oak_log"))
        player.press("use")
    assert player.earned == pytest.approx(0.1)


def test_a_vocabulary_of_ones_own():
    player = yard(
        Fill("birch_log", (0, 0, 1)), Fill("oak_log", (0, 0, 2)), blocks=[" Minecraft:Oak_Log", "#logs"]
    )
    assert player.names.vocabulary.blocks == ("other", "air", "oak_log", "#logs")
    assert player.obs["blocks"][4, 4:7, 2:4].tolist() == [[0, 1], [0, 3], [0, 2]]


def test_pictures_come_in_the_sizes_that_were_asked_for():
    options = {"pixels": True, "depth": True, "picture_size": (30, 40), "render_size": 50}
    player = yard(Fill("stone", (-9, 0, 3), (9, 9, 3)), render_mode="rgb_array", **options)
    assert player.obs["pixels"].shape == (30, 40, 3) and player.env.render().shape == (50, 50, 3)
    assert player.obs["depth"][:15] == pytest.approx(2.5, abs=0.01)
    above = yard(Fill("stone", (-9, 0, 3), (9, 9, 3)), render_mode="rgb_array", camera="overview", **options)
    assert not np.array_equal(above.env.render(), player.env.render())


@pytest.mark.parametrize(
    "options, message",
    [
        ({"tick_per_step": 2}, "did you mean 'ticks_per_step'"),
        ({"ticks_per_step": 0}, "from 1 to 1200"),
        ({"actions": "discret"}, "did you mean 'discrete'"),
        ({"break_speed": float("nan")}, "break_speed"),
        ({"pixels": 64}, "true or false"),
        ({"picture_size": (4, 64)}, "from 8 to 2048"),
        ({"items": "stick"}, "list of names"),
        ({"blocks": ["stome"]}, "did you mean 'stone'"),
        ({"recipes": ["stick"]}, "'craft ITEM' or 'smelt ITEM'"),
        ({"recipes": ["smelt stick"]}, "no way to smelt stick"),
        ({"item": "dimond"}, "did you mean 'diamond'"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(gymcraft.BadInputError, match=message):
        gymnasium.make("gymcraft/Obtain-v0", **options)


@pytest.mark.parametrize(
    "action, message",
    [
        ([0] * 9, "shape"),
        ([0.5] * 10, "whole"),
        ([0] * 9 + [99], "recipe runs from 0 to"),
        ([-1] * 10, "not -1"),
        (None, "shape"),
    ],
)
def test_a_wrong_action_is_named_and_changes_nothing(action, message):
    player = yard()
    with pytest.raises(gymcraft.BadInputError, match=message):
        player.act(action)
    player.press()
    assert player.info["ticks"] == 1


def test_reset_refuses_what_would_change_the_spaces():
    with pytest.raises(gymcraft.BadInputError, match=r"give it to gymnasium\.make"):
        gymnasium.make("gymcraft/Obtain-v0").reset(options={"item": "bucket"})
