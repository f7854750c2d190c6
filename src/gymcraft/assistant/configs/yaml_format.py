"""YAML, with the booleans of version 1.1, which Bukkit reads. Tags are kept and never acted on."""

import json
import re
import warnings
from collections.abc import Callable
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


def entries(text: str, find_verbatim: Callable[[str, bool], str] | None = None) -> list[ConfigEntry]:
    """With `find_verbatim` (see `yaml_scanner`), several documents are allowed too, and read as a list."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    from gymcraft.assistant.configs import yaml_scanner

    # Each level of brackets costs the scanner more than the last.
    if deep := re.search(rf"(?:[\[{{]\s*){{{MAX_DEPTH + 1}}}", text):
        raise ParseError(line_at(text, deep.start()), f"it is nested more than {MAX_DEPTH} deep")
    if text.count("\n") + text.count(",") > MAX_VALUES:  # parsing so many would take ten seconds
        raise ParseError(1, f"it has more than {MAX_VALUES} values or lines")
    try:
        with warnings.catch_warnings(action="ignore"):  # they quote the text
            if find_verbatim:
                roots = yaml_scanner.compose(text, find_verbatim)
            else:
                roots = [YAML(typ="safe", pure=True).compose(text)]
    except RecursionError:
        raise ParseError(1, f"it is nested more than {MAX_DEPTH} deep") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it has a character that YAML forbids"
        raise ParseError(
            line_at(text, mark.index if mark else getattr(error, "position", 0)), problem
        ) from None
    roots = [root for root in roots if root and root.value != ""]
    found: list[ConfigEntry] = []
    for index, root in enumerate(roots):
        if isinstance(root.value, str) and re.search("[:：]", root.value):
            raise ParseError(root.start_mark.line + 1, "a key needs a plain colon and a space after it")
        _walk(text, root, (index,) if len(roots) > 1 else (), 0, found)
    return found


def format_value(value: Any, old: str, indent: str) -> str:
    flow = json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        flow = re.sub(r"^(-?[0-9]+)e", r"\1.0e", flow)  # some readers take 1e-05 for a string
    if not old:
        return " " + flow
    if isinstance(value, list | dict) and old[0] not in "[{" and re.match(r"-\s|.*:\s", old):
        if value and isinstance(value, list):
            return f"\n{indent}".join(f"- {format_value(each, 'plain', '')}" for each in value)
        return "  " + flow  # a list's dashes may stand right under its key, but a bracket may not
    if isinstance(value, str) and old[0] == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    is_word = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w./-]*(?:[ :][\w./-]+)*", value)
    return value if is_word and old[0] != '"' and plain_scalar(value) == value else flow


def _walk(text: str, node: Any, key: ConfigKey, key_end: int, found: list[ConfigEntry]) -> int:
    """Adds the node's entries to `found`, and returns where it ends. An alias has its anchor's span."""
    start, end = node.start_mark.index, node.end_mark.index
    is_verbatim = node.id == "scalar" and node.style == "verbatim"
    check_depth(key, text, start)
    if len(found) > MAX_VALUES:
        raise ParseError(line_at(text, start), f"it has more than {MAX_VALUES} values")
    lead_end = end if node.value == "" and not node.style and start < end else 0  # it is only an anchor
    if lead_end:
        start = end
    elif not is_verbatim and (lead := _ANCHOR_AND_TAG.match(text, start, end)):
        start = lead.end()
    if node.id == "scalar":
        value = node.value if node.style else plain_scalar(node.value)
        end = start + len(text[start:end].rstrip())
        if start == end and key and isinstance(key[-1], str):
            start = end = lead_end or text.find(":", key_end) + 1
    else:
        value, ends = [] if node.id == "sequence" else {}, [start]
        if node.id == "sequence":
            ends += [_walk(text, member, (*key, index), 0, found) for index, member in enumerate(node.value)]
        else:
            for name, member in _merged_first(node.value, 0):
                part = name.value if name.id == "scalar" else "?"
                ends.append(_walk(text, member, (*key, part), name.end_mark.index, found))
        end = end if node.flow_style else max(ends)  # a block's own end lies after the comments below it
    found.append(ConfigEntry(key, start, end, value, lacks_quotes=is_verbatim))
    return int(end)


def _merged_first(members: list[tuple[Any, Any]], depth: int) -> list[tuple[Any, Any]]:
    """Puts the members that `<<` merges in before the table's own, which thus override them."""
    merged: list[tuple[Any, Any]] = []
    own = []
    for name, value in members:
        tables = value.value if value.id == "sequence" else [value]
        if name.value == "<<" and not name.style and all(each.id == "mapping" for each in tables):
            if depth > MAX_DEPTH:
                raise ParseError(name.start_mark.line + 1, f"it is nested more than {MAX_DEPTH} deep")
            for table in reversed(tables):
                merged += _merged_first(table.value, depth + 1) or [(name, table)]
                if len(merged) > MAX_VALUES:
                    raise ParseError(name.start_mark.line + 1, f"it has more than {MAX_VALUES} values")
        else:
            own.append((name, value))
    return merged + own


def plain_scalar(word: str) -> Any:
    if word.lower() in ("", "~", "null"):
        return None
    if re.fullmatch(r"[-+]?[0-9][0-9_]{0,99}", word):
        return int(word.replace("_", ""))
    if re.fullmatch(r"[-+]?0x[0-9a-fA-F]{1,99}", word):
        return int(word, 16)
    if re.fullmatch(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?", word):
        return float(word)
    return _BOOLEANS.get(word.lower(), word)
