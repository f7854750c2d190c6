"""Several agents on the array interface."""

import math
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import parallel_api_test, parallel_seed_test
from support.hands import assert_same

import gymcraft
from gymcraft.arrays import ArrayVectorEnv

CASES = [
    ("co_build", 2, {}),
    ("co_craft", 3, {"actions": "discrete"}),
    ("duel", 8, {"ticks_per_step": 4}),
    ("fight", 4, {"ticks_per_step": 8, "pixels": True, "picture_size": 16}),
]


@pytest.mark.parametrize(("task", "agents", "options"), CASES)
def test_pettingzoos_own_tests_pass(task, agents, options):
    def make():
        return gymcraft.parallel_env(task, agents=agents, max_steps=150, **options)

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        parallel_api_test(make(), 200)
        parallel_seed_test(make, 200)


@pytest.mark.parametrize(("task", "agents", "options"), CASES)
def test_a_batch_equals_parallel_envs(task, agents, options):
    batch = ArrayVectorEnv(task, 3 * agents, agents=agents, threads=2, max_steps=60, **options)
    singles = [gymcraft.parallel_env(task, agents, max_steps=60, **options) for _ in range(3)]
    batch.reset(seed=5)
    batch.action_space.seed(0)
    for world, env in enumerate(singles):
        env.reset(seed=5 + world)
    for _ in range(130):
        actions = batch.action_space.sample()
        observations, rewards, terminated, truncated, infos = batch.step(actions)
        for world, env in enumerate(singles):
            rows = {name: world * agents + at for at, name in enumerate(env.possible_agents)}
            seen, paid = (
                env.step({name: actions[row] for name, row in rows.items()})[:2]
                if env.agents
                else (env.reset()[0], {})
            )
            for name, row in rows.items():
                assert rewards[row] == paid.get(name, 0)
                assert (infos["active"][row], terminated[row] | truncated[row]) == (
                    name in env.agents,
                    not env.agents,
                )
                if name in seen:
                    assert seen[name] in env.observation_space(name)
                    assert_same({key: array[row] for key, array in observations.items()}, seen[name])


def towards(env, seen, kind, reach):
    """A discrete action that goes to the nearest entity of a kind, or None once it is in reach ahead."""
    number = env.vocabulary.entities.index(kind)
    _, _, right, ahead, *_ = next(row for row in seen["entities"] if row[0] == number)
    angle = math.degrees(math.atan2(right, ahead))
    if abs(angle) > 8:
        return "turn_right" if angle > 0 else "turn_left"
    return "jump_forward" if 16 * math.hypot(right, ahead) > reach else None


def act(env, **names):
    return env.step({agent: env.action_names.index(names.get(agent) or "noop") for agent in env.agents})


def test_an_agent_leaves_when_it_dies_and_the_last_one_wins():
    env = gymcraft.parallel_env("duel", 3, actions="discrete", ticks_per_step=2)
    observations, _ = env.reset(seed=0)
    ends = []
    while env.agents:
        move = towards(env, observations["agent_0"], "player", 2.5) or "attack"
        observations, rewards, terminated, truncated, infos = act(env, agent_0=move)
        assert not any(truncated.values())
        ends += [(name, infos[name]["success"], rewards[name] > 9) for name in terminated if terminated[name]]
    assert sorted(ends) == [("agent_0", True, True), ("agent_1", False, False), ("agent_2", False, False)]
    assert ends[0][0] != "agent_0"
    with pytest.raises(ResetNeeded):
        act(env)


def test_items_are_handed_over_by_dropping_them():
    env = gymcraft.parallel_env("co_craft", actions="discrete", ticks_per_step=2)
    observations, _ = env.reset(seed=0)
    stick, pickaxe = map(env.vocabulary.items.index, ("stick", "wooden_pickaxe"))
    assert observations["agent_1"]["entities"][0, :2].tolist() == [
        env.vocabulary.entities.index("player"),
        pickaxe,
    ]
    while move := towards(env, observations["agent_1"], "player", 3):
        observations, *_ = act(env, agent_1=move)
    act(env, agent_1="drop stick")
    for _ in range(40):
        held = [observations[name]["inventory"][stick] for name in env.agents]
        lies = env.vocabulary.entities.index("item") in observations["agent_0"]["entities"][:, 0]
        observations, *_ = act(
            env, agent_0=lies and towards(env, observations["agent_0"], "item", 0.5), agent_1="back"
        )
    assert held == [1, 1]


def test_a_pickled_env_goes_on_identically():
    env = gymcraft.parallel_env("duel", 3, ticks_per_step=4)
    env.reset(seed=1)
    steps = [{name: env.action_space(name).sample() for name in env.agents} for _ in range(30)]
    env.step(steps[0])
    twin = pickle.loads(pickle.dumps(env))
    assert_same([env.step(each) for each in steps], [twin.step(each) for each in steps])


def test_each_agent_has_its_own_view():
    env = gymcraft.parallel_env("duel", pixels=True, render_mode="rgb_array", render_size=(32, 48))
    observations, _ = env.reset(seed=0)
    assert not np.array_equal(observations["agent_0"]["pixels"], observations["agent_1"]["pixels"])
    assert env.render().shape == (32, 96, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gymcraft.parallel_env("duel", 9), "from 2 to 8"),
        (lambda: gymcraft.parallel_env("chop_tree", 1), "2 to 8 agents"),
        (lambda: gymnasium.make("gymcraft/ChopTree-v0", agents=2), "use gymcraft.parallel_env"),
        (lambda: ArrayVectorEnv("duel", 5), "multiple of 2"),
        (lambda: gymcraft.parallel_env("duel").reset(options={"agents": 3}), "reset takes no option"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(gymcraft.BadInputError, match=message):
        call()


def test_a_missing_or_bad_action_changes_nothing():
    env = gymcraft.parallel_env("duel", actions="discrete")
    env.reset(seed=0)
    for actions in ({"agent_0": 1}, {"agent_0": 1, "agent_1": 999}, [1, 1]):
        with pytest.raises(gymcraft.BadInputError):
            env.step(actions)
    assert act(env)[4]["agent_0"]["ticks"] == 1
