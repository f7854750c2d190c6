"""Forge's .cfg: categories in braces, values such as `I:size=4`, and lists with an item on each line."""

import re
from typing import Any

from gymcraft.assistant.configs.entries import ConfigEntry, ConfigKey, Int, ParseError, check_depth, line_at
from gymcraft.util.errors import BadInputError

_NAME = r'"[^"\n]*"|[\w.-]++'
_TYPED_SETTING = re.compile(rf"^[ \t]*+[BIDS]:(?:{_NAME})[ \t]*+(?:=|<[ \t]*$)", re.MULTILINE)
_LINE = re.compile(
    rf"""\s*+(?:
        (?:(?P<type>[A-Z]):)?(?P<name>{_NAME})[ \t]*+(?:=(?P<value>.*) | (?P<list><) | (?P<category>\{{))
      | (?P<closing>\}})
      | [#~].* | (?:START|END):.* | [\w. \t-]*+$  # Forge skips these
    )""",
    re.MULTILINE | re.VERBOSE,
)
_LIST_END = re.compile(r"^[ \t]*+>", re.MULTILINE)
_ITEM = re.compile(r"\S(?:.*\S)?")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_TYPES: dict[str, type] = {"B": bool, "I": Int, "D": float}


def is_forge(text: str) -> bool:
    """Mods also give the ending .cfg to JSON, to bare lists and to formats of their own."""
    return _TYPED_SETTING.search(text) is not None


def entries(text: str) -> list[ConfigEntry]:
    """A category has no entry, since Forge joins those of one name."""
    found: list[ConfigEntry] = []
    category: ConfigKey = ()
    at = 0
    while at < len(text):
        if not (line := _LINE.match(text, at)):
            start = len(text) - len(text[at:].lstrip())
            raise ParseError(line_at(text, start), "expected a setting, a list or a category")
        at, kind = line.end(), _TYPES.get(line["type"], str)
        key = (*category, (line["name"] or "").strip('"'))
        if line["category"]:
            check_depth(category := key, text, at)
        elif line["closing"]:
            if not category:
                raise ParseError(line_at(text, at), "this brace closes no category")
            category = category[:-1]
        elif line["list"]:
            found += _list(text, key, kind, line.start("list"))
            at = found[-1].end
        elif line["value"] is not None:
            found.append(_scalar(key, kind, line.start("value"), line["value"]))
    if category:
        raise ParseError(line_at(text, at), "expected '}'")
    return found


def format_value(value: Any, old: str, indent: str) -> str:
    if isinstance(value, list):
        items = [format_value(each, "", "") for each in value]
        return "<" + "".join(f"\n{indent}    {item}" for item in items) + f"\n{indent} >"
    if isinstance(value, str) and re.search(r"[\x00-\x08\n-\x1f]", value):
        raise BadInputError("a value in this file is one line")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _list(text: str, key: ConfigKey, kind: type, start: int) -> list[ConfigEntry]:
    if not (closing := _LIST_END.search(text, start)):
        raise ParseError(line_at(text, start), "this list needs a line with > at its end")
    items = enumerate(_ITEM.finditer(text, start + 1, closing.start()))
    return [
        *(_scalar((*key, index), kind, item.start(), item[0]) for index, item in items),
        ConfigEntry(key, start, closing.end(), [], item_type=kind),
    ]


def _scalar(key: ConfigKey, kind: type, start: int, source: str) -> ConfigEntry:
    """A string is the rest of its line. So is a value that does not fit its letter."""
    word = source.rstrip()
    if kind is bool and word.lower() in ("true", "false"):
        return ConfigEntry(key, start, start + len(word), word.lower() == "true")
    if (kind is Int and re.fullmatch(r"[-+]?[0-9]{1,30}", word)) or (
        kind is float and _DECIMAL.fullmatch(word)
    ):
        return ConfigEntry(key, start, start + len(word), kind(word))
    return ConfigEntry(key, start, start + len(source), source)
