"""Our parser against that of GymCraft 1.2.1. Every disagreement must be one of the listed differences."""

import copy
import random
import re
from collections import Counter

import pytest
from support import peer
from support.replies import OPENING, block, broken_reply, damaged_reply, valid_reply

from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import action_space

MOVE = "/move_menu_item"
STAND_INS = {"'": "\ue000", '"': "\ue001", "\\": "\ue002"}


def generate(count, seed):
    rng = random.Random(seed)
    return [make(rng) for make in (valid_reply, broken_reply, damaged_reply) for _ in range(count)]


def parse_both(replies, space=None):
    return peer.ask_both("parse_replies.py", {"space": space, "replies": replies})


def spelt_for_1_2_1(reply):
    """The reply without the spellings that only we accept, and their names."""
    narrative, opening, rest = reply.partition(OPENING)
    rewrites = {
        "fence on a command's line": (r"(?<!\n)(?=```\s*\Z)", "\n"),
        "wide space after the name": (r"(?m)^(\s*/\w+)\u3000", r"\1 "),
        "quote in /set_block": (
            r"(/set_block(?:\s+\S+){3})([^\r\n\x85\u2028]*)",
            lambda found: found[1] + found[2].translate(str.maketrans(STAND_INS)),
        ),
    }
    used = []
    for name, (pattern, replacement) in rewrites.items():
        if (rewritten := re.sub(pattern, replacement, rest)) != rest:
            used.append(name)
            rest = rewritten
    return narrative + opening + rest, used


def with_quotes_back(outcome):
    back = str.maketrans({stand_in: quote for quote, stand_in in STAND_INS.items()})
    for action in outcome.get("actions", []):
        if action["name"] == "set_block":
            action["payload"]["block"] = action["payload"]["block"].translate(back)
    return outcome


def with_all_moves_merged(outcome):
    outcome = copy.deepcopy(outcome)
    moves = [action for action in outcome.get("actions", []) if action["name"] == "move_menu_item"]
    for later in moves[1:]:
        moves[0]["payload"]["moves"] += later["payload"]["moves"]
        outcome["actions"] = [action for action in outcome["actions"] if action is not later]
    return outcome


def opens_a_second_session(reply, line_number):
    """Whether that line is a move in another session than the first move, after some other action."""
    *before, line = (text.split() for text in reply.partition(OPENING)[2].splitlines()[1 : line_number + 1])
    before = [words for words in before if words and words[0] != "/timeout"]
    sessions = [words[1] for words in [*before, line] if words[:1] == [MOVE]]
    return line[:1] == [MOVE] and len(set(sessions)) > 1 and before[-1][0] != MOVE


def differences(reply, ours, theirs, theirs_respelt):
    """The listed differences that account for the two outcomes. Fails if they do not."""
    if ours == theirs:
        return []
    found = spelt_for_1_2_1(reply)[1]
    theirs = with_quotes_back(theirs_respelt)
    if ours == theirs:
        return found
    if theirs.get("error") in ("ValueError", "UnicodeEncodeError"):
        assert ours.get("error") == "ActionParseError" and ours["line"], reply
        return ["bad argument is an ActionParseError"]
    if theirs.get("line") and opens_a_second_session(reply, theirs["line"]):
        assert "error" not in ours or ours["line"] > theirs["line"], reply
    else:
        assert with_all_moves_merged(ours) == theirs, reply
    return [*found, "only neighbouring moves merge"]


def compare(replies, space):
    """How often each outcome and each difference came up."""
    count = len(replies)
    ours, theirs = parse_both(replies + [spelt_for_1_2_1(reply)[0] for reply in replies], space)
    seen = Counter()
    for reply, mine, plain, respelt in zip(
        replies, ours[:count], theirs[:count], theirs[count:], strict=True
    ):
        seen.update(
            differences(reply, mine, plain, respelt) or ["refused" if "error" in mine else "accepted"]
        )
        seen.update(action["id"] for action in mine.get("actions", []) if mine == plain)
    return seen


