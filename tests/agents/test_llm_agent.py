import itertools
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.chat_server import KEY, chat_server, forget_settings, in_turn
from support.playing import IRON_BY_SKILLS, IronMiner, played, reply
from support.services import OVERFLOWS, Answer

import gymcraft
from gymcraft.agents import LLMAgent
from gymcraft.env_server.server import EnvServer
from gymcraft.providers import ChatModel, ProviderError
from gymcraft.providers.settings import ModelSettings
from gymcraft.runs import Setup, play
from gymcraft.runs.reflexion import play_trials
from gymcraft.tasks.registry import TASKS

OVERFLOW = (400, OVERFLOWS["deepseek"])


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


def model_at(server):
    return ChatModel(ModelSettings("tiny", server.url, KEY))


def with_model(script, task="iron_mining", *, skills=False, append_only=False, context=10**9, **setup):
    with chat_server(script, "deepseek", context) as server, model_at(server) as model:
        agent = LLMAgent(model, "Mine iron.", skills=skills, append_only=append_only)
        return *played(agent, task, **setup), [request["messages"] for request in server.requests]


def test_a_model_can_solve_iron_mining_from_the_text_alone():
    steps, result, requests = with_model(IronMiner())
    assert (result.success, result.reward) == (True, 16)
    assert result.tokens == {
        "prompt": 100 * len(steps),
        "completion": 7 * len(steps),
        "cached": 64 * len(steps),
    }
    assert len(requests) == len(steps) == result.replies
    assert requests[0][1]["content"].startswith("[task]\nMine iron.\n\n[observation]")


def test_it_is_told_what_the_wrapper_would_tell_it():
    replies = ["no block", reply("/noop", "/break_block 9 64 0", "/noop"), reply("/open_menu self")]
    *_, requests = with_model(in_turn(*replies), max_steps=3)
    with gymcraft.LLMGymCraftEnv(gymcraft.make("iron_mining"), task="Mine iron.") as env:
        env.reset(seed=0)
        *_, (context, *_) = map(env.step, replies)
    *earlier, result, observation = context["messages"][1:]
    joined = {"role": "user", "content": f"{result['content']}\n\n{observation['content']}"}
    assert requests[-1][1:] == [*earlier, joined]


@pytest.mark.parametrize("task", TASKS)
def test_it_plays_every_task_and_saying_done_wins_nothing(task):
    _, result, _ = with_model(
        in_turn(reply("/inventory"), reply("/done", thought="I won!")), task, skills=True
    )
    assert (result.success, result.message) == (False, "the model said that it was done")


def test_invalid_replies_cost_no_step_and_the_third_in_a_row_ends_the_episode():
    thought_only = Answer(reasoning="Hm.", finish="length")
    steps, result, _ = with_model(in_turn(thought_only, reply("/craft stick"), reply("/noop"), "Done!"))
    assert [bool(step.error) for step in steps] == [True, True, False, True, True, True]
    assert steps[0].reasoning == "Hm." and "cut off" in steps[0].error and "unknown command" in steps[1].error
    assert (result.reason, result.steps, result.ticks, result.invalid_replies) == ("invalid_replies", 1, 1, 5)


@pytest.mark.parametrize(
    ("answer", "budget", "reason", "count"),
    [
        (reply("/noop"), {"max_steps": 2}, "out_of_steps", 2),
        (reply("/noop"), {"max_tokens": 300}, "out_of_tokens", 3),
        (Answer(reply("/noop"), counts=False), {"max_tokens": 300}, "out_of_tokens", 1),
        (Answer(ending="queue"), {"max_seconds": 0.5}, "out_of_time", None),
    ],
    ids=range(4),
)
def test_each_budget_ends_the_episode_by_name(answer, budget, reason, count):
    _, result, requests = with_model(lambda _: answer, **budget)
    assert result.reason == reason and count in (None, len(requests))


