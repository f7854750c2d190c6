import io
import json
import os
import signal
import subprocess
import sys
import uuid
from importlib import metadata
from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from rich.text import Text
from support.chat_server import KEY, chat_server, dead_address
from support.playing import IronMiner, reply
from support.terminal import PROGRAM, refusal

from gymcraft.cli.terminal.keyboard import CommandCompleter
from gymcraft.env_server.server import EnvServer
from gymcraft.protocol.actions import ACTIONS
from gymcraft.runs import read_trace
from gymcraft.tasks.registry import TASKS


def test_run_shows_steps_reasons_milestones_and_the_result(gymcraft):
    code, out, errors = gymcraft("run iron_mining")
    assert (code, errors) == (0, [])
    for part in ("Craft 1 stone_pickaxe  for raw_iron", "break_block", "raw_iron +10", "Success\nreward 16"):
        assert part in out


def test_json_is_the_result_that_the_trace_ends_with(gymcraft):
    code, out, _ = gymcraft("run gymcraft:iron_mining --seed 4 --option shuffle=True --json --trace t.jsonl")
    trace = read_trace("t.jsonl")
    assert (code, json.loads(out) | {"agents": {}}) == (0, vars(trace.result))
    assert (trace.setup.seed, trace.setup.options, trace.result.reward) == (4, {"shuffle": True}, 16)
    assert trace.result.ticks == trace.steps[-1].tick > trace.result.steps


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("iron_mining --max-steps 3", {"success": False, "steps": 3, "reason": "out_of_steps"}),
        ("iron_mining --option max_steps=3", {"success": False, "steps": 3}),
        ("iron_mining --goal Stone_Axe", {"success": True, "reward": 4}),
        ("iron_mining --goal bedrock", {"success": False, "reason": "agent_stopped"}),
        ("simple_mob --agent random --max-steps 20", {"success": False, "steps": 20}),
        ("parkour_mob --agent random --option block=dirt", {"success": False}),
    ],
)
def test_a_played_episode_exits_0_however_it_ends(gymcraft, line, expected):
    code, out, _ = gymcraft(f"run {line} --json")
    assert code == 0
    assert json.loads(out).items() >= expected.items()


@pytest.mark.parametrize("task", TASKS)
def test_every_action_can_be_shown(gymcraft, task):
    code, out, _ = gymcraft(f"run {task} --agent random --max-steps 100")
    assert code == 0
    assert "in the game" in out.splitlines()[-1]


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("rn", "'run'"),
        ("run", "TASK"),
        ("run iron_minig", "did you mean 'iron_mining'"),
        ("run iron_mining --sed 1", "--seed"),
        ("run iron_mining --seed x", "--seed"),
        ("run iron_mining --max-steps 0", "--max-steps"),
        ("run iron_mining --agent planer", "did you mean 'planner'"),
        ("run iron_mining --option shufle=true", "did you mean 'shuffle'"),
        ("run iron_mining --option shuffle", "shuffle=VALUE"),
        ("run iron_mining --option shuffle=maybe", "shuffle"),
        ("run iron_mining --goal stone_ax", "did you mean 'stone_axe'"),
        ("run iron_mining --model m", "--agent llm"),
        ("run iron_mining --agent llm", "LLM_MODEL"),
        ("run iron_mining --trace nowhere/t.jsonl", "no folder nowhere"),
        ("run iron_mining --trace .", "is a folder"),
        ("run iron_mining --address nonsense", "--connect"),
        ("run iron_mining --connect x --address nonsense", "HOST:PORT"),
        ("run iron_mining --skills", "--agent llm"),
        ("run iron_mining --max-seconds nan", "above 0"),
        ("run iron_mining --agent llm --param temperature", "NAME=VALUE"),
        ("run iron_mining --agent llm --param a={b:1}", "a.FIELD=VALUE"),
        ("run iron_mining --agent nowhere:agent", "No module named"),
        ("run iron_mining --agent json:load_it", "did you mean"),
        ("run iron_mining --step 3", "--from"),
        ("run simple_mob", "--agent random, human or llm"),
        ("serve iron_minig --port 0", "did you mean 'iron_mining'"),
        ("serve iron_mining --port 70000", "--port"),
    ],
)
def test_a_mistake_gets_one_line_with_the_cure(gymcraft, line, cure):
    assert cure in refusal(gymcraft(line))


def test_a_trace_never_replaces_another_kind_of_file(gymcraft, tmp_path):
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    assert "is not a trace" in refusal(gymcraft("run iron_mining --trace notes.txt"))
    assert (tmp_path / "notes.txt").read_text(encoding="utf-8") == "mine"


def test_a_model_from_dotenv_plays_and_its_key_stays_secret(gymcraft, tmp_path):
    with chat_server(IronMiner()) as server:
        settings = f"LLM_BASE_URL={server.url}\r\nLLM_API_KEY={KEY}\r\nLLM_MODEL=tiny"
        (tmp_path / ".env").write_bytes(settings.encode("utf-16"))
        code, out, errors = gymcraft("run iron_mining --agent llm --trace t.jsonl --task", "挖铁")
    assert (code, errors) == (0, [])
    assert "Success" in out
    assert server.requests[0]["messages"][1]["content"].startswith("[task]\n挖铁\n\n[observation]")
    assert KEY not in out + (tmp_path / "t.jsonl").read_text(encoding="utf-8")


def test_a_models_text_cannot_style_or_steer_the_terminal(gymcraft):
    thought = "[bold]:smile: \x1b]0;title\x07"
    with chat_server(lambda _: reply("/noop", thought=thought)) as server:
        flags = f"--model m --base-url {server.url} --api-key {KEY} --max-steps 1"
        _, out, _ = gymcraft(f"run iron_mining --agent llm {flags}")
    assert r"[bold]:smile: \x1b]0;title\x07" in out


