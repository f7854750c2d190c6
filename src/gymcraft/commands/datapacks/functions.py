"""Reads a function file, fills in its macros, and runs it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.errors import BadSyntaxError, CommandError, UnsupportedError
from gymcraft.commands.parser.execution import perform
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.trampoline import Work
from gymcraft.formats import snbt
from gymcraft.formats.commands.dispatcher import Parsed
from gymcraft.formats.commands.function_file import MAX_FUNCTION_LINE, joined_lines
from gymcraft.formats.commands.permissions import GAMEMASTER

FunctionLine = Parsed | UnsupportedError

_VARIABLE = re.compile(r"\$\((\w*)\)")
_ID = re.compile(r"[a-z0-9_.-]+:[a-z0-9_./-]+")
_MAX_CACHED, _MAX_CACHED_LENGTH = 256, 10_000
# Expanding macros counts against the command quota, or a long recursive function would fill memory.
_LINES_PER_COMMAND, _CHARACTERS_PER_COMMAND = 16, 1000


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
    def __init__(self, console: ConsoleState, name: str, text: str, ignored: Mapping[str, str]) -> None:
        """Raises ValueError for a broken file. `ignored` has the kind of each id that was not loaded."""
        self.name, self._console, self._ignored = name, console, ignored
        self._lines = [self._read(number, line) for number, line in joined_lines(text) if line[0] != "#"]
        self._plain = [line for line in self._lines if not isinstance(line, str)]
        self._expanded: dict[str, FunctionLine] = {}
        self._logged: set[str] = set()
        for line in self._plain:  # now, since a line may first be reached much later
            if isinstance(line, UnsupportedError):
                self._log(line)
            elif line.unsupported:
                self._log(UnsupportedError(f"/{line.unsupported}"))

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
        source, result = replace(source, is_silent=True, stores=(), signer=""), None
        outer = self._console.function
        for line in lines:
            self._console.function = self.name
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
        self._console.function = outer
        if source.unsupported and not is_nested:
            raise source.unsupported[0].with_traceback(None)
        return result

    def _record_unsupported(self, source: FunctionSource, error: UnsupportedError) -> None:
        source.unsupported[:] = source.unsupported or [error]
        self._log(error)

    def _log(self, error: UnsupportedError) -> None:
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
        outer, self._console.function = self._console.function, self.name
        try:
            return self._console.parse(command, MAX_FUNCTION_LINE, GAMEMASTER)
        except UnsupportedError as error:
            return error
        except CommandError as error:
            if name := next((each for each in _ID.findall(str(error)) if each in self._ignored), None):
                return UnsupportedError(f"the pack's {self._ignored[name]} {name}")  # not the pack's fault
            raise
        finally:
            self._console.function = outer

    def _expand(self, macro: str, arguments: dict[str, Any] | None) -> FunctionLine:
        if arguments is None:
            raise CommandError("commands.function.error.missing_arguments", self.name)
        command = ""
        for at, part in enumerate(_VARIABLE.split(macro)):
            if at % 2 and part not in arguments:
                raise CommandError("commands.function.error.missing_argument", self.name, part)
            if len(command) <= MAX_FUNCTION_LINE:  # past it, parsing refuses
                command += _as_text(arguments[part]) if at % 2 else part
        if command in self._expanded:
            return self._expanded[command]
        for _ in range(len(command) // _CHARACTERS_PER_COMMAND):
            self._console.count_command()
        try:
            line = self._parse(command)
        except CommandError as error:
            raise CommandError(
                "commands.function.error.parse", self.name, command[:_MAX_CACHED_LENGTH], _reason(error)
            ) from None
        if len(self._expanded) == _MAX_CACHED:
            self._expanded.clear()
        if len(command) <= _MAX_CACHED_LENGTH:
            self._expanded[command] = line
        return line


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
