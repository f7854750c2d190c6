"""`gymcraft mcp`, played by the official client over standard input and output."""

import asyncio
import base64
import io
import os
import re
import signal
import subprocess
import sys
import threading

import jsonschema
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image
from support.playing import IRON_BY_SKILLS
from support.terminal import PROGRAM

import gymcraft
from gymcraft.agents.text.skill_commands import commands_of
from gymcraft.env_server.server import EnvServer
from gymcraft.mcp.session import McpSession, SessionLimits
from gymcraft.protocol.actions import ACTIONS
from gymcraft.runs import Setup, read_trace, replay
from gymcraft.runs.records import Step


def session(arguments, play):
    async def run():
        program = StdioServerParameters(
            command=PROGRAM[0], args=[*PROGRAM[1:], "mcp", *arguments], env=dict(os.environ)
        )
        async with Client(program) as client:

            async def call(name, fails=False, **given):
                result = await client.call_tool(name, given)
                assert result.is_error == fails, result.content
                return getattr(result.content[0], "text", result.content[0])

            await play(client, call)

    asyncio.run(run())


def test_a_client_reaches_milestones_and_leaves_traces_that_replay(tmp_path):
    async def play(client, call):
        assert "raw iron" in client.instructions.replace("_", " ")
        seen = await call("observe")
        x, y, z = map(int, re.search(r"oak_log at (\S+) (\S+) (\S+)", seen).groups())
        assert "timeout" in await call("break_block", fails=True, x=x, y=y, z=z, timeout_seconds=0.1)
        seen = await call("break_block", x=x, y=y, z=z)
        seen = await call("pick_up_item", entity_id=int(re.search(r"oak_log id (\d+)", seen)[1]))
        assert "reward +0.5 for log" in seen and "milestones=log" in seen
        await call("open_menu", target="self")
        moves = [{"from_slot": 0, "to_slot": 36, "count": 1}, {"from_slot": 35, "to_slot": 9, "count": 4}]
        assert "oak_planks count=4" in await call("move_menu_item", session=2, moves=moves)
        assert Image.open(io.BytesIO(base64.b64decode((await call("screenshot")).data))).size == (480, 270)

        assert "seed=5 step=1" in await call("reset", seed=5)
        for name, thing, *count in map(str.split, IRON_BY_SKILLS):
            given = {"block" if name == "/mine" else "item": thing, "count": int(*count or [1])}
            seen = await call(name[1:], **given)
        assert "The episode is over. Success" in seen
        assert "call reset" in await call("noop", fails=True)

    session(["iron_mining", "--skills", "--trace", str(tmp_path / "t.jsonl")], play)
    first, second = (read_trace(tmp_path / name) for name in ("t.jsonl", "t-2.jsonl"))
    assert [replay(gymcraft.make("iron_mining"), each).reward for each in (first, second)] == [0.5, 16]


CALLS = {
    "noop": {},
    "step_move": {"forward": 0.5, "strafe_right": 0, "jump": True},
    "look_at": {"target": "block", "x": 1.0, "y": 64, "z": -1},
    "move_to": {"x": 0.5, "y": 64, "z": 0.5},
    "set_attack_target": {"target": "clear"},
    "break_block": {"x": 0, "y": 69, "z": 0},
    "set_block": {"x": 1, "y": 64, "z": 1, "block": "chest[facing=west]{Lock: 'a b'}"},
    "attack_once": {"entity_id": 99},
    "jump": {},
    "open_menu": {"target": "entity", "entity_id": 99},
    "close_menu": {"session": 1},
    "move_menu_item": {"session": 1, "moves": [{"from_slot": 0, "to_slot": 9, "count": 1, "repeat": 2}]},
    "click_menu_button": {"session": 1, "button": 0},
    "pick_up_item": {"entity_id": 99},
    "drop_item": {"slot": 30},
    "use_item": {"slot": 30},
    "update_interesting_blocks": {"add": ["stone", "dirt"], "remove": []},
    "send_chat": {"message": '你好, it\'s "<think>" /noop'},
}
MISTAKES = [
    ("break_block", {"x": 1, "y": 64}, "z is missing"),
    ("break_block", {"x": "east", "y": 64, "z": 0}, "x must be a whole number"),
    ("noop", {"ticks": 3}, "unknown argument 'ticks'"),
    ("noop", {"timeout_seconds": 999}, "at most 60"),
    ("send_chat", {"message": "hi\n/jump"}, "one line"),
    ("look_at", {}, "target must be one of"),
    ("move_menu_item", {"session": 1, "moves": [3]}, "list of objects"),
    ("reset", {"seed": "x"}, "seed must be"),
    ("craft", {"item": "stick"}, "unknown tool"),
]


