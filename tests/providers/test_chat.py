from contextlib import closing

import pytest
from support.chat_server import KEY, chat_server, completion, dead_address, forget_settings

from gymcraft.providers import ChatModel, ModelSettings, ProviderError, Reply, Usage

HELLO = [{"role": "user", "content": "你好"}]


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


def ask(url, key=KEY, **limits):
    with closing(ChatModel(ModelSettings("tiny", url, key), **limits)) as model:
        return model.reply(HELLO)


def test_a_request_is_only_the_model_and_the_messages():
    with chat_server(lambda _: "hi") as server:
        assert ask(server.url) == Reply("hi", Usage(prompt=100, completion=7))
    assert server.requests == [{"model": "tiny", "messages": HELLO}]


@pytest.mark.parametrize(
    ("content", "text"), [(None, ""), ([{"type": "thinking"}, {"type": "text", "text": "hi"}], "hi")]
)
def test_unusual_replies_are_read(content, text):
    with chat_server(lambda _: (200, completion(content) | {"usage": None})) as server:
        assert ask(server.url) == Reply(text, None)


def test_a_busy_service_is_tried_again():
    answers = iter([(429, {}), (503, {}), "hi"])
    with chat_server(lambda _: next(answers)) as server:
        assert ask(server.url).text == "hi"


def test_a_bad_key_is_tried_once_and_never_repeated_back():
    with (
        chat_server(lambda _: "hi") as server,
        pytest.raises(ProviderError, match="refused the API key") as caught,
    ):
        ask(server.url, key="wrong")
    assert "wrong" not in str(caught.value)
    assert len(server.requests) == 1


def test_a_reply_cannot_leak_the_key():
    with chat_server(lambda _: f"your key is {KEY}") as server:
        assert ask(server.url).text == "your key is [key]"


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((402, {"error": {"message": "Insufficient Balance"}}), "Insufficient Balance.*top up"),
        ((404, {"error": {"message": "no such\nmodel"}}), "no such model.*check LLM_MODEL"),
        ((400, {"message": f"bad request from {KEY}"}), r"bad request from \[key\]"),
        ((500, "oops"), "HTTP 500: oops.*try again later"),
        ((200, {"error": {"message": "upstream is down"}}), "upstream is down"),
        ((200, {"choices": []}), "not answer with a chat completion"),
        ((200, b"<html>Welcome</html>"), "not answer with a chat completion"),
    ],
)
def test_failures_are_one_line_of_advice(answer, advice):
    with chat_server(lambda _: answer) as server, pytest.raises(ProviderError, match=advice) as caught:
        ask(server.url)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("silent", "cause"), [(False, "cannot reach|in time"), (True, "did not answer in time")]
)
def test_a_dead_or_silent_address_is_named(silent, cause):
    with dead_address(silent=silent) as address, pytest.raises(ProviderError, match=cause) as caught:
        ask(f"http://{address}/v1", timeout=0.2, retries=0)
    assert address in str(caught.value)
