import math
import re
import runpy
from pathlib import Path

import pytest

import gymcraft
from gymcraft.agents import QLearner
from gymcraft.env_server.server import EnvServer


class Blindfold:
    """An environment without its info, which also notes the batches."""

    def __init__(self, env):
        self.env, self.batches = env, []

    def reset(self, **arguments):
        return self.env.reset(**arguments)[0], None

    def step(self, batch):
        self.batches.append(batch)
        return *self.env.step(batch)[:4], None


def lesson(env, episodes, **settings):
    learner = QLearner(**settings)
    return [learner.train(env) for _ in range(episodes)], learner.evaluate(env)


def test_it_learns_with_single_actions_and_no_info():
    real = gymcraft.make("parkour_mob")
    env = Blindfold(real)
    untrained = QLearner().evaluate(env)
    assert not untrained.success or untrained.steps > 150  # luck can win, but slowly
    _, greedy = lesson(env, 50)
    assert greedy.success
    assert greedy.height >= 8
    assert greedy.steps < 80
    assert real.step({"actions": []})[4]["success"]
    assert {len(batch["actions"]) for batch in env.batches} == {1}
    used = {batch["actions"][0]["component_id"] for batch in env.batches}
    assert used == set(real.action_space_spec["spaces"])


def test_with_no_learning_rate_it_stays_as_bad_as_it_began():
    env = gymcraft.make("parkour_mob")
    training, greedy = lesson(env, 10, alpha=0)
    assert greedy == QLearner().evaluate(env)
    assert not any(episode.success and episode.steps < 100 for episode in training)


def test_over_grpc_it_goes_as_in_process():
    with (
        EnvServer(["parkour_mob"]) as server,
        gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as remote,
    ):
        assert lesson(remote, 8, seed=3) == lesson(gymcraft.make("parkour_mob"), 8, seed=3)


def test_the_seed_decides_and_evaluating_changes_nothing():
    env, learner = gymcraft.make("parkour_mob"), QLearner(seed=1)
    interrupted = [(learner.evaluate(env), learner.train(env))[1] for _ in range(4)]
    assert interrupted == lesson(env, 4, seed=1)[0] != lesson(env, 4, seed=2)[0]


@pytest.mark.parametrize("name", ["alpha", "gamma", "epsilon"])
@pytest.mark.parametrize("value", [-0.1, 1.1, math.nan])
def test_a_rate_outside_0_to_1_is_refused(name, value):
    with pytest.raises(gymcraft.BadInputError, match=f"{name} must be from 0 to 1"):
        QLearner(**{name: value})


def test_the_example_learns(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "q_learning.py"))
    before, *_, after = capsys.readouterr().out.splitlines()
    assert after.startswith("Trained: reached the top")
    steps_before, steps_after = (int(re.search(r"(\d+) steps", line)[1]) for line in (before, after))
    assert steps_after < steps_before / 2
