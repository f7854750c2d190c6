"""The checks that every task gets. One other process serves them all."""

import itertools
import os
import pickle
import random
import subprocess
import sys
from typing import NamedTuple

import pytest
from support import replaying
from support.playground import Player, batch

import gymcraft
from gymcraft.agents import Game, RandomAgent
from gymcraft.tasks import Scatter, check_task
from gymcraft.tasks.registry import TASKS
from gymcraft.tasks.task_state import TaskState

SEED, STEPS_AFTER_A_SNAPSHOT = 5, 60
STEPS = 2000 if "GYMCRAFT_TEST_SEEDS" in os.environ else 500  # checks/many_seeds.py sets it


class Recording(NamedTuple):
    env: object  # as the last step left it
    jobs: dict  # the arguments of `replaying.play`, by what they check
    results: dict  # what each gave here, without a restore


def play_at_random(env):
    """Goes on into the next episode when one ends."""
    witness, start = replaying.Witness(env), env.reset(seed=SEED)
    while left := STEPS - len(witness.batches):
        game = Game(witness, *start)
        for _ in itertools.islice(RandomAgent(left)(game), left):
            if game.terminated or game.truncated:
                start = env.reset()
                break
    return witness.batches, witness.hashes()


def record(name):
    env = gymcraft.make(name)
    batches, hashes = play_at_random(env)
    jobs, results = {"whole": (name, False, SEED, batches)}, {"whole": hashes}

    env.reset(seed=SEED)
    done = 0
    for step in (0, random.Random(name).randrange(100, 200), random.Random(name).randrange(300, 400)):
        replaying.replay(env, batches[done:step])
        done = step + STEPS_AFTER_A_SNAPSHOT
        jobs[f"snapshot at {step}"] = name, False, env.snapshot(), batches[step:done]
        results[f"snapshot at {step}"] = replaying.replay(env, batches[step:done])

    smith = Player(gymcraft.make(replaying.with_a_furnace(name)), SEED)
    smith.do("/open_menu block 0 66 0")
    smith.wait(50)
    waits = [{"actions": batch("/noop")["actions"] * 20}] * 10
    assert ("raw_iron", 3) in smith.slots().values()
    assert ("coal", 1) not in smith.slots().values()  # it burns
    jobs["in mid-smelt"] = name, True, smith.env.snapshot(), waits
    results["in mid-smelt"] = replaying.replay(smith.env, waits)
    return Recording(env, jobs, results)


@pytest.fixture(scope="module")
def recordings():
    return {name: record(name) for name in TASKS}


@pytest.fixture(scope="module")
def elsewhere(recordings, tmp_path_factory):
    """What a process with another hash seed makes of all the jobs."""
    file = tmp_path_factory.mktemp("replay") / "jobs.pickle"
    jobs = {(name, what): job for name, each in recordings.items() for what, job in each.jobs.items()}
    file.write_bytes(pickle.dumps(jobs))
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    command = [sys.executable, "-P", replaying.__file__, file]
    subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": hash_seed}, check=True, timeout=900)
    return pickle.loads(file.read_bytes())


def blocks_of(task, seed):
    play = TaskState(task, task.read_options(None))
    play.start(seed)
    return play.level.blocks


@pytest.mark.parametrize("name", TASKS)
def test_a_task_is_sound_and_repeats_exactly(name, recordings, elsewhere):
    task, (used, _, results) = TASKS[name], recordings[name]
    assert check_task(task) == []

    assert {what: elsewhere[name, what] for what in results} == results
    assert len(set(results.values())) == len(results)

    changed = (blocks_of(task, 1) != blocks_of(task, 2)).mean()
    scene = task.scene(task.read_options(None))
    is_scattered = any(isinstance(each, Scatter) for each in scene.placements)
    assert changed > 0.05 if scene.terrain else (changed > 0) == is_scattered

    fresh = gymcraft.make(name)
    assert used.reset(seed=9) == fresh.reset(seed=9)
    assert used.snapshot() == fresh.snapshot()
    batches = recordings[name].jobs["whole"][-1][:STEPS_AFTER_A_SNAPSHOT]
    assert replaying.replay(used, batches) == replaying.replay(fresh, batches)
