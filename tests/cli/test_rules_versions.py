"""Traces and sweeps that were recorded under other rules. None of these tests depends on today's version."""

import gzip
import json
import shutil
from importlib import metadata
from pathlib import Path

import pytest
from PIL import Image
from support.chat_server import KEY, dead_address
from support.terminal import refusal

from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs import read_trace

SAMPLES = Path(__file__).parents[1] / "samples"
MINING = "arena-traces-v1/iron_mining.jsonl.gz"


def read(path):
    data = Path(path).read_bytes()
    data = gzip.decompress(data) if Path(path).suffix == ".gz" else data
    return [json.loads(line) for line in data.splitlines()]


def write(lines, path="t.jsonl"):
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")


def page_counts():
    page = Path("t.html").read_text("utf-8")
    return page.count('id="step-'), page.count("<img ")


def stored_files():
    return {path: path.read_bytes() for path in Path("out").rglob("*.json*")}


@pytest.mark.parametrize(
    ("name", "steps", "reward"),
    [
        ("iron_mining", 29, 16),
        ("iron_mining-shuffled", 27, 16),
        ("parkour_mob", 8, 19),
        ("iron_golem_warden", 122, 13),
        ("simple_mob", 25, 0),
    ],
)
def test_the_first_releases_arena_traces_replay_to_the_same_rewards(gymcraft, name, steps, reward):
    write(read(SAMPLES / "arena-traces-v1" / f"{name}.jsonl.gz"))
    setup = read_trace("t.jsonl").setup
    assert (setup.release, setup.rules_version) == ("2.0.0", 1)
    code, out, errors = gymcraft("replay t.jsonl --json")
    assert (code, errors) == (0, [])
    assert json.loads(out).items() >= {"steps": steps, "reward": reward, "equal_hashes": 0}.items()


def test_a_new_trace_records_its_rules_and_release(gymcraft):
    gymcraft("run iron_mining --max-steps 1 --trace t.jsonl")
    recorded = {"version": 2, "rules_version": RULES_VERSION, "release": metadata.version("gymcraft")}
    assert read("t.jsonl")[0].items() >= recorded.items()


def test_the_second_formats_sample_replays_and_exports(gymcraft):
    shutil.copy(SAMPLES / "trace-v2.jsonl", "t.jsonl")
    setup, steps, result = read_trace("t.jsonl")
    assert (setup.rules_version, result.milestones, bool(steps[0].error)) == (2, ["log"], True)
    hashes = 5 if setup.rules_version == RULES_VERSION else 0
    replayed = json.loads(gymcraft("replay t.jsonl --json")[1])
    assert replayed.items() >= {"steps": 5, "reward": 0.5, "equal_hashes": hashes}.items()
    assert gymcraft("export t.jsonl --as-sent --out chats.jsonl")[0] == 0
    replies = [chat["messages"][-1]["content"] for chat in read("chats.jsonl")]
    assert replies == [step.text for step in steps if step.text] and len(replies) == 3


def test_the_sample_with_a_tier_and_a_look_up_opens_and_replays(gymcraft):
    shutil.copy(SAMPLES / "trace-v2-lookup.jsonl", "t.jsonl")
    setup, steps, result = read_trace("t.jsonl")
    assert (setup.agent["tier"], result.steps, result.replies) == ("assisted", 2, 2)
    assert [(step.step, step.lookup) for step in steps] == [(1, False), (1, True), (2, False)]
    assert gymcraft("replay t.jsonl --html t.html")[0] == 0 and page_counts()[0] == 2
    assert "/recipe stick" in Path("t.html").read_text("utf-8")
    assert gymcraft("export t.jsonl --out chats.jsonl")[0] == 0
    [chat] = read("chats.jsonl")
    replies = [message["content"] for message in chat["messages"] if message["role"] == "assistant"]
    assert replies == [step.text for step in steps[1:]]


def test_an_older_trace_is_not_held_to_its_hashes_or_its_tasks_version(gymcraft):
    lines = [line | {"state_hash": "0" * 16} for line in read(SAMPLES / MINING)]
    lines[0]["task_version"] = 0
    write(lines)
    code, out, _ = gymcraft("replay t.jsonl")
    assert code == 0 and "State hashes were not compared: GymCraft 2.0.0" in out
    assert gymcraft("export t.jsonl --out chats.jsonl")[0] == 0
    assert json.loads(gymcraft("run --from t.jsonl --step 9 --trace f.jsonl --json")[1])["reward"] == 16
    assert read_trace("f.jsonl").setup.rules_version == RULES_VERSION
    assert "with equal state hashes" in gymcraft("replay f.jsonl")[1]


@pytest.mark.parametrize(
    "line", ["replay t.jsonl", "run --from t.jsonl --json", "export t.jsonl --out chats.jsonl"]
)
@pytest.mark.parametrize(
    "change", [{"tick": 999}, {"status": "failed"}, {"reward": 7}, {"milestones": ["x"]}, None]
)
def test_a_departure_names_its_step_and_the_release(gymcraft, line, change):
    lines = read(SAMPLES / MINING)
    if change:
        lines[6] |= change
    else:  # the recorded episode went on, and was killed before its end line
        lines[-1] = lines[-2] | {"step": 30}
    write(lines)
    problem = refusal(gymcraft(line))
    assert f"at step {6 if change else 29}: " in problem and "GymCraft 2.0.0 recorded" in problem