def test_generated_replies_give_the_same_payloads_and_error_lines():
    seen = compare(generate(2500, seed=1), action_space(ACTIONS))
    assert seen.pop("accepted") > 2500 and seen.pop("refused") > 2500
    assert all(seen.pop(component_id) > 50 for component_id in ACTIONS)
    assert seen.keys() - {"wide space after the name"} == {
        "fence on a command's line",
        "quote in /set_block",
        "bad argument is an ActionParseError",
        "only neighbouring moves merge",
    }


def test_a_smaller_action_space_narrows_both_alike():
    space = action_space(["gymcraft:move_to", "gymcraft:noop", "gymcraft:look_at", "gymcraft:drop_item"])
    space["spaces"]["gymcraft:move_to"]["spaces"]["x"] |= {"low": [-5.0], "high": [100.0]}
    space["spaces"]["gymcraft:look_at"]["spaces"]["entity_id"]["high"] = [10.0]
    space["spaces"]["gymcraft:drop_item"]["spaces"]["slot_id"]["high"] = [34.0]
    seen = compare(generate(1000, seed=2), space)
    assert {name for name in seen if name in ACTIONS} == space["spaces"].keys()


def test_thinking_is_read_as_1_2_1_reads_the_reply_without_it():
    replies = [reply.lstrip() for reply in generate(200, seed=3)]
    thoughts = f"<think>\nPerhaps\n{block('/jump')}\nNo.\n</think>\n\n"
    ours, theirs = parse_both(replies + [thoughts + reply for reply in replies])
    count = len(replies)
    assert ours[count:] == ours[:count]
    assert sum("error" not in outcome for outcome in theirs[:count]) > 200
    assert all("error" in outcome for outcome in theirs[count:])


@pytest.fixture(scope="module")
def examples():
    replies = {
        "moves apart": block(f"{MOVE} 1 0 8 1", "/jump", f"{MOVE} 1 8 9 1"),
        "sessions apart": block(f"{MOVE} 1 0 8 1", "/jump", f"{MOVE} 2 8 9 1"),
        "no last newline": f"{OPENING}\n/noop```",
        "indented fence": f"{OPENING}\n  /noop\n  ```",
        "wide space": block("/attack_once\u30005"),
        "lone quote": block("/set_block 1 2 3 sign{text:it's}"),
        "beyond int32": block("/attack_once 2147483648"),
        "beyond int64": block(f"/close_menu {2**63}"),
        "unclosed think": "<think>\n" + block("/noop"),
        "too many moves": block(*[f"{MOVE} 1 0 8 1"] * 257),
        "endless id": block("/update_interesting_blocks add " + "x" * 513),
    }
    return dict(zip(replies, zip(*parse_both(list(replies.values())), strict=True), strict=True))


@pytest.mark.parametrize(
    ("example", "ours", "theirs"),
    [
        ("moves apart", "move_menu_item jump move_menu_item", "move_menu_item jump"),
        ("sessions apart", "move_menu_item jump move_menu_item", "ActionParseError"),
        ("no last newline", "noop", "ActionParseError"),
        ("indented fence", "noop", "ActionParseError"),
        ("wide space", "attack_once", "ActionParseError"),
        ("lone quote", "set_block", "ActionParseError"),
        ("beyond int32", "ActionParseError", "ValueError"),
        ("beyond int64", "ActionParseError", "close_menu"),
        ("unclosed think", "ActionParseError", "noop"),
        ("too many moves", "ActionParseError", "move_menu_item"),
        ("endless id", "ActionParseError", "update_interesting_blocks"),
    ],
)
def test_each_listed_difference(examples, example, ours, theirs):
    summaries = [
        outcome.get("error") or " ".join(action["name"] for action in outcome["actions"])
        for outcome in examples[example]
    ]
    assert summaries == [ours, theirs]
