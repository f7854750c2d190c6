"""What single services need: the Responses API, Ollama's limit, Gemini's counts and the like."""

import urllib.request

import pytest
from support.chat_server import KEY, chat_server, dead_address, in_turn

from gymcraft.providers import ChatModel, ProviderError, chat
from gymcraft.providers.errors import ContextOverflowError
from gymcraft.providers.replies import Usage
from gymcraft.providers.settings import ModelSettings

HELLO = {"role": "user", "content": "hello"}
SCHEMA = {"type": "object", "properties": {"count": {"type": "integer", "exclusiveMinimum": 0}}}
TOOLS = [{"type": "function", "function": {"name": "give", "parameters": SCHEMA}}]
IMAGE = "data:image/png;base64," + "A" * 100_000
PICTURE = {
    "role": "user",
    "content": [{"type": "text", "text": "Here."}, {"type": "image_url", "image_url": {"url": IMAGE}}],
}
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
CALL = {"type": "function_call", "call_id": "call_1", "name": "give", "arguments": '{"count": 2}'}
TEXT = {"type": "message", "content": [{"type": "output_text", "text": "Done."}]}


def model_of(server, provider, name="small", retries=0, **params):
    return ChatModel(ModelSettings(name, server.url, KEY, provider, params), retries=retries)


def completed(*output, **more):
    usage = {"input_tokens": 100, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 64}}
    response = {"status": "completed", "error": None, "output": output, "usage": usage, **more}
    return {"type": f"response.{response['status']}", "response": response}


def responding(server, *answers):
    """Serves the Responses API, and returns the list of its requests."""
    requests, script = [], in_turn(*answers)
    server.routes["/v1/responses"] = lambda request: requests.append(request) or script(request)
    return requests


def counted(prompt, completion=7, **more):
    usage = {"prompt_tokens": prompt, "completion_tokens": completion, **more}
    return [{"choices": [{"delta": {"content": "hi"}, "finish_reason": "stop"}], "usage": usage}]


def test_a_round_of_tool_calls_through_the_responses_api():
    streamed = [{"type": "response.output_text.delta", "delta": "Done."}, completed(TEXT)]
    with chat_server(lambda _: "hi", "openai") as server:
        requests = responding(server, [completed(THOUGHT, CALL | {"id": "fc_1"})], streamed)
        with model_of(server, "openai", "gpt-6.2-sol", max_tokens=9, thinking=False) as model:
            reply = model.reply([HELLO], TOOLS)
            history = [
                HELLO,
                reply.message,
                {"role": "tool", "tool_call_id": "call_1", "content": "ok"},
                PICTURE,
            ]
            assert model.reply(history, TOOLS)[:2] == ("Done.", Usage(100, 7, 64))
        with model_of(server, "openai", "gpt-6-sol") as other:
            assert other.reply(history, TOOLS).text == "hi"
    assert reply.tool_calls == (("call_1", "give", {"count": 2}, ""),)
    parts = [
        {"type": "input_text", "text": "Here."},
        {"type": "input_image", "image_url": IMAGE, "detail": "auto"},
    ]
    result = {"type": "function_call_output", "call_id": "call_1", "output": "ok"}
    schema = {"type": "object", "properties": {"count": {"type": "integer", "minimum": 1}}}
    assert requests[1] == {
        "model": "gpt-6.2-sol",
        "input": [HELLO, THOUGHT, CALL, result, {"role": "user", "content": parts}],
        "tools": [{"type": "function", "strict": False, "name": "give", "parameters": schema}],
        "stream": True,
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "max_output_tokens": 9,
        "reasoning": {"effort": "low"},
    }


@pytest.mark.parametrize(
    ("name", "params", "effort"),
    [
        ("gpt-6-luna", {}, "none"),
        ("gpt-6.1-terra", {}, "none"),
        ("gpt-4.1", {}, None),
        ("gpt-5.6", {"thinking": True}, "responses"),
        ("gpt-6-astra", {}, "responses"),
        ("gpt-6.1-sol", {"stream": False}, "responses"),
    ],
)
def test_each_openai_model_gets_its_tools_where_it_takes_them(name, params, effort):
    with (
        chat_server(lambda _: "Done.", "openai") as server,
        model_of(server, "openai", name, **params) as model,
    ):
        responding(server, (200, completed(TEXT)["response"]))
        assert model.reply([HELLO], TOOLS).text == "Done."
    assert (server.requests[0].get("reasoning_effort") if server.requests else "responses") == effort


def test_a_service_that_asks_for_the_responses_api_gets_it_from_then_on():
    refusal = 400, {"error": {"message": "To use function tools, use /v1/responses."}}
    with chat_server(lambda _: refusal) as server, model_of(server, "") as model:
        with pytest.raises(ProviderError, match="To use function tools"):
            model.reply([HELLO], TOOLS)
        server.requests.clear()
        responding(server, [completed(TEXT)])
        assert [model.reply([HELLO], TOOLS).text for _ in range(2)] == ["Done."] * 2
    assert len(server.requests) == 1


