"""TOML, parsed by tomlkit."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, InlineTable, Item, Table

from gymcraft.assistant.configs.entries import ConfigEntry, ConfigKey, ParseError, check_depth, line_at
from gymcraft.formats.toml import parse_toml
from gymcraft.util.errors import BadInputError


def entries(text: str) -> list[ConfigEntry]:
    try:
        parse_toml(text)  # tomlkit has no limit on nesting, and its messages quote the text
        document = tomlkit.parse(text)
    except (ValueError, TOMLKitError) as error:
        line = re.search(r"at line (\d+),? col", str(error))
        raise ParseError(int(line[1]) if line else line_at(text, len(text)), str(error)) from None

    values = list(_values(document, (), Counter()))
    spans = _find_spans(text, document, [item for _, item in values])
    found = []
    for (key, item), (start, end) in zip(values, spans, strict=True):
        check_depth(key, text, start)
        value = [] if isinstance(item, Array) else {} if isinstance(item, InlineTable) else item.unwrap()
        found.append(ConfigEntry(key, start, end, value))
    return sorted(found, key=lambda entry: entry.end)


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


def _values(
    node: Container | Item, key: ConfigKey, seen: Counter[ConfigKey]
) -> Iterator[tuple[ConfigKey, Item]]:
    """Every value with its key, each after its own members. `seen` counts the tables of each list."""
    if isinstance(node, Container | Table | InlineTable):
        for name, item in (node if isinstance(node, Container) else node.value).body:
            if name is not None:
                yield from _values(item, (*key, name.key), seen)
    elif isinstance(node, AoT):
        for table in node.body:
            yield from _values(table, (*key, seen[key]), seen)
            seen[key] += 1
    elif isinstance(node, Array):
        for index in range(len(node)):
            yield from _values(node.item(index), (*key, index), seen)
    if not isinstance(node, Container | Table | AoT):
        yield key, node


def _find_spans(text: str, document: Container, items: list[Item]) -> list[tuple[int, int]]:
    """tomlkit keeps no positions, so this has it write the document with a tag on each side of every item."""
    for number, item in enumerate(items):
        tagged = f"\0{number}\0{item.as_string()}\0{number}\0"
        item.as_string = partial(str, tagged)  # type: ignore[method-assign]
    # White space is left out of the comparison, since tomlkit loses some after a date.
    parts = re.sub(r"\s", "", document.as_string()).split("\0")
    pieces, tags = parts[::2], parts[1::2]
    if "".join(pieces) != re.sub(r"\s", "", text):  # tomlkit has moved the tables of a list together
        raise ParseError(1, "another table stands between the [[tables]] of one list, which is not supported")
    offsets = [letter.start() for letter in re.finditer(r"\S", text)]
    edges: list[list[int]] = [[] for _ in items]
    for tag, at in zip(tags, accumulate(map(len, pieces)), strict=False):
        edges[int(tag)].append(at)
    return [(offsets[start], offsets[end - 1] + 1) for start, end in edges]
