import json

import pytest
from support.replies import block

from gymcraft import LLMEnvConfig, LLMGymCraftEnv
from gymcraft.gym.observation.observation_pb2 import ProtoObservationHeader
from gymcraft.llm import (
    ActionDslParser,
    ContextAssembler,
    ConversationHistory,
    ConversationTurn,
    render_chat_transcript,
)
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import action_space

NOOP = block("/noop")


class ScriptedEnv:
    def __init__(self, **info):
        self.action_space_spec = action_space(ACTIONS)
        self.info, self.batches, self.terminated, self.closed = info, [], False, False

    def reset(self, *, seed=None, options=None):
        return {"header": ProtoObservationHeader(game_tick=len(self.batches))}, json.dumps(self.info)

    def step(self, action):
        self.batches.append(action)
        observation, info = self.reset()
        return observation, 1.0, self.terminated, False, info

    def close(self):
        self.closed = True


def started(world, **parts):
    env = LLMGymCraftEnv(world, task="Mine iron.", **parts)
    env.reset()
    return env


def feedback(lines, stopped_index, results, description=""):
    """What the model is told below the two lines of the result."""
    details = {"stopped_index": stopped_index, "actions": results}
    env = started(ScriptedEnv(action_state={"description": description, "details": details}))
    return env.step(block(*lines))[0]["messages"][-2]["content"].split("\n")[2:]


def test_a_turn():
    world = ScriptedEnv(steps=1)
    with started(world) as env:
        context, *outcome, info = env.step("Wait.\n" + NOOP)
    roles = [message["role"] for message in context["messages"]]
    assert roles == ["system", "user", "assistant", "user", "user"]
    assert context["messages"][1]["content"] == "[task]\nMine iron."
    assert context["messages"][-1]["content"] == context["observation"]
    assert context["observation"].startswith("[observation] game_tick=1 ")
    assert (context["turn_index"], outcome, world.closed) == (1, [1.0, False, False], True)
    added = {
        "advanced": True,
        "timeout_seconds": 10,
        "parsed_actions": ["noop"],
        "assistant_narrative": "Wait.",
    }
    assert info == {"steps": 1} | added


def test_the_third_invalid_reply_in_a_row_truncates_and_none_reaches_the_world():
    world = ScriptedEnv()
    env = started(world)
    steps = [env.step(reply) for reply in ("?", "?", NOOP, None, block("/fly"), "?")]
    assert [step[4].get("remaining_retries") for step in steps] == [2, 1, None, 2, 1, 0]
    assert [step[3] for step in steps] == [False] * 5 + [True]
    assert len(world.batches) == 1
    assert steps[4][0]["messages"][-2]["content"].startswith(
        "[action-error] advanced=false\nAction block line 1:"
    )
    assert all(isinstance(message["content"], str) for message in steps[5][0]["messages"])
    with pytest.raises(RuntimeError, match="reset"):
        env.step(NOOP)


def test_stepping_needs_a_running_episode_and_reset_starts_afresh():
    world = ScriptedEnv()
    world.terminated = True
    env = LLMGymCraftEnv(world, task="One.")
    for task in ("Two.", None):
        with pytest.raises(RuntimeError):
            env.step(NOOP)
        context, _ = env.reset(task=task)
        assert [message["content"] for message in context["messages"][1:-1]] == ["[task]\nTwo."]
        env.step(NOOP)


def test_a_failed_batch_names_the_line_and_the_reason():
    results = [{"status": "completed"}, {"status": "failed", "description": "target out of reach"}]
    assert feedback(["/timeout 5", "/noop", "/break_block 9 0 0", "/jump", "/jump"], 1, results) == [
        'failed: line=3 command="/break_block 9 0 0" reason="target out of reach"',
        "not_run: lines=4,5",
        "hint: Walk closer first.",
    ]


