"""`replay`, `run --from` and `export`."""

import base64
import io
import json
import re
from pathlib import Path

import pytest
from PIL import Image
from support.chat_server import KEY, chat_server, in_turn
from support.playing import IRON_BY_SKILLS, IronMiner, reply
from support.services import Answer
from support.terminal import refusal

from gymcraft import LLMGymCraftEnv, make, make_text
from gymcraft.runs import read_trace

EXAMPLE = Path(__file__).parents[2] / "examples" / "make_torches.py"


def llm(server):
    return f"--agent llm --model m --base-url {server.url} --api-key {KEY}"


def chats(path="chats.jsonl"):
    return [json.loads(line)["messages"] for line in Path(path).read_text("utf-8").splitlines()]


def test_replay_checks_a_trace_also_one_cut_off_in_mid_line(gymcraft):
    played = json.loads(gymcraft("run fight --seed 2 --json --trace t.jsonl")[1])
    code, out, _ = gymcraft("replay t.jsonl --json")
    assert (code, json.loads(out)) == (0, {**played, "equal_hashes": played["steps"], "complete": True})
    lines = Path("t.jsonl").read_bytes().splitlines(keepends=True)
    Path("cut.jsonl").write_bytes(b"".join(lines[:6]) + lines[6][:50])
    assert "replayed 5 steps with equal state hashes" in gymcraft("replay cut.jsonl")[1]
    Path("t.jsonl").write_bytes(b"".join(lines[:3] + lines[4:]))
    assert "differs from the trace at step 4" in refusal(gymcraft("replay t.jsonl"))


@pytest.mark.parametrize("layout", ["", "--append-only"])
def test_a_trace_grows_linearly(gymcraft, layout):
    with chat_server(lambda _: reply("/noop")) as server:
        gymcraft(f"run iron_mining {llm(server)} {layout} --max-steps 60 --trace t.jsonl --json")
    sizes = [len(line) for line in Path("t.jsonl").read_bytes().splitlines()[1:-1]]
    assert len(sizes) == 60 and max(sizes[1:]) - min(sizes[1:]) < 10  # the first has the system prompt


def test_params_are_sent_and_recorded(gymcraft):
    flags = "--param temperature=0.5 --param thinking=False --param extra.top_k=3 --max-steps 1"
    with chat_server(lambda _: reply("/noop"), "deepseek") as server:
        gymcraft(f"run iron_mining {llm(server)} --model deepseek:flash {flags} --trace t.jsonl")
    sent = {"temperature": 0.5, "thinking": {"type": "disabled"}, "extra": {"top_k": 3}}
    assert server.requests[0].items() >= sent.items()
    assert read_trace("t.jsonl").setup.agent["params"] == {**sent, "thinking": False}


def test_the_page_shows_pictures_and_thoughts_and_text_stays_text(gymcraft):
    nasty = '</p><script>alert(1)</script><img src="http://x/y"> {{ 7*7 }} 挖'
    script = in_turn(
        nasty, Answer(reply("/mine oak_log", f"/set_block 0 64 1 {nasty}", "/done", thought=nasty), nasty)
    )
    with chat_server(script) as server:
        _, out, _ = gymcraft(f"run iron_mining {llm(server)} --skills --trace t.jsonl --json --task", nasty)
    assert gymcraft("replay t.jsonl --html t.html --gif t.gif")[0] == 0
    page = Path("t.html").read_text("utf-8")
    assert "<script" not in page and page.count("{{ 7*7 }} 挖") >= 5
    sources = re.findall(r'src="([^"]*)"', page)
    pictures = [base64.b64decode(each.removeprefix("data:image/jpeg;base64,")) for each in sources]
    assert len(pictures) == json.loads(out)["steps"] + 2 and len(set(pictures)) > 2
    assert Image.open(io.BytesIO(pictures[0])).size == (640, 200) and Image.open("t.gif").n_frames > 5


def test_a_model_that_takes_over_from_itself_is_sent_what_it_was_sent(gymcraft):
    miner = IronMiner()
    script = in_turn("no block", None)
    with chat_server(lambda messages: script(messages) or miner(messages)) as server:
        gymcraft(f"run iron_mining {llm(server)} --task Dig. --trace t.jsonl --json")
        first, server.script = len(server.requests), lambda _: reply("/done")
        _, out, _ = gymcraft(
            f"run --from t.jsonl --step 7 {llm(server)} --trace f.jsonl --max-tokens 200 --json"
        )
    assert server.requests[first:] == [server.requests[8]]
    old, new = read_trace("t.jsonl"), read_trace("f.jsonl")
    assert (new.steps[:8], new.setup.fork) == (old.steps[:8], {"step": 7, "agent": old.setup.agent})
    assert json.loads(out).items() >= {"steps": 8, "reason": "agent_stopped"}.items()
    assert json.loads(gymcraft("run --from f.jsonl --json")[1])["reward"] == 16