def test_a_refused_key_is_one_line(gymcraft):
    with chat_server(lambda _: "") as server:
        result = gymcraft(f"run iron_mining --agent llm --model m --base-url {server.url} --api-key wrong")
    assert "refused the API key" in refusal(result)


def test_a_person_can_play_through_a_pipe(gymcraft, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\ufeff/noop\r\n\r\n/open_menu self\r\n"))
    code, out, _ = gymcraft("run iron_mining --agent human --json")
    assert "menu: open=true" in out
    assert (code, json.loads(out.splitlines()[-1])["steps"]) == (0, 2)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("/move_", ["/move_to", "/move_menu_item"]),
        (":o", [":obs"]),
        ("/open_menu ", ["self", "entity", "block"]),
        ("/set_block 1 2 3 crafting", ["minecraft:crafting_table"]),
        ("/update_interesting_blocks add iron_o", ["minecraft:iron_ore"]),
        ("/break_block ", []),
    ],
)
def test_completion(typed, offered):
    found = CommandCompleter(list(ACTIONS)).get_completions(Document(typed), CompleteEvent())
    assert [each.text for each in found] == offered


def test_connect_refuses_the_wrong_environment(gymcraft):
    with EnvServer(["simple_mob"]) as server:
        command = f"run iron_mining --address {server.address} --connect"
        assert "plays 'simple_mob'" in refusal(gymcraft(command, server.envs[0].uuid))
        assert server.address in refusal(gymcraft(command, str(uuid.uuid4())))
        port = server.address.rpartition(":")[2]
        assert port in refusal(gymcraft(f"serve simple_mob --port {port}"))
    with dead_address() as address:
        assert address in refusal(gymcraft(f"run iron_mining --connect {uuid.uuid4()} --address {address}"))


def test_serve_announces_itself_and_is_played_like_the_local_world(gymcraft):
    command = [*PROGRAM, "serve", "iron_mining", "simple_mob", "--copies", "2", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            ready = json.loads(process.stdout.readline())
            remote = gymcraft(
                f"run iron_mining --connect {ready['envs'][0]['uuid']} --address {ready['address']}"
            )
        finally:
            process.terminate()
    assert sorted(env["task"] for env in ready["envs"]) == ["iron_mining"] * 2 + ["simple_mob"] * 2
    assert remote == gymcraft("run iron_mining")


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process on Windows")
def test_ctrl_c_ends_cleanly_and_keeps_the_trace(tmp_path):
    command = [*PROGRAM, "run", "simple_mob", "--agent", "human", "--trace", tmp_path / "t.jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    def heed_ctrl_c():  # a shell has its background jobs ignore it
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with subprocess.Popen(command, **pipes, preexec_fn=heed_ctrl_c) as process:
        process.stdin.write(b"/open_menu self\n\n")
        process.stdin.flush()
        next(line for line in process.stdout if line.startswith(b"menu: open=true"))
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert b"Interrupted" in process.stdout.read()
        assert b"Traceback" not in process.stderr.read()
    result = read_trace(tmp_path / "t.jsonl").result
    assert (result.reason, result.steps) == ("interrupted", 1)


@pytest.mark.parametrize("code_page", ["cp936", "cp1252"])
def test_a_narrow_terminal_with_a_legacy_code_page(gymcraft, monkeypatch, code_page):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding=code_page)
    terminal.isatty = lambda: True
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", terminal)
        patch.setenv("COLUMNS", "40")
        patch.setenv("TERM", "xterm")
        assert gymcraft("run iron_mining")[0] == 0
    lines = Text.from_ansi(terminal.buffer.getvalue().decode("ascii")).plain.splitlines()
    assert max(map(len, lines)) <= 40
    assert "Success" in lines


def test_tasks_lists_every_task_and_option(gymcraft):
    _, out, _ = gymcraft("tasks")
    for task in TASKS.values():
        assert all(part in out for part in (task.summary, *(f"{each.name}=" for each in task.options)))
    assert [task["name"] for task in json.loads(gymcraft("tasks --json")[1])["tasks"]] == list(TASKS)


def test_a_task_in_a_file_is_played_and_checked(gymcraft, tmp_path):
    source = (Path(__file__).parents[2] / "examples" / "make_torches.py").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    assert json.loads(gymcraft("run mine.py --option torches=8 --json")[1])["success"]
    assert gymcraft("check mine.py") == (0, "make_torches: no problems found\n", [])
    elytra = source.replace("import Fill,", "import Fill, Give,").replace(
        "Scatter(", 'Give("elytra", 1, 9), Scatter('
    )
    (tmp_path / "mine.py").write_text(elytra, encoding="utf-8")
    code, out, _ = gymcraft("check mine.py")
    assert code == 0 and "warning: the task hands out minecraft:elytra, which does nothing" in out
    (tmp_path / "mine.py").write_text(source.replace("coal_ore", "cole_ore"), encoding="utf-8")
    code, out, _ = gymcraft("check mine.py")
    assert (code, out) == (1, "make_torches: unknown block 'cole_ore'; did you mean 'coal_ore'?\n")
    assert "did you mean 'coal_ore'" in refusal(gymcraft("run mine.py"))


def test_version(gymcraft):
    assert gymcraft("--version")[:2] == (0, f"gymcraft {metadata.version('gymcraft')}\n")


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "run", "--help"], capture_output=True
    )
    loaded = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert b"--max-steps" in done.stdout
    assert b"typer" in loaded
    assert not loaded & {b"numba", b"openai", b"prompt_toolkit", b"jinja2", b"mcp"}