def test_a_reply_that_exceeds_the_token_budget_is_played_to_its_end():
    with (
        chat_server(lambda _: reply(*IRON_BY_SKILLS)) as server,
        model_at(server) as model,
        gymcraft.make("iron_mining") as env,
    ):
        result = play(env, LLMAgent(model, "Get iron.", tier="skills"), Setup("iron_mining", max_tokens=1))
    assert result.success and result.steps > 2 and len(server.requests) == 1


def test_a_services_failures_never_enter_the_history_or_the_score():
    troubles = (503, {"error": {"message": "TROUBLE"}}), (429, "TROUBLE")
    flaky = in_turn(reply("/noop"), *troubles, Answer("TROUBLE " * 9, ending="cut"), reply("/noop"))
    calm_steps, calm_result, calm_requests = with_model(lambda _: reply("/noop"), max_steps=3)
    steps, result, requests = with_model(flaky, max_steps=3)
    assert (steps, result, requests[-1]) == (calm_steps, calm_result, calm_requests[-1])


def test_a_service_that_fails_for_good_is_not_the_agents_failure():
    records = []
    with chat_server(in_turn(reply("/noop"), (402, {}))) as server, model_at(server) as model:
        agent = LLMAgent(model, "Mine iron.")
        with pytest.raises(ProviderError):
            play(gymcraft.make("iron_mining"), agent, Setup("iron_mining"), records.append)
    assert (records[-1].reason, records[-1].steps) == ("provider_error", 1)


@pytest.mark.parametrize("append_only", [False, True])
def test_a_full_context_is_folded_as_often_as_it_fills(append_only):
    script = in_turn(reply("/noop", thought="I ponder. " * 300))
    steps, result, requests = with_model(script, context=20_000, max_steps=14, append_only=append_only)
    folds = [step.step for step in steps if step.folded]
    assert result.reason == "out_of_steps" and len(folds) >= 2 and len(requests) == 14 + len(folds)
    assert f"[earlier] {folds[-1] - 1} turns" in requests[-1][1]["content"]
    assert "context length" not in str(requests)


def test_an_overflow_after_the_fold_ends_the_episode():
    _, result, requests = with_model(in_turn(reply("/noop"), reply("/noop"), OVERFLOW))
    assert (result.reason, result.steps, [len(each) for each in requests[2:]]) == (
        "context_overflow",
        2,
        [6, 2],
    )


def test_with_append_only_each_request_extends_the_last():
    *_, requests = with_model(IronMiner(), append_only=True, max_steps=6)
    assert all(later[: len(first)] == first for first, later in itertools.pairwise(requests))
    assert [each["role"] for each in requests[-1]] == ["system", *["user", "assistant"] * 5, "user"]


@pytest.mark.parametrize("one_at_a_time", [False, True])
def test_skills_mine_iron_in_one_reply_also_through_a_server(one_at_a_time):
    script, options = in_turn(reply(*IRON_BY_SKILLS)), {"allow_multiple_actions": not one_at_a_time}
    steps, result, requests = with_model(script, skills=True, options=options)
    assert (result.reward, result.replies, len(requests)) == (16, 1, 1)
    played_reply = [step for step in steps if step.doing != "look around"]
    assert [step.continues for step in played_reply] == [False] + [True] * (len(played_reply) - 1)
    assert "/craft <item> [count=1]" in requests[0][0]["content"]
    with EnvServer(["iron_mining"]) as server:
        remote = gymcraft.GymCraftEnv(server.envs[0].uuid, server.address)
        assert with_model(script, skills=True, options=options, env=remote)[:2] == (steps, result)


def test_skills_and_actions_mix_and_a_failure_names_its_line():
    lines = "/break_block 2 64 0", "/collect oak_log", "/place oak_log at 0 64 -2", "/craft stick", "/noop"
    steps, _, requests = with_model(in_turn(reply(*lines), reply("/done")), skills=True)
    results = requests[1][3]["content"].partition("\n\n[observation]")[0].splitlines()[1:]
    assert [each.partition(" -> ")[0] for each in results] == list(lines)
    assert results[1].endswith("; got 1 oak_log; reward +0.5 for log") and "used up 1 oak_log" in results[2]
    assert "-> failed" in results[3] and "missing 2" in results[3] and results[4] == "/noop -> not run"
    assert any(action["component_id"] == "gymcraft:set_block" for step in steps for action in step.actions)


