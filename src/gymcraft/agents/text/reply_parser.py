"""Parses a model's reply into batches of actions, skill calls between them, and an optional `/done`."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any, NamedTuple

from gymcraft.agents.text.skill_commands import (
    MAX_TICKS,
    SkillCommand,
    check_names,
    commands_of,
    offered_commands,
)
from gymcraft.agents.text.tiers import RAW, SKILLS
from gymcraft.llm import ActionDslParser, ActionParseError, LLMEnvConfig, ParsedActionBatch
from gymcraft.llm._commands import read_arguments, read_number, usage
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import CommandSpec
from gymcraft.util.errors import BadInputError, unknown

NumberedLine = tuple[int, str]

_BUDGET = re.compile(r"\sticks=(\S*)$")


class SkillCall(NamedTuple):
    command: SkillCommand
    fields: dict[str, Any]
    line: NumberedLine
    ticks: int  # its budget


ReplyPart = ParsedActionBatch | SkillCall


class ParsedReply(NamedTuple):
    parts: tuple[ReplyPart, ...]
    narrative: str = ""
    is_done: bool = False

    @property
    def is_lookup(self) -> bool:
        """Whether it only asks for things that take no time."""
        timeless = (isinstance(part, SkillCall) and not part.command.ticks for part in self.parts)
        return not self.is_done and all(timeless)


class ReplyParser(ActionDslParser):
    def __init__(self, action_space_spec: Mapping[str, Any], tier: str, config: LLMEnvConfig) -> None:
        super().__init__(
            action_space_spec,
            default_timeout_seconds=config.default_timeout_seconds,
            max_timeout_seconds=config.max_timeout_seconds,
        )
        self.tier, self._skills = tier, commands_of(tier)

    @property
    def commands(self) -> dict[str, CommandSpec]:
        """The tier's own commands that the task offers, then the mod's."""
        return {**offered_commands(self.tier, self.available_action_names()), **self._actions}

    def read(self, reply: str) -> ParsedReply:
        """Raises `ActionParseError` if any part of the reply is invalid, before anything has run."""
        narrative, lines = self._split(reply)
        if is_done := bool(lines) and lines[-1][1] == "/done":
            lines.pop()
        for line in lines:
            self._check_name(line)
        timeouts = [line for line in lines if _name(line) == "timeout"]
        commands = [line for line in lines if _name(line) != "timeout"]
        parts: list[ReplyPart] = []
        for are_skills, group in groupby(commands, lambda line: _name(line) in self._skills):
            run = list(group)
            parts += map(self._read_skill, run) if are_skills else [self._read_lines([*timeouts, *run])]
        if not (parts or is_done):
            raise ActionParseError("The action block needs at least one command other than /timeout.")
        return ParsedReply(tuple(parts), narrative, is_done)

    def _check_name(self, line: NumberedLine) -> None:
        name, known = _name(line), [*self.available_action_names(), "timeout", *self._skills]
        if name == "done":
            raise ActionParseError("/done takes no arguments, and must be the last line", line[0])
        if name and name not in known and f"gymcraft:{name}" not in ACTIONS:
            if self.tier != RAW and name in commands_of(SKILLS):
                raise ActionParseError(f"/{name} is not available at the tier {self.tier}", line[0])
            problem = unknown("command", f"/{name}", [f"/{each}" for each in (*known, "done")])
            raise ActionParseError(str(problem), line[0])

    def _read_skill(self, line: NumberedLine) -> SkillCall:
        command = self._skills[_name(line)]
        text, ticks = line[1][1 + len(command.name) :], command.ticks
        try:
            if budget := _BUDGET.search(text):
                text, ticks = text[: budget.start()], int(read_number("ticks", budget[1], whole=True))
                if not 1 <= ticks <= MAX_TICKS:
                    raise BadInputError(f"ticks must be from 1 to {MAX_TICKS}")
                if command.name == "wait" and not text.strip():  # its own argument has the same name
                    text = str(ticks)
            fields = read_arguments(command, text)
            check_names(command, fields)
        except BadInputError as error:
            raise ActionParseError(f"{str(error).rstrip('?')}. Usage: {usage(command)}", line[0]) from None
        return SkillCall(command, fields, line, ticks)


def _name(line: NumberedLine) -> str:
    return line[1].split(maxsplit=1)[0][1:] if line[1].startswith("/") else ""
