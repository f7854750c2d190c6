"""The loop and its history, against a service that refuses what real ones refuse."""

import itertools
import json
import random
import shutil
import threading
from pathlib import Path

import pytest
from support.assisting import ask, assistant_on, audit_of, calling, count, obliging, running
from support.chat_server import KEY, chat_server, in_turn
from support.services import Answer

from gymcraft.assistant.conversations.conversation import Conversation
from gymcraft.assistant.conversations.entries import Asked, Damaged, Replied, Returned, Trimmed
from gymcraft.assistant.translations import describe_tokens
from gymcraft.providers.replies import ReplyDelta
from gymcraft.util.errors import GymCraftError

SAMPLE = Path(__file__).parents[1] / "samples" / "conversation-v1.jsonl"


def results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def test_the_model_is_told_the_version_and_gets_tools_of_a_limited_size(box):
    with (
        chat_server(obliging, "deepseek") as model,
        assistant_on(box, model, model__images="yes") as assistant,
    ):
        assert ask(assistant, "run give @s diamond 64").how == "done"
        tokens = assistant.conversation_store("terminal").current.tokens
    first = model.requests[0]
    assert "Minecraft 1.21.1" in first["messages"][0]["content"]
    assert "data/wand/advancement/hit.json" in first["messages"][0]["content"]
    assert len(first["tools"]) == 27 and len(json.dumps(first["tools"])) <= 14_000
    assert count(box, "Steve", "diamond") == 64
    assert (tokens.total, tokens.context, tokens.hit_rate) == (214, 107, 0.64)


def test_settings_choose_the_prompt_examples_and_tools(box):
    example = {"user": "hi", "tool": "get_inventory", "result": "empty", "reply": "Nothing."}
    settings = {"chat__prompt": "Be {brief}.", "chat__examples": [example], "chat__tools": ["get_inventory"]}
    with chat_server(obliging, "gemini") as model, assistant_on(box, model, **settings) as assistant:
        assert ask(assistant, "run give @s diamond").how == "done"
    first, second = model.requests
    texts = [message["content"] for message in first["messages"]]
    assert texts == ["Be {brief}.", "hi", "", "empty", "Nothing.", "run give @s diamond"]
    assert [tool["function"]["name"] for tool in first["tools"]] == ["get_inventory"]
    assert "off in the settings" in results(second)[-1] and not count(box, "Steve", "diamond")


def test_it_ends_after_twenty_rounds_and_cuts_results(box):
    script = in_turn(calling("no_such_tool" * 9, x=1), calling("command_help", page=2))
    with chat_server(script) as model, assistant_on(box, model) as assistant:
        assert ask(assistant, "go").how == "rounds"
    assert len(model.requests) == 20
    assert 1000 < max(map(len, results(model.requests[-1]))) <= 1500


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (Answer(calls=(("execute_commands", '{"commands": ["give @s diamond"'),)), "JSON"),
        (calling("execute_command", commands=["give @s diamond"]), "did you mean 'execute_commands'"),
        (calling("execute_commands", command=["give @s diamond"]), "did you mean 'commands'"),
        (calling("execute_commands"), "required"),
    ],
)
def test_a_bad_call_is_told_why_and_does_not_run(box, answer, told):
    with chat_server(in_turn(answer, "Sorry.")) as model, assistant_on(box, model) as assistant:
        assert ask(assistant, "go").how == "done"
    assert told in results(model.requests[1])[0] and not count(box, "Steve", "diamond")


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((402, {}), "top up"),
        (Answer(), "empty reply"),
        (Answer("Half", finish="length"), "cut off"),
        (Answer("Half", finish="content_filter"), "filter"),
    ],
)
def test_a_failure_is_said_and_the_conversation_goes_on(box, answer, told):
    with chat_server(in_turn(answer, "Hello."), "deepseek") as model, assistant_on(box, model) as assistant:
        assert told in ask(assistant, "one").problem
        assert ask(assistant, "two").how == "done"


