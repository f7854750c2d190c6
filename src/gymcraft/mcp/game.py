"""Serves a task's actions as MCP tools."""

import io
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gymcraft.agents.text.skill_commands import MAX_TICKS, SkillCommand, commands_of, offered_commands
from gymcraft.agents.text.system_prompt import listed_actions, tier_rules
from gymcraft.llm import LLMEnvConfig
from gymcraft.llm._prompt import with_team
from gymcraft.mcp import stdio
from gymcraft.mcp.schemas import input_schema, object_schema
from gymcraft.mcp.session import McpSession
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import INT32_MAX, CommandSpec, IntegerArgument
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.types import Json

_OBSERVE_HELP = "Show the task, the rules and what is around you. No time passes."
_RESET_HELP = "Give up this episode and start again, in the same world or that of a seed."
_FIXED_RESET_HELP = (
    "Give up this episode and start again in the same world. The steps and ticks used stay used."
)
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
        tier: str,
        pictures: bool,
        images: bool = False,
        is_seed_fixed: bool = False,
    ) -> None:
        """With `pictures` there is a tool for the view, and with `images` every result has it."""
        self._begin, self._pictures, self._images = begin, pictures, images
        self._is_seed_fixed = is_seed_fixed
        self._commands: dict[str, CommandSpec] = {name: ACTIONS[f"gymcraft:{name}"] for name in actions}
        self._commands |= commands_of(tier)
        # The others are accepted too. Whether the world has other agents to talk to is not yet known.
        self._listed = [
            *offered_commands(tier, actions),
            *listed_actions(tier, [*actions], f"{prompt} /send_chat"),
        ]
        rules = "\n".join(tier_rules(tier, [*actions], prompt))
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
            stdio.tool_definition(
                "reset", *((_FIXED_RESET_HELP, nothing) if self._is_seed_fixed else (_RESET_HELP, seed))
            ),
        ]
        if self._pictures:
            tools.append(stdio.tool_definition("screenshot", _SCREENSHOT_HELP, nothing, reads=True))
        for name in self._listed:
            command = self._commands[name]
            tools.append(stdio.tool_definition(name, command.help, input_schema(command, _limit(command))))
        return tools

    def _answer(self, call: stdio.Call) -> stdio.McpResult:
        session, name, arguments = self._session.result(), call.name, call.arguments
        if call.stop.is_set():
            raise BadInputError("the call was cancelled")
        if name == "observe":
            return self._result(f"{with_team(self._instructions, session.info)}\n{session.observe()}")
        if name == "reset":
            return self._result(session.reset(arguments.get("seed")))
        if name == "screenshot" and self._pictures:
            return _picture(session.env.render())
        if name not in self._commands:
            raise unknown("tool", name, [*self._listed, "observe", "reset"])
        before = session.progress()
        return self._result(*session.act(self._commands[name], arguments, call.stop), before)

    def _result(self, text: str, is_error: bool = False, before: Json | None = None) -> stdio.McpResult:
        """The structured content repeats the text, since some clients show a model nothing else."""
        session, result = self._session.result(), stdio.text(text, is_error)
        now = session.progress()
        before = before or now
        result.structured_content = now | {
            "reward": round(now["total_reward"] - before["total_reward"], 9),
            "new_milestones": now["milestones"][len(before["milestones"]) :],
            "text": text,
        }
        if self._images:
            result.content += _picture(session.env.render()).content
        return result


def _limit(command: CommandSpec) -> Json:
    """The argument that limits a call's game time."""
    if not isinstance(command, SkillCommand):
        return _TIMEOUT
    if not command.ticks or any(each.name == "ticks" for each in command.arguments):
        return {}
    budget = object_schema([IntegerArgument("ticks", 1, MAX_TICKS, default=command.ticks)])["properties"]
    return {"ticks": budget["ticks"] | {"description": "It stops after this many ticks."}}


def _picture(pixels: Any) -> stdio.McpResult:
    from PIL import Image

    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return stdio.picture(file.getvalue(), "image/png")