def test_a_failed_move_is_found_among_merged_lines():
    moves = [f"/move_menu_item 1 {slot} 36 1" for slot in (8, 9, 10)]
    result = {"status": "failed", "description": "source slot is empty", "details": {"failed_move_index": 1}}
    assert feedback(moves, 0, [result]) == [
        'failed: line=2 command="/move_menu_item 1 9 36 1" reason="source slot is empty"',
        "not_run: lines=3",
    ]


def test_a_failed_walk_gives_its_navigation_reason():
    result = {"status": "failed", "description": "no way", "details": {"navigation_reason": "stuck"}}
    assert feedback(["/move_to 1 2 3"], 0, [result])[0].endswith('reason="no way (stuck)"')


def test_time_that_runs_out_between_two_lines():
    reason = "action batch stopped at index 1: action batch timeout"
    told = feedback(["/noop", "/jump"], 1, [{"status": "completed"}], reason)
    assert told[0] == f'failed: line=2 command="/jump" reason="{reason}"' and "/timeout" in told[1]


def test_a_completed_batch_adds_only_a_walks_remark():
    results = [{"status": "completed", "description": text} for text in ("reached target", "5 below it")]
    told = feedback(["/move_to 1 2 3", "/move_to 1 7 3"], -1, results)
    assert told == ['note: line=2 command="/move_to 1 7 3" description="5 below it"']


def test_the_tasks_own_facts_follow_the_observation():
    env = started(ScriptedEnv(goal={"item": "钻石"}, food=0, time_of_day="night", steps=3))
    last_line = env.step("?")[0]["observation"].split("\n")[-1]
    assert last_line == 'task_state: goal={"item":"钻石"} food=0 time_of_day="night"'


def test_each_part_can_be_replaced():
    class Terse:
        def format(self, observation):
            return "dark"

    parser, history = ActionDslParser(default_timeout_seconds=3), ConversationHistory(1)
    assembler = ContextAssembler(parser, "Be brief.")
    world = ScriptedEnv()
    env = started(
        world,
        action_parser=parser,
        observation_formatter=Terse(),
        context_assembler=assembler,
        history=history,
    )
    transcript = render_chat_transcript(env.step(NOOP)[0]["messages"])
    assert (
        transcript
        == f"Be brief.\n\n[task]\nMine iron.\n\n{NOOP}\n\n{history.snapshot()[0].result_text}\n\ndark"
    )
    assert world.batches[0]["timeout_seconds"] == 3


@pytest.mark.parametrize(("capacity", "kept"), [(0, ""), (2, "c"), (3, "abc")])
def test_a_full_history_is_emptied_first(capacity, kept):
    history = ConversationHistory(capacity)
    for text in "abc":
        history.add(text, "ok")
    assert history.snapshot() == tuple(ConversationTurn(text, "ok") for text in kept)


@pytest.mark.parametrize("names", [["noop", "jump", "set_block", "step_move"], ["move_to", "move_menu_item"]])
def test_the_prompt_shows_a_valid_example_and_only_what_the_task_has(names):
    parser = ActionDslParser(action_space(f"gymcraft:{name}" for name in names))
    prompt = ContextAssembler(parser).system_prompt
    assert parser.parse(prompt[: prompt.rindex("```") + 3]).batch.actions
    assert parser.command_reference() in prompt
    assert ("To craft" in prompt) == ("move_menu_item" in names)


@pytest.mark.parametrize(
    "make",
    [
        lambda: LLMEnvConfig(history_turns=-1),
        lambda: LLMEnvConfig(max_invalid_retries=-1),
        lambda: ConversationHistory(-1),
        lambda: LLMGymCraftEnv(ScriptedEnv(), task=" "),
        lambda: LLMGymCraftEnv(ScriptedEnv(), task="a").reset(task=""),
        lambda: LLMGymCraftEnv(ScriptedEnv(), task="a", config=LLMEnvConfig(max_timeout_seconds=1)),
    ],
)
def test_a_bad_setting(make):
    with pytest.raises(ValueError, match="must be"):
        make()
