"""`gymcraft.make_text`, and that `run`, `eval`, forks and servers give a model the same."""

import base64
import io
import itertools
import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image
from support.chat_server import KEY, chat_server, forget_settings, in_turn
from support.playing import played, reply

import gymcraft
from gymcraft import cli
from gymcraft.agents import TextAgent
from gymcraft.env_server.server import EnvServer
from gymcraft.runs import read_trace, replay
from gymcraft.tasks.registry import TASKS

IRON = [
    reply("/dig 2 64 0 3"),
    "no block",
    reply("/recipe wooden_pickaxe"),
    reply("/craft #planks 12", "/craft crafting_table", "/craft stick", "/craft furnace", "/noop"),
    reply("/craft wooden_pickaxe", "/dig -2 64 0 3", "/craft stone_pickaxe"),
    reply("/dig 0 64 3"),
]
RAW = [reply("/break_block 2 64 0", "/pick_up_item 2"), "no block", reply("/open_menu self"), reply("/done")]
WANDER = [reply(line) for line in ("/stairs east down 3", "/walk 0 64 0", "/walk -9 64 7", "/tunnel north 3")]


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


def through_make_text(replies, task="iron_mining", seed=0, **settings):
    """The messages that each reply answered, and the result."""
    with gymcraft.make_text(task, **settings) as env:
        (context, _), requests = env.reset(seed=seed), []
        for each in replies:
            requests.append(context["messages"])
            context, *_ = env.step(each)
        return requests, env.result


def command(line, *more):
    with pytest.raises(SystemExit) as stop:
        cli.main([*line.split(), *more])
    assert stop.value.code == 0


def through_cli(line, replies):
    with chat_server(in_turn(*replies)) as server:
        command(f"{line} --agent llm --model tiny --base-url {server.url} --api-key {KEY}")
    return [request["messages"] for request in server.requests]


def outcome(result):
    return {name: value for name, value in vars(result).items() if name != "tokens"}


@pytest.mark.parametrize(
    ("tier", "flags", "replies"),
    [("assisted", "", IRON), ("skills", "", IRON), ("raw", "--append-only", RAW)],
)
def test_run_and_eval_send_the_same_messages_and_get_the_same_result(tier, flags, replies, tmp_path):
    requests, result = through_make_text(replies, tier=tier)
    assert result.reward == (0.5 if tier == "raw" else 16) and result.invalid_replies == 1
    assert all(later[: len(first)] == first for first, later in itertools.pairwise(requests))
    assert TASKS["iron_mining"].prompt in requests[0][1]["content"]
    assert through_cli(f"run iron_mining --tier {tier} {flags} --json --trace t.jsonl", replies) == requests
    if tier == "assisted":  # its worker takes seconds to start
        assert (
            through_cli(f"eval iron_mining --seeds 0 --workers 1 --out out --tier {tier}", replies)
            == requests
        )
    for path in ("t.jsonl", *tmp_path.glob("out/traces/**/*.jsonl")):
        trace = read_trace(path)
        assert outcome(trace.result) == outcome(result) and trace.setup.agent["tier"] == tier
        assert replay(gymcraft.make("iron_mining"), trace) == trace.result


def test_a_server_a_fork_and_an_export_have_the_same_messages_too():
    requests, _ = through_make_text(IRON, tier="assisted")
    with EnvServer(["iron_mining"]) as server:
        place = f"--connect {server.envs[0].uuid} --address {server.address}"
        assert through_cli(f"run iron_mining --tier assisted --json {place}", IRON) == requests
    through_cli("run iron_mining --tier assisted --json --trace t.jsonl", IRON)
    step = next(step.step for step in read_trace("t.jsonl").steps if step.text == IRON[4]) - 1
    assert through_cli(f"run --from t.jsonl --step {step} --tier assisted --json", IRON[4:]) == requests[4:]
    command("export t.jsonl --out chats.jsonl")
    chat = json.loads(Path("chats.jsonl").read_text("utf-8"))["messages"]
    assert [{"role": each["role"], "content": each["content"]} for each in chat[:-1]] == requests[-1]


def test_the_first_agent_of_a_team_gets_the_same_messages():
    replies = [reply("/walk 3 64 3"), reply("/recipe stick"), reply("/send_chat hello"), reply("/done")]
    requests, _ = through_make_text(replies, "co_craft", tier="assisted")
    Path("idle.py").write_text("def agent(game):\n    yield from ()\n", "utf-8")
    line = "run co_craft --tier assisted --other-agent idle.py --json --trace t.jsonl"
    assert through_cli(line, replies) == requests
    assert "/send_chat <message>" in requests[0][0]["content"] and '"hello"' in requests[-1][-1]["content"]
    assert replay(gymcraft.make("co_craft"), read_trace("t.jsonl")).steps > 2


