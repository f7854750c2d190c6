"""The registries that a server sends to its clients: entries from minecraft-data, and their tags by rule."""

import json
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from gymcraft.formats import snbt
from gymcraft.rules.ids import short

from .source import Row, Source

# Those that other entries refer to, and those that a client reads for tooltips and the creative menu.
TAGS = {
    "worldgen/biome": {"is_badlands": "*badlands", "is_jungle": "*jungle", "is_savanna": "*savanna*"},
    "damage_type": {
        "burn_from_stepping": "campfire hot_floor",
        "bypasses_invulnerability": "generic_kill out_of_world",
        "is_explosion": "*explosion bad_respawn_point fireworks",
        "is_fall": "fall stalagmite",
        "is_fire": "*fire *fireball hot_floor lava",
        "is_projectile": "*fireball arrow mob_projectile thrown trident wind_charge wither_skull",
    },
    "enchantment": {
        "curse": "*_curse",
        "exclusive_set/armor": "*protection",
        "exclusive_set/boots": "depth_strider frost_walker",
        "exclusive_set/bow": "infinity mending",
        "exclusive_set/crossbow": "multishot piercing",
        "exclusive_set/damage": "bane_of_arthropods breach density impaling sharpness smite",
        "exclusive_set/mining": "fortune silk_touch",
        "exclusive_set/riptide": "channeling loyalty",
    },
}

_NUMBERS: dict[str, Any] = {
    "byte": snbt.Byte,
    "int": int,
    "float": lambda value: snbt.Float(str(np.float32(value))),
    "double": float,
    "long": lambda halves: snbt.Long(halves[0] << 32 | halves[1] % 2**32),
    "intArray": snbt.IntArray,
}


def encode(data: Source) -> bytes:
    table = {}
    for name, registry in data.login_packet["dimensionCodec"].items():
        entries = {short(each["key"]): snbt.dump(_value(each["value"])) for each in registry["entries"]}
        tags = {
            tag: " ".join(key for key in entries if any(fnmatchcase(key, each) for each in patterns.split()))
            for tag, patterns in TAGS.get(short(name), {}).items()
        }
        table[short(name)] = {"entries": entries, "tags": tags}
    return (json.dumps(table, indent=0) + "\n").encode("ascii")


def _value(tag: Row) -> Any:
    """Converts NBT from minecraft-data's form, in which each value stands beside the name of its type."""
    kind, value = tag["type"], tag["value"]
    if kind == "compound":
        return {key: _value(each) for key, each in sorted(value.items())}
    if kind == "list":
        return [_value({"type": value["type"], "value": each}) for each in value["value"]]
    return value if kind == "string" else _NUMBERS[kind](value)
