"""Serves a session over standard input and output, with the official SDK."""

import asyncio
import base64
import io
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from typing import Any

from gymcraft._actions import ACTIONS
from gymcraft._arguments import INT32_MAX, Command, Integer
from gymcraft._errors import GymCraftError, missing_extra, unknown
from gymcraft.agents.skill_commands import SKILLS
from gymcraft.llm import LLMEnvConfig
from gymcraft.llm._prompt import world_rules
from gymcraft.runs.mcp.session import Session
from gymcraft.runs.mcp.tools import Json, input_schema, object_schema

try:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
except ModuleNotFoundError:
    raise missing_extra("gymcraft mcp", "mcp") from None

_TIMEOUT = {
    "timeout_seconds": {
        "type": "number",
        "description": "Game time that it may take.",
        "default": LLMEnvConfig.default_timeout_seconds,
        "maximum": LLMEnvConfig.max_timeout_seconds,
    }
}


class GameServer:
    """The session opens on a thread of its own, so that a client need not wait for the engine to compile."""

    def __init__(
        self,
        begin: Callable[[], Session],
        prompt: str,
        actions: Sequence[str],
        *,
        skills: bool,
        pictures: bool,
    ) -> None:
        self._begin, self._pictures = begin, pictures
        self._commands: dict[str, Command] = {name: ACTIONS[f"gymcraft:{name}"] for name in actions}
        self._commands |= SKILLS if skills else {}
        rules = "\n".join(world_rules(actions))
        self._briefing = f"You control a character in Minecraft.\n[task]\n{prompt}\n[rules]\n{rules}"

    def serve(self) -> None:
        """Until the client closes the pipe. The one thread also keeps parallel calls in order."""
        with ThreadPoolExecutor(1, "gymcraft-game") as self._thread:
            self._session = self._thread.submit(self._begin)
            try:
                asyncio.run(self._talk())
            finally:
                self._thread.submit(lambda: self._session.result().close())

    async def _talk(self) -> None:
        server: Server[Any] = Server(
            "gymcraft",
            version=metadata.version("gymcraft"),
            instructions=f"{self._briefing}\nCall observe first.",
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        seed: Json = object_schema([Integer("seed", -INT32_MAX - 1, INT32_MAX)]) | {"required": []}
        tools = [
            _tool("observe", "Show the task, the rules and what is around you. No time passes.", reads=True),
            _tool(
                "reset", "Give up this episode and start again, in the same world or that of a seed.", seed
            ),
            *(
                [_tool("screenshot", "A picture from your eyes. No time passes.", reads=True)]
                * self._pictures
            ),
        ]
        for name, command in self._commands.items():
            tools.append(_tool(name, command.help, input_schema(command, {} if name in SKILLS else _TIMEOUT)))
        return types.ListToolsResult(tools=tools)

    async def _call_tool(self, _: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return await asyncio.wrap_future(
                self._thread.submit(self._answer, call.name, call.arguments or {})
            )
        except GymCraftError as error:
            return _text(str(error), is_error=True)

    def _answer(self, name: str, arguments: Json) -> types.CallToolResult:
        session = self._session.result()
        if name == "observe":
            return _text(f"{self._briefing}\n{session.observe()}")
        if name == "reset":
            return _text(session.reset(arguments.get("seed")))
        if name == "screenshot" and self._pictures:
            return _picture(session.env.render())
        if name not in self._commands:
            raise unknown("tool", name, [*self._commands, "observe", "reset"])
        return _text(*session.act(self._commands[name], arguments))


def _tool(name: str, description: str, schema: Json | None = None, reads: bool = False) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=reads, open_world_hint=False)
    return types.Tool(
        name=name, description=description, input_schema=schema or object_schema(()), annotations=hints
    )


def _text(text: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)


def _picture(pixels: Any) -> types.CallToolResult:
    from PIL import Image

    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    image = types.ImageContent(
        type="image", data=base64.b64encode(file.getvalue()).decode(), mime_type="image/png"
    )
    return types.CallToolResult(content=[image])
