import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gymcraft
from gymcraft.agents import RandomAgent, Turn
from gymcraft.runs import Result, Setup, Step, Trace, TraceWriter, play, read_trace

SAMPLE = Path(__file__).parents[1] / "samples" / "trace-v1.jsonl"


def record(path, agent, setup, *watchers):
    with gymcraft.make(setup.task) as env, TraceWriter(path) as writer:
        return play(env, agent, setup, writer, *watchers)


def test_the_sample_opens():
    setup, steps, result = read_trace(SAMPLE)
    assert (setup.task, setup.task_version, setup.agent["model"]) == ("iron_mining", 1, "scripted")
    assert [bool(step.error) for step in steps] == [True, False, False, False]
    assert steps[1].text.endswith("/open_menu self\n```")
    assert steps[-1].milestones == result.milestones == ["log"]
    assert (result.reason, result.reward, result.tokens["prompt"]) == ("out_of_steps", 0.5, 400)


def test_each_step_is_on_disk_before_the_next(tmp_path):
    path, lengths = tmp_path / "trace", []
    setup = Setup("simple_mob", max_steps=3)
    record(path, RandomAgent(), setup, lambda _: lengths.append(len(read_trace(path).steps)))
    assert lengths == [0, 1, 2, 3, 3]


@pytest.mark.parametrize(
    ("trouble", "reason", "message"),
    [(KeyboardInterrupt, "interrupted", ""), (OSError, "error", "OSError()")],
)
def test_an_episode_that_breaks_off_still_gets_its_end_line(tmp_path, trouble, reason, message):
    def agent(game):
        game.step({"actions": []})
        yield Turn()
        raise trouble

    with pytest.raises(trouble):
        record(tmp_path / "trace", agent, Setup("simple_mob"))
    assert read_trace(tmp_path / "trace").result == Result(False, 0, 1, 1, reason, message)


@given(st.text(st.characters()), st.sampled_from(["", "\ud83d", "\u2028", "\r\n"]))
def test_any_text_survives(tmp_path_factory, text, awkward):
    path = tmp_path_factory.mktemp("traces") / "trace"
    setup, step = Setup("iron_mining"), Step(1, 1, text=f"{awkward} {text}")
    with TraceWriter(path) as write:
        write(setup)
        write(step)
    assert read_trace(path) == Trace(setup, [step], None)


@given(st.data())
def test_a_trace_cut_off_anywhere_gives_its_whole_lines(tmp_path_factory, data):
    whole = SAMPLE.read_bytes().rstrip()
    kept = whole[: data.draw(st.integers(whole.index(b"\n") + 1, len(whole) - 1))]
    path = tmp_path_factory.mktemp("traces") / "trace"
    path.write_bytes(kept)
    setup, steps, result = read_trace(path)
    assert len(steps) >= kept.count(b"\n") - 1
    assert (setup, steps, result) == (read_trace(SAMPLE).setup, read_trace(SAMPLE).steps[: len(steps)], None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_trace_saved_by_a_windows_editor_reads_the_same(tmp_path, encoding):
    text = SAMPLE.read_text(encoding="utf-8").replace("\n", "\r\n") + "\r\n"
    (tmp_path / "trace").write_bytes(text.encode(encoding))
    assert read_trace(tmp_path / "trace") == read_trace(SAMPLE)


HEADER = json.dumps({"type": "header", "format": "gymcraft-trace", "version": 1, "task": "t"}) + "\n"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is empty"),
        ("hello\n", "is not a trace"),
        (HEADER.replace('"version": 1', '"version": 3'), "format 3, which needs a newer"),
        (HEADER + "[" * 5000 + "\n", "line 2 is damaged"),
        (HEADER + '{"type": "step", "step": 1, "tick": 1, "actions": 5}\n', "'actions' has a wrong value"),
        (HEADER + '{"type": "step"}\n', "line 2 is damaged: it has no 'step'"),
    ],
    ids=range(6),
)
def test_what_is_no_trace_is_refused(tmp_path, text, problem):
    (tmp_path / "trace").write_text(text, encoding="utf-8")
    with pytest.raises(gymcraft.BadInputError, match=problem):
        read_trace(tmp_path / "trace")


def test_an_old_trace_is_replaced_only_once_the_new_episode_has_begun(tmp_path):
    path, setup = tmp_path / "trace", Setup("iron_mining", max_steps=1)
    path.write_bytes(SAMPLE.read_bytes())
    with pytest.raises(gymcraft.BadInputError):
        record(path, RandomAgent(), replace(setup, options={"max_steps": -1}))
    assert path.read_bytes() == SAMPLE.read_bytes()
    record(path, RandomAgent(), setup)
    assert read_trace(path).setup == setup
