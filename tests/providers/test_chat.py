"""Failures, retries, deadlines and cancelling."""

import threading
import time
from email.utils import formatdate

import pytest
from support.chat_server import KEY, Trickle, chat_server, completion, dead_address, forget_settings, in_turn
from support.services import OVERFLOWS, Answer

from gymcraft.providers import ChatModel, ProviderError, chat
from gymcraft.providers.errors import CancelledError, ContextOverflowError
from gymcraft.providers.replies import Usage
from gymcraft.providers.settings import ModelSettings

HELLO = [{"role": "user", "content": "你好"}]


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


@pytest.fixture
def waits(monkeypatch):
    """The waits between tries, which are noted and not made."""
    noted = []
    monkeypatch.setattr(chat, "_sleep", lambda seconds, _: noted.append(seconds))
    return noted


def ask(url, key=KEY, model="tiny", timeout=600, retries=4, params=None, **more):
    with ChatModel(
        ModelSettings(model, url, key, "", params or {}), timeout=timeout, retries=retries
    ) as opened:
        return opened.reply(HELLO, **more)


def test_a_request_holds_only_what_was_asked_for():
    with chat_server(lambda _: "hi") as server:
        assert ask(server.url)[:2] == ("hi", Usage(100, 7, cached=None))
        assert ask(server.url, params={"stream": False, "temperature": 0}).text == "hi"
        assert ask(server.url, params={"stream_options": None}).usage is None
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    rests = [streamed, {"stream": False, "temperature": 0}, {"stream": True}]
    assert server.requests == [{"model": "tiny", "messages": HELLO, **rest} for rest in rests]


@pytest.mark.parametrize(
    ("content", "text"), [(None, ""), ([{"type": "thinking"}, {"type": "text", "text": "hi"}], "hi")]
)
def test_a_server_that_does_not_stream_is_read(content, text):
    with chat_server(lambda _: (200, completion(content) | {"usage": None})) as server:
        assert ask(server.url)[:2] == (text, None)


@pytest.mark.parametrize(
    "trouble",
    [
        (429, {}),
        (500, "oops"),
        (503, b"<html>Bad gateway</html>"),
        Answer("half of a long reply", ending="cut"),
        Answer("half of a long reply", ending="early"),
        Answer("half", finish="insufficient_system_resource"),
        Answer("half", finish="aborted"),
        [{"choices": [{"delta": {"content": "half"}}]}, {"error": {"code": 502, "message": "upstream"}}],
    ],
    ids=range(8),
)
def test_a_passing_failure_is_tried_again_and_leaves_nothing_in_the_reply(trouble, waits):
    pieces = []
    with chat_server(in_turn(trouble, trouble, "hi there")) as server:
        reply = ask(server.url, watch=pieces.append)
    assert (reply.message, len(waits)) == ({"role": "assistant", "content": "hi there"}, 2)
    assert server.requests[0] == server.requests[2]
    last_restart = max(at for at, piece in enumerate(pieces) if piece.kind == "restart")
    assert "".join(piece.text for piece in pieces[last_restart + 1 :]) == "hi there"


def test_retries_honour_retry_after_and_otherwise_back_off(waits):
    asked = [
        {"Retry-After": 7},
        {"Retry-After": formatdate(time.time() + 300, usegmt=True)},
        {"Retry-After": "soon"},
    ]
    script = in_turn(*((429, {}, headers) for headers in asked), (503, {}, {"X": 1}))
    with chat_server(script) as server, pytest.raises(ProviderError, match="HTTP 503") as caught:
        ask(server.url)
    assert waits[0] == 7 and 200 < waits[1] <= 300 and 2 <= waits[2] <= 4 <= waits[3] <= 8
    assert (len(server.requests), caught.value.kind) == (5, "busy")


def test_a_wait_past_the_deadline_is_not_begun(waits):
    with chat_server(lambda _: (429, {}, {"Retry-After": 3600})) as server:
        with pytest.raises(ProviderError, match="asks for 3600 s"):
            ask(server.url)
        assert (len(server.requests), waits) == (1, [])


