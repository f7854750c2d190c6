"""The episodes that an MCP client plays."""

import re
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from gymcraft.agents import Turn
from gymcraft.agents.text.reply_parser import ReplyParser
from gymcraft.agents.text.skill_commands import SkillCommand
from gymcraft.agents.text.text_game import create_executor
from gymcraft.agents.text.tiers import recorded_tier
from gymcraft.llm import ActionParseError, LLMEnvConfig
from gymcraft.llm._reply import format_reply
from gymcraft.mcp.schemas import call_lines
from gymcraft.protocol.arguments import CommandSpec
from gymcraft.protocol.env import ProtocolEnv, read_seed
from gymcraft.protocol.info import parse_object
from gymcraft.runs import descriptions
from gymcraft.runs.episode import Episode, Watcher
from gymcraft.runs.records import Setup, Step, TraceRecord
from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Json


class SessionLimits(NamedTuple):
    """What holds for all episodes together, so that a reset escapes none of it."""

    is_seed_fixed: bool = False
    steps: int | None = None
    ticks: int | None = None


class McpSession:
    """The episode behind the tools. A call is handled like a model's reply, so it is scored and traced."""

    def __init__(
        self,
        env: ProtocolEnv,
        setup: Setup,
        watchers: tuple[Watcher, ...],
        limits: SessionLimits | None = None,
    ) -> None:
        self.env, self._setup, self._left = env, setup, limits or SessionLimits()
        self._watchers = (self._collect_step, *watchers)
        self._parser = ReplyParser(env.action_space_spec, recorded_tier(setup.agent), LLMEnvConfig())
        self._steps: list[Step] = []
        self._begin()

    @property
    def info(self) -> Json:
        return parse_object(self._episode.game.info, "info")

    def progress(self) -> Json:
        episode, result = self._episode, self._episode.result
        return {
            "total_reward": round(episode.reward, 9),
            "milestones": list(episode.milestones),
            "success": bool(result and result.success),
            "done": result is not None,
            "reason": result.reason if result else None,
            "seed": self._setup.seed,
            "steps": episode.game.steps,
            "ticks": episode.ticks,
        }

    def observe(self) -> str:
        episode = self._episode
        lines = [f"[episode] seed={self._setup.seed} step={episode.game.steps}"]
        lines[0] += f" milestones={','.join(episode.milestones) or 'none'}"
        if result := episode.result:
            lines.append(
                f"The episode is over. {descriptions.outcome_text(result)}, "
                f"with {descriptions.total_texts(result)[0]}."
            )
        return "\n".join([*lines, self._executor.observe()])

    def reset(self, seed: Any) -> str:
        """A refused reset leaves the episode as it is."""
        setup, left, episode = self._setup, self._left, self._episode
        if seed is not None:
            setup = replace(setup, seed=read_seed(seed) or 0)
        if left.is_seed_fixed and setup.seed != self._setup.seed:
            raise BadInputError(f"the seed is fixed at {self._setup.seed}")
        if left.steps is not None:
            left = left._replace(steps=left.steps - episode.game.steps)
            setup = replace(setup, max_steps=left.steps)
        if left.ticks is not None:
            left = left._replace(ticks=left.ticks - episode.ticks)
            setup = replace(setup, options=setup.options | {"max_ticks": left.ticks})
        if any(budget is not None and budget <= 0 for budget in (left.steps, left.ticks)):
            raise BadInputError("the budget is used up, and a reset does not renew it")
        self.close("the client began anew")
        self._setup, self._left = setup, left
        self._begin()
        return self.observe()

    def act(self, command: CommandSpec, given: Mapping[str, Any], stop: threading.Event) -> tuple[str, bool]:
        """Returns the result and whether it failed. A rejected call leaves the world unchanged."""
        if self._episode.result:
            raise BadInputError("the episode is over; call reset to play again")
        reply = format_reply("", _lines(command, dict(given)))
        try:
            parsed = self._parser.read(reply)
        except ActionParseError as error:
            raise BadInputError(re.sub(r"^Action block line \d+: |[.]? Usage: .*", "", str(error))) from None
        self._steps.clear()
        self._episode.run(_until(stop, self._executor.execute(parsed, Turn(text=reply))))
        feedback = self._steps[-1].feedback
        has_failed = bool(feedback) and self._executor.has_failed and not self.progress()["success"]
        return f"{feedback}\n{self.observe()}".lstrip(), has_failed

    def close(self, why: str = "the client left") -> None:
        self._episode.end("agent_stopped", why)

    def _begin(self) -> None:
        self._episode = Episode(self.env, self._setup, self._watchers)
        self._executor = create_executor(self._episode.game, self._parser.tier)
        self._episode.run(self._executor.prepare())

    def _collect_step(self, record: TraceRecord) -> None:
        if isinstance(record, Step):
            self._steps.append(record)


def _lines(command: CommandSpec, arguments: Json) -> list[str]:
    """The call as the lines of an action block, with its limit of time."""
    timeout, ticks = arguments.pop("timeout_seconds", None), None
    if isinstance(command, SkillCommand) and all(each.name != "ticks" for each in command.arguments):
        ticks = arguments.pop("ticks", None)
    for name, value in (("timeout_seconds", timeout), ("ticks", ticks)):
        if value is not None and (isinstance(value, bool) or not isinstance(value, int | float)):
            raise BadInputError(f"{name} must be a number")
    lines = call_lines(command, arguments)
    if ticks is not None:
        lines[0] += f" ticks={str(ticks).removesuffix('.0')}"
    return lines if timeout is None else [*lines, f"/timeout {timeout}"]


def _until(stop: threading.Event, turns: Iterator[Turn]) -> Iterator[Turn]:
    """A cancelled skill ends after the step that it is taking."""
    for turn in turns:
        yield turn
        if stop.is_set():
            break
