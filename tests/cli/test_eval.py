import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from itertools import product
from pathlib import Path

import psutil
import pytest
from support.chat_server import KEY, chat_server, dead_address
from support.playing import IRON_BY_SKILLS, reply
from support.terminal import PROGRAM, refusal

from gymcraft.cli.commands.evaluate_sweep import read_seeds
from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs import read_trace

SAMPLE = Path(__file__).parents[1] / "samples" / "sweep-v1"
AGENTS = """
import os, pathlib
from gymcraft.agents import Planner

def idle(game):
    game.step({"actions": []})
    yield

def buggy(game):
    yield from idle(game)
    raise KeyError("<b>oops</b>")

def silent(game):
    game.step({"actions": []})

def fatal(game):
    os._exit(3)

def unlucky(game):
    if not (mark := pathlib.Path("died")).exists():
        mark.touch()
        os._exit(3)
    return (yield from Planner()(game))
"""


def rows(folder="out", name="results.jsonl"):
    return [json.loads(line) for line in Path(folder, name).read_text("utf-8").splitlines()]


def files(folder):
    kept = [path for path in Path(folder).rglob("*.json*") if not path.name.startswith(".")]
    return {path.relative_to(folder): path.read_bytes() for path in kept}


def llm(server):
    return f"--base-url {server.url} --api-key {KEY} --skills"


def miner(_):
    return reply(*IRON_BY_SKILLS)


def test_a_sweep_plays_every_combination_and_later_only_what_is_missing(gymcraft):
    with chat_server(lambda _: "<i>no block", good=miner) as server:
        command = f"eval iron_mining --out out --option shuffle=true {llm(server)} --model good"
        code, out, _ = gymcraft(f"{command} --seeds 0-2 --agent llm --agent planner --json")
        assert code == 0 and json.loads(out).items() >= {"episodes": 6, "success_rate": 1}.items()
        first = files("out")
        code, out, _ = gymcraft(f"{command} --seeds 0-3 --model ../<Bad>:7b")
    assert [request["model"] for request in server.requests].count("good") == 4
    assert all(files("out")[name] == data for name, data in first.items() if "traces" in name.parts)
    assert [(row["model"], row["seed"]) for row in rows()][3:6] == [
        ("../<Bad>:7b", 3),
        ("good", 0),
        ("good", 1),
    ]
    bad, good, planner = (line.split()[1:] for line in out.splitlines()[1:4])
    assert bad[:6] == ["../<Bad>:7b", "skills", "4", "0", "0%", "0-49%"] and bad[-2:] == ["12/12", "(100%)"]
    assert good[:7] == ["good", "skills", "4", "4", "100%", "51-100%", "16.00"] and "same world" not in out
    assert planner[:5] == ["planner", "3", "3", "100%", "44-100%"] and "not finished the same seeds" in out
    for row in rows():
        assert vars(read_trace(Path("out", row["trace"])).result).items() <= (row | {"agents": {}}).items()
    report = Path("out/report.html").read_text("utf-8")
    assert "<Bad>" not in report and "&lt;Bad&gt;" in report and "raw iron" in report
    assert KEY.encode() not in b"".join(files("out").values()) and KEY not in report
    assert gymcraft("export out --out chats.jsonl --only-successes")[1].startswith("Wrote 7 conversations")


def linked_pages():
    return re.findall(r'href="(replays/[^"]+)"', Path("out/report.html").read_text("utf-8"))