@pytest.mark.parametrize(
    ("lines", "cure"),
    [
        (["/crft stick"], "did you mean '/craft'"),
        (["/noop", "/craft stik"], "line 2: unknown item 'stik'; did you mean 'stick'"),
        (["/mine stone 0"], "count must be from 1 to 256"),
        (["/done", "/noop"], "last line"),
        (["/timeout 5"], "at least one command"),
    ],
)
def test_a_wrong_skill_line_runs_nothing(lines, cure):
    steps, result, _ = with_model(lambda _: reply(*lines), skills=True)
    assert cure in steps[1].error and result.ticks == steps[0].tick  # of the first look around


NAMES = st.sampled_from(
    [
        "air",
        "oak_log",
        "stone",
        "dirt",
        "water",
        "bedrock",
        "chest",
        "torch",
        "charcoal",
        "#logs",
        "any",
        "cow",
    ]
)
SPOT = st.builds("{} {} {}".format, st.integers(-40, 40), st.integers(-5, 100), st.integers(-9, 9))
NEAR = st.builds("{} {} {}".format, st.integers(-3, 3), st.integers(62, 66), st.integers(-3, 3))
BY_NAME = "mine craft smelt place collect equip use eat drop take store recipe hunt breed plant harvest wear"
LINES = st.one_of(
    st.builds("/{} {}".format, st.sampled_from(BY_NAME.split()), NAMES),
    st.builds(str.format, st.sampled_from(["/place {} at {}", "/use {} block {}"]), NAMES, SPOT | NEAR),
    st.builds(
        "/{} {}".format,
        st.sampled_from(["travel", "break_block", "move_to", "walk", "dig", "open"]),
        SPOT | NEAR,
    ),
    st.builds("/{} {}".format, st.sampled_from(["fight", "shoot", "wait", "drop_item"]), st.integers(1, 12)),
    st.sampled_from(["/eat", "/explore", "/shelter", "/inventory", "/close_menu 1", "/sleep", "/collect"]),
    st.sampled_from(["/tunnel east 9", "/stairs north up", "/stairs west down 3 ticks=30"]),
)


@pytest.fixture(scope="module")
def any_model():
    with chat_server(None) as server, model_at(server) as model:
        yield server, model


@settings(max_examples=2 * int(os.environ.get("GYMCRAFT_TEST_SEEDS", "25")))
@given(
    st.sampled_from(list(TASKS)), st.integers(0, 99), st.lists(LINES, min_size=1, max_size=8), st.booleans()
)
def test_whatever_skills_a_model_asks_for_the_episode_ends_in_order(any_model, task, seed, lines, has_skills):
    server, model = any_model
    server.script = in_turn(*map(reply, lines), reply("/done"))
    agent = LLMAgent(model, "Play.", tier="skills" if has_skills else "assisted")
    steps, result = played(agent, task, seed=seed, max_steps=60)
    acted = result.replies - result.invalid_replies - sum(step.lookup for step in steps)
    assert result.steps == sum(step.has_moved for step in steps) >= acted


def test_reflexion_carries_its_notes_into_the_next_trial():
    def script(messages):
        if "[reflect]" in messages[-1]["content"]:
            assert "agent stopped" in messages[-1]["content"] and "/done" in messages[-2]["content"]
            return f"Lesson {messages[1]['content'].count('Lesson') + 1}."
        return reply(*IRON_BY_SKILLS) if "Lesson 2." in messages[1]["content"] else reply("/done")

    records = []
    with chat_server(script) as server, model_at(server) as model:
        agent = LLMAgent(model, "Mine iron.", skills=True)
        result = play_trials(
            gymcraft.make("iron_mining"), agent, Setup("iron_mining"), records.append, trials=9
        )
    assert (result.success, result.trials, result.tokens["completion"]) == (True, 3, 5 * 7)
    last = [each for each in records if isinstance(each, Setup)][-1]
    assert last.agent == {"trial": 3, "lessons": ["Lesson 1.", "Lesson 2."]}
