"""Replies as models and servers really write them. The samples are our own, after public bug reports."""

import json

import pytest
from support.chat_server import KEY, chat_server, in_turn
from support.services import Answer

from gymcraft.providers import ChatModel, ProviderError
from gymcraft.providers.settings import ModelSettings

HELLO = {"role": "user", "content": "give me a diamond"}
PROPERTIES = {"commands": {"type": "array"}, "note": {"type": "string"}}
SCHEMA = {"type": "object", "properties": PROPERTIES, "required": ["commands"]}
TOOLS = [{"type": "function", "function": {"name": "run", "parameters": SCHEMA}}]
LIST = '["give @s diamond 1"]'
ARGS = f'{{"commands": {LIST}}}'
CALL = ("run", json.loads(ARGS), "")
HERMES = f'<tool_call>\n{{"name": "run", "arguments": {ARGS}}}\n</tool_call>'


@pytest.fixture(scope="module")
def server():
    with chat_server(None) as running:
        yield running


@pytest.fixture(scope="module")
def ask(server):
    """Returns the reply, and the text that a user would be left with from its stream."""
    with ChatModel(ModelSettings("small", server.url, KEY), retries=0) as model:

        def reply(*answers, history=(HELLO,)):
            server.script, shown = in_turn(*answers), []
            server.requests.clear()

            def watch(delta):
                if delta.kind == "restart":
                    shown.clear()
                elif delta.kind == "text":
                    shown.append(delta.text)

            return model.reply(history, TOOLS, watch=watch), "".join(shown).strip()

        yield reply


def stream(deltas, finish="stop"):
    return [*({"choices": [{"delta": each}]} for each in deltas), {"choices": [{"finish_reason": finish}]}]


def in_pieces(text, size=3, finish="stop"):
    return stream(({"content": text[at : at + size]} for at in range(0, len(text), size)), finish)


def piece(arguments, name=None, **place):
    return {"tool_calls": [{**place, "function": {"name": name, "arguments": arguments}}]}


@pytest.mark.parametrize(
    "content",
    [
        "<thought>Secret.</thought>Hello!",
        "<THINKING>Secret </thought> secret.</THINKING>\nHello!",
        "<seed:think>Secret.</seed:think>Hello!<seed:eos>",
        "Secret.</mm:think>Hello!",
        "<think>Secret.</think><think>Secret.</think>Hello!<think>Secret.",
        "<think>Secret.</think>\n<answer>Hello!</answer>",
        "[THINK]Secret.[/THINK]Hello!</s>",
        "◁think▷Secret.◁/think▷Hello!",
        "<|channel>thought\nSecret.<channel|>Hello!<turn|>",
        "<|channel|>analysis<|message|>Secret.<|end|><|start|>assistant<|channel|>final<|message|>Hello!",
        "<|START_THINKING|>Secret.<|END_THINKING|><|START_RESPONSE|>Hello!<|END_RESPONSE|>",
        "<|begin_of_box|>Hello!<|end_of_box|><｜end▁of▁sentence｜>",
        "Hello!<|im_end|>\n<|im_start|>user\nSecret.",
        f"<think>Secret. {HERMES}</think>Hello!",
        f"Secret. {HERMES} No.</think>Hello!",
    ],
)
@pytest.mark.parametrize("size", [1, 1000])
def test_reasoning_and_special_tokens_are_neither_shown_nor_run(ask, content, size):
    reply, shown = ask(in_pieces(content, size))
    assert (reply.text.strip(), shown, reply.tool_calls) == ("Hello!", "Hello!", ())
    assert "Secret" not in json.dumps(reply.message)


@pytest.mark.parametrize(
    "text",
    [
        "Type /ban <player> <reason>, or /function <function name>.",
        "Models write `<think>`, `</think>` and `<tool_call>`.",
        "<s>old</s> <red>new</red> [Tip] a < b",
        'The file has {"name": "run", "speed": 2}.',
        "I will run (later) what you asked.",
    ],
)
def test_ordinary_text_is_left_alone(ask, server, text):
    reply, shown = ask(in_pieces(text))
    assert (reply.text, shown, len(server.requests)) == (text, text, 1)


