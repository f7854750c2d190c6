"""The option `seeds`, and the vector env's `call`, `get_attr` and `set_attr`."""

import pickle

import gymnasium
import numpy as np
import pytest
from support.hands import assert_same

import gymcraft
from gymcraft.arrays import ArrayEnv

ARENA = "gymcraft/IronMining-v0"


def seeds_played(envs, episodes, **reset):
    """A row for each world. Every episode lasts one step."""
    rows = [envs.reset(**reset)[1]["seed"]]
    while len(rows) < episodes:
        _, _, _, truncated, infos = envs.step(np.zeros(envs.action_space.shape, int))
        if not truncated.any() or "final_info" in infos:
            rows.append(infos["seed"])
    return np.transpose(rows).tolist()


@pytest.mark.parametrize(("threads", "mode"), [(1, "NextStep"), (3, "NextStep"), (2, "SameStep")])
def test_the_worlds_take_the_seeds_in_turn(threads, mode):
    envs = gymnasium.make_vec(
        ARENA, 3, seeds=[70, 5, 9, 12, 40], max_steps=1, threads=threads, autoreset_mode=mode
    )
    assert seeds_played(envs, 3, seed=0) == [[70, 12, 5], [5, 40, 9], [9, 70, 12]]
    assert seeds_played(envs, 2, seed=12) == [[12, 5], [40, 9], [70, 12]]
    assert seeds_played(envs, 1, seed=[9, 9, 6]) == [[9], [9], [5]]


def test_without_a_seed_a_batch_still_plays_each_seed_once_a_round():
    envs = gymnasium.make_vec(ARENA, 4, seeds=range(500, 512), max_steps=1)
    assert sorted(np.ravel(seeds_played(envs, 3))) == list(range(500, 512))


def test_a_single_env_stays_in_its_seeds_also_after_a_copy():
    env = gymnasium.make(ARENA, shuffle=True, seeds={8, 3, 2**40})
    assert [env.reset(seed=3)[1]["seed"], env.reset()[1]["seed"]] == [3, 8]
    twin = pickle.loads(pickle.dumps(env))
    assert_same(twin.reset(), gymnasium.make(ARENA, shuffle=True).reset(seed=2**40))
    assert twin.reset()[1]["seed"] == 3


@pytest.mark.parametrize("seeds", [[], range(0), 5, "12", [1, -1], [1.5], [True], range(-2, 2), iter([1])])
def test_bad_seeds_are_refused(seeds):
    with pytest.raises(gymcraft.BadInputError, match="seeds must be a range or a list"):
        ArrayEnv("iron_mining", seeds=seeds)


def test_calls_answer_as_in_gymnasiums_own_vector_env():
    native, singles = (
        gymnasium.make_vec(ARENA, 2, mode, actions="discrete") for mode in ("vector_entry_point", "sync")
    )
    for envs in (native, singles):
        envs.reset(seed=0)
        envs.set_attr("level", [3, 4])
        envs.set_attr("note", "same")
    for name in ("action_masks", "action_space", "action_names", "vocabulary", "metadata", "level", "note"):
        assert_same(native.call(name), singles.call(name))
    assert native.get_attr("milestone_names") == singles.get_attr("milestone_names")
    assert native.call("render") == (None, None)
    with pytest.raises(AttributeError, match="did you mean 'vocabulary'"):
        native.call("vocabluary")
    for call, message in (
        (lambda: native.call("reset"), r"use envs\.reset"),
        (lambda: native.set_attr("max_ticks", 5), "give options to make_vec"),
        (lambda: native.set_attr("level", [1, 2, 3]), "a list of 2, not 3"),
    ):
        with pytest.raises(gymcraft.BadInputError, match=message):
            call()
