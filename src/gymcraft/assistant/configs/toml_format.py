"""TOML. The standard library checks it and reads its values; this finds where they stand."""

import json
import re
import tomllib
from typing import Any

from gymcraft.assistant.configs.entries import ConfigEntry, ConfigKey, ParseError, check_depth, line_at
from gymcraft.formats.toml import parse_toml
from gymcraft.util.errors import BadInputError

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*'"""
_SPACE = re.compile(r"(?:[\s,]|#.*)*+")
_PART = re.compile(rf"[ \t]*({_STRING}|[\w-]+)[ \t]*(.)")
_SINGLE = re.compile(
    rf'''"""(?:[^\\]|\\.)*?"{{3,5}}|\'\'\'.*?'{{3,5}}|{_STRING}|[^\s,\]}}#]+(?: \d[\w:.+-]*)?''', re.S
)


def entries(text: str) -> list[ConfigEntry]:
    try:
        parse_toml(text)
    except ValueError as error:
        line = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        raise ParseError(int(line[1]) if line else line_at(text, len(text)), str(error)) from None
    return _Reader(text).document()


def format_value(value: Any, old: str, indent: str) -> str:
    if value is None:
        raise BadInputError("TOML has no null")
    if isinstance(value, dict):
        pairs = (
            f"{format_value(name, '', '')} = {format_value(each, '', '')}" for name, each in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        items = [format_value(each, "", "") for each in value]
        if "\n" in old:
            return "[\n" + ",\n".join(f"{indent}    {item}" for item in items) + f"\n{indent}]"
        return f"[{', '.join(items)}]"
    if isinstance(value, str) and old.startswith("'") and value.isprintable() and "'" not in value:
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False)


class _Reader:
    """Of a text that is known to be valid."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self._found: list[ConfigEntry] = []
        self._last: dict[ConfigKey, int] = {}  # the index that each [[list of tables]] has reached

    def document(self) -> list[ConfigEntry]:
        table: ConfigKey = ()
        while letter := self._peek():
            if letter == "[":
                table = self._header()
            else:
                self._value((*table, *self._key()))
        return self._found

    def _header(self) -> ConfigKey:
        is_list = self._text.startswith("[[", self._at)
        self._at += 1 + is_list
        names = self._key()
        self._at += is_list
        key: ConfigKey = ()
        for number, name in enumerate(names, 1):
            key += (name,)
            if is_list and number == len(names):
                self._last[key] = self._last.get(key, -1) + 1
            if key in self._last:
                key += (self._last[key],)
        return key

    def _key(self) -> list[str]:
        """Takes the = or ] after it too."""
        names = []
        while True:
            part = self._take(_PART)
            names.append(_decode(part[1]) if part[1][0] in "\"'" else part[1])
            if part[2] != ".":
                return names

    def _value(self, key: ConfigKey) -> None:
        opening, start = self._peek(), self._at
        check_depth(key, self._text, start)
        if opening in "[{":
            self._at, count = start + 1, 0
            while self._peek() not in "]}":
                self._value((*key, count) if opening == "[" else (*key, *self._key()))
                count += 1
            self._at += 1
            value: Any = [] if opening == "[" else {}
        else:
            value = _decode(self._take(_SINGLE)[0])
        self._found.append(ConfigEntry(key, start, self._at, value))

    def _peek(self) -> str:
        self._take(_SPACE)
        return self._text[self._at : self._at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self._text, self._at)):
            raise ParseError(line_at(self._text, self._at), "this is not TOML 1.0")
        self._at = found.end()
        return found


def _decode(source: str) -> Any:
    return tomllib.loads(f"value = {source}")["value"]