def test_one_loss_in_250_is_counted_and_not_rounded_away(gymcraft):
    command = "eval iron_mining --seeds 0 --out out"
    gymcraft(command)
    won = [rows()[0] | {"seed": seed} for seed in range(249)]
    lines = [*won, won[0] | {"seed": 249, "success": False, "reason": "failure", "trace": "gone.jsonl"}]
    Path("out/results.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    code, out, errors = gymcraft(command)
    assert (code, errors, out.splitlines()[1].split()[2:6]) == (0, [], ["250", "249", "99.6%", "98-99.9%"])
    report = Path("out/report.html").read_text("utf-8")
    assert "249 of 250 (99.6%)" in report and "lost 1 of 250" in report and not linked_pages()
    assert json.loads(gymcraft(command, "--json")[1])["wins"] == 249


def test_a_few_losses_of_each_kind_get_replay_pages_and_a_later_run_adds_more(gymcraft):
    command = "eval iron_mining --seeds 0-4 --agent random --max-steps 40 --workers 1 --out out --replays"
    assert gymcraft(command, "0")[0] == 0 and not Path("out/replays").exists()
    stored = files("out")
    gymcraft(command, "2")
    first = {Path("out", page): Path("out", page).stat().st_mtime_ns for page in linked_pages()}
    reasons = {f"seed-{row['seed']}": row["reason"] for row in rows()}
    assert sorted(reasons[page.stem] for page in first) == ["failure", "out_of_steps"]
    assert "3 without a replay page" in Path("out/report.html").read_text("utf-8")
    assert all(page.read_text("utf-8").count("<img") == 14 for page in first)  # with the start and summary

    Path("out", rows()[2]["trace"]).write_text("damaged\n", "utf-8")
    code, _, [problem] = gymcraft(command, "5")
    assert (code, len(linked_pages())) == (0, 4) and "seed-2.jsonl has no replay page" in problem
    assert first == {page: page.stat().st_mtime_ns for page in first}

    Path("out/results.jsonl").write_bytes(b"")  # a page must not outlive its episode
    gymcraft(command, "0")
    assert not linked_pages() and files("out") == stored


def test_a_providers_failure_is_kept_apart_and_played_on_the_next_run(gymcraft):
    command = "eval iron_mining --seeds 0-7 --out out --model m --workers 1 --retries 0 --json"
    with chat_server(lambda _: (402, "Insufficient Balance")) as server:
        code, out, errors = gymcraft(f"{command} {llm(server)}")
        nothing = {"episodes": 0, "success_rate": None, "provider_failures": 1, "unfinished": 8}
        assert code == 1 and json.loads(out).items() >= nothing.items() and len(server.requests) == 1
        assert sum("top up" in line for line in errors) == 1

        server.script = lambda messages: (503, {}) if len(server.requests) % 3 == 0 else miner(messages)
        code, out, _ = gymcraft(
            f"{command} {llm(server)} --param temperature=0"
        )  # there is no result to spoil
        assert code == 1 and json.loads(out).items() >= {"episodes": 5, "success_rate": 1}.items()
        assert [row["reason"] for row in rows(name="unfinished.jsonl")] == ["provider_error"] * 3

    with chat_server(miner) as server:
        code, out, _ = gymcraft(f"{command} {llm(server)} --param temperature=0")
    assert (code, len(server.requests), [row["seed"] for row in rows()]) == (0, 3, list(range(8)))
    assert not Path("out/unfinished.jsonl").exists()
    one_world, two_addresses = json.loads(out)["warnings"]
    assert "same world" in one_world and "shuffle=true" in one_world
    assert "The name m stands for" in two_addresses and server.url in two_addresses


def test_survival_has_a_score_and_a_row_for_each_tier(gymcraft):
    command = (
        "eval survival chop_tree --out out --workers 1 --seeds 0-2 --option max_ticks=900 --option size=32"
    )
    code, out, _ = gymcraft(f"{command} --agent planner --agent blind --tier raw --tier skills --json")
    summary = json.loads(out)
    scores = {(each["task"], each["agent"], each["tier"]): each for each in summary["scores"]}
    [warning] = summary["warnings"]
    assert (code, len(scores)) == (0, 6) and warning.endswith("at the default size, max_ticks.")
    assert {row.get("tier") for row in rows()} == {"raw", "skills", None}
    assert len({row["trace"] for row in rows()}) == 18

    planner = scores["survival", "planner", None]
    played = [row for row in rows() if (row["task"], row["agent"]) == ("survival", "planner")]
    rates = [sum(name in row["milestones"] for row in played) / 3 for name in planner["achievement_rates"]]
    assert len(rates) == 40 and rates == list(planner["achievement_rates"].values())
    assert 0 < planner["score"] == pytest.approx(statistics.geometric_mean(1 + 100 * r for r in rates) - 1)
    assert {(row["reason"], row["ticks"]) for row in played} == {("out_of_ticks", 900)}
    assert planner["success_rate"] is None and scores["chop_tree", "planner", None]["score"] is None

    table = gymcraft(command)[1]
    assert "Score" in table and "{:.1f}-{:.1f}".format(*planner["score_interval"]) in table
    report = Path("out/report.html").read_text("utf-8")
    assert "blind (skills)" in report and "wear full iron armor" in report


def test_a_split_is_the_published_seeds():
    assert read_seeds(None, "train") == list(range(1000))
    assert read_seeds(None, " Test") == list(range(1_000_000, 1_000_100))


def test_a_sweep_from_before_the_tiers_goes_on_and_keeps_its_traces(gymcraft):
    shutil.copytree(SAMPLE.with_name("sweep-v2"), "out")
    stored = rows()[0] | {"rules_version": RULES_VERSION}  # a score of other rules cannot be extended
    Path("out/results.jsonl").write_text(json.dumps(stored) + "\n", "utf-8")
    trace = Path("out", stored["trace"]).read_bytes()
    with chat_server(miner) as server:
        command = "eval iron_mining --seeds 0-1 --max-steps 4 --out out --model scripted"
        command += f" --base-url {server.url} --api-key {KEY}"
        assert gymcraft(f"{command} --skills")[0] == 0 and len(server.requests) == 1
        assert gymcraft(f"{command} --tier raw")[0] == 0
    assert [(row["tier"], row["seed"]) for row in rows()] == list(product(("raw", "skills"), (0, 1)))
    assert rows()[2] == stored | {"tier": "skills"} and Path("out", stored["trace"]).read_bytes() == trace


def test_with_no_network_a_model_is_soon_left_and_the_others_go_on(gymcraft):
    with dead_address() as address:
        flags = f"--agent llm --agent planner --model m --base-url http://{address} --retries 0 --workers 1"
        code, out, _ = gymcraft(f"eval iron_mining --seeds 0-19 --out out --json {flags}")
    expected = {"episodes": 20, "provider_failures": 5, "unfinished": 20}
    assert code == 1 and json.loads(out).items() >= expected.items()


def test_settings_that_would_spoil_the_comparison_are_refused(gymcraft):
    with chat_server(miner) as server:
        command = f"eval iron_mining --seeds 0 --out out {llm(server)} --model a"
        gymcraft(command)
        before = files("out")
        for flags, cause in {
            "--option shuffle=true": "shuffle unset, not true",
            "--max-steps 9": "max_steps unset, not 9",
            "--goal stick": "goal",
            "--model b --param temperature=1": "temperature unset, not 1",
            "--append-only": "append_only",
            "--trials 2": "trials",
            "--task Dig.": "prompt",
            "--max-tokens 5": "max_tokens",
        }.items():
            assert cause in refusal(gymcraft(f"{command} {flags}"))
        assert gymcraft(f"{command} --option shuffle=false --timeout 5 --workers 3")[0] == 0
    assert (files("out"), len(server.requests)) == (before, 1)


def test_agents_of_ones_own_and_their_mishaps(gymcraft):
    Path("mine.py").write_text(AGENTS, "utf-8")
    names = "idle", "buggy", "silent", "fatal", "unlucky"
    command = "eval iron_mining --seeds 0 --out out --json"
    assert gymcraft(command, *(f"--agent=mine.py:{name}" for name in names))[0] == 1
    ended = {row["agent"].removeprefix("mine.py:"): (row["reason"], row["message"][:24]) for row in rows()}
    assert ended == {
        "idle": ("agent_stopped", ""),
        "buggy": ("error", "KeyError('<b>oops</b>')"),
        "silent": ("error", ended["silent"][1]),
        "unlucky": ("success", ""),
    }
    assert [(row["agent"], row["reason"]) for row in rows(name="unfinished.jsonl")] == [
        ("mine.py:fatal", "worker_lost")
    ]
    assert "<b>oops" not in Path("out/report.html").read_text("utf-8")
    assert "must yield" in refusal(gymcraft("run iron_mining --agent mine.py:silent"))
    Path("mine.py").write_text(AGENTS + "# better\n", "utf-8")
    assert "source" in refusal(gymcraft(f"{command} --agent ./mine.py:idle"))


def test_a_module_in_the_current_folder_and_a_class_are_agents(tmp_path):
    (tmp_path / "我的.py").write_text("from gymcraft.agents import Planner as Clever", "utf-8")
    command = [
        PROGRAM[0],
        "-P",
        *PROGRAM[1:],
        *["eval", "iron_mining", "--seeds", "0", "--out", "结果", "--json", "--agent", "我的:Clever"],
    ]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path))["success_rate"] == 1


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_sweep_that_is_stopped_and_run_again_equals_one_that_was_not(gymcraft, how):
    if how == "ctrl-c" and os.name == "nt":
        pytest.skip("Ctrl-C cannot be sent to one process on Windows")
    is_stuck, go_on = threading.Event(), threading.Event()

    def script(messages):
        if len(server.requests) > 5:
            is_stuck.set()
            go_on.wait()
        return miner(messages)

    with chat_server(script) as server:
        command = (
            f"eval iron_mining --seeds 0-9 --option shuffle=true --model m {llm(server)} --workers 2 --out"
        )
        heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}
        process = psutil.Popen(
            [*PROGRAM, *command.split(), "out"], stderr=subprocess.PIPE, **heed if os.name != "nt" else {}
        )
        try:
            assert is_stuck.wait(120)
            while not rows():
                time.sleep(0.05)
            assert "another sweep" in refusal(gymcraft(command, "out"))
            workers = process.children()
            process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
            assert b"Traceback" not in process.communicate(timeout=60)[1]  # the workers hold this pipe too
            assert len(workers) >= 2 and (how == "kill" or process.returncode == 130)
        finally:
            go_on.set()
            if process.poll() is None:
                process.kill()
        done, asked = len(rows()), len(server.requests)
        with Path("out/results.jsonl").open("ab") as file:
            file.write(b'{"task": "iron_mining", "agent": "llm", "mo')
        assert gymcraft(command, "out")[0] == 0
        assert 0 < done == 10 - (len(server.requests) - asked)
        assert gymcraft(command, "calm")[0] == 0
    assert files("out") == files("calm")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_sample_folder_goes_on_however_an_editor_saved_it(gymcraft, encoding):
    shutil.copytree(SAMPLE, "out")
    for path in (Path("out/results.jsonl"), Path("out/sweep.json")):
        path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    code, out, _ = gymcraft("eval iron_mining --seeds 0 --max-steps 4 --agent random --out out --json")
    assert (code, rows()[:-1]) == (0, rows(SAMPLE))
    assert json.loads(out).items() >= {"episodes": 2, "provider_failures": 1}.items()
    assert read_trace(Path("out", rows()[0]["trace"])).steps[0].reasoning


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        ("", "--split test"),
        ("--split tset", "did you mean 'test'"),
        ("--split train --seeds 0", "drop one"),
        ("--seeds 0 --agent blind --tier raw --tier asisted", "did you mean 'assisted'"),
        ("--seeds 5-1", "such as 0-99"),
        ("--seeds 0-2000000000", "at most 100,000"),
        ("--seeds 0 --option sise=48", "did you mean 'size'"),
        ("--seeds 0 --agent human", "gymcraft run"),
        ("--seeds 0 --agent planner --model m", "--agent llm"),
        ("--seeds 0 --workers 999", "--ray"),
        ("--seeds 0 simple_mob", "no goal for the planner"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(gymcraft, flags, cure):
    assert cure in refusal(gymcraft(f"eval iron_mining chop_tree --out out {flags}"))
    assert not Path("out").exists()


def test_ray_that_is_not_installed_or_not_running_gets_one_line(gymcraft, monkeypatch):
    with dead_address() as address:
        for module, cure in ((None, 'pip install ".[ray]"'), (object(), f"cannot join Ray at {address}")):
            monkeypatch.setitem(sys.modules, "ray", module)
            assert cure in refusal(gymcraft(f"eval iron_mining --seeds 0 --out out --ray {address}"))


@pytest.mark.parametrize(
    ("name", "cure"),
    [("results.jsonl", "no sweep.json"), ("report.html", "not a page"), ("sweep.json", "damaged")],
)
def test_someone_elses_files_are_left_alone(gymcraft, name, cure):
    Path(name).write_text("mine\n", "utf-8")
    assert cure in refusal(gymcraft("eval iron_mining --seeds 0 --out ."))
    assert Path(name).read_text("utf-8") == "mine\n"