def test_responses_that_fail_or_are_cut_off():
    failed = completed(status="failed", error={"code": "server_error", "message": "The cause."})
    error = {"type": "error", "code": "context_length_exceeded", "message": "Too much."}
    cut = completed(CALL | {"arguments": '{"cou'}, status="incomplete")
    with chat_server(None) as server, model_of(server, "openai", "gpt-6-astra") as model:
        responding(server, [failed], [error], [cut])
        with pytest.raises(ProviderError, match="The cause"):
            model.reply([HELLO], TOOLS)
        with pytest.raises(ContextOverflowError, match="Too much"):
            model.reply([HELLO], TOOLS)
        assert "cut off" in model.reply([HELLO], TOOLS).tool_calls[0].error


def test_ollama_is_never_sent_more_than_its_context_holds():
    loaded = []

    def load(request):
        loaded.append({"name": f"{request['model']}:latest", "context_length": 4096})
        return 200, {}

    with (
        chat_server(in_turn("hi", counted(4000, 96)), "ollama") as server,
        model_of(server, "ollama") as model,
    ):
        server.routes |= {"/api/ps": lambda _: (200, {"models": loaded}), "/api/generate": load}
        with pytest.raises(ContextOverflowError, match=r"4,096 tokens.*OLLAMA_CONTEXT_LENGTH=16384"):
            model.reply([{"role": "user", "content": "word " * 3000}])
        with pytest.raises(ContextOverflowError):
            model.reply([PICTURE] * 4)
        assert (server.requests, len(loaded)) == ([], 1)
        assert model.reply([PICTURE]).text == "hi"
        with pytest.raises(ContextOverflowError, match="ran out"):
            model.reply([HELLO])


def test_a_cut_by_an_ollama_that_names_no_limit_is_noticed():
    with chat_server(lambda _: counted(4096), "ollama") as server, model_of(server, "ollama") as model:
        with pytest.raises(ContextOverflowError, match="read only 4,096"):
            model.reply([{"role": "user", "content": "word " * 5000}])
        assert len(server.requests) == 1


def test_geminis_thinking_is_counted_and_turned_down_where_it_cannot_be_turned_off():
    with chat_server(in_turn(counted(100, total_tokens=500), counted(0, 0)), "gemini") as server:
        for name, usage in (("gemini-2.5-flash", Usage(100, 400)), ("gemini-3-pro", None)):
            with model_of(server, "gemini", name, thinking=False) as model:
                assert model.reply([HELLO]).usage == usage
    assert [each["reasoning_effort"] for each in server.requests] == ["none", "low"]


def test_mistral_gets_its_own_kind_of_ids_and_turns():
    call = {"id": "call_1", "function": {"name": "give", "arguments": "{}"}}
    with chat_server(lambda _: "hi") as server, model_of(server, "vllm", "Devstral-Small") as model:
        model.reply([HELLO, {"role": "assistant", "content": "", "tool_calls": [call]}, HELLO], TOOLS)
    sent = server.requests[0]["messages"]
    assert [each["role"] for each in sent] == ["user", "assistant", "tool", "assistant", "user"]
    assert sent[2]["tool_call_id"].isalnum() and len(sent[2]["tool_call_id"]) == 9


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ({"message": "Too many requests"}, 60),
        ({"code": "insufficient_quota", "message": "See model-studio/error-code#token-limit"}, 60),
        ({"message": "You exceeded your current quota", "details": [{"retryDelay": "34s"}]}, 34),
    ],
)
def test_retries_outlast_a_limit_by_the_minute(monkeypatch, error, seconds):
    waits = []
    monkeypatch.setattr(chat, "_sleep", lambda wait, _: waits.append(wait))
    with (
        chat_server(
            lambda _: "hi" if sum(waits) >= seconds else (429, [{"error": error}], {"X": 1})
        ) as server,
        model_of(server, "", retries=chat.RETRIES) as model,
    ):
        assert model.reply([HELLO]).text == "hi"
    assert sum(waits) < seconds + 11


def test_anthropics_empty_account_is_named():
    refusal = 400, {"error": {"message": "Your credit balance is too low to access the API."}}
    with chat_server(lambda _: refusal) as server, model_of(server, "anthropic") as model:
        with pytest.raises(ProviderError, match="top up"):
            model.reply([HELLO])
        assert len(server.requests) == 1


def test_the_systems_exceptions_to_its_proxy_are_heeded(monkeypatch):
    monkeypatch.setattr("gymcraft.providers.addresses.is_local", lambda _: False)
    monkeypatch.setattr(urllib.request, "proxy_bypass", lambda host: host == "127.0.0.1")
    with dead_address() as proxy, chat_server(lambda _: "hi") as server:
        for name, value in (("http_proxy", f"http://{proxy}"), ("no_proxy", "")):
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        with model_of(server, "") as model:
            assert model.reply([HELLO]).text == "hi"
