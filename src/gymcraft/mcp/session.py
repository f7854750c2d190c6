"""The episode behind the MCP tools. A call is handled like a model's reply, so it is scored and traced."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gymcraft.agents import Turn, Turns
from gymcraft.agents.executor import ReplyExecutor, observation_text
from gymcraft.agents.reply_parser import ReplyParser
from gymcraft.llm import ActionParseError, LLMEnvConfig, ObservationTextFormatter
from gymcraft.llm._reply import format_reply
from gymcraft.mcp.schemas import call_lines
from gymcraft.protocol.arguments import CommandSpec
from gymcraft.protocol.env import ProtocolEnv, read_seed
from gymcraft.runs import descriptions
from gymcraft.runs.episode import Episode, Watcher
from gymcraft.runs.records import Setup, Step, TraceRecord
from gymcraft.util.errors import BadInputError


class McpSession:
    def __init__(self, env: ProtocolEnv, setup: Setup, skills: bool, watchers: tuple[Watcher, ...]) -> None:
        self.env, self._setup, self._skills = env, setup, skills
        self._watchers = (self._collect_step, *watchers)
        self._parser = ReplyParser(env.action_space_spec, skills, LLMEnvConfig())
        self._steps: list[Step] = []
        self._begin()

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

    def act(self, command: CommandSpec, given: Mapping[str, Any]) -> tuple[str, bool]:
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
        turns: Turns = self._executor.carry_out(parsed, Turn(text=reply))
        self._episode.follow(turns)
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
