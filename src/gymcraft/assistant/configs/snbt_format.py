"""The SNBT of FTB's mods. Unlike the game's, it has comments and booleans, and needs no commas."""

import re
from typing import Any

from gymcraft.assistant.configs.entries import ConfigEntry, ConfigKey, Int, ParseError, check_depth, line_at
from gymcraft.formats.snbt import Byte, Float, Long, Short
from gymcraft.util.errors import BadInputError

_SPACE = re.compile(r"(?:^[ \t]*+(?:#|//).*|[\s,])*+", re.MULTILINE)
_WORD = re.compile(r"[\w.+∞-]+")
_TOKEN = re.compile(rf""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|{_WORD.pattern}""")
_ARRAY = re.compile(r"\[\s*([BIL])\s*;", re.IGNORECASE)
_INTEGER = re.compile(r"([-+]?[0-9]{1,30})([bsl]?)", re.IGNORECASE)
_DECIMAL = re.compile(
    r"([-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|Infinity|∞)|NaN)([fdFD]?)"
)
_INTEGER_TYPES: dict[str, type] = {"b": Byte, "s": Short, "": Int, "i": Int, "l": Long}
_ESCAPES = {"\\": "\\", '"': '"', "\t": "t", "\b": "b", "\n": "n", "\r": "r", "\f": "f"}
_ESCAPED = {letter: character for character, letter in _ESCAPES.items()}


def entries(text: str) -> list[ConfigEntry]:
    reader = _Reader(text)
    if reader.peek() != "{":
        raise reader.error("a table in braces")
    reader.value(())
    if reader.peek():
        raise reader.error("the end")
    return reader.found


def format_value(value: Any, old: str, indent: str) -> str:
    if value is None:
        raise BadInputError("SNBT has no null")
    if isinstance(value, str):
        return '"' + "".join(f"\\{_ESCAPES[each]}" if each in _ESCAPES else each for each in value) + '"'
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        has_no_suffix = old[-1:].isdigit()
        return repr(value) + getattr(value, "suffix", "" if has_no_suffix else "d")
    if isinstance(value, int):
        return repr(value) + getattr(value, "suffix", "" if -(2**31) <= value < 2**31 else "L")
    if isinstance(value, dict):
        pairs = (f"{_format_name(name)}: {format_value(each, '', '')}" for name, each in value.items())
        return "{ " + ", ".join(pairs) + " }"
    if len({type(each) for each in value}) > 1:
        raise BadInputError("the items of a list in SNBT are all of one type")
    opening = array[0] if (array := _ARRAY.match(old)) else "["
    items = [format_value(each, "", "") for each in value]
    if "\n" in old:
        return opening + "".join(f"\n{indent}\t{item}" for item in items) + f"\n{indent}]"
    return opening + ", ".join(items) + "]"


def _format_name(name: str) -> str:
    return name if _WORD.fullmatch(name) else format_value(name, "", "")


def _unquote(token: str) -> str:
    if token[0] not in "\"'":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPED.get(escape[1], escape[1]), token[1:-1])


def _scalar(token: str) -> Any:
    if number := _INTEGER.fullmatch(token):
        return _INTEGER_TYPES[number[2].lower()](number[1])
    if number := _DECIMAL.fullmatch(token):
        return (Float if number[2].lower() == "f" else float)(number[1].replace("∞", "inf"))
    return {"true": True, "false": False, "null": None}.get(token, _unquote(token))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self.found: list[ConfigEntry] = []

    def peek(self) -> str:
        self._match(_SPACE)
        return self._text[self._at : self._at + 1]

    def error(self, expected: str) -> ParseError:
        if self._text.startswith(("#", "//"), self._at):
            return ParseError(line_at(self._text, self._at), "a comment needs a line of its own")
        return ParseError(line_at(self._text, self._at), f"expected {expected}")

    def value(self, key: ConfigKey) -> None:
        opening, start, item_type = self.peek(), self._at, None
        check_depth(key, self._text, start)
        if opening not in ("[", "{"):
            value = _scalar(self._token("a value"))
        else:
            if array := self._match(_ARRAY):
                item_type = _INTEGER_TYPES[array[1].lower()]
            else:
                self._at += 1
            value = [] if opening == "[" else {}
            self._members(key, "]" if opening == "[" else "}")
        self.found.append(ConfigEntry(key, start, self._at, value, item_type))

    def _members(self, key: ConfigKey, closing: str) -> None:
        count = 0
        while self.peek() != closing:
            self.value((*key, count if closing == "]" else self._name()))
            count += 1
        self._at += 1

    def _name(self) -> str:
        name = _unquote(self._token("a key or '}'"))
        if self.peek() not in (":", "="):
            raise self.error("':'")
        self._at += 1
        return name

    def _token(self, expected: str) -> str:
        if not (found := self._match(_TOKEN)):
            raise self.error(expected)
        return found[0]

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found