def test_a_stop_between_calls_keeps_the_first_result_and_runs_no_more(box):
    calls = running("give @s diamond").calls + running("give @s apple").calls
    stop = threading.Event()
    with chat_server(in_turn(Answer(calls=calls), "Fine.")) as model, assistant_on(box, model) as assistant:
        ending = ask(assistant, "go", lambda event: isinstance(event, Returned) and stop.set(), stop=stop)
        ask(assistant, "and?")
    assert ending.how == "stopped"
    assert (count(box, "Steve", "diamond"), count(box, "Steve", "apple")) == (1, 0)
    first, second = results(model.requests[-1])
    assert "Gave 1" in first and "Not run" in second


def test_a_stop_in_a_stalled_reply_hangs_up_and_keeps_what_was_said(box):
    stop = threading.Event()
    script = in_turn(Answer("Once upon a time there was a creeper.", ending="stall"), "Fine.")
    with chat_server(script) as model, assistant_on(box, model) as assistant:
        ending = ask(assistant, "go", lambda event: isinstance(event, ReplyDelta) and stop.set(), stop=stop)
        assert ending.how == "stopped" and model.hung_up.wait(30)
        ask(assistant, "and?")
    assert model.requests[1]["messages"][2]["content"].startswith("Once")
    assert model.requests[1]["messages"][2]["content"].endswith("(The request was stopped.)")


def test_500_turns_with_stops_are_all_valid_and_nearly_all_cached(box):
    chance = random.Random(7)

    def script(messages):
        if messages[-1]["role"] == "tool" and chance.random() < 0.8:
            return Answer("Done. " * chance.randrange(1, 30), "Hm.", counts=False)
        calls = running("time query daytime").calls * chance.randrange(3) + calling("get_inventory").calls
        return Answer(reasoning="Let me see.", calls=calls, counts=False)

    endings = []
    with (
        chat_server(script, "deepseek") as model,
        assistant_on(box, model, model__context_tokens=12_000) as assistant,
    ):
        for turn in range(500):
            stop, left = threading.Event(), itertools.count(chance.randrange(30), -1)
            watch = lambda _, stop=stop, left=left: next(left) or stop.set()  # noqa: E731
            endings.append(ask(assistant, f"request {turn}", watch, stop=stop).how)
        entries = assistant.conversation_store("terminal").current.entries
    assert set(endings) == {"done", "stopped"} and endings.count("stopped") > 100  # an invalid one fails
    assert sum(isinstance(each, Returned) and "Not run" in each.text for each in entries) > 20
    assert sum(isinstance(each, Trimmed) for each in entries) > 10
    sent = [request["messages"] for request in model.requests]
    assert all(messages[1]["role"] == "user" for messages in sent)
    assert not any("cancelled" in results(request) for request in model.requests)  # none had to be made up
    share = sum(new[: len(old)] == old for old, new in itertools.pairwise(sent)) / (len(sent) - 1)
    print(f"{len(sent)} requests, {endings.count('stopped')} stops, {share:.1%} extend the one before")
    assert share > 0.9


def test_an_overflow_leaves_out_whole_turns_and_the_services_count_is_heeded(box):
    with (
        chat_server(obliging, context=1500) as model,
        assistant_on(box, model, chat__prompt="Hi.", chat__tools=[]) as assistant,
    ):
        assert all(ask(assistant, f"{turn} " + "x" * 100).how == "done" for turn in range(20))
        assert "too long" in ask(assistant, "y" * 2000).problem
        assert ask(assistant, "short").how == "done"
        assistant.file.change({"model.context_tokens": 500})
        model.context, usage = 10**9, {"prompt_tokens": 499, "completion_tokens": 9}
        model.script = in_turn(
            [{"choices": [{"delta": {"content": "a"}, "finish_reason": "stop"}], "usage": usage}]
        )
        ask(assistant, "full")
        ask(assistant, "next")
    assert "short" in json.dumps(model.requests[-2]) and "short" not in json.dumps(model.requests[-1])


