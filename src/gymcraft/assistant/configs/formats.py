"""Every format, by its files' endings."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any, NamedTuple

from gymcraft.assistant.configs import json_format, plain_format, properties_format, toml_format, yaml_format
from gymcraft.assistant.configs.backups import original_name
from gymcraft.assistant.configs.entries import ConfigEntry


class Format(NamedTuple):
    name: str
    entries: Callable[[str], list[ConfigEntry]]  # raises `ParseError`
    spell: Callable[[Any, str, str], str]  # a value, in the style of the old one and of its line's indent
    is_typed: bool = True  # else every value is a text


TOML = Format("TOML", toml_format.entries, toml_format.spell)
JSON = Format("JSON", json_format.entries, json_format.spell)
YAML = Format("YAML", yaml_format.entries, yaml_format.spell)
PROPERTIES = Format(".properties", properties_format.entries, properties_format.spell, is_typed=False)
PLAIN = Format("text", plain_format.entries, plain_format.spell, is_typed=False)

FORMATS = {
    ".toml": TOML, ".json": JSON, ".json5": JSON, ".jsonc": JSON, ".yml": YAML, ".yaml": YAML,
    ".properties": PROPERTIES, ".cfg": PLAIN, ".ini": PLAIN, ".conf": PLAIN, ".snbt": PLAIN, ".txt": PLAIN,
}  # fmt: skip


def format_of(name: str) -> Format | None:
    """A backup has the format of its file."""
    return FORMATS.get(PurePath(original_name(name).lower()).suffix)
