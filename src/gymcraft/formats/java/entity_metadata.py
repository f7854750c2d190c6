"""Encodes entity metadata of protocol 767, by entity_metadata.json. Its names are minecraft-data's."""

import functools
import json
from pathlib import Path
from typing import Any, Literal

from gymcraft.formats.java.packets import Fields, Kind, encode_value, encode_varint

TABLE = Path(__file__).with_name("entity_metadata.json")

VALUE_TYPES = {
    "shared_flags": "byte",
    "air_supply": "int",
    "custom_name": "optional_component",
    "custom_name_visible": "boolean",
    "no_gravity": "boolean",
    "pose": "pose",
    "living_entity_flags": "byte",
    "health": "float",
    "sleeping_pos": "optional_block_pos",
    "mob_flags": "byte",
    "baby": "boolean",
    "swell_dir": "int",
    "is_powered": "boolean",
    "wool": "byte",
    "villager_data": "villager_data",
    "player_mode_customisation": "byte",
    "player_main_hand": "byte",
    "item": "item_stack",
    "fuse": "int",
    "flags": "byte",
}
_LAYOUTS: dict[str, Kind] = {
    "byte": "u8",
    "int": "varint",
    "float": "f32",
    "boolean": "bool",
    "pose": "varint",
    "optional_component": "?nbt",
    "optional_block_pos": "?position",
    "villager_data": {"type": "varint", "profession": "varint", "level": "varint"},
    "item_stack": "rest",
}
_END = b"\xff"


def indexes_of(entity_type: str) -> dict[str, int]:
    """The keys of `VALUE_TYPES` that this type has. A type from a data pack or a mod has none."""
    return _indexes().get(entity_type, {})


def encode_metadata(entity_type: str, values: Fields) -> bytes:
    indexes, data = indexes_of(entity_type), b""
    for key, value in values.items():
        kind = VALUE_TYPES[key]
        data += bytes([indexes[key]]) + encode_varint(id_of("value_type", kind))
        data += encode_value(_LAYOUTS[kind], value)
    return data + _END


def id_of(registry: Literal["value_type", "attribute", "particle"], name: str) -> int:
    return int(_table()["ids"][registry][name])


@functools.cache
def _indexes() -> dict[str, dict[str, int]]:
    return {f"minecraft:{name}": indexes for names, indexes in _table()["indexes"] for name in names.split()}


@functools.cache
def _table() -> Any:
    return json.loads(TABLE.read_bytes())