@pytest.mark.parametrize(
    ("answer", "kind", "advice"),
    [
        ((401, f"bad key {KEY[:12]}***"), "key", "refused the API key"),
        ((400, [{"error": {"message": "API key not valid."}}]), "key", "refused the API key"),
        ((402, {"error": {"message": "Insufficient Balance"}}), "balance", "Insufficient Balance.*top up"),
        ((429, {"error": {"code": "insufficient_quota", "message": "quota"}}), "balance", "top up"),
        (
            (403, {"code": 30001, "message": "Sorry, your account balance is insufficient"}),
            "balance",
            "top up",
        ),
        ([{"error": {"code": 402, "message": "no credit"}}], "balance", "no credit.*top up"),
        ((403, "not in your country"), "request", "region"),
        ((404, {"error": {"message": "no such\nmodel"}}), "model", "no such model.*LLM_MODEL"),
        ((400, {"error": {"message": "Model Not Exist"}}), "model", "LLM_MODEL"),
        ((404, b"404 page not found"), "address", "LLM_BASE_URL"),
        ((200, {"choices": []}), "address", "not answer with a chat completion"),
        ((200, b"<html>Welcome</html>"), "address", "not answer with a chat completion"),
        ((422, {"message": f"bad request from {KEY}"}), "request", r"bad request from \[key\].*--param"),
        *(((400, body), "overflow", "too long") for body in OVERFLOWS.values()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lasting_failure_is_tried_once_and_gets_its_own_advice(answer, kind, advice):
    with chat_server(lambda _: answer) as server, pytest.raises(ProviderError, match=advice) as caught:
        ask(server.url)
    assert (caught.value.kind, len(server.requests)) == (kind, 1)
    assert isinstance(caught.value, ContextOverflowError) == (kind == "overflow")
    assert "\n" not in str(caught.value) and KEY[:12] not in str(caught.value)


def test_a_reply_cannot_leak_the_key():
    with chat_server(lambda _: Answer(f"it is {KEY}", reasoning=KEY)) as server:
        reply = ask(server.url)
    assert (reply.text, reply.reasoning, reply.message["content"]) == ("it is [key]", "[key]", "it is [key]")
    pieces = []
    with chat_server(lambda _: Trickle(f"ask{KEY} ask")) as server:
        ask(server.url, watch=pieces.append)
    assert "".join(piece.text for piece in pieces) == "ask[key] ask"


@pytest.mark.parametrize(
    ("silent", "cause"), [(False, "cannot reach|in time"), (True, "did not answer in time")]
)
def test_a_dead_or_silent_address_is_named(silent, cause):
    with dead_address(silent=silent) as address, pytest.raises(ProviderError, match=cause) as caught:
        ask(f"http://{address}/v1", timeout=0.2, retries=0)
    assert address in str(caught.value)


def test_a_stalled_stream_is_tried_again(waits):
    with chat_server(in_turn(Answer("half of it", ending="stall"), "hi")) as server:
        assert ask(server.url, timeout=6).text == "hi"


def test_keep_alive_comments_do_not_hold_off_the_deadline():
    with chat_server(lambda _: Answer(ending="queue")) as server:
        with pytest.raises(ProviderError, match="did not answer in time"):
            ask(server.url, timeout=1)
        assert server.hung_up.wait(30)


def test_cancelling_drops_the_connection_and_leaves_the_model_usable():
    cancel, threads = threading.Event(), {each.name for each in threading.enumerate()}
    with chat_server(in_turn(Answer("half of it", ending="stall"), "hi")) as server:
        with ChatModel(ModelSettings("tiny", server.url, KEY)) as model:
            with pytest.raises(CancelledError):
                model.reply(HELLO, watch=lambda _: threading.Timer(0.05, cancel.set).start(), cancel=cancel)
            assert server.hung_up.wait(30)
            assert model.reply(HELLO).text == "hi"
        assert "gymcraft-model" not in {each.name for each in threading.enumerate()} - threads


def test_cancelling_ends_a_wait_between_tries():
    cancel = threading.Event()
    with chat_server(lambda _: (429, {}, {"Retry-After": 500})) as server, pytest.raises(CancelledError):
        ask(server.url, watch=lambda _: cancel.set(), cancel=cancel)
    assert len(server.requests) == 1


def test_a_system_proxy_is_not_used_for_this_machine(monkeypatch):
    with dead_address() as proxy, chat_server(lambda _: "hi") as server:
        monkeypatch.setenv("HTTP_PROXY", f"http://{proxy}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(name, "")
        assert ask(server.url, retries=0).text == "hi"
