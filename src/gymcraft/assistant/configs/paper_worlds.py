"""Paper's settings for one world, which override the defaults and start out empty."""

import re
from collections.abc import Iterator
from contextlib import suppress

from gymcraft.assistant.configs.backups import is_backup
from gymcraft.assistant.configs.config import Config, ConfigPath, find_config, is_world_config, world_configs
from gymcraft.assistant.configs.conversion import convert_value
from gymcraft.assistant.configs.entries import ConfigKey, effective_entries, format_key
from gymcraft.assistant.configs.keys import ConfigEdit, checked_edit, find_key, keys_named
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.util.errors import BadInputError, GymCraftError

DEFAULTS = "config/paper-world-defaults.yml"


def defaults_for(folder: GameFolder, config: Config, name: str) -> Config | None:
    """The defaults, if this is a world's file which leaves that key to them."""
    if not is_world_config(config.name) or is_backup(config.name) or config.problem:
        return None
    with suppress(GymCraftError):
        defaults = Config(find_config(folder, DEFAULTS))
        if not keys_named(config.entries, name) and keys_named(defaults.entries, name):
            return defaults
    return None


def override_edit(config: Config, defaults: Config, name: str, given: str) -> ConfigEdit:
    """Adds a key of the defaults to a world's file, at the end of the deepest table that it has already."""
    key, text = find_key(defaults.entries, name), config.text
    default = next(each for each in effective_entries(defaults.entries) if each.key == key)
    if isinstance(default.value, dict) or not all(isinstance(part, str) for part in key):
        raise BadInputError(f"{config.name} lacks {format_key(key)}; set one value, or a whole list")
    value = convert_value(defaults.format, defaults.entries, default, given)
    tables = [each for each in effective_entries(config.entries) if each.key == key[: len(each.key)]]
    table = max(tables, key=lambda each: len(each.key), default=None)
    at, indent, depth = len(text.rstrip("\n")), 0, len(table.key) if table else 0
    if table and table.key:
        at = table.end + len(text[table.end :].partition("\n")[0])
        line = text[text.rfind("\n", 0, table.start) + 1 : table.start]
        indent = len(line) - len(line.lstrip()) + (2 if line.strip() else 0)
    names = (config.format.format_value(part, "plain", "") for part in key[depth:])
    source = "".join(f"\n{' ' * (indent + 2 * level)}{part}:" for level, part in enumerate(names))
    source += " " + config.format.format_value(value, "[]", "")
    if table and (empty := re.fullmatch(r"\{ *\}", text[table.start : table.end])):
        edit = ConfigEdit(key, value, table.start, at, text[table.start + empty.end() : at] + source)
    else:
        edit = ConfigEdit(key, value, at, at, source if at else source[1:])
    return checked_edit(config.format, text, config.entries, edit)


def override_notes(folder: GameFolder, config: Config, name: str) -> list[str]:
    """For a key of the defaults, says in which worlds it does not count."""
    if config.name.lower() != DEFAULTS or len(keys := keys_named(config.entries, name)) != 1:
        return []
    names = ", ".join(each.name for each in _overriding(folder, keys[0]))
    return [f"These override it for their worlds: {names}."] if names else []


def _overriding(folder: GameFolder, key: ConfigKey) -> Iterator[ConfigPath]:
    for place in world_configs(folder):
        with suppress(GymCraftError, OSError):
            if any(each.key == key for each in Config(place).entries):
                yield place