def test_a_conversation_survives_a_restart_and_a_crash_in_mid_call(box):
    with chat_server(obliging, "deepseek") as model:
        with assistant_on(box, model) as assistant:
            ask(assistant, "你好")
            ask(assistant, "run give @s diamond")
            path = assistant.conversation_store("terminal").current.path
        text = path.read_text("utf-8")
        path.write_text(text[: text.index('"returned"') + 20], "utf-8")
        with assistant_on(box, model) as assistant:
            assert ask(assistant, "and?").how == "done"
            assert model.requests[-1]["messages"][1]["content"] == "你好"
            assert "may have run" in results(model.requests[-1])[0] and count(box, "Steve", "diamond") == 1
            store = assistant.conversation_store("terminal")
            store.begin()
        with assistant_on(box, model) as assistant:
            ask(assistant, "anew")
            assert len(model.requests[-1]["messages"]) == 2
            summaries = assistant.conversation_store("terminal").summaries()
            assert {number: each.title for number, each in summaries.items()} == {"2": "anew", "1": "你好"}


def test_two_programs_take_turns_in_one_conversation(box):
    with chat_server(obliging) as model, assistant_on(box, model) as one, assistant_on(box, model) as other:
        for assistant, text in ((one, "a"), (other, "b"), (one, "c")):
            ask(assistant, text)
        assert [each["content"] for each in model.requests[-1]["messages"][1::2]] == ["a", "b", "c"]
        with one.conversation_store("terminal").current.turn(), pytest.raises(GymCraftError, match="busy"):
            ask(other, "d")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_sample_conversation_opens(tmp_path, encoding):
    (path := tmp_path / "1.jsonl").write_text(SAMPLE.read_text("utf-8"), encoding, newline="\r\n")
    conversation = Conversation(path)
    kinds = {type(entry).__name__ for entry in conversation.entries}
    assert kinds == {"Asked", "Replied", "Returned", "Trimmed", "Ended"}
    assert conversation.entries[0].text == "给我 64 个钻石" and conversation.start == 5
    assert conversation.tokens.total == 321 and isinstance(conversation.entries[1], Replied)


def test_a_newer_conversation_is_refused_by_name(tmp_path):
    with Path(shutil.copy(SAMPLE, tmp_path / "1.jsonl")).open("a", encoding="utf-8") as file:
        file.write('{"format": 4}\n')
    with pytest.raises(GymCraftError, match="newer GymCraft"):
        Conversation(tmp_path / "1.jsonl")


@pytest.mark.parametrize(
    "damage", [b"oops", b"\0\xff\0", b'{"kind": "replied", "message": {"tool_calls": [1]}}']
)
def test_a_damaged_line_loses_only_itself_wherever_it_is(box, damage):
    with chat_server(obliging, "deepseek") as model, assistant_on(box, model) as assistant:
        for text in "run seed", "你好":
            ask(assistant, text)
        store = assistant.conversation_store("terminal")
        path, whole = store.current.path, store.current.entries
        lines = path.read_bytes().splitlines()
        for at in range(len(lines)):
            path.write_bytes(b"\n".join([*lines[:at], damage, *lines[at + 1 :], b""]))
            kept = [each for each in store.reopen("1").entries if not isinstance(each, Damaged)]
            assert kept == [each for number, each in enumerate(whole, 1) if number != at]
            assert ask(assistant, "and?").how == "done" and damage in path.read_bytes().splitlines()
            messages = model.requests[-1]["messages"]
            calls = [call["id"] for each in messages for call in each.get("tool_calls", ())]
            assert calls == [each["tool_call_id"] for each in messages if each["role"] == "tool"]
            assert messages[1]["role"] == "user"


def test_the_sample_conversation_with_ids_opens_and_a_running_turn_is_not_ended(tmp_path):
    path = Path(shutil.copy(SAMPLE.with_name("conversation-v3.jsonl"), tmp_path / "1.jsonl"))
    conversation = Conversation(path)
    assert conversation.requests()["5f0c1d7e9a3b4c62b8e1f4a7d2c90b36"] == "hello"
    assert conversation.entries[6].how == "interrupted" and "zh" in conversation.entries[8].for_page
    with conversation.turn():
        conversation.add(Asked("still running"))
        (other := Conversation(path)).recover()
        assert other.entries[-1] == Asked("still running")


