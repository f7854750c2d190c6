"""YAML, with the booleans of version 1.1, which Bukkit reads. Tags are kept and never acted on."""

import json
import re
import warnings
from typing import Any

from gymcraft.assistant.configs.entries import (
    MAX_DEPTH,
    ConfigEntry,
    ConfigKey,
    ParseError,
    check_depth,
    line_at,
)

MAX_VALUES = 200_000  # aliases can make a small file hold billions

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+)*")


def entries(text: str) -> list[ConfigEntry]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    # Each level of brackets costs the scanner more than the last.
    if deep := re.search(rf"(?:[\[{{]\s*){{{MAX_DEPTH + 1}}}", text):
        raise ParseError(line_at(text, deep.start()), f"it is nested more than {MAX_DEPTH} deep")
    if text.count("\n") + text.count(",") > MAX_VALUES:  # parsing so many would take ten seconds
        raise ParseError(1, f"it has more than {MAX_VALUES} values or lines")
    try:
        with warnings.catch_warnings(action="ignore"):  # they quote the text
            root = YAML(typ="safe", pure=True).compose(text)
    except RecursionError:
        raise ParseError(1, f"it is nested more than {MAX_DEPTH} deep") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it has a character that YAML forbids"
        raise ParseError(
            line_at(text, mark.index if mark else getattr(error, "position", 0)), problem
        ) from None
    if root and isinstance(root.value, str) and re.search("[:：]", root.value):
        raise ParseError(root.start_mark.line + 1, "a key needs a plain colon and a space after it")
    found: list[ConfigEntry] = []
    if root:
        _walk(text, root, (), 0, found)
    return found


def format_value(value: Any, old: str, indent: str) -> str:
    flow = json.dumps(value, ensure_ascii=False)
    if not old:
        return " " + flow
    if isinstance(value, list | dict) and old[0] not in "[{" and re.match(r"-\s|.*:\s", old):
        if value and isinstance(value, list):
            return f"\n{indent}".join(f"- {format_value(each, 'plain', '')}" for each in value)
        return "  " + flow  # a list's dashes may stand right under its key, but a bracket may not
    if isinstance(value, str) and old[0] == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    is_word = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w./-]*(?:[ :][\w./-]+)*", value)
    return value if is_word and old[0] != '"' and _plain_scalar(value) == value else flow


def _walk(text: str, node: Any, key: ConfigKey, key_end: int, found: list[ConfigEntry]) -> int:
    """Adds the node's entries to `found`, and returns where it ends. An alias has its anchor's span."""
    start, end = node.start_mark.index, node.end_mark.index
    check_depth(key, text, start)
    if len(found) > MAX_VALUES:
        raise ParseError(line_at(text, start), f"it has more than {MAX_VALUES} values")
    if lead := _ANCHOR_AND_TAG.match(text, start, end):
        start = lead.end()
    if node.id == "scalar":
        value = node.value if node.style else _plain_scalar(node.value)
        end = start + len(text[start:end].rstrip())
        if start == end and key and isinstance(key[-1], str):
            start = end = text.find(":", key_end) + 1
    else:
        value, ends = [] if node.id == "sequence" else {}, [start]
        for index, member in enumerate(node.value):
            if node.id == "sequence":
                ends.append(_walk(text, member, (*key, index), 0, found))
            else:
                name = member[0].value if member[0].id == "scalar" else "?"
                ends.append(_walk(text, member[1], (*key, name), member[0].end_mark.index, found))
        end = end if node.flow_style else max(ends)  # a block's own end lies after the comments below it
    found.append(ConfigEntry(key, start, end, value))
    return int(end)


def _plain_scalar(word: str) -> Any:
    if word.lower() in ("", "~", "null"):
        return None
    if re.fullmatch(r"[-+]?[0-9]{1,100}", word):
        return int(word)
    if re.fullmatch(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?", word):
        return float(word)
    return _BOOLEANS.get(word.lower(), word)
