import random

import pytest
from google.protobuf.json_format import MessageToDict
from hypothesis import given
from hypothesis import strategies as st
from support.replies import FORMS, OPENING, WRONG, block, broken_reply, damaged_reply, valid_reply

from gymcraft.llm import ActionDslParser, ActionParseError, encode_action_batch
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import action_space

PARSER = ActionDslParser()
CELL = {"x": 1, "y": -2, "z": 3}


def payloads(reply):
    actions = PARSER.parse(reply).batch.actions
    return [
        (each.command_name, MessageToDict(each.payload, preserving_proto_field_name=True)) for each in actions
    ]


def refusal(reply, parser=PARSER):
    with pytest.raises(ActionParseError) as caught:
        parser.parse(reply)
    return caught.value


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("/noop", {}),
        ("/jump", {}),
        ("/step_move 1 -0.5 90 true", {"forward": 1, "strafe_right": -0.5, "yaw_delta": 90, "jump": True}),
        ("/move_to 1 -2 3", CELL | {"stop_distance": 1}),
        ("/look_at item 4", {"item": {"entity_id": 4}}),
        ("/set_attack_target entity 4", {"target_entity_id": 4}),
        (f"/set_attack_target uuid {'A' * 32}", {"target_uuid": "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"}),
        ("/attack_once 4", {"target_entity_id": 4}),
        ("/break_block 1 -2 3", CELL),
        ("/set_block 1 -2 3 sign{a: it's}", CELL | {"block": "sign{a: it's}"}),
        ("/open_menu self", {"self": {}}),
        ("/open_menu block 0 0 0", {"block": {}}),
        ("/close_menu 4", {"session_id": "4"}),
        (
            "/move_menu_item 4 0 8 2",
            {"session_id": "4", "moves": [{"target_slot_id": 8, "count": 2, "repeat": 1}]},
        ),
        ("/click_menu_button 4 100", {"session_id": "4", "button_id": 100}),
        ("/pick_up_item 4", {"entity_id": 4}),
        ("/drop_item 8", {"slot_id": 8}),
        ("/use_item 0", {"slot_id": 0}),
        ("/use_item 0 block 1 -2 3", {"slot_id": 0, "block": CELL}),
        (
            "/update_interesting_blocks remove a add b c",
            {"add_block_ids": ["b", "c"], "remove_block_ids": ["a"]},
        ),
        ("/send_chat 你好,  it's <think>", {"message": "你好,  it's <think>"}),
    ],
)
def test_a_command_gives_its_payload(line, fields):
    assert payloads(block(line)) == [(line.split()[0][1:], fields)]