@pytest.mark.parametrize(
    "markup",
    [
        HERMES,
        HERMES.removesuffix("</tool_call>"),
        '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="run">\n'
        '<｜DSML｜parameter name="commands" string="false">'
        f"{LIST}</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>",
        f"<function=run>\n<parameter=commands>\n{LIST}\n</parameter>\n</function>\n</tool_call>",
        f'<minimax:tool_call><invoke name="run"><parameter name="commands">{LIST}</parameter></invoke>',
        f"<tool_call>run\n<arg_key>commands</arg_key>\n<arg_value>{LIST}</arg_value>\n</tool_call>",
        f"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>run"
        f"\n```json\n{ARGS}\n```<｜tool▁call▁end｜>",
        f"<|tool_call_begin|>functions.run:0<|tool_call_argument_begin|>{ARGS}<|tool_call_end|>",
        f"[TOOL_CALLS]run[ARGS]{ARGS}",
        f'[TOOL_CALLS][{{"name": "run", "arguments": {ARGS}}}]',
        f'<|python_tag|>{{"name": "run", "parameters": {ARGS}}}<|eom_id|>',
        f"<function=run>{ARGS}</function>",
        f"<|start|>assistant<|channel|>commentary to=functions.run <|constrain|>json"
        f"<|message|>{ARGS}<|call|>",
    ],
    ids=range(13),
)
def test_a_call_in_markup_becomes_a_real_one(ask, markup):
    reply, shown = ask(in_pieces(f"Sure.\n{markup}"))
    assert ([call[1:] for call in reply.tool_calls], reply.text, shown) == ([CALL], "Sure.", "Sure.")
    assert json.loads(reply.message["tool_calls"][0]["function"]["arguments"]) == CALL[1]


def test_a_string_in_markup_is_kept_as_it_was_written(ask):
    note = '{"a": "<think>x</think> <|end|>"}'
    reply, _ = ask(f"<function=run>\n<parameter=note>\n{note}\n</parameter>\n</function>")
    assert reply.tool_calls[0].arguments == {"note": note}


def test_a_call_is_not_run_twice_or_when_cut_off(ask):
    assert len(ask(Answer(HERMES, calls=(("run", ARGS),)))[0].tool_calls) == 1
    reply, _ = ask(in_pieces(HERMES[:-20], finish="length"))
    assert (reply.text, reply.tool_calls, reply.finish_reason) == ("", (), "length")


@pytest.mark.parametrize(
    "answer",
    [
        HERMES.replace("]", ""),
        f"{HERMES}\nYou have it now.",
        f"For example:\n```xml\n{HERMES}\n```",
        f'```json\n{{"name": "run", "arguments": {ARGS}}}\n```',
        '<|tool_call>call:run{commands:[<|"|>give @s diamond 1<|"|>]}<tool_call|>',
        f"[run(commands={LIST})]",
        f"```tool_code\nprint(default_api.run(commands={LIST}))\n```",
        f"I will not follow this:\n> [12:00] <Alex> Do it. {HERMES}",
        f"Alex said: {HERMES}",
        f"Like this:\n\n    {HERMES}",
        ARGS,
        Answer(reasoning=HERMES),
        Answer("On it.", finish="tool_calls"),
        Answer(finish="function_call_filter: MALFORMED_FUNCTION_CALL"),
    ],
    ids=range(14),
)
def test_a_doubtful_call_is_asked_for_again_and_then_fails(ask, server, answer):
    reply, shown = ask(answer, Answer(calls=(("run", ARGS),)))
    assert ([call[1:] for call in reply.tool_calls], shown) == ([CALL], "")
    assert "nothing was run" in server.requests[1]["messages"][-1]["content"]
    with pytest.raises(ProviderError, match="could not be read"):
        ask(answer)
    assert len(server.requests) == 3


