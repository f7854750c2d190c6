"""What a data pack looks like in each version: its pack.mcmeta, its folders, and a short example."""

import json
from typing import Any

from gymcraft.remote.dialect import Dialect, renamed_folders

OWN_PACK = "gymcraft"
TOAST_PACK = "gymcraft-toast"
SIGNATURE = "Written by GymCraft's assistant"  # in the description of each pack that it made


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
