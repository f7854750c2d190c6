"""What a data pack looks like in each version: its pack.mcmeta, its folders, and a short example."""

import json
from typing import Any

from gymcraft.minecraft.dialect import Dialect

OWN_PACK = "gymcraft"
SIGNATURE = "Written by GymCraft's assistant"  # in the description of each pack that it made

# The folders that had an s before 1.21. Others, such as damage_type and tags/worldgen, never had one.
RENAMED_FOLDERS = (
    "advancement", "function", "item_modifier", "loot_table", "predicate", "recipe", "structure",
    "tags/block", "tags/entity_type", "tags/fluid", "tags/function", "tags/game_event", "tags/item",
)  # fmt: skip

_ENTITY_TYPE_SINCE = (102, 0)  # the pack format, in 26.2, that renamed an entity predicate's `type`


def folder_for(dialect: Dialect, kind: str) -> str:
    """The version's name for `function` or `tags/item`, given in the singular or the plural."""
    singular = kind.removesuffix("s")
    if singular not in RENAMED_FOLDERS:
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
    type_key = "entity_type" if dialect.pack_format >= _ENTITY_TYPE_SINCE else "type"
    conditions = {
        "player": _entity_test(dialect, {"equipment": {"mainhand": {"items": stick}}}),
        "entity": _entity_test(dialect, {type_key: "minecraft:zombie"}),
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
    if dialect.predicate_key == "condition":
        return predicate
    # The version that renamed `condition` also took the short form away.
    return {dialect.predicate_key: "minecraft:entity_properties", "entity": "this", "predicate": predicate}
