"""A data pack in each version: its folders, when the game reads each file, and a short example."""

import json
import re
from typing import Any, NamedTuple

from gymcraft.remote.dialect import Dialect, renamed_folders

_PATH = re.compile(r"(?:[^/]+/)??data/([^/]+)/((?:tags/)?(?:worldgen/)?[^/]+)/(.+)\.\w+")

OWN_PACK = "gymcraft"
TOAST_PACK = "gymcraft-toast"
SIGNATURE = "Written by GymCraft's assistant"  # in the description of each pack that it made


class PackEntry(NamedTuple):
    namespace: str
    kind: str  # its folder in the singular, such as function or tags/item
    name: str

    @property
    def id(self) -> str:
        return f"{self.namespace}:{self.name}"

    @property
    def is_tag(self) -> bool:
        return self.kind.startswith("tags/")


def entry_at(path: str) -> PackEntry:
    """All fields are empty for a file that is not data, such as pack.mcmeta."""
    if not (found := _PATH.fullmatch(path)):
        return PackEntry("", "", "")
    singular = found[2].removesuffix("s")
    return PackEntry(found[1], singular if singular in renamed_folders() else found[2], found[3])


def is_reloadable(dialect: Dialect, path: str) -> bool:
    """False for every kind that is not known to reload, such as a mod's."""
    kind = entry_at(path).kind.partition("/")[0]
    return not kind or kind in dialect.reloadable_kinds


def can_stop_start(dialect: Dialect, path: str) -> bool:
    """Whether a mistake in the file may keep the server from starting."""
    entry = entry_at(path)
    if entry.kind in ("", "function", "tags/function", "structure"):
        return False
    if entry.is_tag and entry.namespace == "minecraft":  # enchantments and world generation need these
        return True
    return dialect.reloads_registries or not is_reloadable(dialect, path)


def folder_for(dialect: Dialect, kind: str) -> str:
    """The version's name for `function` or `tags/item`, given in the singular or the plural."""
    singular = kind.removesuffix("s")
    if singular not in renamed_folders():
        return kind
    return singular if dialect.singular_folders else singular + "s"


def mcmeta_for(dialect: Dialect, description: str = SIGNATURE) -> str:
    formats: dict[str, Any] = {"pack_format": dialect.pack_format[0]}
    if dialect.format_range:
        formats = {"min_format": dialect.pack_format, "max_format": dialect.pack_format[0]}
    return json.dumps({"pack": {"description": description, **formats}}, ensure_ascii=False) + "\n"


def example_for(dialect: Dialect) -> dict[str, str]:
    """The files, by path, that call lightning when a player hits a zombie with a stick."""
    stick = "minecraft:stick" if dialect.item_components else ["minecraft:stick"]
    conditions = {
        "player": _entity_test(dialect, {"equipment": {"mainhand": {"items": stick}}}),
        "entity": _entity_test(dialect, {dialect.entity_type_key: "minecraft:zombie"}),
    }
    advancement = {
        "criteria": {"hit": {"trigger": "minecraft:player_hurt_entity", "conditions": conditions}},
        "rewards": {"function": "wand:strike"},
    }
    return {
        f"data/wand/{folder_for(dialect, 'advancement')}/hit.json": json.dumps(advancement) + "\n",
        f"data/wand/{folder_for(dialect, 'function')}/strike.mcfunction": (
            "advancement revoke @s only wand:hit\n"
            "execute at @e[type=minecraft:zombie,sort=nearest,limit=1] run summon minecraft:lightning_bolt\n"
        ),
    }


def _entity_test(dialect: Dialect, predicate: dict[str, Any]) -> dict[str, Any]:
    if dialect.short_entity_tests:
        return predicate
    return {dialect.predicate_key: "minecraft:entity_properties", "entity": "this", "predicate": predicate}
