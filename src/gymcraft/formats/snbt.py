"""Reads and writes SNBT, the text form of NBT.

By default the syntax is what Minecraft 1.21.1 accepts in a command. With `printed=True` it is what servers
print in their replies, which may also have escapes, mixed lists, NaN, Infinity and parts that are left out.
"""

import math
import re
from typing import Any, ClassVar

import numpy as np

from gymcraft.util.errors import BadInputError, GymCraftError

MAX_DEPTH = 128

_FOLDED = "<...>"  # what the game prints in place of deep nesting and of the end of a long list
_MAX_PRINTED_DEPTH, _MAX_PRINTED_ELEMENTS = 64, 128

_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[A-Za-z0-9_.+-]+")
_QUOTED = re.compile(r""""((?:[^"\\]|\\["\\])*+)"|'((?:[^'\\]|\\['\\])*+)'""")
_PRINTED_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", re.DOTALL)
_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|.)", re.DOTALL)
_ESCAPED_LETTERS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "s": " ", "t": "\t"}
_NOT_FINITE = re.compile(r"(NaN|-?Infinity)([fd])")
_INTEGER = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,18}))([bsl]?)", re.IGNORECASE)
_DECIMAL = re.compile(r"([-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?)([fd]?)", re.IGNORECASE)


class SnbtError(BadInputError):
    def __init__(self, message: str, expected: str = "", at: int = 0) -> None:
        super().__init__(message)
        self.expected, self.at = expected, at


class CutError(GymCraftError):
    """The server truncated the value when it printed it."""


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


_INTEGER_TYPES: dict[str, type[int]] = {"b": Byte, "s": Short, "": int, "l": Long}
_ARRAYS = {"B;": (ByteArray, Byte), "I;": (IntArray, int), "L;": (LongArray, Long)}


def parse(text: str, *, printed: bool = False) -> Any:
    """Compounds become dicts and lists lists; a plain int is an Int and a plain float a Double."""
    if printed and text.rstrip().endswith("..."):  # Paper cuts a long message anywhere, even in a string
        raise CutError("the server cut the value short")
    reader = _Reader(text, printed=printed)
    value = reader.value(1)
    if reader.peek():
        raise reader.error("the end")
    return value


def read(text: str, at: int) -> tuple[Any, int]:
    """The value that starts at an offset in a longer text, and the offset after it."""
    reader = _Reader(text, at)
    return reader.value(1), reader.at


def dump(value: Any, printed: bool = False, depth: int = 0) -> str:
    """The shortest text, with sorted keys, so that equal values give equal texts.

    With `printed` it is the text of `data get` instead: spaced, unsorted, and folded where it is too long.
    """
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, float):
        digits = _java_double(value) if printed else repr(value).replace("inf", "1e999")
        return digits + getattr(value, "suffix", "d")
    if not isinstance(value, dict | list):
        return repr(value) + getattr(value, "suffix", "")
    if printed and value and depth >= _MAX_PRINTED_DEPTH:
        return "{" + _FOLDED + "}" if isinstance(value, dict) else "[" + _FOLDED + "]"
    comma, colon = (", ", ": ") if printed else (",", ":")
    if isinstance(value, dict):
        pairs = (
            dump_key(key) + colon + dump(value[key], printed, depth + 1)
            for key in (value if printed else sorted(value))
        )
        return "{" + comma.join(pairs) + "}"
    shown = value[:_MAX_PRINTED_ELEMENTS] if printed else value
    elements = [dump(each, printed, depth + 1) for each in shown]
    if len(shown) < len(value):
        elements.append(_FOLDED)
    prefix = getattr(value, "prefix", "")
    if printed and prefix and elements:
        prefix += " "
    return "[" + prefix + comma.join(elements) + "]"


def dump_key(key: str) -> str:
    return key if _WORD.fullmatch(key) else _quote(key)


def _quote(text: str) -> str:
    first_quote = re.search("[\"']", text)
    quote = "'" if first_quote and first_quote[0] == '"' else '"'
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED_LETTERS.get(code, code)


def _java_double(value: float) -> str:
    if not math.isfinite(value):
        return repr(float(value)).replace("nan", "NaN").replace("inf", "Infinity")
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(float(value))
    digits, _, exponent = np.format_float_scientific(value, trim="0").partition("e")
    return f"{digits}E{int(exponent)}"


def _typed(word: str, printed: bool) -> Any:
    if match := _INTEGER.fullmatch(word):
        kind = _INTEGER_TYPES[match[2].lower()]
        limit = 1 << getattr(kind, "bits", 32) - 1
        return kind(match[1]) if -limit <= int(match[1]) < limit else word
    match = _DECIMAL.fullmatch(word) or (_NOT_FINITE.fullmatch(word) if printed else None)
    if match and (match[2] or "." in word):
        return Float(match[1]) if match[2].lower() == "f" else float(match[1])
    return {"true": Byte(1), "false": Byte(0)}.get(word.lower(), word)


class _Reader:
    def __init__(self, text: str, at: int = 0, printed: bool = False) -> None:
        self._text, self.at, self._printed = text, at, printed

    def error(self, expected: str) -> SnbtError:
        before = self._text[max(0, self.at - 20) : self.at]
        message = f"expected {expected} at position {self.at} of the NBT, after {before!r}"
        return SnbtError(message, expected, self.at)

    def peek(self) -> str:
        self._match(_SPACE)
        if self._printed and self._text.startswith(_FOLDED, self.at):
            raise CutError("the server cut the value short")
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
        return text if quoted else _typed(text, self._printed)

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
        if match := self._match(_PRINTED_QUOTED if self._printed else _QUOTED):
            return _ESCAPE.sub(_unescape, match[0][1:-1])
        if match := self._match(_WORD):
            return match[0]
        raise self.error(expected)

    def _has_next(self, closing: str, first: bool) -> bool:
        separated = first or self._take(",")
        if self._take(closing):
            return False
        if not separated:
            raise self.error(f"',' or {closing!r}")
        return True

    def _compound(self, depth: int) -> dict[str, Any]:
        compound: dict[str, Any] = {}
        while self._has_next("}", not compound):
            key = self._string("a key")
            if not self._take(":"):
                raise self.error("':'")
            compound[key] = self.value(depth + 1)
        return compound

    def _list(self, depth: int) -> list[Any]:
        kind, element = _ARRAYS.get(self._text[self.at : self.at + 2], (list, None))
        if element is not None:
            self.at += 2
        values: list[Any] = kind()
        while self._has_next("]", not values):
            values.append(self.value(depth + 1))
            if not self._printed and type(values[-1]) is not (element or type(values[0])):
                raise self.error("elements of one type")
        return values
