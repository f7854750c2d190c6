"""JSON, with all that JSONC and JSON5 add."""

import json
import re
from typing import Any

from gymcraft.assistant.configs.entries import ConfigEntry, ConfigKey, ParseError, check_depth, line_at

_SPACE = re.compile(r"(?:\s|//.*|/\*(?s:.*?)\*/)*+")
_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[\w$.+-]+""", re.DOTALL)


def entries(text: str) -> list[ConfigEntry]:
    reader = _Reader(text)
    reader.value(())
    if reader.peek():
        raise reader.error("the end")
    return reader.found


def format_value(value: Any, old: str, indent: str) -> str:
    if "\n" in old and isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, indent=2).replace("\n", "\n" + indent)
    return json.dumps(value, ensure_ascii=False)


def check_strict(text: str) -> None:
    """For readers that take no comments, trailing commas or bare keys."""
    found = entries(text)
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        raise ParseError(error.lineno, f"{error.msg}; this file is plain JSON") from None
    if odd := next(
        (each for each in found if text[each.start : each.end].endswith(("NaN", "Infinity"))), None
    ):
        raise ParseError(line_at(text, odd.start), "plain JSON has only finite numbers")


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self.found: list[ConfigEntry] = []

    def peek(self) -> str:
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._text[self._at : self._at + 1]

    def error(self, expected: str) -> ParseError:
        return ParseError(line_at(self._text, self._at), f"expected {expected}")

    def value(self, key: ConfigKey) -> None:
        opening, start = self.peek(), self._at
        check_depth(key, self._text, start)
        if opening in ("[", "{"):
            self._members(key, "]" if opening == "[" else "}")
            value: Any = [] if opening == "[" else {}
        else:
            value = self._scalar("a value")
        self.found.append(ConfigEntry(key, start, self._at, value))

    def _members(self, key: ConfigKey, closing: str) -> None:
        self._at, count = self._at + 1, 0
        while self.peek() != closing:
            self.value((*key, count if closing == "]" else self._name()))
            count += 1
            if self.peek() != closing:
                self._take(",")
        self._at += 1

    def _name(self) -> str:
        name = str(self._scalar("a key")) if self.peek() in ("'", '"') else self._token("a key")
        self._take(":")
        return name

    def _scalar(self, expected: str) -> Any:
        token = self._token(expected)
        try:
            return json.loads(token)
        except ValueError:
            import json5  # too slow for whole files

        try:
            return json5.loads(token)
        except ValueError:
            raise self.error(expected) from None

    def _token(self, expected: str) -> str:
        if not (found := _TOKEN.match(self._text, self._at)):
            raise self.error(expected)
        self._at = found.end()
        return found[0]

    def _take(self, letter: str) -> None:
        if self.peek() != letter:
            raise self.error(f"'{letter}'")
        self._at += 1