@pytest.mark.parametrize(
    "reply",
    [
        "Go.\r\n" + block("/jump").replace("\n", "\r\n") + "\r\n",
        f"Go. {OPENING}  \n\n  /jump \t\n  ```  ",
        f"Go.\n{OPENING}\n/jump```",
        f"<think>\n{block('/noop')}\n</think>\n\nGo.\n{block('/jump')}",
        f"maybe\n{block('/noop')}\n</think>Go.\n{block('/jump')}",
        f"<thought>I could try\n{block('/noop')}\nbut no.</thought>\nGo.\n{block('/jump')}",
        f"<|channel>thought\n{block('/noop')}<channel|>Go.\n{block('/jump')}<turn|>",
        f"<think>{block('/noop')}</think><answer>Go.\n{block('/jump')}\n</answer>",
        f"Go.\n{block('/jump')}<|im_end|>\n<|im_start|>user\n{block('/noop')}",
        f"Go.\n{block('<think>/noop</think>', '/jump')}\n<think>Was that right?</think>",
    ],
)
def test_the_ways_that_models_write(reply):
    parsed = PARSER.parse(reply)
    assert (parsed.raw_text, parsed.narrative, payloads(reply)) == (reply, "Go.", [("jump", {})])


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("/jump", "no action block"),
        (None, "must be text"),
        (f"<think>{block('/jump')}</think>", "no action block"),
        (f"<think>{block('/jump')}", "ends inside <think>"),
        (f"<thought>I could try\n{block('/jump')}\n", "ends inside <thought>"),
        (f"<|channel|>analysis<|message|>{block('/jump')}", "ends inside"),
        (f"[THINK]</think>{block('/jump')}", "ends inside"),
        (block("/jump") + block("/jump"), "more than once"),
        (block("/jump") + "\nDone!", "Text follows"),
        (f"{OPENING}\n/jump", "not closed"),
        (f"{OPENING} /jump```", "Nothing may follow"),
        (block("/timeout 5"), "at least one command"),
        pytest.param(" " * 2_000_001, "longer than 2000000", id="long reply"),
        pytest.param(block(*["/noop"] * 20_000), "longer than 100000", id="long block"),
    ],
)
def test_a_reply_of_the_wrong_form(reply, message):
    error = refusal(reply)
    assert message in str(error) and error.line_number is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("# dig", "starts with /"),
        ("/brake_block 1 2 3", "did you mean '/break_block'?"),
        ("/break_block 1.5 2 3", "x must be a whole number, not '1.5'. Usage: /break_block <x> <y> <z>"),
        ("/break_block 1 2", "z is missing"),
        ("/jump high", "unexpected 'high'"),
        ("/move_to 1 nan 3", "y must be a finite number"),
        ("/move_to 1 2 3 129", "stop_distance must be from 0 to 128"),
        ("/attack_once 2147483648", "entity_id must be from 1 to 2147483647"),
        ("/drop_item 0 0", "count must be from 1"),
        ("/step_move 1 0 0 yes", "jump must be true or false"),
        ("/look_at 1 2 3", "expected one of entity, item, block, not '1'"),
        ("/set_attack_target uuid 5", "not a UUID"),
        ("/pick_up_item '4", "quote is not closed"),
        ("/update_interesting_blocks stone", "expected add or remove"),
        ("/update_interesting_blocks add a add b", "add only once"),
        ("/update_interesting_blocks add remove b", "add needs at least one id"),
        ("/update_interesting_blocks add a remove minecraft:a", "in both lists"),
        ("/send_chat §c", "U+00A7"),
        ("/send_chat \ud83d", "half of a Unicode character"),
        ("/timeout 61", "at most 60"),
        ("/move_menu_item 2 0 8 1", "same session"),
    ],
)
def test_a_wrong_line_is_named(line, message):
    error = refusal("Text.\n" + block("/move_menu_item 1 0 8 1", "", line))
    assert str(error).startswith("Action block line 3: ") and message in str(error) and error.line_number == 3


def test_only_neighbouring_moves_merge():
    move = "/move_menu_item 1 0 8 1"
    batch = PARSER.parse(block(move, "/timeout 3", move, "/jump", move)).batch
    assert [[number for number, _ in action.lines] for action in batch.actions] == [[1, 3], [4], [5]]
    assert [len(batch.actions[index].payload.moves) for index in (0, 2)] == [2, 1]
    assert encode_action_batch(batch)["timeout_seconds"] == 3


def test_timeouts():
    parser = ActionDslParser(default_timeout_seconds=2, max_timeout_seconds=90)
    assert [parser.parse(block("/noop", line)).batch.timeout_seconds for line in ("", "/timeout 90")] == [
        2,
        90,
    ]
    assert "only once" in str(refusal(block("/timeout 1", "/timeout 1")))
    for seconds in (0, 61, float("nan")):
        with pytest.raises(ValueError, match="default_timeout_seconds"):
            ActionDslParser(default_timeout_seconds=seconds)


def test_an_action_space_limits_commands_and_bounds():
    space = action_space(["gymcraft:move_to", "gymcraft:noop"])
    space["spaces"]["gymcraft:move_to"]["spaces"]["x"]["high"] = [5.0]
    space["spaces"]["gymcraft:swim_to"] = {}
    parser = ActionDslParser(space)
    assert parser.available_action_names() == parser.execution_order() == ["move_to", "noop"]
    assert "/jump" not in parser.command_reference()
    assert "/jump is not available in this task; choose from /move_to" in str(refusal(block("/jump"), parser))
    assert "to 5, not '6'" in str(refusal(block("/move_to 6 0 0"), parser))


def check_parses_or_explains(reply):
    try:
        batch = PARSER.parse(reply).batch
    except ActionParseError as error:
        assert str(error).isprintable() and len(str(error)) < 500
    else:
        assert [ACTIONS[each.component_id].problem(each.payload) for each in batch.actions] == [None] * len(
            batch.actions
        )


@given(st.integers(0), st.sampled_from([valid_reply, broken_reply, damaged_reply]))
def test_what_parses_passes_the_servers_validation(seed, make):
    check_parses_or_explains(make(random.Random(seed)))


@given(st.sampled_from(FORMS), st.lists(st.text() | st.sampled_from([*WRONG, "9" * 5000]), max_size=5))
def test_any_arguments_give_a_batch_or_one_printable_line(form, words):
    check_parses_or_explains(block(" ".join([form.split()[0], *words])))