def test_every_action_is_a_tool_also_on_a_server_and_a_wrong_call_takes_no_step(tmp_path):
    async def play(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == {"observe", "reset", *(action.name for action in ACTIONS.values())}
        for name, given in CALLS.items():
            jsonschema.validate(given, tools[name].input_schema)
            assert "[action-result]" in (await client.call_tool(name, given)).content[0].text
        for name, given, cure in MISTAKES:
            assert cure in await call(name, fails=True, **given)

    with EnvServer(["simple_mob"]) as server:
        place = ["--connect", server.envs[0].uuid, "--address", server.address]
        session(["simple_mob", *place, "--trace", str(tmp_path / "t.jsonl")], play)
    _, steps, result = read_trace(tmp_path / "t.jsonl")
    assert [step.actions[0]["component_id"] for step in steps] == list(ACTIONS)
    assert steps[6].actions[0]["payload"]["block"] == CALLS["set_block"]["block"]
    assert (steps[-1].actions[0]["payload"], result.message) == (CALLS["send_chat"], "the client left")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_ends_it_while_the_client_keeps_the_pipe_open():
    def heed():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "mcp"], preexec_fn=heed, **pipes) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        process.stdin.flush()
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert b"Traceback" not in process.stderr.read()


def test_a_cancelled_skill_stops_after_its_step():
    stop = threading.Event()

    def cancel_at_the_first_step(record):
        if isinstance(record, Step) and record.text:
            stop.set()

    with gymcraft.make("iron_mining") as env:
        setup = Setup("iron_mining", None, 5, {}, {"name": "mcp", "tier": "skills"}, None, None)
        playing = McpSession(env, setup, (cancel_at_the_first_step,))
        logs = {"block": "oak_log", "count": 3}
        mine = commands_of("skills")["mine"]
        assert "step=2 " in playing.act(mine, logs, stop)[0]
        assert "-> done in" in playing.act(mine, logs, threading.Event())[0]


def test_a_reset_escapes_neither_a_fixed_seed_nor_the_budget_and_rewards_are_structured():
    async def play(client, call):
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert "ticks" in tools["dig"]["properties"] and not {"mine", "break_block"} & tools.keys()
        assert "fixed at 1" in await call("reset", fails=True, seed=2)
        x, y, z = map(int, re.search(r"_log at (\S+) (\S+) (-?\d+)", await call("observe")).groups())
        assert "stopped after 5 ticks" in await call("dig", fails=True, x=x, y=y, z=z, ticks=5)
        result = await client.call_tool("dig", {"x": x, "y": y, "z": z})
        facts = result.structured_content
        assert (facts["reward"], facts["new_milestones"], facts["done"]) == (1, ["collect_log"], False)
        assert [each.type for each in result.content] == ["text", "image"]
        assert f"{300 - facts['ticks'] - 2} ticks left" in await call("reset")
        facts = (await client.call_tool("wait", {"ticks": 300})).structured_content
        assert (facts["total_reward"], facts["reason"]) == (0, "out_of_ticks")
        assert "budget is used up" in await call("reset", fails=True)

    session(["survival", "--seed", "1", "--option", "max_ticks=300", "--images"], play)


def test_episodes_share_a_limit_of_steps():
    with gymcraft.make("iron_mining") as env:
        playing = McpSession(env, Setup("iron_mining", max_steps=3), (), SessionLimits(steps=3))
        for seed in (1, 2, 3):
            playing.reset(seed)
            playing.act(ACTIONS["gymcraft:noop"], {}, threading.Event())
        assert playing.progress()["reason"] == "out_of_steps"
        with pytest.raises(gymcraft.BadInputError, match="used up"):
            playing.reset(None)
