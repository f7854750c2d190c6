"""The .yaml of mods such as GregTech, which use the Configuration library.

It only looks like YAML. A value is the rest of its line, so quotes and `#` are part of it.
"""

import re
from typing import Any

from gymcraft.assistant.configs import yaml_format
from gymcraft.assistant.configs.entries import ConfigEntry
from gymcraft.util.errors import BadInputError

_SETTING = re.compile(r"^(?:  )*+\w++: (\S.*)(\n[ \t]*+\S)?", re.MULTILINE)
_MISREAD_AS_YAML = re.compile(r"#\w+$|[-*]$|[%@]")


def is_line_yaml(text: str) -> bool:
    """The library quotes nothing, and leaves a line empty after each value. One value must prove it."""
    settings = _SETTING.findall(text)
    if any(next_line or value[0] in "\"'[{" or " # " in value for value, next_line in settings):
        return False
    return any(_MISREAD_AS_YAML.match(value) for value, _ in settings)


def entries(text: str) -> list[ConfigEntry]:
    found = yaml_format.entries(text, lambda rest, _: rest)
    return [
        each._replace(value=scalar(each.value), lacks_quotes=False) if each.is_single else each
        for each in found
    ]


def scalar(source: str | None) -> Any:
    """A key with nothing after it is an empty list."""
    if source is None:
        return []
    value = yaml_format.plain_scalar(source)
    return value if type(value) in (int, float) or source in ("true", "false") else source


def format_value(value: Any, old: str, indent: str) -> str:
    if isinstance(value, list):
        items = [f"- {format_value(each, 'item', '')}" for each in value]
        return f"\n{indent}".join(items) if old else "".join(f"\n{indent}  {item}" for item in items)
    source = str(value).lower() if isinstance(value, bool) else str(value)
    if not source.strip() or not source.isprintable():
        raise BadInputError("a value in this file is one line, and cannot be empty")
    return source
