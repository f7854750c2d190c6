"""The registries and tags that a client is sent, and the numbers by which packets refer to entries."""

import functools
from collections.abc import Iterable, Mapping

from gymcraft.formats import nbt
from gymcraft.formats.java import registries as table
from gymcraft.formats.java.packets import Fields
from gymcraft.rules import Rules, vanilla
from gymcraft.rules.ids import full_name
from gymcraft.sandbox._java.connection import DisconnectError
from gymcraft.world.state.level import Level

_HEADROOM = 4  # so that the wall around the world also stops a player who jumps from its top layer
_MAX_Y = 2032  # of a dimension, in both directions
_FLUID_TAGS = {"water": (1, 2), "lava": (3, 4)}  # flowing and still


def id_of(registry: str, name: str) -> int:
    return ids(registry)[full_name(name)]


@functools.cache
def ids(registry: str) -> Mapping[str, int]:
    """The number of each entry, by its full name."""
    return {full_name(name): number for number, name in enumerate(table.entry_names(registry))}


def dimension_range(level: Level) -> range:
    """The heights that a client keeps: those of the level, in whole sections."""
    bottom, top = level.corner[1], level.corner[1] + level.size[1] + _HEADROOM
    return range(bottom & ~15, top + 15 & ~15)


def configuration_packets(level: Level) -> list[tuple[str, Fields]]:
    """Entries go in full even to a client that has the game's own pack, since bots do not."""
    heights = dimension_range(level)
    if heights.start < -_MAX_Y or heights.stop > _MAX_Y:
        raise DisconnectError("The game cannot show a world that reaches beyond y = ±%s", _MAX_Y)
    entries = {registry: _entries(registry) for registry in table.registry_names()}
    fitted = {"min_y": heights.start, "height": len(heights), "logical_height": len(heights)}
    overworld = {"key": "minecraft:overworld", "value": table.entry("dimension_type", "overworld") | fitted}
    entries["dimension_type"] = [overworld, *entries["dimension_type"][1:]]
    return [
        *(("registry_data", {"id": full_name(name), "entries": each}) for name, each in entries.items()),
        ("tags", {"tags": tags_of(level.rules)}),
    ]


def tags_of(rules: Rules) -> list[Fields]:
    """With those of data packs, but without modded blocks."""
    known_blocks = len(vanilla().blocks)
    blocks = {tag: [each for each in held if each < known_blocks] for tag, held in rules.blocks.tags.items()}
    tags: dict[str, Mapping[str, Iterable[int]]] = {
        "block": blocks,
        "item": rules.items.tags,
        "entity_type": rules.entities.tags,
        "fluid": _FLUID_TAGS,
        **{registry: table.tags(registry) for registry in table.registry_names()},
    }
    return [
        {
            "tagType": full_name(registry),
            "tags": [{"tagName": full_name(tag), "entries": sorted(held)} for tag, held in own.items()],
        }
        for registry, own in tags.items()
        if own
    ]


@functools.cache
def _entries(registry: str) -> list[Fields]:
    return [
        {"key": full_name(name), "value": nbt.encode(table.entry(registry, name))}
        for name in table.entry_names(registry)
    ]