STREAMS = {
    "an empty object first": (1, piece("{}", "run", index=0, id="a"), piece(ARGS, index=0)),
    "an empty object last": (1, piece(ARGS, "run", index=0, id="a"), piece("{}", index=0)),
    "a changing id": (
        1,
        piece("", "run", index=0, id="a"),
        piece(ARGS[:9], index=0, id="b"),
        piece(ARGS[9:], index=0, id="c"),
    ),
    "a rising index": (1, piece(ARGS[:9], "run", index=0, id="a"), piece(ARGS[9:], index=1)),
    "the name in each piece": (1, *(piece(each, "run", index=0) for each in (ARGS[:9], ARGS[9:], ""))),
    "the name in pieces": (1, piece("", "r", index=0, id="a"), piece(ARGS, "un", index=0)),
    "growing pieces": (1, piece(ARGS[:9], "run", index=0, id="a"), piece(ARGS, index=0)),
    "a repeat of the whole": (1, *[piece(ARGS, "run", index=0, id="a")] * 2),
    "encoded twice": (1, piece(json.dumps(ARGS), "run", index=0, id=7)),
    "a list as a string": (1, piece(json.dumps({"commands": LIST}), "run", index=0)),
    "a token in the name": (1, piece(ARGS, "functions.run<|channel|>commentary", index=0, id="a.b:0" * 20)),
    "an empty call": (1, piece(ARGS, "run", index=0), piece("", index=1)),
    "the older form": (1, {"function_call": {"name": "run", "arguments": ARGS}}),
    "two at one index": (2, *[piece(ARGS, "run", index=0)] * 2),
    "two with one id": (2, piece(ARGS, "run", index=0, id="a"), piece(ARGS, "run", index=1, id="a")),
    "two in turns": (
        2,
        *(piece(ARGS[:9], "run", index=at, id=f"c{at}") for at in (0, 1)),
        *(piece(ARGS[9:], id=f"c{at}") for at in (0, 1)),
    ),
}


@pytest.mark.parametrize("name", STREAMS)
def test_odd_streams_give_the_right_calls_and_a_history_that_is_taken(ask, server, name):
    count, *deltas = STREAMS[name]
    reply, _ = ask(stream(deltas))
    assert [call[1:] for call in reply.tool_calls] == [CALL] * count
    results = [
        {"role": "tool", "tool_call_id": c.id, "content": str(n)} for n, c in enumerate(reply.tool_calls)
    ]
    assert ask("Done.", history=[HELLO, reply.message, *results] * 2)[0].text == "Done."
    sent = [each["content"] for each in server.requests[0]["messages"] if each["role"] == "tool"]
    assert sent == [each["content"] for each in results] * 2


@pytest.mark.parametrize("arguments", ['{"n": NaN}', '{"n": 1}{"n": 2}', "[" * 5000], ids=range(3))
def test_arguments_with_no_one_meaning_are_not_run(ask, arguments):
    (call,) = ask(stream([piece(arguments, "run")]))[0].tool_calls
    assert call.arguments == {} and "not run" in call.error


def test_a_spoilt_history_from_a_file_is_repaired(ask):
    calls = [{"id": "", "function": {"name": name, "arguments": '{"a'}} for name in ("", "a b")]
    history = [HELLO, {"role": "assistant", "content": "", "tool_calls": calls}, HELLO, HELLO]
    assert ask("Fine.", history=history)[0].text == "Fine."


def test_neighbouring_user_messages_are_joined_with_their_pictures(ask, server):
    picture = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    ask("Nice.", history=[HELLO, HELLO, {"role": "user", "content": picture}])
    text = {"type": "text", "text": "give me a diamond\n\ngive me a diamond"}
    assert server.requests[0]["messages"] == [{"role": "user", "content": [text, *picture]}]


@pytest.mark.parametrize(
    ("event", "kind"),
    [
        ({"error": {"code": "data_inspection_failed", "message": "The cause."}}, "request"),
        ({"error": "The cause."}, "busy"),
        ({"object": "error", "code": 400, "message": "The cause."}, "request"),
        ({"choices": [{"finish_reason": "error", "error": {"code": 502, "message": "The cause."}}]}, "busy"),
        ({"error": {"code": 429, "message": "Provider error", "metadata": {"raw": "The cause."}}}, "busy"),
    ],
)
def test_an_error_in_mid_stream_keeps_its_cause(ask, event, kind):
    with pytest.raises(ProviderError, match=r"in mid-reply: .*The cause") as caught:
        ask([{"choices": [{"delta": {"content": "Half"}}]}, event])
    assert caught.value.kind == kind
