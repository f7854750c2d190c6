"""Java's .properties, in which every value is a string."""

import re
from typing import Any

import javaproperties

from gymcraft.assistant.configs.entries import ConfigEntry, ParseError, line_at

_GAP = r"(?:[ \t\f]|\\\n)*"
_KEY = re.compile(rf"{_GAP}(?:[^\\=:\s]|\\\n[ \t]*|\\.)*+{_GAP}[=:]?{_GAP}")


def entries(text: str) -> list[ConfigEntry]:
    found, at = [], 0
    try:
        for line in javaproperties.parse(text):
            if isinstance(line, javaproperties.KeyValue) and (key := _KEY.match(line.source)):
                end = max(key.end(), len(line.source.rstrip("\r\n")))
                found.append(ConfigEntry((line.key,), at + key.end(), at + end, line.value))
            at += len(line.source)
    except javaproperties.InvalidUEscapeError:
        raise ParseError(line_at(text, at), "\\u needs four hex digits") from None
    return found


def format_value(value: Any, old: str, indent: str) -> str:
    """Escapes are read alike by mods that expect Latin-1 and by those that expect UTF-8."""
    line = javaproperties.join_key_value("", value, separator="", ensure_ascii=old.isascii())
    # These four characters need an escape only at the start of a value.
    return re.sub(
        r"\\(.)", lambda found: found[1] if found.start() and found[1] in ":=#!" else found[0], line
    )


def new_line(name: str, value: str) -> str:
    return f"{javaproperties.escape(name)}={format_value(value, '', '')}\n"
