"""Reads a function file, fills in its macros, and runs it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.errors import BadSyntaxError, CommandError, UnsupportedError
from gymcraft.commands.parser.execution import perform
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.trampoline import Work
from gymcraft.formats import snbt
from gymcraft.formats.commands.dispatcher import MAX_LENGTH, Parsed

FunctionLine = Parsed | UnsupportedError

_VARIABLE = re.compile(r"\$\((\w*)\)")
_MAX_CACHED = 256
# Expanding macros counts against the command quota, or a long recursive function would fill memory.
_LINES_PER_COMMAND = 16


@dataclass(frozen=True)
class FunctionSource(CommandSourceStack):
    unsupported: list[UnsupportedError] = field(default_factory=list)  # raised by the outermost call


class FunctionResult(NamedTuple):
    is_success: bool
    value: int


FAILURE = FunctionResult(False, 0)


class FunctionReturn(Exception):
    """Ends the function that is running."""

    def __init__(self, result: FunctionResult, unsupported: UnsupportedError | None = None) -> None:
        self.result, self.unsupported = result, unsupported


class Function:
    def __init__(self, console: ConsoleState, name: str, text: str) -> None:
        """Raises ValueError for a broken file."""
        self.name, self._console = name, console
        self._lines = [self._read(number, line) for number, line in _commands(text)]
        self._plain = [line for line in self._lines if not isinstance(line, str)]
        self._expanded: dict[str, FunctionLine] = {}
        self._logged: set[str] = set()

    def lines(self, arguments: dict[str, Any] | None = None) -> list[FunctionLine]:
        """The parsed lines, with macros expanded."""
        if len(self._plain) == len(self._lines):
            return self._plain
        for _ in range(len(self._lines) // _LINES_PER_COMMAND):
            self._console.count_command()
        return [self._expand(line, arguments) if isinstance(line, str) else line for line in self._lines]

    def call(self, caller: CommandSourceStack, lines: list[FunctionLine]) -> Work[FunctionResult | None]:
        """Returns None without a `return`. An unsupported command is skipped, and raised at the end."""
        is_nested = isinstance(caller, FunctionSource)
        source = caller if isinstance(caller, FunctionSource) else FunctionSource(**vars(caller))
        source, result = replace(source, is_silent=True, stores=()), None
        for line in lines:
            try:
                if isinstance(line, UnsupportedError):
                    self._record_unsupported(source, line)
                else:
                    yield perform(line, source)
            except FunctionReturn as returned:
                result = returned.result
                if returned.unsupported:
                    self._record_unsupported(source, returned.unsupported)
                break
            except UnsupportedError as error:
                self._record_unsupported(source, error)
            except CommandError:  # the game ignores a line that fails
                continue
        if source.unsupported and not is_nested:
            raise source.unsupported[0].with_traceback(None)
        return result

    def _record_unsupported(self, source: FunctionSource, error: UnsupportedError) -> None:
        source.unsupported[:] = source.unsupported or [error]
        if str(error) not in self._logged and len(self._logged) < _MAX_CACHED:
            self._logged.add(str(error))
            self._console.host.log(f"In function {self.name}: {error}", "WARN")

    def _read(self, number: int, line: str) -> FunctionLine | str:
        if line.startswith("/"):
            hint = "if you intended to make a comment, use '#' not '//'"
            if not line.startswith("//"):
                hint = (
                    f"did you mean '{line[1:].partition(' ')[0]:.80}'? Do not use a preceding forwards slash."
                )
            raise ValueError(f"Unknown or invalid command '{line:.200}' on line {number} ({hint})")
        if line.startswith("$"):
            if not _VARIABLE.search(line):
                raise ValueError(f"Can't parse function line {number}: Macro without variables")
            if "$(" in _VARIABLE.sub("", line):
                raise ValueError(f"Can't parse function line {number}: Invalid macro variable name")
            return line[1:]
        try:
            return self._parse(line)
        except CommandError as error:
            raise ValueError(f"Whilst parsing command on line {number}: {_reason(error)}") from None

    def _parse(self, command: str) -> FunctionLine:
        if command.partition(" ")[0] in ("stop", "save-all"):  # a function has permission level 2
            raise BadSyntaxError(command, 0, "command.unknown.command")
        try:
            return self._console.parse(command)
        except UnsupportedError as error:
            return error

    def _expand(self, macro: str, arguments: dict[str, Any] | None) -> FunctionLine:
        if arguments is None:
            raise CommandError("commands.function.error.missing_arguments", self.name)
        command = ""
        for at, part in enumerate(_VARIABLE.split(macro)):
            if at % 2 and part not in arguments:
                raise CommandError("commands.function.error.missing_argument", self.name, part)
            if len(command) <= MAX_LENGTH:  # past it, parsing refuses
                command += _as_text(arguments[part]) if at % 2 else part
        if command not in self._expanded:
            if len(self._expanded) == _MAX_CACHED:
                self._expanded.clear()
            try:
                self._expanded[command] = self._parse(command)
            except CommandError as error:
                raise CommandError(
                    "commands.function.error.parse", self.name, command, _reason(error)
                ) from None
        return self._expanded[command]


def _commands(text: str) -> Iterator[tuple[int, str]]:
    """Yields each command with its line number, joining continued lines."""
    first, parts = 0, list[str]()
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text.rstrip())), 1):
        first = first if parts else number
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            command, parts = "".join(parts), []
            if command and not command.startswith("#"):
                yield first, command
    if parts:
        raise ValueError("Line continuation at end of file")


def _as_text(value: Any) -> str:
    """Numbers lose their suffix, and strings their quotes."""
    if isinstance(value, float):
        exact = float(np.float32(value)) if isinstance(value, snbt.Float) else value
        return np.format_float_positional(exact, precision=15, trim="-")
    if isinstance(value, int):
        return str(int(value))
    return value if isinstance(value, str) else snbt.dump(value)


def _reason(error: CommandError) -> str:
    return error.log_message() if isinstance(error, BadSyntaxError) else str(error)