def test_the_audit_log_says_who_asked_and_what_ran_and_no_file_has_the_key(box, home):
    with chat_server(obliging) as model, assistant_on(box, model) as assistant:
        ask(assistant, "run give @s diamond")
        ask(assistant, "run op Alex", verdict="no")
        ask(assistant, f"my key is {KEY}")
    log = audit_of(assistant)
    events = [line["event"] for line in log]
    assert events[:10] == [
        "request",
        "call",
        "command",
        "result",
        "end",
        "request",
        "call",
        "approval",
        "result",
        "end",
    ]
    assert {(line["way"], line["player"]) for line in log} == {("terminal", "Steve")}
    assert "give" in log[2]["command"] and "Gave 1" in log[2]["outcome"]
    assert (log[7]["verdict"], log[7]["detail"]) == ("no", "op Alex")
    sample = SAMPLE.with_name("audit-v1.jsonl").read_text("utf-8").splitlines()
    for old, new in zip(map(json.loads, sample), log[:10], strict=True):  # owners' scripts read these
        assert old.keys() <= new.keys() and (old["format"], old["event"]) == (new["format"], new["event"])
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_model_that_the_settings_no_longer_name_is_closed_once_it_is_idle(box):
    def connections():
        return sum(each.name == "gymcraft-model" for each in threading.enumerate())

    before = connections()
    with chat_server(obliging) as model, assistant_on(box, model) as assistant:
        with assistant.models.acquire(assistant.settings.model) as first:
            for retries in range(3):
                assistant.file.change({"model.retries": retries})
                assert ask(assistant, "hello").how == "done"
            assert first.reply([{"role": "user", "content": "still"}]).text == "Echo: still"
        assert connections() == before + 1
    assert connections() == before


def test_a_call_that_arrives_as_text_runs_or_fails_but_is_never_the_answer(box):
    call = '<tool_call>{"name": "execute_commands", "arguments": {"commands": ["give @s diamond"]}}'
    script = in_turn(f"<thought>Easy.</thought>{call}", "All set.", call[:-3])
    with chat_server(script) as model, assistant_on(box, model) as assistant:
        assert ask(assistant, "one").how == "done"
        ending = ask(assistant, "two")
        entries = assistant.conversation_store("terminal").current.entries
    assert (ending.how, count(box, "Steve", "diamond")) == ("failed", 1) and "not run" in ending.problem
    assert [each.message["content"] for each in entries if isinstance(each, Replied)] == ["", "All set."]


def test_a_missing_count_is_unknown_and_lost_answers_are_estimated(box):
    stop, story = threading.Event(), "Once upon a time there was a creeper."
    script = in_turn(
        Answer("Hi.", counts=False),
        "Hi.",
        Answer(story, ending="stall"),
        Answer(story, ending="cut"),
    )
    with chat_server(script) as model, assistant_on(box, model, model__retries=0) as assistant:
        store = assistant.conversation_store("terminal")
        ask(assistant, "uncounted")
        unknown = describe_tokens(store.current.tokens, assistant.settings, "en")
        store.begin()
        ask(assistant, "counted")
        assert not store.current.tokens.is_estimate
        stopped = ask(assistant, "go", lambda event: isinstance(event, ReplyDelta) and stop.set(), stop=stop)
        broken = ask(assistant, "again")
        tokens = Conversation(store.current.path).tokens
        assert describe_tokens(tokens, assistant.settings, "en").startswith(f"about {tokens.total:,} tokens")
    assert unknown == "tokens unknown, context unknown, cache hits unknown"
    size = len(json.dumps(model.requests[-1]))
    assert all(size / 5 < each.estimated_tokens < size / 2 for each in (stopped, broken))
    assert tokens.total == 107 + stopped.estimated_tokens + broken.estimated_tokens


def test_the_sample_conversation_with_an_estimate_opens():
    conversation = Conversation(SAMPLE.with_name("conversation-v2.jsonl"))
    tokens = conversation.tokens
    assert conversation.entries[2].picture.endswith(".jpg")
    assert (tokens.total, tokens.context, tokens.is_estimate) == (227, 107, True)
