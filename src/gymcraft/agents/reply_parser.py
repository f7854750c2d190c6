"""Parses a model's reply into batches of actions, skill calls between them, and an optional `/done`."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any, NamedTuple

from gymcraft.agents.skill_commands import SKILLS, SkillCommand, check_names
from gymcraft.llm import ActionDslParser, ActionParseError, ContextAssembler, LLMEnvConfig, ParsedActionBatch
from gymcraft.llm._commands import read_arguments, usage
from gymcraft.llm._prompt import default_prompt
from gymcraft.protocol.actions import ACTIONS
from gymcraft.util.errors import BadInputError, unknown

NumberedLine = tuple[int, str]

_DONE_HELP = "/done - End the episode, as a last line. Only what the world shows counts, not your word."
_SKILLS_HELP = "Skills take many steps and choose slots, tools and paths for you. Prefer them."


class SkillCall(NamedTuple):
    command: SkillCommand
    fields: dict[str, Any]
    line: NumberedLine


ReplyPart = ParsedActionBatch | SkillCall


class ParsedReply(NamedTuple):
    parts: tuple[ReplyPart, ...]
    narrative: str = ""
    is_done: bool = False


class ReplyParser(ActionDslParser):
    def __init__(self, action_space_spec: Mapping[str, Any], skills: bool, config: LLMEnvConfig) -> None:
        super().__init__(
            action_space_spec,
            default_timeout_seconds=config.default_timeout_seconds,
            max_timeout_seconds=config.max_timeout_seconds,
        )
        self._skills = SKILLS if skills else {}

    def assembler(self) -> ContextAssembler:
        reference = [self.command_reference(), _DONE_HELP]
        if self._skills:
            reference += ["", _SKILLS_HELP, *(f"{usage(each)} - {each.help}" for each in SKILLS.values())]
        return ContextAssembler(self, default_prompt(self.available_action_names(), "\n".join(reference)))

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
            problem = unknown("command", f"/{name}", [f"/{each}" for each in (*known, "done")])
            raise ActionParseError(str(problem), line[0])

    def _read_skill(self, line: NumberedLine) -> SkillCall:
        command = SKILLS[_name(line)]
        try:
            fields = read_arguments(command, line[1][1 + len(command.name) :])
            check_names(fields)
        except BadInputError as error:
            raise ActionParseError(f"{str(error).rstrip('?')}. Usage: {usage(command)}", line[0]) from None
        return SkillCall(command, fields, line)


def _name(line: NumberedLine) -> str:
    return line[1].split(maxsplit=1)[0][1:] if line[1].startswith("/") else ""
