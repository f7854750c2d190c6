"""Approval, cancellation and hints of `gymcraft mcp --server`, with the official client."""

import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters, types
from support.terminal import PROGRAM

from gymcraft.assistant.tools import TOOLS

YES = types.ElicitResult(action="accept", content={"approve": True})
REFUSALS = [
    types.ElicitResult(action="decline", content={"approve": True}),
    types.ElicitResult(action="cancel"),
    types.ElicitResult(action="accept", content={"approve": False}),
    types.ElicitResult(action="accept", content={}),
]
TEXT = "size = 1\npassword = 'hunter2'\n"


@pytest.fixture
def config(gymcraft, tmp_path):
    """In the folder of a server that is not running."""
    for name, text in {
        "server.properties": "enable-rcon=false\n",
        "logs/latest.log": "[10:00:00] [Server thread/INFO]: Starting minecraft server version 1.21.1\n",
        "config/a.toml": TEXT,
    }.items():
        (path := tmp_path / "server" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return path


def client_for(config, answer, **options):
    arguments = [*PROGRAM[1:], "mcp", "--server", str(config.parents[1])]
    program = StdioServerParameters(command=PROGRAM[0], args=arguments, env=dict(os.environ))
    return Client(program, elicitation_callback=answer, **options)


def write(size):
    return "write_mod_config", {"path": "a.toml", "key": "size", "value": size}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_only_a_ticked_yes_approves_and_a_cancelled_call_changes_nothing(config, mode):
    messages = []

    async def use():
        answers, asked = asyncio.Queue(), asyncio.Event()

        async def answer(_, form):
            messages.append(form.message)
            asked.set()
            return await answers.get()

        async with client_for(config, answer, mode=mode) as client:
            for refusal in REFUSALS:
                answers.put_nowait(refusal)
                result = await client.call_tool(*write(2))
                assert result.is_error and "said no" in result.content[0].text

            asked.clear()
            waiting = asyncio.ensure_future(client.call_tool(*write(3)))
            await asked.wait()
            read = await client.call_tool("read_mod_config", {"path": "a.toml"})
            assert "size = 1" in read.content[0].text
            waiting.cancel()
            await asyncio.wait([waiting])
            await client.call_tool("list_configs", {})
            assert config.read_text(encoding="utf-8") == TEXT

            answers.put_nowait(YES)
            assert not (await client.call_tool(*write(4))).is_error

    asyncio.run(use())
    assert config.read_text(encoding="utf-8") == TEXT.replace("1", "4")
    assert len(messages) == 6 and "+size = 4" in messages[-1] and "hunter2" not in "".join(messages)


def test_an_answer_counts_once_and_only_for_its_own_call_and_the_hints_are_true(config):
    async def use():
        async def never_asked(*_):
            raise AssertionError

        async with client_for(config, never_asked) as client:
            asking = await client.session.call_tool(*write(2), allow_input_required=True)
            responses = dict.fromkeys(asking.input_requests, YES)
            outcomes = [
                await client.session.call_tool(*write(size), input_responses=responses, request_state=state)
                for size, state in [(9, asking.request_state), (2, "x"), *[(2, asking.request_state)] * 2]
            ]
            assert [each.is_error for each in outcomes] == [True, True, False, True]
            return {tool.name: tool.annotations for tool in (await client.list_tools()).tools}

    hints = asyncio.run(use())
    assert config.read_text(encoding="utf-8") == TEXT.replace("1", "2")
    assert {name for name in hints if hints[name].open_world_hint} == {"web_search", "fetch_web_page"}
    for name, each in hints.items():
        assert each.read_only_hint is each.idempotent_hint is TOOLS[name].reads
        assert each.destructive_hint is (not TOOLS[name].reads and name != "send_chat_message")
