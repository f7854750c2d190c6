"""Item stacks and the contents of chests, barrels and furnaces as NBT, for commands and world files."""

import contextlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gymcraft.formats import nbt, snbt
from gymcraft.formats.snbt import Byte, Short
from gymcraft.jit.structs import as_array
from gymcraft.rules import Rules
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.furnaces import COOK_TICKS
from gymcraft.world.blocks.set_block import CHEST_SLOTS, container_at
from gymcraft.world.inventory.menu_layouts import CHESTS
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import INPUT, MAX_CONTAINERS, NONE, Container, Stack
from gymcraft.world.tables.schema import BOX, CHEST, FURNACE, STORAGE

_DAMAGE = "minecraft:damage"
SPARE_CONTAINERS = 32  # left free when loading a file, for the agent, mobs and chests not yet opened

# Other versions' ids of blocks and items that 1.21.1 has too.
_RENAMED = {
    "minecraft:grass": "minecraft:short_grass",
    "minecraft:grass_path": "minecraft:dirt_path",
    "minecraft:scute": "minecraft:turtle_scute",
    "minecraft:iron_chain": "minecraft:chain",
}
_KEPT = ("CustomName", "Lock")  # of a container's other NBT


class StackData(NamedTuple):
    item: int
    amount: int
    damage: int
    components: str


class BlockData(NamedTuple):
    stacks: dict[int, StackData]  # by slot
    rest: str


def components_text(damage: int, components: str) -> str:
    """The SNBT of the components in which a stack differs from a new one, or nothing."""
    return snbt.dump({**snbt.parse(components or "{}"), _DAMAGE: damage}) if damage else components


def read_block_data(rules: Rules, text: str) -> BlockData:
    data = snbt.parse(text)
    stacks = {}
    for entry in _expect(data.pop("Items", []), list, "Items"):
        slot = _expect(_expect(entry, dict, "an entry of Items").get("Slot", 0), int, "Slot")
        stack = _read_stack(rules, entry)
        if 0 <= slot < CHEST_SLOTS and stack.item != 0 and stack.amount > 0:
            stacks[int(slot)] = stack
    return BlockData(stacks, snbt.dump(data) if data else "")


def store_block_data(level: Level, cell: Cell, data: BlockData) -> None:
    """As in the game, a block that keeps no data ignores it."""
    keeps_data = level.block_at(cell).name in (*CHESTS, "minecraft:barrel")
    index = container_at(level.world, *cell) if keeps_data else NONE
    if index != NONE:
        container = level.containers[index]
        container.data = level.side.number_of(data.rest)
        for slot, (item, amount, damage, components) in data.stacks.items():
            container.slots[slot] = Stack(item, amount, damage, level.side.number_of(components))


def _read_stack(rules: Rules, data: dict[str, Any]) -> StackData:
    item = rules.items[_expect(data.get("id"), str, "an item's id")]
    amount = min(_expect(data.get("count", 1), int, "count"), item.stack_size)
    given = _expect(data.get("components", {}), dict, "components")
    components = {key if ":" in key else f"minecraft:{key}": value for key, value in given.items()}
    damage = max(0, min(_expect(components.pop(_DAMAGE, 0), int, "damage"), item.durability))
    return StackData(item.id, amount, damage, snbt.dump(components) if components else "")


