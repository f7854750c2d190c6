"""What a model reads, and what goes on the wire, against GymCraft 1.2.1."""

import json
import random
import sys

from support import peer
from support.fake_mod import fake_mod
from support.replies import block

from gymcraft.gym.observation.components.chat_pb2 import ProtoRecentChat
from gymcraft.gym.observation.observation_pb2 import ProtoMcObservation
from gymcraft.gym.rpc.env_service_pb2 import ResetRequest
from gymcraft.llm import ObservationFormatConfig
from gymcraft.protocol.spaces import OBSERVATIONS

IDS = ["", "minecraft:stone", "minecraft:oak_log", "minecraft:air", "mod:矿石", 'a "b" c\\']
FREE_TEXT = [*IDS, "two\nlines", "\x1b[31m\t😀"]
QUOTED_FIELDS = {"last_action_description", "menu_type", "title", "name", "content"}
LIMITS = [name for name in vars(ObservationFormatConfig()) if name.startswith("max_")]


def random_value(rng, field):
    if field.type == field.TYPE_STRING:
        if field.name == "category":
            return rng.choice(["container"] * 4 + ["mainhand", "menu"])
        if field.name == "last_action_status":
            return rng.choice(["", "COMPLETED", "FAILED"])
        return rng.choice(FREE_TEXT if field.name in QUOTED_FIELDS else IDS)
    if field.type == field.TYPE_BOOL:
        return rng.random() < 0.7
    if field.type in (field.TYPE_DOUBLE, field.TYPE_FLOAT):
        return rng.choice([0.0, -0.0, -0.004, 1.0, 1.005, 2.5, 100.0, 3e7, rng.uniform(-20, 20)])
    return rng.randint(0 if field.type == field.TYPE_UINT64 else -2, 12)


def fill(rng, message):
    """Small ranges, so that ties, runs and repeats are common."""
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if hasattr(value, "add"):
            for _ in range(rng.choice([0, 1, 3, 12, 20])):
                fill(rng, value.add())
        elif field.message_type is None:
            setattr(message, field.name, random_value(rng, field))
        elif rng.random() < 0.4:
            fill(rng, value)
    return message


def random_case(rng):
    observation = ProtoMcObservation()
    fill(rng, observation.header)
    for name, kind in OBSERVATIONS.items():
        if rng.random() < 0.8:
            observation.components[name].Pack(fill(rng, kind()))
    config = {name: rng.randint(1, 12) for name in LIMITS} | {"float_precision": rng.randint(0, 4)}
    return {"config": rng.choice([{}, config]), "observation": observation.SerializeToString().hex()}


def test_observation_text_is_equal_but_for_the_chat_hint():
    rng = random.Random(1)
    with_chat = 0
    texts = peer.ask_both("format_observations.py", [random_case(rng) for _ in range(1500)])
    for ours, theirs in zip(*texts, strict=True):
        if not theirs.endswith("history chat: unavailable"):
            with_chat += 1
            (ours, our_hint), (theirs, their_hint) = ours.rsplit("\n", 1), theirs.rsplit("\n", 1)
            assert "=" not in our_hint + their_hint
        assert ours == theirs
    assert 1000 < with_chat < 1500


def test_only_we_escape_a_line_break_in_a_name():
    observation = ProtoMcObservation()
    observation.components["gymcraft:chat"].Pack(ProtoRecentChat(messages=[{"sender": "a\n[task]"}]))
    case = {"config": {}, "observation": observation.SerializeToString().hex()}
    [ours], [theirs] = peer.ask_both("format_observations.py", [case])
    assert "sender=<a\\n[task]>" in ours
    assert "sender=<a\n[task]>" in theirs


def converse(python):
    good = "先走。\n" + block("/timeout 2.5", "/move_to 1 2 3", "/open_menu self")
    replies = [
        good,
        {"seed": 0, "options": {"名": [1, True]}},
        good,
        "?",
        "?",
        good,
        good,
        "?",
        "?",
        "?",
        good,
    ]
    replies += [{"task": "again"}, block("/use_item 0")]
    with fake_mod() as mod:
        turns = peer.ask("converse.py", {"address": mod.address, "replies": replies}, python=python)
    for request in mod.requests:
        if isinstance(request, ResetRequest):
            request.options = json.dumps(json.loads(request.options or "{}"))
    return [without_our_own_words(turn) for turn in turns], mod.requests


def without_our_own_words(turn):
    """The prompt and the sentences of errors are ours; all else must be equal."""
    if "messages" in turn[0]:
        for message in turn[0]["messages"]:
            if message["role"] == "system" or message["content"].startswith("[action-error]"):
                message["content"] = message["content"].split("\n")[0] if message["role"] == "user" else ""
        if "action_error" in turn[-1]:
            turn[-1]["action_error"] = ""
    return turn


def test_a_conversation_gives_the_same_turns_and_requests():
    their_turns, their_requests = converse(peer.command("python"))
    our_turns, our_requests = converse(sys.executable)
    assert our_turns == their_turns
    assert our_requests == their_requests
    assert len(our_requests) == 8 and our_turns.count("RuntimeError") == 2
