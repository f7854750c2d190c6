"""Episodes with several agents: their order, their endings, and their traces."""

import itertools
import random
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

import gymcraft
from gymcraft.agents import Planner, RandomAgent
from gymcraft.agents.body import action, noops
from gymcraft.providers import ProviderError
from gymcraft.runs import MismatchError, Setup, Trace, TraceWriter, play_team, read_trace, replay
from gymcraft.runs.replaying import fork_team, last_step
from gymcraft.runs.trace import trace_line

SAMPLE = Path(__file__).parents[1] / "samples" / "trace-v2-team.jsonl"


def recorded(task, *agents, records=None, **setup):
    records = [] if records is None else records
    play_team(gymcraft.make(task), agents, Setup(task, **setup), records.append)
    return as_trace(records)


def as_trace(records):
    return Trace(records[0], records[1:-1], records[-1])


def waiting(*lengths, then=None):
    """An agent that waits for so many ticks in each step, and then stops or raises."""

    def agent(game):
        for ticks in lengths:
            game.step({"actions": noops(ticks)})
            yield
        if then:
            raise then
        return "has waited"

    return agent


def with_delays(agent, seed):
    def delayed(game):
        delays = random.Random(seed)
        for turn in agent(game):
            time.sleep(delays.random() / 500)
            yield turn
            time.sleep(delays.random() / 500)

    return delayed


def test_the_trace_does_not_depend_on_who_thinks_faster():
    def lines(timing):
        agents = [with_delays(RandomAgent(at), 10 * timing + at) for at in range(4)]
        setup, steps, result = recorded("co_craft", *agents, seed=3, max_steps=25)
        assert len({step.state_hash for step in steps}) > 25
        return [trace_line(record) for record in (setup, *steps, result)]

    assert lines(0) == lines(1) == lines(2)


def test_agents_think_at_the_same_time():
    barrier = threading.Barrier(3, timeout=30)

    def agent(game):
        while True:
            barrier.wait()
            game.step({"actions": noops(2)})
            yield

    assert recorded("co_build", agent, agent, agent, max_steps=3).result.ticks == 6


def test_an_agent_that_stopped_still_shares_the_win():
    def builder(game):
        placed = 0
        for turn in Planner()(game):
            yield turn
            placed += sum(each["component_id"] == "gymcraft:set_block" for each in game.batch["actions"])
            if placed == 8:
                return "has done its part"

    def late(game):
        yield from waiting(100)(game)
        return (yield from Planner()(game))

    trace = recorded("co_build", builder, late)
    first, second = trace.result.agents.values()
    assert first.ticks < 100 < second.ticks == trace.result.ticks
    assert [(each.success, each.reward) for each in (trace.result, first, second)] == [(True, 20)] * 3
    assert replay(gymcraft.make("co_build"), trace) == trace.result


def test_a_team_wins_although_its_first_agent_ran_out_of_steps():
    def wasteful(game):
        yield from itertools.islice(Planner()(game), 8)
        yield from waiting(*[1] * 100)(game)

    def late(game):
        yield from waiting(600)(game)
        return (yield from Planner()(game))

    result = recorded("co_build", wasteful, late).result
    assert result.success and [each.reason for each in result.agents.values()] == ["out_of_steps", "success"]


@pytest.mark.parametrize("fighter", [0, 1])
def test_the_result_of_a_duel_is_the_first_agents(fighter):
    result = recorded("duel", *(Planner() if at == fighter else waiting() for at in range(2))).result
    loser = result.agents[f"agent_{1 - fighter}"]
    assert result.agents[f"agent_{fighter}"].success and result.success == (fighter == 0)
    assert (loser.success, loser.reason, loser.message, loser.reward) == (False, "failure", "agent_dead", -1)


def _steps_twice(game):
    game.step({"actions": noops(9)})
    game.step({"actions": noops(9)})
    yield


def _raises_before_yielding(game):
    game.step({"actions": [action("gymcraft:move_to", x=3.5, y=64, z=3.5)]})
    raise gymcraft.GymCraftError("exactly here")
    yield


