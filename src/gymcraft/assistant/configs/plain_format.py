"""Files with no fixed grammar (.ini, .conf, .txt, some .cfg). Finds `key = value` lines, unvalidated."""

import json
import re
from typing import Any

from gymcraft.assistant.configs.entries import MAX_DEPTH, ConfigEntry
from gymcraft.util.errors import BadInputError

_LINE = re.compile(
    r"""^[ \t]*+(?:
        \[(?P<section>[\w. -]+)\][ \t]*$
      | (?P<closing>\})
      | (?:[BIDS]:)?(?P<name>"[^"\n]+"|[\w.-]+)[^\S\n]*+(?:
            (?:[:=][ \t]*+)?(?P<opening>\{)[ \t]*$
          | [:=][^\S\n]*+(?P<value>"(?:[^"\\\n]|\\.)*+"|(?![\[{])(?:[^\s,]|[ \t,]++(?![\#;]|//|$))*+)
        )
      | (?P<nameless>\{)[ \t]*$
    )""",
    re.MULTILINE | re.VERBOSE,
)
_ID_PATH = re.compile(r"(?<=\w:)(?!true\b|false\b)[a-z_][a-z0-9_/.]*")


def entries(text: str) -> list[ConfigEntry]:
    """A line such as `minecraft:stone` is an item of a list, and no setting."""
    return [each for each in possible_entries(text) if not _ID_PATH.fullmatch(text, each.start, each.end)]


def possible_entries(text: str) -> list[ConfigEntry]:
    found: list[ConfigEntry] = []
    tables: list[str] = []
    for line in _LINE.finditer(text):
        name = (line["name"] or "").strip('"')
        if line["section"]:
            tables = [line["section"]]
        elif line["closing"]:
            tables = tables[:-1]
        elif line["opening"] or line["nameless"]:
            tables = [*tables, name][:MAX_DEPTH]
        else:
            found.append(
                ConfigEntry((*filter(None, tables), name), *line.span("value"), _decode(line["value"]))
            )
    return found


def format_value(value: Any, old: str, indent: str) -> str:
    if not value.isprintable():
        raise BadInputError("a value in this file is one line")
    return json.dumps(value, ensure_ascii=False) if old.startswith('"') else str(value)


def _decode(source: str) -> str:
    try:
        return str(json.loads(source)) if source.startswith('"') else source
    except ValueError:
        return source
