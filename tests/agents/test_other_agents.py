from contextlib import closing

import pytest
from support.chat_server import KEY, chat_server, forget_settings
from support.playing import IronMiner, played, reply

import gymcraft
from gymcraft.agents import HumanAgent, LLMAgent, RandomAgent
from gymcraft.providers import ChatModel, ModelSettings
from gymcraft.tasks import TASKS


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


def with_model(script, **setup):
    with chat_server(script) as server, closing(ChatModel(ModelSettings("tiny", server.url, KEY))) as model:
        return *played(LLMAgent(model, "Mine iron."), **setup), server.requests


def with_typing(*lines):
    typed, shown = list(lines), []

    def read(_prompt):
        if not typed:
            raise EOFError
        return typed.pop(0)

    return *played(HumanAgent("Mine iron.", read, shown.append)), shown


def names(step):
    return [action["component_id"].removeprefix("gymcraft:") for action in step.actions]


def test_a_model_can_solve_iron_mining_from_the_text_alone():
    steps, result, requests = with_model(IronMiner())
    assert (result.success, result.reward) == (True, 16)
    assert result.tokens == {"prompt": 100 * len(steps), "completion": 7 * len(steps)}
    assert len(requests) == len(steps)
    assert requests[0]["messages"][1]["content"] == "[task]\nMine iron."


def test_invalid_replies_cost_no_step_and_the_third_in_a_row_ends_the_episode():
    replies = iter(["", reply("/fly"), reply("/noop"), "Done!", "Done!", "Done!"])
    steps, result, _ = with_model(lambda _: next(replies))
    assert [bool(step.error) for step in steps] == [True, True, False, True, True, True]
    assert (result.success, result.steps, result.ticks) == (False, 1, 1)
    assert result.message == "the model sent 3 invalid replies in a row"


def test_the_model_is_not_called_after_the_last_step():
    _, result, requests = with_model(lambda _: reply("/noop"), max_steps=2)
    assert (result.reason, len(requests)) == ("out_of_steps", 2)


def test_an_empty_line_runs_what_a_person_typed():
    steps, result, shown = with_typing("/timeout 5", "/noop", "/open_menu self", "", "", "/noop", ":quit")
    assert [(names(step), step.timeout_seconds) for step in steps] == [(["noop", "open_menu"], 5)]
    assert result.message == "you quit"
    assert shown[-1].startswith("menu: open=true")


def test_typos_cost_a_person_only_their_line():
    steps, _, shown = with_typing("/noop", *["/nop"] * 5, "```", ":ob", "/noop")
    assert [names(step) for step in steps] == [["noop", "noop"]]
    assert "did you mean '/noop'" in shown[1]
    assert "did you mean ':obs'" in shown[7]


def test_a_person_can_look_without_taking_a_step():
    steps, _, shown = with_typing(":obs", ":context", ":help", "/noop", ":clear", "")
    assert not steps
    assert shown[1].startswith("[observation]")
    assert "[task]\nMine iron." in shown[2]
    assert "/break_block <x> <y> <z>" in shown[3]


@pytest.mark.parametrize("task", TASKS)
def test_random_actions_are_valid_and_of_every_kind(task):
    steps = [step for seed in range(4) for step in played(RandomAgent(seed), task, max_steps=60)[0]]
    assert not [
        step for step in steps if "validation" in step.description or "unknown action" in step.description
    ]
    with gymcraft.make(task) as env:
        assert {step.actions[0]["component_id"] for step in steps} == set(env.action_space_spec["spaces"])


def test_random_play_follows_its_seed():
    first, again, other = (played(RandomAgent(seed), "simple_mob", max_steps=30) for seed in (1, 1, 2))
    assert first == again != other
