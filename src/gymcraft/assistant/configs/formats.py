"""The config formats, by file extension."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any, NamedTuple

from gymcraft.assistant.configs import json_format, plain_format, properties_format, toml_format, yaml_format
from gymcraft.assistant.configs.backups import original_name
from gymcraft.assistant.configs.entries import ConfigEntry


class Format(NamedTuple):
    name: str
    entries: Callable[[str], list[ConfigEntry]]  # raises `ParseError`
    format_value: Callable[[Any, str, str], str]  # takes the value, the old value's source and the indent
    is_typed: bool = True  # else every value is a string


TOML = Format("TOML", toml_format.entries, toml_format.format_value)
JSON = Format("JSON", json_format.entries, json_format.format_value)
YAML = Format("YAML", yaml_format.entries, yaml_format.format_value)
PROPERTIES = Format(".properties", properties_format.entries, properties_format.format_value, is_typed=False)
PLAIN = Format("text", plain_format.entries, plain_format.format_value, is_typed=False)

FORMATS = {
    ".toml": TOML, ".json": JSON, ".json5": JSON, ".jsonc": JSON, ".yml": YAML, ".yaml": YAML,
    ".properties": PROPERTIES, ".cfg": PLAIN, ".ini": PLAIN, ".conf": PLAIN, ".snbt": PLAIN, ".txt": PLAIN,
}  # fmt: skip


def format_of(name: str) -> Format | None:
    """A backup has the format of its file."""
    return FORMATS.get(PurePath(original_name(name).lower()).suffix)
