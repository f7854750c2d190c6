"""Reads a command from left to right, with the errors that the game gives."""

import functools
import re
from typing import Any

from gymcraft.formats import snbt

MAX_LENGTH = 32_500  # what a command block holds

_ID = re.compile(r"(?:([a-z0-9_.-]*):)?([a-z0-9_./-]*)")
_NBT_KEYS = {"a value": "argument.nbt.expected.value", "a key": "argument.nbt.expected.key"}


class CommandSyntaxError(Exception):
    """A command fails to parse at the position `at`."""

    text: str
    at: int


@functools.lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    """A look-up in the cache of `re` takes longer than most matches."""
    return re.compile(pattern, re.DOTALL)


class StringReader:
    def __init__(self, text: str, max_length: int = MAX_LENGTH) -> None:
        self.text, self.at, self.max_length = text, 0, max_length

    def error(self, key: str, *values: object, at: int | None = None) -> CommandSyntaxError:
        """`key` and `values` are those of the game's message."""
        error = CommandSyntaxError(key, *values)
        error.text, error.at = self.text, self.at if at is None else at
        return error

    def may_run(self, command_name: str) -> bool:
        """A command that its source may not run is unknown, as in the game."""
        return True

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def take(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.at)
        if found:
            self.at += len(mark)
        return found

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            raise self.error("parsing.expected", mark)

    def match(self, pattern: str) -> str:
        found = _compiled(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def skip_spaces(self) -> None:
        self.match(r"\s*")

    def word(self) -> str:
        return self.match(r"[A-Za-z0-9_.+-]*")

    def string(self) -> str:
        """A word, or a text in quotes."""
        if (quote := self.peek()) not in ('"', "'"):
            return self.word()
        self.at += 1
        text = self.match(rf"(?:[^\\{quote}]++|\\[\\{quote}])*+")
        if self.take(quote):
            return re.sub(r"\\(.)", r"\1", text)
        if self.take("\\") and self.peek():
            raise self.error("parsing.quote.escape", self.peek())
        raise self.error("parsing.quote.expected.end")

    def integer(self) -> int:
        start, digits = self.at, self._number("int")
        if not re.fullmatch(r"-?\d{1,18}", digits) or not -(2**31) <= int(digits) < 2**31:
            raise self.error("parsing.int.invalid", digits, at=start)
        return int(digits)

    def decimal(self, kind: str = "double") -> float:
        start, digits = self.at, self._number(kind)
        if not re.fullmatch(r"-?(\d{1,38}\.?|\d{0,38}\.\d+)", digits):
            raise self.error(f"parsing.{kind}.invalid", digits, at=start)
        return float(digits)

    def flag(self) -> bool:
        start, text = self.at, self.string()
        if not text:
            raise self.error("parsing.bool.expected", at=start)
        if text not in ("true", "false"):
            raise self.error("parsing.bool.invalid", text, at=start)
        return text == "true"

    def id(self) -> str:
        """A resource location, with its namespace filled in."""
        start = self.at
        if not (found := _ID.fullmatch(self.match(r"[a-z0-9_:./-]*"))):
            raise self.error("argument.id.invalid", at=start)
        return f"{found[1] or 'minecraft'}:{found[2]}"

    def nbt(self) -> Any:
        try:
            value, self.at = snbt.read(self.text, self.at)
        except snbt.SnbtError as error:
            mark = error.expected[-2] if error.expected.endswith("'") else ""
            key = _NBT_KEYS.get(error.expected, "parsing.expected" if mark else "%s")
            raise self.error(key, mark or f"Expected {error.expected}", at=error.at) from None
        return value

    def compound(self) -> dict[str, Any]:
        self.skip_spaces()
        if self.peek() != "{":
            raise self.error("parsing.expected", "{")
        return dict(self.nbt())

    def optional_compound(self) -> dict[str, Any] | None:
        return self.compound() if self.peek() == "{" else None

    def _number(self, kind: str) -> str:
        if not (digits := self.match(r"[0-9.-]*")):
            raise self.error(f"parsing.{kind}.expected")
        return digits