def test_info_and_the_end_flags_say_how_it_went():
    with gymcraft.make_text("iron_mining", tier="assisted") as env:
        env.reset(seed=0)
        steps = [env.step(each) for each in IRON]
        assert [step[1] for step in steps] == [0.5, 0, 0, 1, 4.5, 10]
        assert [step[4]["valid"] for step in steps] == [True, False, True, True, True, True]
        assert steps[0][4]["ticks"] == steps[2][4]["ticks"] > 0  # neither of the two takes time
        *_, terminated, truncated, info = steps[-1]
        assert (terminated, truncated, info["success"], info["reason"]) == (True, False, True, "success")
        assert all(info["milestones"].values()) and steps[-2][4]["reason"] is None
        with pytest.raises(gymcraft.GymCraftError, match="the episode is over"):
            env.step(IRON[0])


@pytest.mark.parametrize(
    ("task", "options", "answer", "reason", "count"),
    [
        ("iron_mining", {}, "Hm.", "invalid_replies", 3),
        ("iron_mining", {}, reply("/recipe stick"), "invalid_replies", 8 + 3),
        ("simple_mob", {"max_steps": 4}, reply("/wait 1"), "out_of_steps", 3),
        ("survival", {"max_ticks": 50}, reply("/wait 30"), "out_of_ticks", 2),
    ],
    ids=range(4),
)
def test_every_limit_truncates(task, options, answer, reason, count):
    with gymcraft.make_text(task, tier="assisted", **options) as env:
        env.reset(seed=0)
        steps = [env.step(answer) for _ in range(count)]
    assert [step[2:4] for step in steps] == [(False, False)] * (count - 1) + [(False, True)]
    assert steps[-1][4]["reason"] == reason


@pytest.mark.parametrize("tier", ["assisted", "skills"])
def test_a_snapshot_carries_the_conversation_and_what_was_seen(tier):
    rest = [*WANDER[2:], reply("/mine #logs 2" if tier == "skills" else "/walk 3 61 0")]
    with gymcraft.make_text("survival", tier=tier) as env, gymcraft.make_text("survival", tier=tier) as other:
        env.reset(seed=1)
        *_, (context, *_, info) = map(env.step, WANDER[:2])
        data, onwards = env.snapshot(), list(map(env.step, rest))
        assert "-> done" in onwards[-1][0]["messages"][-1]["content"]
        for each in (env, other):
            restored, restored_info = each.restore(data)
            assert restored == context and restored_info["ticks"] == info["ticks"]
            assert list(map(each.step, rest)) == onwards


def test_a_wrong_snapshot_is_refused_by_name():
    with gymcraft.make_text("iron_mining", tier="assisted") as env, gymcraft.make_text("iron_mining") as raw:
        env.reset(seed=0)
        data = env.snapshot()
        magic = data[: data.index(b"\n") + 1]
        for wrong in (b"", data[:200], data[:-50], magic + zlib.compress(b"[]"), "text"):
            with pytest.raises(gymcraft.BadInputError):
                env.restore(wrong)
        assert env.step(IRON[0])[1] == 0.5
        with pytest.raises(gymcraft.BadInputError, match="tier='assisted'"):
            raw.restore(data)


def test_threads_may_have_an_environment_each_or_share_one():
    def wander(seed):
        return through_make_text([*WANDER, reply("/done")], "survival", seed)

    with ThreadPoolExecutor(4) as pool, gymcraft.make_text("simple_mob", tier="assisted") as env:
        assert list(pool.map(wander, [1, 2, 1, 2])) == [wander(1), wander(2)] * 2
        _, info = env.reset(seed=0)
        steps = list(pool.map(env.step, [reply("/wait 3", "/wait 4")] * 40))
    assert sorted(step[4]["ticks"] - info["ticks"] for step in steps) == list(range(7, 287, 7))


def test_images_reach_the_model_and_stay_out_of_the_trace():
    replies = [IRON[0], reply("/done")]
    requests, _ = through_make_text(replies, tier="assisted", images=True)
    assert through_cli("run iron_mining --tier assisted --images --json --trace t.jsonl", replies) == requests
    first, second = (each["content"][1]["image_url"]["url"] for each in requests[1] if each["role"] == "user")
    assert first != second and Image.open(io.BytesIO(base64.b64decode(first.partition(",")[2]))).size == (
        480,
        270,
    )
    assert "base64" not in Path("t.jsonl").read_text("utf-8")


def test_a_text_agent_gets_those_messages():
    seen, replies = [], iter(IRON)
    agent = TextAgent(
        lambda messages: seen.append(messages) or next(replies), TASKS["iron_mining"].prompt, tier="assisted"
    )
    assert played(agent)[1].success and seen == through_make_text(IRON, tier="assisted")[0]


@pytest.mark.parametrize(
    ("settings", "cure"),
    [({"tier": "asisted"}, "'assisted'"), ({"shufle": True}, "'shuffle'"), ({"max_steps": 0}, "max_steps")],
)
def test_a_wrong_setting_is_refused(settings, cure):
    with pytest.raises(gymcraft.BadInputError, match=cure):
        gymcraft.make_text("iron_mining", **settings)


def test_a_snapshot_keeps_a_folded_history():
    with gymcraft.make_text("iron_mining", tier="assisted") as env:
        env.reset(seed=0)
        env.step(reply("/wait 3"))
        folded = env.fold()
        assert folded["turn_index"] == 1 and "/wait 3" in folded["messages"][-1]["content"]
        assert env.restore(env.snapshot())[0] == folded