def test_a_recorded_loss_that_does_not_happen_again_is_a_departure(gymcraft):
    *lines, end = read(SAMPLES / "arena-traces-v1" / "simple_mob.jsonl.gz")
    write([*lines, end | {"reason": "failure", "message": "agent_dead"}])
    assert "at step 25, the end: reason" in refusal(gymcraft("replay t.jsonl"))


@pytest.mark.parametrize("is_complete", [True, False])
def test_the_page_has_every_step_although_the_replay_departs(gymcraft, is_complete):
    lines = read(SAMPLES / MINING)
    lines[4]["tick"] += 1
    write(lines if is_complete else lines[:-1])
    assert "wrote t.html" in refusal(gymcraft("replay t.jsonl --html t.html --gif t.gif"))
    page = Path("t.html").read_text("utf-8")
    assert page_counts() == (29, 4) and "differs from the trace at step 4" in page and "reward 16" in page
    assert Image.open("t.gif").n_frames > 1


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"rules_version": RULES_VERSION + 1, "release": "9.0"}, "GymCraft 9.0 recorded"),
        ({"rules_version": RULES_VERSION, "task_version": 99}, "version 99 of iron_mining"),
        ({"task": "gone"}, "not installed"),
    ],
)
def test_a_trace_that_cannot_be_played_still_has_its_page_and_export(gymcraft, monkeypatch, header, cause):
    first, *rest = read(SAMPLES / "trace-v2.jsonl")
    write([first | header, *rest])
    monkeypatch.setattr("gymcraft.env_server.local.Environment", None)  # no world can be made
    for line in ("replay t.jsonl --html t.html", "run --from t.jsonl"):
        assert cause in refusal(gymcraft(line))
    assert page_counts() == (5, 0)
    assert gymcraft("export t.jsonl --out chats.jsonl")[0] == 0
    [chat] = read("chats.jsonl")
    assert [message["role"] for message in chat["messages"]].count("assistant") == 3


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"kept_messages": 99}, "export t.jsonl --out chats.jsonl"),
        ({"kept_messages": -1}, "export t.jsonl --out chats.jsonl"),
        ({"new_messages": [{"role": "user"}]}, "export t.jsonl --out chats.jsonl"),
        ({"actions": [{}]}, "replay t.jsonl --html t.html"),
    ],
)
def test_a_damaged_step_is_named(gymcraft, change, line):
    lines = read(SAMPLES / "trace-v2.jsonl")
    lines[2] |= change
    write(lines)
    assert "step 1 of the trace has a" in refusal(gymcraft(line))


@pytest.fixture
def resume(gymcraft):
    """The sample sweeps' command. It has a result for seed 0, and none for seed 1."""
    with dead_address() as address:
        model = f"--model scripted --skills --base-url http://{address} --api-key {KEY} --retries 0"
        yield lambda flags: gymcraft(f"eval iron_mining --max-steps 4 --out out {model} {flags}")


@pytest.mark.parametrize("version", [1, 2])
def test_a_sample_sweep_reports_whole(resume, version):
    shutil.copytree(SAMPLES / f"sweep-v{version}", "out")
    code, out, _ = resume("--seeds 0 --json")
    [score] = json.loads(out)["scores"]
    expected = {"rules_version": version, "episodes": 1, "mean_reward": 0.5, "provider_failures": 1}
    assert code == 0 and score.items() >= expected.items()
    report, page = (
        Path("out/report.html").read_text("utf-8"),
        "replays/iron_mining/llm-scripted.skills/seed-0.html",
    )
    assert f"rules version {version}" in report and f'href="{page}"' in report
    assert Path("out", page).read_text("utf-8").count('id="step-') == read("out/results.jsonl")[0]["steps"]


@pytest.mark.parametrize("version", [1, RULES_VERSION + 1])
def test_a_score_of_other_rules_is_reported_but_not_extended(resume, version):
    shutil.copytree(SAMPLES / "sweep-v1", "out")
    write([row | {"rules_version": version} for row in read("out/results.jsonl")], "out/results.jsonl")
    config = json.loads(Path("out/sweep.json").read_bytes())
    config["tasks"]["iron_mining"]["version"] = 0
    write([config], "out/sweep.json")
    before = stored_files()
    result = resume("--seeds 0-1")
    assert f"scripted in iron_mining under rules version {version}" in refusal(result)
    assert "0.50" in result[1] and "again" not in result[1] and Path("out/report.html").exists()
    assert resume("--seeds 0")[0] == 0 and "goal" in refusal(resume("--seeds 0 --goal stick"))
    assert stored_files() == before


def test_another_player_joins_an_older_sweep_with_a_score_of_its_own(resume):
    shutil.copytree(SAMPLES / "sweep-v1", "out")
    command = "--seeds 0 --agent llm --agent random"
    code, out, _ = resume(command)
    heading, old, new = (line.split()[-1] for line in out.splitlines()[:3])
    assert (code, heading, old, new) == (0, "Rules", "1", str(RULES_VERSION))
    assert "may not be comparable" in out
    config = json.loads(Path("out/sweep.json").read_bytes())
    assert (config["version"], config["rules_versions"]) == (2, [1, RULES_VERSION])

    rows = read("out/results.jsonl")
    write([*rows, rows[0] | {"seed": 5, "rules_version": RULES_VERSION}], "out/results.jsonl")
    summary = json.loads(resume(f"{command} --json")[1])
    assert [score["episodes"] for score in summary["scores"]] == [1, 1, 1] and summary["success_rate"] is None
