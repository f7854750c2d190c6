"""`ask`, `tool`, `doctor`, `key`, `assist` and the tools over MCP."""

import asyncio
import io
import json
import os
import socket
import subprocess
from contextlib import ExitStack
from itertools import takewhile

import httpx
import pytest
from mcp import Client, StdioServerParameters
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from support.assisting import Chatter, count, obliging
from support.chat_server import KEY, chat_server, dead_address, in_turn
from support.terminal import PROGRAM, refusal

from gymcraft.sandbox import Sandbox

GIVE = '{"commands": ["give @s diamond 64"]}'
KILL = '{"commands": ["kill @e[type=!player]"]}'


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path / "我的 server", port=0, seed=1, size=32, realtime=False) as box:
        yield box


@pytest.fixture
def on(gymcraft, box):
    return lambda line, *more: gymcraft(line, *more, "--server", str(box.folder))


@pytest.fixture
def model(gymcraft, monkeypatch):
    with chat_server(obliging) as model:
        for name, value in {"BASE_URL": model.url, "API_KEY": KEY, "MODEL": "small"}.items():
            monkeypatch.setenv(f"LLM_{name}", value)
        yield model


class Typed(io.StringIO):
    @property
    def buffer(self):
        return io.BytesIO(self.getvalue().encode())


