"""Serves a task's actions as MCP tools."""

import base64
import io
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gymcraft.agents.skill_commands import SKILLS
from gymcraft.llm import LLMEnvConfig
from gymcraft.llm._prompt import world_rules
from gymcraft.mcp import stdio
from gymcraft.mcp.schemas import input_schema, object_schema
from gymcraft.mcp.session import McpSession
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import INT32_MAX, CommandSpec, IntegerArgument
from gymcraft.util.errors import unknown
from gymcraft.util.types import Json

_OBSERVE_HELP = "Show the task, the rules and what is around you. No time passes."
_RESET_HELP = "Give up this episode and start again, in the same world or that of a seed."
_SCREENSHOT_HELP = "A picture from your eyes. No time passes."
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
        begin: Callable[[], McpSession],
        prompt: str,
        actions: Sequence[str],
        *,
        skills: bool,
        pictures: bool,
    ) -> None:
        self._begin, self._pictures = begin, pictures
        self._commands: dict[str, CommandSpec] = {name: ACTIONS[f"gymcraft:{name}"] for name in actions}
        self._commands |= SKILLS if skills else {}
        rules = "\n".join(world_rules(actions))
        self._instructions = f"You control a character in Minecraft.\n[task]\n{prompt}\n[rules]\n{rules}"

    def serve(self) -> None:
        """Serves until the client closes the pipe. The single thread keeps parallel calls in order."""
        with ThreadPoolExecutor(1, "gymcraft-game") as thread:
            self._session = thread.submit(self._begin)
            try:
                stdio.serve(f"{self._instructions}\nCall observe first.", self._tools, self._answer, thread)
            finally:
                thread.submit(lambda: self._session.result().close())

    def _tools(self) -> list[stdio.ToolDefinition]:
        nothing = object_schema(())
        seed: Json = object_schema([IntegerArgument("seed", -INT32_MAX - 1, INT32_MAX)]) | {"required": []}
        tools = [
            stdio.tool_definition("observe", _OBSERVE_HELP, nothing, reads=True),
            stdio.tool_definition("reset", _RESET_HELP, seed),
        ]
        if self._pictures:
            tools.append(stdio.tool_definition("screenshot", _SCREENSHOT_HELP, nothing, reads=True))
        for name, command in self._commands.items():
            schema = input_schema(command, {} if name in SKILLS else _TIMEOUT)
            tools.append(stdio.tool_definition(name, command.help, schema))
        return tools

    def _answer(self, name: str, arguments: Json, _: threading.Event) -> stdio.McpResult:
        session = self._session.result()
        if name == "observe":
            return stdio.text(f"{self._instructions}\n{session.observe()}")
        if name == "reset":
            return stdio.text(session.reset(arguments.get("seed")))
        if name == "screenshot" and self._pictures:
            return _picture(session.env.render())
        if name not in self._commands:
            raise unknown("tool", name, [*self._commands, "observe", "reset"])
        return stdio.text(*session.act(self._commands[name], arguments))


def _picture(pixels: Any) -> stdio.McpResult:
    from PIL import Image

    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return stdio.picture(base64.b64encode(file.getvalue()).decode())
