import copy
import multiprocessing
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from support.hands import IDS, assert_same

import gymcraft

WORLDS = 5


def compare(ours, theirs):
    """Where `_key` is false, Gymnasium leaves a filler that means nothing."""
    *ours, our_infos = ours
    *theirs, their_infos = theirs
    assert_same(ours, theirs)
    assert_same(present(our_infos), present(their_infos))


def present(infos):
    return {
        key: present(value) if isinstance(value, dict) else (infos["_" + key], value[infos["_" + key]])
        for key, value in infos.items()
        if not key.startswith("_")
    }


def race(env_id, mode, threads, steps, **options):
    """Against Gymnasium's own loop over single envs. Returns how many episodes ended."""
    native = gymnasium.make_vec(env_id, WORLDS, threads=threads, autoreset_mode=mode, **options)
    singles = gymnasium.make_vec(env_id, WORLDS, "sync", {"autoreset_mode": mode}, **options)
    assert (native.observation_space, native.action_space) == (
        singles.observation_space,
        singles.action_space,
    )
    compare(native.reset(seed=11), singles.reset(seed=11))
    native.action_space.seed(0)
    endings = 0
    for _ in range(steps):
        actions = native.action_space.sample()
        step = native.step(actions)
        compare(step, singles.step(actions))
        ended = step[2] | step[3]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            compare(*(envs.reset(options={"reset_mask": ended}) for envs in (native, singles)))
    native.close()
    return endings


@pytest.mark.parametrize("env_id", IDS)
def test_a_batch_equals_single_envs(env_id):
    assert race(env_id, AutoresetMode.NEXT_STEP, 2, 40, max_ticks=60, ticks_per_step=4) >= 2 * WORLDS


@pytest.mark.parametrize("threads", [1, 2, 3, 5])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_in_every_mode_and_on_any_threads(mode, threads):
    """Held digs make the episodes end at different steps."""
    options = {
        "actions": "discrete",
        "max_ticks": 50,
        "dense_reward": True,
        "pixels": True,
        "picture_size": 16,
    }
    assert race("gymcraft/ObtainDiamond-v0", mode, threads, 100, **options) >= WORLDS


@pytest.mark.parametrize(
    "env_id", ["gymcraft/ObtainDiamond-v0", "gymcraft/SimpleMob-v0", "gymcraft/Build-v1"]
)
def test_what_is_kept_between_steps_never_goes_stale(env_id):
    """A copy has kept nothing, so it observes everything afresh."""
    envs = gymnasium.make_vec(
        env_id, 2, break_speed=100, ticks_per_step=3, view_radius=2, depth=True, picture_size=16
    )
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for step in range(300):
        actions = envs.action_space.sample()
        if step % 20 == 19:
            assert_same(copy.deepcopy(envs).step(actions), envs.step(actions))
        else:
            envs.step(actions)


def test_a_large_batch_equals_one_on_more_threads():
    """The first is large enough for its thread to prefetch."""
    batches = [
        gymnasium.make_vec("gymcraft/Fight-v0", 300, threads=threads, max_ticks=8) for threads in (1, 3)
    ]
    assert_same(*(envs.reset(seed=0) for envs in batches))
    batches[0].action_space.seed(0)
    for _ in range(12):
        actions = batches[0].action_space.sample()
        assert_same(*(envs.step(actions) for envs in batches))


def test_arrays_are_overwritten_only_on_request():
    safe, quick = (gymnasium.make_vec("gymcraft/Fight-v0", 2, copy=copy) for copy in (True, False))
    for envs, overwrites in ((safe, False), (quick, True)):
        envs.reset(seed=0)
        first = envs.step(np.ones((2, 10), int) * [1, 1, 1, 1, 1, 1, 1, 1, 1, 0])
        before = {name: array.copy() for name, array in first[0].items()}
        envs.step(np.zeros((2, 10), int))
        assert np.array_equal(first[0]["self"], before["self"]) != overwrites
        assert first[0]["blocks"].flags.writeable != overwrites and first[4]["ticks"].tolist() == [1, 1]


def scribble(result):
    for each in result.values() if isinstance(result, dict) else result:
        if isinstance(each, dict):
            scribble(each)
        else:
            each[...] = 1


def test_what_a_call_returns_belongs_to_the_caller():
    """Later calls neither change it nor depend on it."""
    reader, writer = (gymnasium.make_vec("gymcraft/Build-v1", 3, threads=2, max_ticks=7) for _ in range(2))
    reader.action_space.seed(0)
    kept = []
    for number in range(30):
        actions, chosen = reader.action_space.sample(), {"reset_mask": np.array([False, True, False])}
        if number % 10 == 0:
            results = [envs.reset(seed=0, options=chosen if number else None) for envs in (reader, writer)]
        else:
            results = [envs.step(actions) for envs in (reader, writer)]
        kept.append((results[0], copy.deepcopy(results[1])))
        scribble(results[1])
    for read, expected in kept:
        assert_same(read, expected)


def test_gymnasiums_wrappers_take_it():
    def play(*wrappers):
        envs = gymnasium.make_vec(
            "gymcraft/ChopTree-v0", 3, max_episode_steps=4, render_mode="rgb_array", render_size=16
        )
        for wrapper in ("FlattenObservation", "NormalizeReward", *wrappers):
            envs = getattr(gymnasium.wrappers.vector, wrapper)(envs)
        envs.reset(seed=[4, 4, None])
        infos = [envs.step(envs.action_space.sample())[-1] for _ in range(4)]
        assert [frame.shape for frame in envs.render()] == [(16, 16, 3)] * 3
        return infos[-1]

    # Apart, since in older versions of Gymnasium the second cannot read what the first adds.
    assert play("RecordEpisodeStatistics")["episode"]["l"].tolist() == [4] * 3
    assert [info["milestones"]["logs"] for info in play("DictInfoToList")] == [False] * 3


def test_close_leaves_no_thread():
    before = set(threading.enumerate())
    envs = gymnasium.make_vec("gymcraft/IronMining-v0", 4, threads=4)
    envs.reset()
    assert set(threading.enumerate()) - before
    envs.close()
    assert not set(threading.enumerate()) - before


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
def test_a_forked_child_goes_on_with_threads_of_its_own():
    envs = gymnasium.make_vec("gymcraft/IronMining-v0", 4, threads=2)
    envs.reset()
    child = multiprocessing.get_context("fork").Process(target=envs.reset, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_mistakes_are_named():
    envs = gymnasium.make_vec("gymcraft/IronMining-v0", 2, autoreset_mode="disabled", max_ticks=1)
    actions = np.zeros((2, 10), int)
    with pytest.raises(ResetNeeded):
        envs.step(actions)
    for arguments in ({"seed": [1]}, {"seed": -1}, {"seed": "ab"}, {"options": {"shuffle": True}}):
        with pytest.raises(gymcraft.BadInputError):
            envs.reset(**arguments)
    envs.reset()
    with pytest.raises(gymcraft.BadInputError, match=r"shape \(2, 10\)"):
        envs.step(actions[0])
    envs.step(actions)
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step(actions)
    with pytest.raises(gymcraft.BadInputError, match="num_envs"):
        gymnasium.make_vec("gymcraft/IronMining-v0", 0)


@pytest.mark.parametrize("options", [{"size": 256}, {"pixels": True, "depth": True, "picture_size": 2048}])
def test_a_batch_that_memory_cannot_hold_is_refused(options):
    with pytest.raises(gymcraft.BadInputError, match=r"need over .* GB of memory"):
        gymnasium.make_vec("gymcraft/ChopTree-v0", 65_536, **options)