def _expect(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        names = {list: "a list", dict: "a compound", int: "a whole number", str: "a string"}
        raise BadInputError(f"{what} must be {names[kind]}")
    return value


def current_name(name: str) -> str:
    return _RENAMED.get(name, name)


def fill_containers(level: Level, entities: Mapping[Cell, dict[str, Any]]) -> tuple[list[str], int]:
    """Fills blocks that have no container yet. Returns the unknown items, and how many blocks got no room."""
    room = MAX_CONTAINERS - SPARE_CONTAINERS - int(as_array(level.containers)["used"].sum())
    unknown: set[str] = set()
    emptied = 0
    for cell, entity in entities.items():
        block = level.block_at(cell)
        items = [item for item in _get(entity, list, "Items") if isinstance(item, dict)]
        if level.tables.blocks[block.id].menu not in (BOX, CHEST) or not items:
            continue
        if room <= 0:
            emptied += 1
            continue
        room -= 1
        container = level.containers[container_at(level.world, *cell)]
        container.data = _text_index(level, {key: entity[key] for key in _KEPT if key in entity})
        for item in items:
            slot, name = _get(item, int, "Slot"), current_name(_get(item, str, "id"))
            if name not in level.rules.items:
                unknown.add(ascii(name[:80])[1:-1])
            elif 0 <= slot < container.size:
                container.slots[slot] = _stack(level, name, item)
        if container.kind != STORAGE:
            container.burn_ticks = min(max(_get(entity, int, "BurnTime", "lit_time_remaining"), 0), 0x7FFF)
            container.cook_ticks = min(
                max(_get(entity, int, "CookTime", "cooking_time_spent"), 0), COOK_TICKS
            )
            container.cooking = container.slots[INPUT].item
    return sorted(unknown), emptied


def _stack(level: Level, name: str, data: dict[str, Any]) -> Stack:
    """Of the `tag` that items had before 1.20.5, the damage, the potion and the name are kept."""
    item, old = level.rules.items[name], _get(data, dict, "tag")
    count = min(_get(data, int, "count", "Count") if data.keys() & {"count", "Count"} else 1, item.stack_size)
    if count <= 0 or item.id == 0:
        return Stack()
    components = dict(_get(data, dict, "components"))
    damage = _get(components, int, _DAMAGE) or _get(old, int, "Damage")
    components.pop(_DAMAGE, None)
    if potion := _get(old, str, "Potion"):
        components["minecraft:potion_contents"] = {"potion": potion}
    if title := _get(_get(old, dict, "display"), str, "Name"):
        components["minecraft:custom_name"] = title
    return Stack(item.id, count, min(max(damage, 0), item.durability), _text_index(level, components))


def _get(compound: dict[str, Any], kind: type, *keys: str) -> Any:
    """As in the game, an entry that is missing or has another type counts as empty."""
    return next((compound[key] for key in keys if isinstance(compound.get(key), kind)), kind())


def _text_index(level: Level, compound: dict[str, Any]) -> int:
    text = snbt.dump(compound)
    return level.side.number_of(text) if _parse_savable(text) else 0


def block_entities_of(level: Level) -> dict[Cell, dict[str, Any]]:
    """Of every block that holds items, without x, y and z."""
    by_block = np.isin(as_array(level.tables.blocks)["menu"], (BOX, CHEST))
    holds_items = by_block[as_array(level.tables.states)["block"]]
    columns = level.blocks.transpose(0, 2, 1)
    places = np.unravel_index(np.flatnonzero(holds_items[columns]), columns.shape)
    containers = {(c.x, c.y, c.z): c for c in level.block_containers()}
    entities = {}
    for x, z, y in np.transpose(places).tolist():
        cell = x + level.corner[0], y + level.corner[1], z + level.corner[2]
        held = _contents(level, containers[cell]) if cell in containers else {"Items": []}
        entities[cell] = {**held, "id": level.block_at(cell).name}
    return entities


def _contents(level: Level, container: Container) -> dict[str, Any]:
    entity = _parse_savable(level.side.texts[container.data])
    entity["Items"] = []
    for slot, stack in enumerate(container.slots[: container.size]):
        if stack.item:
            item = {"Slot": Byte(slot), "id": level.rules.items[stack.item].name, "count": stack.count}
            if components := _parse_savable(
                components_text(stack.damage, level.side.texts[stack.components])
            ):
                item["components"] = components
            entity["Items"].append(item)
    if container.kind != STORAGE:
        entity["BurnTime"], entity["CookTime"] = Short(container.burn_ticks), Short(container.cook_ticks)
        entity["CookTimeTotal"] = Short(COOK_TICKS // (1 if container.kind == FURNACE else 2))
    return entity


def _parse_savable(text: str) -> dict[str, Any]:
    """Empty if no file could hold it, so that one overlong name cannot keep a world from being saved."""
    with contextlib.suppress(BadInputError):
        compound: dict[str, Any] = snbt.parse(text or "{}")
        nbt.dumps({"block_entities": [{"Items": [{"components": compound}]}]})
        return compound
    return {}
