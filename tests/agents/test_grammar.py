"""The grammar of replies, as llguidance reads it. checks/real_model.py gives it to llama.cpp."""

import json
import random
from functools import cache

import pytest
from support.chat_server import KEY, chat_server, forget_settings

import gymcraft
from gymcraft import cli
from gymcraft.agents.text.reply_parser import ReplyParser
from gymcraft.llm import ActionParseError
from gymcraft.runs import read_trace

llguidance = pytest.importorskip("llguidance")
PLAN, OPENING = "I will try.\n", "```gymcraft-action\n"


@cache
def start(tier):
    with gymcraft.make_text("survival", tier=tier) as env:
        env.reset(seed=0)
        grammar = llguidance.grammar_from("gbnf", env.grammar())
    return llguidance.LLMatcher(llguidance.LLTokenizer("byte"), grammar, log_level=0)


def allows(tier, reply):
    matcher = start(tier).deep_copy()
    return matcher.consume_tokens(list(reply.encode())) and matcher.is_accepting()


def random_reply(tier, rng):
    matcher, reply = start(tier).deep_copy(), PLAN + OPENING
    matcher.consume_tokens(list(reply.encode()))
    while not matcher.is_accepting():
        allowed = [chr(code) for code, bias in enumerate(matcher.compute_logit_bias()[:127]) if bias]
        letter = "`" if "`" in allowed else rng.choice(allowed)
        matcher.consume_token(ord(letter))
        reply += letter
    return reply


@pytest.mark.parametrize("tier", ["raw", "assisted", "skills"])
def test_the_parser_reads_what_the_grammar_allows(tier):
    with gymcraft.make("survival") as env:
        parser = ReplyParser(env.action_space_spec, tier, gymcraft.LLMEnvConfig())
    rng, read = random.Random(0), set()
    for _ in range(600):
        reply = random_reply(tier, rng)
        try:
            parser.read(reply)
            read.update(line.split()[0] for line in reply.splitlines()[2:-1])
        except ActionParseError as error:
            assert "must be from" in str(error), reply  # the grammar counts only a number's digits
    assert len(read) >= 18


@pytest.mark.parametrize(
    ("tier", "block", "is_allowed"),
    [
        ("assisted", "/dig 1 64 -5 3\n/craft #planks 4 ticks=50\n/place minecraft:furnace at 0 64 1", True),
        ("assisted", "/stairs east down\n/collect any\n/recipe bow", True),
        ("assisted", "/done", True),
        ("assisted", "/wait 1\n/done", False),
        ("assisted", "/craft diamond_pickaxe", True),  # impossible now, but well-formed
        ("assisted", "/craft wooden_pick", False),
        ("assisted", "/dig oak_log", False),
        ("assisted", "/mine oak_log", False),
        ("skills", "/mine #logs 3\n/hunt cow", True),
        ("raw", "/timeout 30\n/move_to 1.5 64 -3 2\n/open_menu self\n/send_chat hello", True),
        ("raw", "/dig 1 64 5", False),
    ],
)
def test_it_constrains_syntax_and_names_only(tier, block, is_allowed):
    assert allows(tier, f"{PLAN}{OPENING}{block}\n```") == is_allowed


def test_the_flag_sends_it_and_is_recorded(monkeypatch, tmp_path, capsys):
    forget_settings(monkeypatch, tmp_path)

    def run(words):
        with pytest.raises(SystemExit) as stop:
            cli.main(f"{words} --agent llm --json --base-url {server.url} --api-key {KEY}".split())
        return stop.value.code

    with chat_server(lambda _: f"{OPENING}/done\n```") as server:
        run("run iron_mining --model llama.cpp:small --grammar --trials 2 --trace run.jsonl")
        assert ["grammar" in each for each in server.requests] == [True, False, True]  # not the reflection
        assert read_trace("run.jsonl").setup.agent["grammar"] is True

        sweep = "eval iron_mining --model llama.cpp:small --workers 1 --out sweep"
        assert run(f"{sweep} --seeds 0-0 --grammar") == 0 and "grammar" in server.requests[-1]
        assert run(f"{sweep} --seeds 0-1") != 0 and "grammar" in json.dumps(capsys.readouterr())
        assert run("run iron_mining --model other --grammar") != 0
        assert "needs a llama.cpp server" in json.dumps(capsys.readouterr())
