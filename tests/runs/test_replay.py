import ctypes
from dataclasses import replace
from pathlib import Path

import pytest

import gymcraft
from gymcraft.agents import Planner, RandomAgent
from gymcraft.env_server.server import EnvServer
from gymcraft.runs import MismatchError, Setup, Trace, TraceWriter, play, read_trace, replay
from gymcraft.runs.replaying import fork
from gymcraft.tasks.registry import TASKS

SAMPLES = Path(__file__).parents[1] / "samples"


def traced(function, *arguments):
    records = []
    function(*arguments, records.append)
    return Trace(records[0], records[1:-1], records[-1])


def hashes(steps):
    return [step.state_hash for step in steps]


@pytest.mark.parametrize("task", TASKS)
def test_a_trace_replays_and_forks_with_equal_hashes(task, tmp_path):
    used = gymcraft.make(task)
    play(used, RandomAgent(9), Setup(task, seed=9, max_steps=30))  # nothing of this may be left
    agent = RandomAgent(1) if task == "simple_mob" else Planner()
    with TraceWriter(tmp_path / "trace") as writer:
        result = play(used, agent, Setup(task, seed=1, max_steps=200), writer)
    trace = read_trace(tmp_path / "trace")
    assert len({trace.setup.state_hash, *hashes(trace.steps)}) == result.steps + 1
    again = traced(replay, gymcraft.make(task), trace)
    assert (again, hashes(again.steps)) == (trace, hashes(trace.steps))
    half = result.steps // 2
    forked = traced(fork, used, trace, half, RandomAgent(2), replace(trace.setup, max_steps=half + 5))
    assert (forked.steps[:half], hashes(forked.steps[:half])) == (
        trace.steps[:half],
        hashes(trace.steps[:half]),
    )
    assert forked.steps[half].state_hash != trace.steps[half].state_hash
    assert replay(used, forked) == forked.result


@pytest.fixture(scope="module")
def mining():
    return traced(
        play, gymcraft.make("iron_mining"), Planner(), Setup("iron_mining", options={"shuffle": True})
    )


def edited(trace, at, **fields):
    return trace._replace(steps=[replace(s, **fields) if s.step == at else s for s in trace.steps])


def test_an_edited_trace_is_caught_at_its_step(mining):
    chat = {"component_id": "gymcraft:send_chat", "payload": {"message": "hi"}}
    wrongs = {
        "the start: state_hash": mining._replace(setup=replace(mining.setup, seed=1)),
        "step 7: state_hash": edited(mining, 7, state_hash="0" * 16),
        "step 5: reward": edited(mining, 5, reward=99.0),
        "step 3: ": edited(mining, 3, actions=[chat]),
        "the end: success": mining._replace(steps=mining.steps[:-1]),
    }
    for where, trace in wrongs.items():
        with pytest.raises(MismatchError, match=where):
            replay(gymcraft.make("iron_mining"), trace)
    with pytest.raises(gymcraft.BadInputError, match="step 2 of the trace"):
        replay(gymcraft.make("iron_mining"), edited(mining, 2, actions=[{"component_id": "x"}]))


def test_the_hash_sees_every_part_of_the_state():
    env = gymcraft.make("simple_mob")
    env.reset(seed=0)
    level, seen = env.level, [env.state_hash()]
    for change in (
        lambda: level.blocks.__setitem__((0, 1, 0), 9),
        lambda: setattr(level.header, "random", 5),
        lambda: setattr(level.entities[1], "vx", 1e-12),
        lambda: setattr(level.containers[0].slots[30], "damage", 1),
        lambda: level.body().effect_ticks.__setitem__(3, 1),
        lambda: level.side.chat.append([0, "", "hi"]),
    ):
        change()
        seen.append(env.state_hash())
    assert len(set(seen)) == len(seen)
    ctypes.memset(ctypes.addressof(level.entities[level.header.entity_count]), 7, 16)  # not in use
    assert env.state_hash() == seen[-1]


@pytest.mark.parametrize("step", [0, 9, 20])
def test_the_planner_can_finish_from_its_own_fork(mining, step):
    assert fork(gymcraft.make("iron_mining"), mining, step, Planner(), mining.setup).reward == 16


def test_a_killed_runs_trace_replays_as_far_as_it_goes(mining):
    result = replay(gymcraft.make("iron_mining"), Trace(mining.setup, mining.steps[:4], None))
    assert (result.steps, result.message) == (4, "the trace ends here")


def test_traces_pass_between_a_server_and_the_embedded_world(mining):
    with (
        EnvServer(["iron_mining"]) as server,
        gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as remote,
    ):
        served = traced(replay, remote, mining)
    assert not any(hashes(served.steps)) and served.setup.rules_version is None
    assert replay(gymcraft.make("iron_mining"), served) == mining.result


def test_the_sample_replays():
    assert replay(gymcraft.make("iron_mining"), read_trace(SAMPLES / "trace-v1.jsonl")).milestones == ["log"]
