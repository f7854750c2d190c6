"""Each preset against a server that keeps to its service's rules and spelling."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.chat_server import KEY, chat_server, in_turn
from support.services import SERVICES, SIGNATURE, Answer

from gymcraft.providers import ChatModel, ProviderError
from gymcraft.providers.presets import PRESETS
from gymcraft.providers.replies import Usage
from gymcraft.providers.settings import ModelSettings

HELLO = {"role": "user", "content": "你好"}
TOOLS = [{"type": "function", "function": {"name": "give", "parameters": {"type": "object"}}}]
CALLS = Answer("", "They want 钻石.", (("give", '{"item": "diamond", "count": 64}'), ("look", "")))


def model_of(server, provider=None, name="gpt-5.6", **params):
    return ChatModel(
        ModelSettings(name, server.url, KEY, provider or server.service or "", params), retries=0
    )


def results(reply):
    return [
        {"role": "tool", "tool_call_id": call.id, "content": call.error or "ok"} for call in reply.tool_calls
    ]


def test_the_presets_are_the_services():
    assert sorted(PRESETS) == sorted(SERVICES)


@pytest.mark.parametrize("service", SERVICES)
def test_a_round_of_tool_calls(service):
    with chat_server(in_turn(CALLS, "Done."), service) as server, model_of(server) as model:
        reply = model.reply([HELLO], TOOLS)
        assert model.reply([HELLO, reply.message, *results(reply)], TOOLS).text == "Done."
    assert [call[1:] for call in reply.tool_calls] == [
        ("give", {"item": "diamond", "count": 64}, ""),
        ("look", {}, ""),
    ]
    assert reply.reasoning == ("" if service in ("openai", "gemini", "anthropic") else CALLS.reasoning)
    assert reply.usage == Usage(100, 7, None if service in ("ollama", "vllm") else 64)
    echoed = server.requests[1]["messages"][1]
    expected = {
        "deepseek": {"reasoning_content": CALLS.reasoning},
        "ark": {"encrypted_content": "sealed"},
        "openrouter": {
            "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": CALLS.reasoning}]
        },
    }
    assert echoed.items() >= expected.get(service, {}).items()
    assert (SIGNATURE in str(echoed)) == (service == "gemini")


@pytest.mark.parametrize("service", SERVICES)
def test_a_history_from_other_services_and_cancelled_turns_is_taken(service):
    history = [HELLO]
    for other in ("openai", "gemini", "openrouter", "deepseek"):
        with chat_server(lambda _: CALLS, other) as server, model_of(server) as model:
            reply = model.reply([HELLO], TOOLS)
        history += [reply.message, *results(reply)[1:], HELLO, {"role": "assistant", "content": ""}]
    history += [
        {"role": "tool", "tool_call_id": "stray", "content": "late"},
        {"role": "user", "content": "\ud83d"},
    ]
    before = repr(history)
    with chat_server(lambda _: "hi", service) as server, model_of(server, tool_choice="auto") as model:
        assert model.reply(history, TOOLS).text == "hi"
    told = [each["content"] for each in server.requests[0]["messages"] if each["role"] == "tool"]
    assert (told, repr(history)) == (["cancelled", "ok"] * 4, before)


@pytest.mark.parametrize("service", SERVICES)
def test_the_thinking_switch_and_the_limit_get_the_services_spelling(service):
    with chat_server(lambda _: "hi", service) as server:
        for thinking in (False, True):
            with model_of(server, thinking=thinking, max_tokens=9) as model:
                model.reply([HELLO])
    off, on = server.requests
    assert off != on and 9 in off.values()


@pytest.mark.parametrize(
    ("service", "rule"),
    [("deepseek", "reasoning_content"), ("gemini", "signature"), ("openai", "max_completion")],
)
def test_the_server_does_refuse_a_request_in_another_services_spelling(service, rule):
    call = {"id": "a", "function": {"name": "give", "arguments": "{}"}}
    with chat_server(lambda _: "hi", service) as server, model_of(server, "vllm", max_tokens=9) as model:
        with pytest.raises(ProviderError, match=rule):
            model.reply([HELLO, {"role": "assistant", "content": "", "tool_calls": [call]}], TOOLS)
        assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("arguments", "finish", "why"),
    [('{"item": "dia', "length", "cut off"), ("", "length", "cut off"), ("[1]", "", "JSON")],
)
def test_broken_arguments_are_flagged_and_never_sent_back(arguments, finish, why):
    script = in_turn(Answer(calls=(("give", arguments),), finish=finish), "Sorry.")
    with chat_server(script, "dashscope") as server, model_of(server) as model:
        reply = model.reply([HELLO], TOOLS)
        assert reply.tool_calls[0].arguments == {} and why in reply.tool_calls[0].error
        assert model.reply([HELLO, reply.message, *results(reply)], TOOLS).text == "Sorry."


@pytest.mark.parametrize("marks", [({}, {}), ({"index": 0, "id": "a"}, {"index": 0, "id": "b"})])
def test_calls_with_no_ids_or_one_index_stay_apart(marks):
    deltas = [
        {"tool_calls": [{**mark, "function": {"name": "give", "arguments": '{"n": 1}'}}]} for mark in marks
    ]
    chunks = [{"choices": [{"delta": delta, "finish_reason": "stop"}]} for delta in deltas]
    with chat_server(lambda _: chunks) as server, model_of(server) as model:
        first, second = model.reply([HELLO], TOOLS).tool_calls
    assert first.arguments == second.arguments == {"n": 1} and "" != first.id != second.id


@pytest.fixture(scope="module")
def echo():
    """Streams the parts that it is given, and returns the reply and its pieces."""
    with chat_server(None) as server, model_of(server) as model:

        def stream(parts):
            chunks = [{"choices": [{"delta": {"content": part}}]} for part in parts]
            server.script, pieces = lambda _: [*chunks, {"choices": [{"finish_reason": "stop"}]}], []
            return model.reply([HELLO], watch=pieces.append), pieces

        yield stream


@settings(max_examples=60)
@given(st.sampled_from(["a < b </thin k", "想\u2028一想"]), st.lists(st.integers(0, 45), max_size=6))
def test_think_tags_are_found_wherever_the_chunks_end(echo, thought, cuts):
    whole, cuts = f"\n<think>{thought}</think>Go <b>.", sorted(cuts)
    reply, pieces = echo([whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)])
    streamed = [
        "".join(piece.text for piece in pieces if piece.kind == kind) for kind in ("reasoning", "text")
    ]
    assert [reply.reasoning, reply.text] == streamed == [thought, "Go <b>."]


@pytest.mark.parametrize(
    ("content", "thought", "text"),
    [
        ("hm</think>\nGo", "hm", "Go"),
        ("<think>hm", "hm", ""),
        ("Use <think>x</think>", "", None),
        ("<th", "", None),
    ],
)
def test_odd_think_tags(echo, content, thought, text):
    reply, _ = echo([content])
    assert (reply.reasoning, reply.text) == (thought, content if text is None else text)
