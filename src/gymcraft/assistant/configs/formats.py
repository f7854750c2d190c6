"""The config formats, by file extension and by what the file holds."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from gymcraft.assistant.configs import (
    forge_format,
    json_format,
    line_yaml_format,
    loose_yaml_format,
    plain_format,
    properties_format,
    snbt_format,
    toml_format,
    yaml_format,
)
from gymcraft.assistant.configs.backups import original_name
from gymcraft.assistant.configs.entries import ConfigEntry, ParseError


class Format(NamedTuple):
    name: str
    entries: Callable[[str], list[ConfigEntry]]  # raises `ParseError`
    format_value: Callable[[Any, str, str], str]  # takes the value, the old value's source and the indent
    is_typed: bool = True  # else every value is a string
    has_typed_lists: bool = False


TOML = Format("TOML", toml_format.entries, toml_format.format_value)
JSON = Format("JSON", json_format.entries, json_format.format_value)
YAML = Format("YAML", yaml_format.entries, yaml_format.format_value)
LOOSE_YAML = Format("YAML", loose_yaml_format.entries, yaml_format.format_value)
LINE_YAML = Format("YAML", line_yaml_format.entries, line_yaml_format.format_value, has_typed_lists=True)
FORGE = Format("Forge .cfg", forge_format.entries, forge_format.format_value, has_typed_lists=True)
SNBT = Format("SNBT", snbt_format.entries, snbt_format.format_value, has_typed_lists=True)
PROPERTIES = Format(".properties", properties_format.entries, properties_format.format_value, is_typed=False)
PLAIN = Format("text", plain_format.entries, plain_format.format_value, is_typed=False)

FORMATS = {
    ".toml": TOML, ".json": JSON, ".json5": JSON, ".jsonc": JSON, ".yml": YAML, ".yaml": YAML,
    ".properties": PROPERTIES, ".cfg": PLAIN, ".ini": PLAIN, ".conf": PLAIN, ".snbt": SNBT, ".txt": PLAIN,
}  # fmt: skip


def format_of(name: str) -> Format | None:
    """A backup has the format of its file."""
    return FORMATS.get(_ending(name))


def parse_config(name: str, text: str) -> tuple[Format, list[ConfigEntry], ParseError | None]:
    """Reads the text in the first of its possible formats that fits, or else gives the last one's error."""
    *first, last = _possible_formats(name, text)
    for file_format in first:
        with suppress(ParseError):
            return file_format, file_format.entries(text), None
    try:
        return last, last.entries(text), None
    except ParseError as error:
        return YAML if last is LOOSE_YAML else last, [], error


def _possible_formats(name: str, text: str) -> list[Format]:
    if _ending(name) == ".cfg":
        if forge_format.is_forge(text):
            return [FORGE]
        return [JSON, PLAIN] if text.lstrip().startswith("{") else [PLAIN]
    if format_of(name) is not YAML:
        return [format_of(name) or PLAIN]
    is_of_a_mod = _ending(name) == ".yaml" and not name.startswith("plugins/")
    if is_of_a_mod and line_yaml_format.is_line_yaml(text):
        return [LINE_YAML, YAML, LOOSE_YAML]
    return [YAML, LOOSE_YAML]


def _ending(name: str) -> str:
    return PurePath(original_name(name).lower()).suffix
