"""Reads and writes SNBT, the text form of NBT, as Minecraft 1.21.1 does."""

import re
from typing import Any, ClassVar

from gymcraft._errors import BadInputError

MAX_DEPTH = 128

_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[A-Za-z0-9_.+-]+")
_QUOTED = re.compile(r""""((?:[^"\\]|\\["\\])*+)"|'((?:[^'\\]|\\['\\])*+)'""")
_WHOLE = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,18}))([bsl]?)", re.IGNORECASE)
_REAL = re.compile(r"([-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?)([fd]?)", re.IGNORECASE)


class SnbtError(BadInputError):
    def __init__(self, message: str, expected: str = "", at: int = 0) -> None:
        super().__init__(message)
        self.expected, self.at = expected, at


class Byte(int):
    suffix, bits = "b", 8


class Short(int):
    suffix, bits = "s", 16


class Long(int):
    suffix, bits = "L", 64


class Float(float):
    suffix = "f"


class ByteArray(list[Any]):
    prefix: ClassVar[str] = "B;"


class IntArray(list[Any]):
    prefix: ClassVar[str] = "I;"


class LongArray(list[Any]):
    prefix: ClassVar[str] = "L;"


_WHOLES: dict[str, type[int]] = {"b": Byte, "s": Short, "": int, "l": Long}
_ARRAYS = {"B;": (ByteArray, Byte), "I;": (IntArray, int), "L;": (LongArray, Long)}


def parse(text: str) -> Any:
    """Compounds become dicts and lists lists; a plain int is an Int and a plain float a Double."""
    reader = _Reader(text)
    value = reader.value(1)
    if reader.peek():
        raise reader.error("the end")
    return value


def read(text: str, at: int) -> tuple[Any, int]:
    """The value that begins at a place in a longer text, and the place after it."""
    reader = _Reader(text, at)
    return reader.value(1), reader.at


def dump(value: Any) -> str:
    """The shortest text, with keys in order, so that equal values give equal texts."""
    if isinstance(value, dict):
        pairs = (f"{key if _WORD.fullmatch(key) else dump(key)}:{dump(value[key])}" for key in sorted(value))
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + getattr(value, "prefix", "") + ",".join(map(dump, value)) + "]"
    if isinstance(value, str):
        first_quote = re.search("[\"']", value)
        quote = "'" if first_quote and first_quote[0] == '"' else '"'
        return quote + value.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote
    return repr(value).replace("inf", "1e999") + getattr(value, "suffix", "d" * isinstance(value, float))


def _typed(word: str) -> Any:
    if match := _WHOLE.fullmatch(word):
        kind = _WHOLES[match[2].lower()]
        limit = 1 << getattr(kind, "bits", 32) - 1
        return kind(match[1]) if -limit <= int(match[1]) < limit else word
    if (match := _REAL.fullmatch(word)) and (match[2] or "." in word):
        return Float(match[1]) if match[2].lower() == "f" else float(match[1])
    return {"true": Byte(1), "false": Byte(0)}.get(word.lower(), word)


class _Reader:
    def __init__(self, text: str, at: int = 0) -> None:
        self._text, self.at = text, at

    def error(self, expected: str) -> SnbtError:
        before = self._text[max(0, self.at - 20) : self.at]
        message = f"expected {expected} at position {self.at} of the NBT, after {before!r}"
        return SnbtError(message, expected, self.at)

    def peek(self) -> str:
        self._match(_SPACE)
        return self._text[self.at : self.at + 1]

    def value(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise SnbtError(f"NBT may nest at most {MAX_DEPTH} levels deep", "less nesting", self.at)
        if self._take("{"):
            return self._compound(depth)
        if self._take("["):
            return self._list(depth)
        quoted = self.peek() in ("'", '"')
        text = self._string("a value")
        return text if quoted else _typed(text)

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self.at):
            self.at = match.end()
        return match

    def _take(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def _string(self, expected: str) -> str:
        self.peek()
        if match := self._match(_QUOTED):
            return re.sub(r"\\(.)", r"\1", match[0][1:-1])
        if match := self._match(_WORD):
            return match[0]
        raise self.error(expected)

    def _goes_on(self, closing: str, first: bool) -> bool:
        separated = first or self._take(",")
        if self._take(closing):
            return False
        if not separated:
            raise self.error(f"',' or {closing!r}")
        return True

    def _compound(self, depth: int) -> dict[str, Any]:
        compound: dict[str, Any] = {}
        while self._goes_on("}", not compound):
            key = self._string("a key")
            if not self._take(":"):
                raise self.error("':'")
            compound[key] = self.value(depth + 1)
        return compound

    def _list(self, depth: int) -> list[Any]:
        kind, element = _ARRAYS.get(self._text[self.at : self.at + 2], (list, None))
        self.at += 2 * (element is not None)
        values: list[Any] = kind()
        while self._goes_on("]", not values):
            values.append(self.value(depth + 1))
            if type(values[-1]) is not (element or type(values[0])):
                raise self.error("elements of one type")
        return values
