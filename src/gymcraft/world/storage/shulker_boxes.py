"""Moves a shulker box's contents between its container and the components of its item.

Kernels cannot read or write NBT. So a broken box's item owns the container, a placed box's container holds
the item's components, and `Header.shulker_boxes_changed` asks Python to finish both.
"""

from typing import Any

import numpy as np

from gymcraft.formats import snbt
from gymcraft.jit.structs import clear
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.state.records import NONE, Container, Entity
from gymcraft.world.storage.block_entities import container_data, store_items

_CONTENTS = "minecraft:container"
_COMPONENTS = {"CustomName": "minecraft:custom_name", "Lock": "minecraft:lock"}  # by the block's NBT key
_RETRY_TICKS = 10


def update_shulker_boxes(level: Level) -> None:
    """If the world has no room for another text, the boxes stay as they are until it has."""
    entities, containers = level.entity_rows(), level.container_rows()
    is_unpacked = (entities["stack"]["item"] != 0) & (entities["inventory"] != NONE)
    items = [level.entities[index] for index in np.flatnonzero(is_unpacked).tolist()]
    try:
        while items:
            _pack(level, items[-1])
            items.pop()
        for index in np.flatnonzero(containers["packed"]).tolist():
            _unpack(level, level.containers[index])
    except WorldFullError:
        for item in items:
            item.pickup_delay = _RETRY_TICKS
    else:
        level.header.shulker_boxes_changed = False


def item_components(level: Level, container: Container) -> dict[str, Any]:
    """The contents, name and lock that a box's item carries."""
    data = container_data(level, container)
    components = {name: data[key] for key, name in _COMPONENTS.items() if key in data}
    if data["Items"]:
        components[_CONTENTS] = [{"slot": int(each.pop("Slot")), "item": each} for each in data["Items"]]
    return components


def _pack(level: Level, item: Entity) -> None:
    container = level.inventory_of(item)
    components = item_components(level, container)
    item.stack.components = level.text_index(snbt.dump(components) if components else "")
    clear(container)
    item.inventory = NONE


def _unpack(level: Level, container: Container) -> None:
    components = snbt.parse(level.side.texts[container.data])
    data = {key: components[name] for key, name in _COMPONENTS.items() if name in components}
    try:
        store_items(level, container, _items_in(components.get(_CONTENTS)))
        container.data = level.text_index(snbt.dump(data) if data else "")
    except WorldFullError:
        clear(container.slots)
        raise
    container.packed = False


def _items_in(contents: Any) -> list[dict[str, Any]]:
    entries = contents if isinstance(contents, list) else []
    return [
        {**each["item"], "Slot": each.get("slot")}
        for each in entries
        if isinstance(each, dict) and isinstance(each.get("item"), dict)
    ]