@pytest.mark.parametrize("broken", [_steps_twice, _raises_before_yielding])
def test_the_others_play_on_after_an_exception_and_the_trace_replays(broken):
    records = []
    with pytest.raises(gymcraft.GymCraftError, match="exactly"):
        recorded("co_build", waiting(*[4] * 10), broken, records=records)
    trace = as_trace(records)
    assert [(each.reason, each.steps) for each in trace.result.agents.values()] == [
        ("agent_stopped", 10),
        ("error", 1),
    ]
    assert replay(gymcraft.make("co_build"), trace) == trace.result


@pytest.mark.parametrize(
    ("error", "reason"),
    [(KeyboardInterrupt(), "interrupted"), (ProviderError("down", "server"), "provider_error")],
)
def test_ctrl_c_and_a_failed_service_end_it_for_all(error, reason):
    records, before = [], set(threading.enumerate())
    with pytest.raises(type(error)):
        recorded("co_build", waiting(2, 2, 2, then=error), waiting(3, 900), records=records)
    trace = as_trace(records)
    assert (trace.result.reason, trace.result.ticks) == (reason, 6)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
    replayed = []
    assert replay(gymcraft.make("co_build"), trace, replayed.append) == trace.result
    assert [step.tick for step in replayed[1:-1]] == [2, 3]


def test_ctrl_c_does_not_wait_for_an_agent_that_is_thinking():
    released = threading.Event()

    def stuck(game):
        released.wait(30)
        yield from waiting(1)(game)

    with pytest.raises(KeyboardInterrupt):
        recorded("duel", waiting(then=KeyboardInterrupt()), stuck)
    assert any(thread.name == "gymcraft-agent" for thread in threading.enumerate())
    released.set()


def test_each_agent_has_its_own_time(monkeypatch):
    lost, real = [], time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(lost))

    def slow(game):
        yield from waiting(1)(game)
        lost.append(1000)
        yield from waiting(1, 1)(game)

    def opens_late(record):
        if isinstance(record, Setup):
            lost.append(1000)

    result = play_team(
        gymcraft.make("duel"), [waiting(5, 5), slow], Setup("duel", max_seconds=500), opens_late
    )
    assert [each.reason for each in result.agents.values()] == ["agent_stopped", "out_of_time"]


@pytest.fixture(scope="module")
def crafting():
    return recorded("co_craft", Planner(), Planner(), Planner(), seed=1)


def test_a_trace_replays_wherever_it_was_cut_off(crafting):
    env = gymcraft.make("co_craft")
    for count in range(len(crafting.steps) + 1):
        result = replay(env, Trace(crafting.setup, crafting.steps[:count], None))
        assert result.success == (count == len(crafting.steps))


def test_a_replay_names_the_agent_whose_step_differs(crafting):
    at = next(at for at, step in enumerate(crafting.steps) if step.agent == "agent_2" and step.step == 2)
    steps = [replace(step, status="failed") if n == at else step for n, step in enumerate(crafting.steps)]
    with pytest.raises(MismatchError, match="at step 2 of agent_2: status"):
        replay(gymcraft.make("co_craft"), crafting._replace(steps=steps))


def test_a_fork_repeats_all_agents_up_to_any_step(crafting):
    env = gymcraft.make("co_craft")
    for step in range(last_step(crafting) + 1):
        records = []
        result = fork_team(env, crafting, step, [waiting(7)] * 3, crafting.setup, records.append)
        assert result.agents["agent_0"].steps == min(step + 1, last_step(crafting))
        assert replay(env, as_trace(records)) == result


def test_the_sample_opens_replays_and_is_written_back_unchanged(tmp_path):
    setup, steps, result = trace = read_trace(SAMPLE)
    assert [agent["name"] for agent in setup.agents] == ["llm", "planner"]
    assert {step.agent for step in steps} == set(result.agents) == {"agent_0", "agent_1"}
    assert replay(gymcraft.make(setup.task), trace) == result
    with TraceWriter(tmp_path / "t.jsonl") as write:
        for record in (setup, *steps, result):
            write(record)
    assert (tmp_path / "t.jsonl").read_bytes() == SAMPLE.read_bytes()


def test_the_agents_must_fit_the_setup():
    with pytest.raises(gymcraft.BadInputError, match="is for 3 agents"):
        recorded("duel", Planner(), Planner(), options={"agents": 3})
