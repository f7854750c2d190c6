"""Serves a task's actions as MCP tools."""

import io
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from gymcraft.agents import Turn, Turns
from gymcraft.agents.executor import ReplyExecutor, observation_text
from gymcraft.agents.reply_parser import ReplyParser
from gymcraft.agents.skill_commands import SKILLS
from gymcraft.llm import ActionParseError, LLMEnvConfig, ObservationTextFormatter
from gymcraft.llm._prompt import with_team, world_rules
from gymcraft.llm._reply import format_reply
from gymcraft.mcp import stdio
from gymcraft.mcp.schemas import call_lines, input_schema, object_schema
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import INT32_MAX, CommandSpec, IntegerArgument
from gymcraft.protocol.env import ProtocolEnv, read_seed
from gymcraft.protocol.info import parse_object
from gymcraft.runs import descriptions
from gymcraft.runs.episode import Episode, Watcher
from gymcraft.runs.records import Setup, Step, TraceRecord
from gymcraft.util.errors import BadInputError, unknown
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


class McpSession:
    """The episode behind the tools. A call is handled like a model's reply, so it is scored and traced."""

    def __init__(self, env: ProtocolEnv, setup: Setup, skills: bool, watchers: tuple[Watcher, ...]) -> None:
        self.env, self._setup, self._skills = env, setup, skills
        self._watchers = (self._collect_step, *watchers)
        self._parser = ReplyParser(env.action_space_spec, skills, LLMEnvConfig())
        self._steps: list[Step] = []
        self._begin()

    @property
    def info(self) -> Json:
        return parse_object(self._episode.game.info, "info")

    def observe(self) -> str:
        episode = self._episode
        lines = [f"[episode] seed={self._setup.seed} step={episode.game.steps}"]
        lines[0] += f" milestones={','.join(episode.milestones) or 'none'}"
        if result := episode.result:
            lines.append(
                f"The episode is over. {descriptions.outcome_text(result)}, "
                f"with {descriptions.total_texts(result)[0]}."
            )
        return "\n".join([*lines, observation_text(episode.game, ObservationTextFormatter())])

    def reset(self, seed: Any) -> str:
        self._setup = replace(self._setup, seed=self._setup.seed if seed is None else read_seed(seed) or 0)
        self.close("the client began anew")
        self._begin()
        return self.observe()

    def act(self, command: CommandSpec, given: Mapping[str, Any], stop: threading.Event) -> tuple[str, bool]:
        """Returns the result and whether it failed. A rejected call leaves the world unchanged."""
        if self._episode.result:
            raise BadInputError("the episode is over; call reset to play again")
        arguments = dict(given)
        timeout = arguments.pop("timeout_seconds", None)
        lines = call_lines(command, arguments)
        if timeout is not None and (isinstance(timeout, bool) or not isinstance(timeout, int | float)):
            raise BadInputError("timeout_seconds must be a number")
        reply = format_reply("", lines if timeout is None else [*lines, f"/timeout {timeout}"])
        try:
            parsed = self._parser.read(reply)
        except ActionParseError as error:
            raise BadInputError(re.sub(r"^Action block line \d+: |[.]? Usage: .*", "", str(error))) from None
        self._steps.clear()
        self._episode.run(_until(stop, self._executor.execute(parsed, Turn(text=reply))))
        feedback = self._steps[-1].feedback
        return f"{feedback}\n{self.observe()}".lstrip(), "\nfailed: " in feedback

    def close(self, why: str = "the client left") -> None:
        self._episode.end("agent_stopped", why)

    def _begin(self) -> None:
        self._episode = Episode(self.env, self._setup, self._watchers)
        self._executor = ReplyExecutor(self._episode.game, self._skills)

    def _collect_step(self, record: TraceRecord) -> None:
        if isinstance(record, Step):
            self._steps.append(record)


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

    def _answer(self, call: stdio.Call) -> stdio.McpResult:
        session, name, arguments = self._session.result(), call.name, call.arguments
        if call.stop.is_set():
            raise BadInputError("the call was cancelled")
        if name == "observe":
            return stdio.text(f"{with_team(self._instructions, session.info)}\n{session.observe()}")
        if name == "reset":
            return stdio.text(session.reset(arguments.get("seed")))
        if name == "screenshot" and self._pictures:
            return _picture(session.env.render())
        if name not in self._commands:
            raise unknown("tool", name, [*self._commands, "observe", "reset"])
        return stdio.text(*session.act(self._commands[name], arguments, call.stop))


def _until(stop: threading.Event, turns: Turns) -> Turns:
    """A cancelled skill ends after the step that it is taking."""
    for turn in turns:
        yield turn
        if stop.is_set():
            break
    return "the call ended"


def _picture(pixels: Any) -> stdio.McpResult:
    from PIL import Image

    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return stdio.picture(file.getvalue(), "image/png")
