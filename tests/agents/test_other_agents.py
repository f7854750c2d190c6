import pytest
from support.playing import played

import gymcraft
from gymcraft.agents import RandomAgent
from gymcraft.agents.human import HumanAgent
from gymcraft.tasks.registry import TASKS


def with_typing(*lines, tier="raw"):
    typed, shown = list(lines), []

    def read(_prompt):
        if not typed:
            raise EOFError
        return typed.pop(0)

    return *played(HumanAgent("Mine iron.", read, shown.append, tier)), shown


def names(step):
    return [action["component_id"].removeprefix("gymcraft:") for action in step.actions]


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


def test_a_person_gets_the_messages_of_the_tier():
    _, result, shown = with_typing(":help", "/dig 2 64 0", "", "/done", "", tier="assisted")
    assert "inventory: empty" in shown[0] and "/dig <x> <y> <z>" in shown[1] and result.reward == 0.5
    assert shown[2].startswith("[result]\n/dig 2 64 0 -> done") and "inventory: 1 oak_log" in shown[2]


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
