"""What chests, barrels and furnaces hold, as the block entities of world files."""

import contextlib
from typing import Any

import numpy as np

from gymcraft._errors import BadInputError
from gymcraft.formats import nbt, snbt
from gymcraft.formats.snbt import Byte, Short
from gymcraft.world.level import Cell, Level
from gymcraft.world.life.furnaces import COOK_TICKS
from gymcraft.world.nbt import components_text
from gymcraft.world.records import as_array
from gymcraft.world.state import Container
from gymcraft.world.tables import BOX, CHEST, FURNACE, STORAGE


def block_entities_of(level: Level) -> dict[Cell, dict[str, Any]]:
    """Of every block that holds items, without x, y and z."""
    by_block = np.isin(as_array(level.tables.blocks)["menu"], (BOX, CHEST))
    holds_items = by_block[as_array(level.tables.states)["block"]]
    columns = level.blocks.transpose(0, 2, 1)
    places = np.unravel_index(np.flatnonzero(holds_items[columns]), columns.shape)
    containers = {(c.x, c.y, c.z): c for c in level.containers[: level.header.container_count] if c.in_block}
    entities = {}
    for x, z, y in np.transpose(places).tolist():
        cell = x + level.corner[0], y + level.corner[1], z + level.corner[2]
        held = _contents(level, containers[cell]) if cell in containers else {"Items": []}
        entities[cell] = {**held, "id": level.rules.block_of(level.state_at(cell)).name}
    return entities


def _contents(level: Level, container: Container) -> dict[str, Any]:
    entity = _compound(level.side.texts[container.data])
    entity["Items"] = []
    for slot, stack in enumerate(container.slots[: container.size]):
        if stack.item:
            item = {"Slot": Byte(slot), "id": level.rules.items[stack.item].name, "count": stack.count}
            if components := _compound(components_text(stack.damage, level.side.texts[stack.components])):
                item["components"] = components
            entity["Items"].append(item)
    if container.kind != STORAGE:
        entity["BurnTime"], entity["CookTime"] = Short(container.burn_ticks), Short(container.cook_ticks)
        entity["CookTimeTotal"] = Short(COOK_TICKS // (1 if container.kind == FURNACE else 2))
    return entity


def _compound(text: str) -> dict[str, Any]:
    """Empty if no file could hold it, so that one overlong name cannot keep a world from being saved."""
    with contextlib.suppress(BadInputError):
        compound: dict[str, Any] = snbt.parse(text or "{}")
        nbt.dumps({"block_entities": [{"Items": [{"components": compound}]}]})
        return compound
    return {}
