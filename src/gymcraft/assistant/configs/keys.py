"""Finds the key that a model's name refers to, and works out the smallest edit that sets it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gymcraft.assistant.configs import properties_format
from gymcraft.assistant.configs.conversion import convert_value, parse_value
from gymcraft.assistant.configs.entries import (
    ConfigEntry,
    ConfigKey,
    ParseError,
    effective_entries,
    format_key,
    scalar_values,
)
from gymcraft.assistant.configs.formats import PROPERTIES, SNBT, Format
from gymcraft.util.errors import BadInputError, unknown


class ConfigEdit(NamedTuple):
    key: ConfigKey
    value: Any
    start: int
    end: int
    source: str  # replaces the text from start to end


def keys_named(entries: Sequence[ConfigEntry], name: str) -> list[ConfigKey]:
    """The keys that match best: exactly, or else ignoring quotes, ignoring case, or by their last parts."""
    entries = effective_entries(entries)
    keys = dict.fromkeys(each.key[:size] for each in entries for size in range(1, len(each.key) + 1))
    wanted = re.sub(r"""["']""", "", re.sub(r"\[([^\]]*)\]", r".\1", name.strip())).removeprefix(".")
    dotted = {key: ".".join(map(str, key)) for key in keys}
    if quoted := [key for key in keys if name in (format_key(key), f'"{key[0]}"' if len(key) == 1 else None)]:
        return quoted
    return (
        [key for key in keys if dotted[key] == wanted]
        or [key for key in keys if dotted[key].lower() == wanted.lower()]
        or [key for key in keys if len(key) > 1 and dotted[key].lower().endswith("." + wanted.lower())]
    )


def find_key(entries: Sequence[ConfigEntry], name: str) -> ConfigKey:
    if not (keys := keys_named(entries, name)):
        raise unknown("key", name, {format_key(each.key) for each in entries if each.key})
    if len(keys) > 1:
        names = (format_key(key) if len(key) > 1 else f'"{key[0]}"' for key in keys[:5])
        raise BadInputError(f"{name!r} fits {len(keys)} keys; choose one of {', '.join(names)}")
    return keys[0]


def edit_for(file_format: Format, text: str, name: str, given: str) -> ConfigEdit:
    """Raises unless the edited text has that value at that key, and every other value as before."""
    entries = effective_entries(file_format.entries(text))
    if file_format is PROPERTIES and not keys_named(entries, name):
        line = properties_format.new_line(name.strip(), given)
        if text and not text.endswith("\n"):
            line = "\n" + line
        edit = ConfigEdit((name.strip(),), given, len(text), len(text), line)
    else:
        edit = _append_edit(file_format, text, entries, name, given) or _replace_edit(
            file_format, text, entries, name, given
        )
    return checked_edit(file_format, text, entries, edit)


def checked_edit(
    file_format: Format, text: str, entries: Sequence[ConfigEntry], edit: ConfigEdit
) -> ConfigEdit:
    before = scalar_values(effective_entries(entries))
    wanted = {key: value for key, value in before.items() if key[: len(edit.key)] != edit.key[: len(key)]}
    if edit.key in before:  # in Forge's files, a category may have the name of a value
        wanted = {key: value for key, value in before.items() if key != edit.key}
    with suppress(ParseError):
        after = effective_entries(file_format.entries(text[: edit.start] + edit.source + text[edit.end :]))
        if scalar_values(after) == wanted | dict(_flatten(edit.key, edit.value)):
            return edit
    cause = "it may be a YAML alias" if file_format.name == "YAML" else "it would be read as something else"
    raise BadInputError(
        f"{format_key(edit.key)} cannot be set to that alone ({cause}); give the file's content"
    )


def _replace_edit(
    file_format: Format, text: str, entries: Sequence[ConfigEntry], name: str, given: str
) -> ConfigEdit:
    key = find_key(entries, name)
    old = next((each for each in entries if each.key == key), None)
    if not old or isinstance(old.value, dict):
        raise BadInputError(f"{format_key(key)} is a table; set one of its keys")
    value = convert_value(file_format, entries, old, given)
    indent = re.sub(r"\S.*", "", _line_before(text, old.start))
    return ConfigEdit(
        key, value, old.start, old.end, file_format.format_value(value, text[old.start : old.end], indent)
    )


def _append_edit(
    file_format: Format, text: str, entries: Sequence[ConfigEntry], name: str, given: str
) -> ConfigEdit | None:
    """For `list[+]`, or the index after the last."""
    if not (found := re.fullmatch(r"(.+)\[(\+|[0-9]{1,9})\]", name.strip())):
        return None
    key = find_key(entries, found[1])
    items = [each for each in entries if each.key and each.key[:-1] == key]
    whole = next((each for each in entries if each.key == key and each.value == []), None)
    if not whole or found[2] not in ("+", str(len(items))):
        return None
    if not items and file_format.has_typed_lists and not re.search("#|//", text[whole.start : whole.end]):
        is_text = whole.item_type is str or isinstance(parse_value(given), str)
        item = json.dumps(given) if is_text and not given.startswith('"') else given
        return _replace_edit(file_format, text, entries, found[1], f"[{item}]")
    if not items:
        value = parse_value(given)
        return ConfigEdit(
            (*key, 0), value, whole.end - 1, whole.end - 1, file_format.format_value(value, '""', "")
        )
    last = items[-1]
    value = convert_value(file_format, entries, last, given)
    source = file_format.format_value(value, text[last.start : last.end] if last.is_single else "[]", "")
    before, rest = _line_before(text, last.start), text[last.end :].partition("\n")[0]
    key, line_end = (*key, len(items)), last.end + len(rest)
    if text[whole.start] != "[":  # YAML's dashes, or Forge's lines
        return ConfigEdit(key, value, line_end, line_end, f"\n{before}{source}")
    if before.strip() or whole.end <= line_end:
        return ConfigEdit(key, value, last.end, last.end, f", {source}")
    if rest.lstrip().startswith(","):
        return ConfigEdit(key, value, line_end, line_end, f"\n{before}{source},")
    if file_format is SNBT:
        return ConfigEdit(key, value, line_end, line_end, f"\n{before}{source}")
    return ConfigEdit(key, value, last.end, line_end, f",{rest}\n{before}{source}")


def _flatten(key: ConfigKey, value: Any) -> Iterator[tuple[ConfigKey, str]]:
    if isinstance(value, list | dict):
        for part, member in enumerate(value) if isinstance(value, list) else value.items():
            yield from _flatten((*key, part), member)
    else:
        yield key, repr(value)


def _line_before(text: str, at: int) -> str:
    return text[text.rfind("\n", 0, at) + 1 : at]
