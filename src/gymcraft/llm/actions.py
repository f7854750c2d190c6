"""The action language: the `/commands` in the block that ends a model's reply."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from gymcraft.llm._commands import read_arguments, read_number, split_words, usage, with_server_bounds
from gymcraft.llm._reply import split_reply
from gymcraft.llm.types import ParsedAction, ParsedActionBatch, ParsedAgentResponse
from gymcraft.protocol.actions import ACTIONS, ActionSpec
from gymcraft.protocol.arguments import RowsArgument
from gymcraft.type_info import ActionBatch
from gymcraft.util.errors import BadInputError, unknown

__all__ = ["ActionDslParser", "ActionParseError", "encode_action_batch"]

_SURROGATE = re.compile("[\ud800-\udfff]")


class ActionParseError(BadInputError):
    """A reply that cannot be run. The message is meant for the model; lines count from the block's first."""

    def __init__(self, message: str, line_number: int | None = None) -> None:
        super().__init__(message if line_number is None else f"Action block line {line_number}: {message}")
        self.line_number = line_number


class ActionDslParser:
    """Parses replies. Given an `action_space_spec`, it accepts only the actions and bounds listed there."""

    def __init__(
        self,
        action_space_spec: Mapping[str, Any] | None = None,
        *,
        default_timeout_seconds: float = 10.0,
        max_timeout_seconds: float = 60.0,
    ) -> None:
        if not 0 < default_timeout_seconds <= max_timeout_seconds:
            raise BadInputError(
                f"default_timeout_seconds must be above 0 and at most max_timeout_seconds "
                f"({max_timeout_seconds}), not {default_timeout_seconds}"
            )
        self.action_space_spec = action_space_spec
        self.default_timeout_seconds = default_timeout_seconds
        self.max_timeout_seconds = max_timeout_seconds
        spaces = (action_space_spec or {}).get("spaces", dict.fromkeys(ACTIONS))
        self._actions = {
            ACTIONS[key].name: with_server_bounds(ACTIONS[key], spaces[key])
            for key in spaces
            if key in ACTIONS
        }

    def parse(self, response_text: str) -> ParsedAgentResponse:
        """The reply's narrative and batch. Raises `ActionParseError` if the reply is invalid."""
        if not isinstance(response_text, str):
            raise ActionParseError(f"The reply must be text, not {type(response_text).__name__}.")
        narrative, lines = self._split(response_text)
        return ParsedAgentResponse(response_text, narrative, self._read_lines(lines))

    def available_action_names(self) -> list[str]:
        """The names of the commands, without their slash, in the environment's order."""
        return list(self._actions)

    def execution_order(self) -> list[str]:
        """The same as `available_action_names`. A batch runs in the order of its lines."""
        return self.available_action_names()

    def command_reference(self) -> str:
        """One line of help for each available command."""
        timeout = (
            f"/timeout <seconds> - Game time that all commands of the block share: "
            f"{self.default_timeout_seconds:g} if not given, at most {self.max_timeout_seconds:g}."
        )
        return "\n".join(
            [*(f"{usage(action)} - {action.help}" for action in self._actions.values()), timeout]
        )

    def _split(self, reply: str) -> tuple[str, list[tuple[int, str]]]:
        """The narrative, and the number and text of each line of the action block that is not blank."""
        try:
            narrative, block = split_reply(reply)
        except BadInputError as error:
            raise ActionParseError(str(error)) from None
        return narrative, [(number, text.strip()) for number, text in enumerate(block, 1) if text.strip()]

    def _read_lines(self, lines: Iterable[tuple[int, str]]) -> ParsedActionBatch:
        actions: list[ParsedAction] = []
        timeout: float | None = None
        for number, line in lines:
            try:
                name, text = _split_command(line)
                if name != "timeout":
                    _append(actions, self._action(name), text, (number, line))
                elif timeout is None:
                    timeout = self._read_timeout(text)
                else:
                    raise BadInputError("write /timeout only once")
            except BadInputError as error:
                raise ActionParseError(str(error), number) from None
        if not actions:
            raise ActionParseError("The action block needs at least one command other than /timeout.")
        return ParsedActionBatch(timeout or self.default_timeout_seconds, tuple(actions))

    def _action(self, name: str) -> ActionSpec:
        if name in self._actions:
            return self._actions[name]
        commands = [f"/{each}" for each in (*self._actions, "timeout")]
        if f"gymcraft:{name}" in ACTIONS:
            raise BadInputError(f"/{name} is not available in this task; choose from {', '.join(commands)}")
        raise unknown("command", f"/{name}", commands)

    def _read_timeout(self, text: str) -> float:
        words = split_words(text)
        seconds = read_number("seconds", words[0]) if len(words) == 1 else 0
        if not 0 < seconds <= self.max_timeout_seconds:
            raise BadInputError(f"/timeout takes one number above 0 and at most {self.max_timeout_seconds:g}")
        return seconds


def encode_action_batch(batch: ParsedActionBatch) -> ActionBatch:
    """Converts a parsed batch to the argument of `step`."""
    return {
        "timeout_seconds": batch.timeout_seconds,
        "actions": [{"component_id": each.component_id, "payload": each.payload} for each in batch.actions],
    }


def _split_command(line: str) -> tuple[str, str]:
    """The command's name, and the text after it."""
    if not line.startswith("/"):
        raise BadInputError("each line must be a command that starts with /; write remarks before the block")
    if _SURROGATE.search(line):
        raise BadInputError("the line holds half of a Unicode character")
    head, *rest = line.split(maxsplit=1)
    return split_words(head)[0][1:], "".join(rest)


def _append(actions: list[ParsedAction], action: ActionSpec, text: str, line: tuple[int, str]) -> None:
    try:
        payload = action.message(**read_arguments(action, text))
    except BadInputError as error:
        raise BadInputError(f"{error}. Usage: {usage(action)}") from None
    parsed = ParsedAction(action.component_id, action.name, payload, lines=(line,))
    has_rows = any(isinstance(argument, RowsArgument) for argument in action.arguments)
    if has_rows and actions and actions[-1].command_name == action.name:
        parsed = _merged(action, actions.pop(), parsed)
    if problem := action.problem(parsed.payload):
        raise BadInputError(problem)
    actions.append(parsed)


def _merged(action: ActionSpec, first: ParsedAction, second: ParsedAction) -> ParsedAction:
    """Merges neighbouring lines, since only moves within one action may reuse a slot that has changed."""
    for shared in (argument for argument in action.arguments if not isinstance(argument, RowsArgument)):
        if getattr(first.payload, shared.field) != getattr(second.payload, shared.field):
            raise BadInputError(f"neighbouring /{action.name} lines must have the same {shared.name}")
    first.payload.MergeFrom(second.payload)
    return replace(first, lines=first.lines + second.lines)