def type_in(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", Typed(text))


def test_ask_shows_its_calls_and_goes_on_with_the_conversation(on, box, model):
    code, out, _ = on("ask", "run give @s diamond 64")
    assert code == 0 and "execute_commands" in out and "Gave 64" in out and "214 tokens" in out
    assert count(box, "Steve", "diamond") == 64 and "Job done" in out
    answer = json.loads(on("ask --json two words")[1])
    assert (answer["reply"], answer["ending"], answer["tokens"]["total"]) == ("Echo: two words", "done", 321)
    assert json.loads(on("ask --json --new again")[1])["tokens"]["total"] == 107


def test_ask_with_no_text_is_a_chat(on, box, model, monkeypatch):
    type_in(monkeypatch, "\ufeffrun setblock 1 70 1 stone\r\n\nundo\nnew\n你好\nexit\nnever\n")
    code, out, _ = on("ask")
    assert code == 0 and "Echo: 你好" in out and "缓存命中率" in out and "never" not in out
    assert box.run("execute if block 1 70 1 air").ok and len(model.requests[-1]["messages"]) == 2


def test_a_key_typed_into_the_chat_stays_out_of_the_history_file(on, model, home, monkeypatch):
    monkeypatch.setattr("gymcraft.cli.terminal.keyboard.is_interactive", lambda: True)
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text(f"my key is {KEY}\rexit\r")
        on("ask")
    assert "+my key is [key]\n" in (home / "request-history.txt").read_text("utf-8")


def test_a_reply_cannot_steer_the_terminal_and_a_failure_is_one_line(on, model):
    model.script = in_turn("\x1b]0;title\x07[bold]x[/bold]", (402, {}))
    assert "\\x1b]0;title\\x07[bold]x[/bold]" in on("ask hi")[1]
    assert "top up" in refusal(on("ask hi"))


def test_ask_with_no_model_starts_no_sandbox(gymcraft, home):
    assert "no model is set" in refusal(gymcraft("ask hi"))
    assert not (home / "sandbox").exists()


def test_with_no_server_the_own_sandbox_is_used_and_kept(gymcraft, home):
    with Sandbox(home / "sandbox", port=0, size=32):  # it is joined while it runs
        assert gymcraft("tool execute_commands", GIVE)[0] == 0
    assert "diamond" in gymcraft("tool get_inventory")[1]


def test_harm_is_refused_with_nobody_to_ask_and_runs_with_yes(on, box):
    box.run("summon pig 1 64 1")
    assert "--yes" in refusal(on("tool execute_commands", KILL))
    assert box.run("execute if entity @e[type=pig]").ok
    assert json.loads(on("tool --yes --json execute_commands", KILL)[1])["ok"]
    assert not box.run("execute if entity @e[type=pig]").ok


@pytest.mark.parametrize(("typed", "runs"), [("y", True), ("同意", True), ("", False), ("always", False)])
def test_a_terminal_is_asked(on, box, monkeypatch, typed, runs):
    monkeypatch.setattr("gymcraft.cli.terminal.approval_prompt.is_interactive", lambda: True)
    type_in(monkeypatch, typed + "\n")
    code, _, errors = on("tool execute_commands", KILL)
    assert "kill @e[type=!player]" in errors and (code == 0) == runs


def test_tool_lists_the_tools_and_names_mistakes(gymcraft, on, monkeypatch):
    assert len(gymcraft("tool --json")[1].splitlines()) == 27
    assert "did you mean 'get_recipe'" in refusal(on("tool get_recipes"))
    assert "JSON object" in refusal(on("tool get_recipe {item:torch}"))
    assert "online: Steve" in refusal(on("tool get_inventory --player Alex"))
    type_in(monkeypatch, '\ufeff{"item": "torch"}')
    assert "stick" in on("tool get_recipe -")[1]


def test_rcon_alone_takes_its_password_from_a_flag_a_variable_or_the_store(gymcraft, box, monkeypatch):
    line = f"tool get_player_state --rcon {box.address}"
    assert "password" in refusal(gymcraft(line))
    assert gymcraft(line, "--password", box.password)[0] == 0
    type_in(monkeypatch, box.password + "\r\n")
    assert box.password not in gymcraft("key", box.address)[1]
    assert gymcraft(line)[0] == 0
    monkeypatch.setenv("RCON_PASSWORD", "wrong")
    assert "password" in refusal(gymcraft(line))


def test_doctor_passes_a_sound_server_and_fails_a_dead_one(gymcraft, on, box):
    code, out, _ = on("doctor")
    assert code == 0 and "1.21.1" in out and "no model is set" in out and box.password not in out
    with dead_address() as address:
        code, out, _ = gymcraft(f"doctor --json --rcon {address} --password x")
    assert code == 1 and "enable-rcon" in out and not json.loads(out)["ok"]


def test_assist_serves_the_chat(box, model):
    with subprocess.Popen(
        [*PROGRAM, "assist", "--json", "--server", str(box.folder)], stdout=subprocess.PIPE
    ) as program:
        try:
            url = json.loads(program.stdout.readline())["url"]
            assert "<title>" in httpx.get(url, follow_redirects=True, trust_env=False).text
            Chatter(box, "Steve").says("@ai run give @s diamond 64", then="Gave 64")
        finally:
            program.terminate()


@pytest.mark.parametrize("command", [["assist"], ["sandbox", "sandbox"]], ids=["assist", "sandbox"])
def test_the_ready_line_says_where_game_clients_join(gymcraft, model, home, command):
    with Sandbox(home / "sandbox", port=0, size=32, realtime=False) as box:
        assert box.java_address is None
        assert "already running" in refusal(gymcraft("assist --java-port 0"))
        assert "own sandbox" in refusal(gymcraft("assist --java-port 0 --server", str(box.folder)))
    flags = ["--port", "0", "--java-port", "0", "--json"]
    with subprocess.Popen([*PROGRAM, *command, *flags], stdout=subprocess.PIPE, cwd=home) as program:
        try:
            host, port = json.loads(program.stdout.readline())["java"].split(":")
            assert host == "127.0.0.1"
            socket.create_connection((host, int(port))).close()
        finally:
            program.terminate()


def test_a_second_assist_on_the_users_sandbox_says_why_it_has_no_world(model, tmp_path):
    command = [*PROGRAM, "assist", "--no-browser", "--port", "0"]
    environment = os.environ | {"GYMCRAFT_HOME": str(tmp_path)}
    with (
        Sandbox(tmp_path / "sandbox", port=0, size=32, realtime=False),
        subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as program,
    ):
        try:
            said = b"".join(takewhile(lambda line: b"Ctrl-C" not in line, program.stdout))
        finally:
            program.terminate()
    assert b"already running your sandbox" in said


def test_a_second_assist_says_why_it_does_not_listen_and_takes_over(box, model, tmp_path):
    def start(home):
        program = stack.enter_context(
            subprocess.Popen(
                [*PROGRAM, "assist", "--json", "--port", "0", "--server", str(box.folder)],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | {"GYMCRAFT_HOME": str(tmp_path / home)},
            )
        )
        stack.callback(program.terminate)
        assert "url" in json.loads(program.stdout.readline())
        return program

    with ExitStack() as stack:
        first, second, steve = start("one user"), start("another"), Chatter(box, "Steve")
        steve.says("@ai run give @s diamond", then="Gave 1")
        first.kill()
        first.wait()
        assert b"Another assistant is listening" in second.stderr.readline()
        assert b"now listening" in second.stderr.readline()
        steve.says("@ai run give @s diamond 2", then="Gave 2")
        assert box.run("clear Steve diamond 0").result == 3


def test_the_official_mcp_client_has_the_same_tools_and_rules(gymcraft, box):
    async def use():
        arguments = [*PROGRAM[1:], "mcp", "--server", str(box.folder)]
        program = StdioServerParameters(command=PROGRAM[0], args=arguments, env=dict(os.environ))
        async with Client(program) as client:
            assert "1.21.1" in client.instructions and len((await client.list_tools()).tools) == 27
            assert not (await client.call_tool("execute_commands", json.loads(GIVE))).is_error
            refused = await client.call_tool("execute_commands", json.loads(KILL))
            assert refused.is_error and "approval" in refused.content[0].text

    asyncio.run(use())
    assert count(box, "Steve", "diamond") == 64
    assert "either a task" in refusal(gymcraft("mcp fight --assistant"))


@pytest.mark.parametrize(
    ("provider", "limit", "status", "told"),
    [
        ("llama.cpp", 4096, "warn", "-c 16384"),
        ("vllm", 4096, "warn", "--max-model-len"),
        ("ollama", 4096, "warn", "holds 4,096"),
        ("ollama", None, "warn", "OLLAMA_CONTEXT_LENGTH"),
        ("ollama", 32768, "ok", "32,768"),
    ],
)
def test_doctor_warns_of_a_context_too_small_for_the_opening(on, monkeypatch, provider, limit, status, told):
    with chat_server(None) as server:
        server.routes = {
            "/props": lambda _: (200, {"default_generation_settings": {"n_ctx": limit}}),
            "/v1/models": lambda _: (200, {"data": [{"id": "small", "max_model_len": limit}]}),
            "/api/ps": lambda _: (200, {"models": [{"name": "small:latest", "context_length": limit}]}),
            "/api/show": lambda _: (200, {}),
        }
        monkeypatch.setenv("LLM_MODEL", f"{provider}:small")
        monkeypatch.setenv("LLM_BASE_URL", server.url)
        findings = json.loads(on("doctor --json")[1])["findings"]
    (finding,) = [each for each in findings if each["topic"] == "context"]
    assert finding["status"] == status and told in finding["text"] + finding["cure"]