def test_a_fork_can_have_more_steps_than_its_trace_had(gymcraft):
    gymcraft("run iron_mining --max-steps 3 --trace t.jsonl")
    assert json.loads(gymcraft("run --from t.jsonl --max-steps 99 --json")[1])["success"]


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("run --from t.jsonl --step 4", "steps 0 to 3"),
        ("run --from t.jsonl --seed 1", "drop --seed"),
        ("run --from t.jsonl --max-steps 2", "at least 3"),
        ("run --from t.jsonl --trace ./t.jsonl", "same file"),
        ("run fight --from t.jsonl", "not 'fight'"),
        ("replay nothing.jsonl", "cannot read"),
        ("replay t.jsonl --html t.jsonl", "same file"),
        ("replay t.jsonl --html notes.txt", "is not a page"),
        ("export t.jsonl --out notes.txt", "is not a chat file"),
        ("export t.jsonl --out chats.jsonl --only-successes", "no won episode"),
        ("export t.jsonl notes.txt --out chats.jsonl", "not a trace"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(gymcraft, line, cure):
    gymcraft("run iron_mining --max-steps 3 --trace t.jsonl")
    Path("notes.txt").write_text("mine\n", "utf-8")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cure in refusal(gymcraft(line))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_trace_cannot_name_code_to_run(gymcraft):
    gymcraft("run --trace t.jsonl", str(EXAMPLE))
    assert "FILE.py" in refusal(gymcraft("replay t.jsonl"))
    assert gymcraft("replay t.jsonl --task", str(EXAMPLE))[0] == 0
    Path("trap.py").write_text("open('sprung', 'w')", "utf-8")
    Path("t.jsonl").write_bytes(Path("t.jsonl").read_bytes().replace(b'"make_torches"', b'"trap.py"'))
    assert "not a task's name" in refusal(gymcraft("replay t.jsonl")) and not Path("sprung").exists()


@pytest.mark.parametrize(
    "task", ["iron_mining", "obtain_diamond", "iron_golem_warden", "build", "parkour_mob"]
)
def test_the_planners_exported_replies_win_when_a_model_says_them(gymcraft, task):
    gymcraft(f"run {task} --seed 1 --trace t.jsonl --json")
    assert gymcraft("export t.jsonl --out chats.jsonl --only-successes")[0] == 0
    [messages] = chats()
    with LLMGymCraftEnv(make(task), task="Win.") as env:
        context, _ = env.reset(seed=1)
        for told, said in zip(messages[1::2], messages[2::2], strict=True):
            assert told["content"].endswith(context["observation"]) and "weight" not in said
            context, *_, info = env.step(said["content"])
    assert info["success"]


def test_a_models_export_is_what_it_was_sent_with_a_line_for_each_fold(gymcraft):
    replies = [Answer(reply(line, thought="So. " * 400), "Hm.") for line in IRON_BY_SKILLS]
    with chat_server(in_turn("no block", *replies), context=15_000) as server:
        gymcraft(f"run iron_mining {llm(server)} --skills --append-only --trace t.jsonl --json")
    gymcraft("export t.jsonl --out chats.jsonl")
    exported, sent = chats(), [request["messages"] for request in server.requests]
    assert len(exported) > 1 and sum(len(each) // 2 for each in exported) == 1 + len(replies)
    for messages in exported:
        assert [{"role": each["role"], "content": each["content"]} for each in messages[:-1]] in sent
    assert (exported[0][2]["weight"], exported[-1][-1]["reasoning_content"]) == (0, "Hm.")


def test_each_request_is_exported_as_it_was_sent_but_for_the_key(gymcraft):
    with chat_server(in_turn("", reply("/noop"), reply("/done"))) as server:
        gymcraft(f"run iron_mining {llm(server)} --trace t.jsonl --json --task", f"Dig. {KEY}")
    gymcraft("export t.jsonl --as-sent --out chats.jsonl")
    sent = json.loads(json.dumps([each["messages"] for each in server.requests]).replace(KEY, "[key]"))
    exported = [[{"role": m["role"], "content": m["content"]} for m in chat[:-1]] for chat in chats()]
    assert exported == sent and KEY not in Path("t.jsonl").read_text("utf-8")
    weights = [[m.get("weight", 1) for m in chat if m["role"] == "assistant"] for chat in chats()]
    assert weights == [[0], [0, 1], [0, 0, 1]]


def test_joined_requests_equal_the_export_of_a_replay(gymcraft):
    replies = [Answer(reply(line), "Hm.") for line in IRON_BY_SKILLS]
    with chat_server(in_turn("no block", *replies)) as server:
        gymcraft(f"run iron_mining {llm(server)} --skills --trace t.jsonl --json")
    lines = [json.loads(line) | {"new_messages": None} for line in Path("t.jsonl").read_bytes().splitlines()]
    Path("bare.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    gymcraft("export t.jsonl bare.jsonl --out chats.jsonl")
    recorded, replayed = chats()
    assert recorded == replayed and len(recorded) == 3 + 2 * len(replies)


def test_a_model_that_took_over_is_exported_with_the_history_that_it_was_sent(gymcraft):
    gymcraft("run iron_mining --max-steps 3 --trace t.jsonl")
    with chat_server(lambda _: reply("/noop")) as server:
        gymcraft(f"run --from t.jsonl {llm(server)} --append-only --max-steps 5 --trace f.jsonl --json")
    gymcraft("export f.jsonl --out chats.jsonl")
    [chat] = chats()
    assert [each.pop("weight", 1) for each in chat[2::2]] == [0, 0, 0, 1, 1]
    assert chat[:-1] == server.requests[-1]["messages"]


def test_a_trace_without_requests_is_exported_at_its_tier(gymcraft):
    gymcraft("run iron_mining --agent blind --tier assisted --trace t.jsonl --json")
    assert gymcraft("export t.jsonl --out chats.jsonl")[0] == 0
    [messages] = chats()
    with make_text("iron_mining", tier="assisted") as env:
        env.reset(seed=0)
        *_, (context, *_, info) = (env.step(each["content"]) for each in messages[2::2])
    assert info["success"] and context["messages"][:-1] == messages
