"""Item stacks and the contents of containers as NBT, for commands and world files."""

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
from gymcraft.util.types import Array
from gymcraft.world.blocks.containers import container_at
from gymcraft.world.blocks.furnaces import COOK_TICKS
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import containers_full
from gymcraft.world.state.records import INPUT, NONE, Container, Stack
from gymcraft.world.tables.blocks import container_type
from gymcraft.world.tables.schema import CHEST_SLOTS, FURNACE, STORAGE

_DAMAGE = "minecraft:damage"

# Other versions' ids of blocks and items that 1.21.1 has too.
_RENAMED = {
    "minecraft:grass": "minecraft:short_grass",
    "minecraft:grass_path": "minecraft:dirt_path",
    "minecraft:scute": "minecraft:turtle_scute",
    "minecraft:iron_chain": "minecraft:chain",
}
FURNACE_KEYS = ("BurnTime", "CookTime", "CookTimeTotal")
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
    block = level.tables.blocks[level.block_at(cell).id]
    if block.slots and block.container == STORAGE:
        container = block_container(level, cell)
        container.data = level.text_index(data.rest)
        for slot, (item, amount, damage, components) in data.stacks.items():
            if slot < container.size:
                container.slots[slot] = Stack(item, amount, damage, level.text_index(components))


def block_container(level: Level, cell: Cell) -> Container:
    """The container of a block that holds items. It is made on first use."""
    index = container_at(level.world, *cell)
    if index == NONE:
        raise containers_full(level.header)
    container: Container = level.containers[index]
    return container


def cells_in(cells: Array, corner: Cell, where: Array) -> Array:
    """Which rows of x, y and z are marked in `where`, a mask of the box that starts at `corner`."""
    offsets = cells - corner
    is_marked: Array = ((offsets >= 0) & (offsets < where.shape)).all(axis=1)
    is_marked[is_marked] = where[tuple(offsets[is_marked].T)]
    return is_marked


def cells_of_containers(rows: Array) -> Array:
    return np.stack([rows[axis] for axis in "xyz"], axis=1)


def containers_in(level: Level, corner: Cell, where: Array) -> Array:
    """The indexes of the containers in the marked cells of a box."""
    rows = level.container_rows()
    return np.flatnonzero(rows["in_block"] & cells_in(cells_of_containers(rows), corner, where))


def remove_containers(level: Level, corner: Cell, where: Array) -> None:
    """Their items are discarded."""
    rows = level.container_rows()
    rows[containers_in(level, corner, where)] = np.zeros((), rows.dtype)


def add_containers(level: Level, rows: Array, cells: Array) -> None:
    """Gives each cell a copy of its row, or of the only row. The cells must have no containers yet."""
    header, gaps = level.header, np.flatnonzero(~level.container_rows()["used"])[: len(cells)]
    start, end = header.container_count, header.container_count + len(cells) - len(gaps)
    if end > header.limits.containers:
        raise containers_full(header)
    header.container_count = end
    table, indexes = level.container_rows(), np.concatenate([gaps, np.arange(start, end)])
    table[indexes] = rows
    for axis, values in zip("xyz", cells.T, strict=True):
        table[axis][indexes] = values


def _read_stack(rules: Rules, data: dict[str, Any]) -> StackData:
    item = rules.items[_expect(data.get("id"), str, "an item's id")]
    amount = min(_expect(data.get("count", 1), int, "count"), item.stack_size)
    given = _expect(data.get("components", {}), dict, "components")
    components = {_component_name(key): value for key, value in given.items()}
    damage = max(0, min(_expect(components.pop(_DAMAGE, 0), int, "damage"), item.durability))
    return StackData(item.id, amount, damage, snbt.dump(components) if components else "")


def _component_name(key: str) -> str:
    """A leading ! marks a component that is removed."""
    name = key.removeprefix("!")
    return key if ":" in key else f"{key.removesuffix(name)}minecraft:{name}"


def _expect(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        names = {list: "a list", dict: "a compound", int: "a whole number", str: "a string"}
        raise BadInputError(f"{what} must be {names[kind]}")
    return value


def current_name(name: str) -> str:
    return _RENAMED.get(name, name)


def fill_containers(level: Level, entities: Mapping[Cell, dict[str, Any]]) -> list[str]:
    """Fills blocks that have no container yet. Returns the unknown items."""
    unknown: set[str] = set()
    for cell, entity in entities.items():
        items = _get(entity, list, "Items")
        if not (level.tables.blocks[level.block_at(cell).id].slots and items):
            continue
        container = block_container(level, cell)
        container.data = _text_index(level, {key: entity[key] for key in _KEPT if key in entity})
        unknown |= store_items(level, container, items)
        if container.kind != STORAGE:
            store_furnace_times(container, entity)
    return sorted(unknown)


def store_furnace_times(furnace: Container, data: dict[str, Any]) -> None:
    """Call it after the items are in."""
    furnace.burn_ticks = min(max(_get(data, int, "BurnTime", "lit_time_remaining"), 0), 0x7FFF)
    furnace.cook_ticks = min(max(_get(data, int, "CookTime", "cooking_time_spent"), 0), COOK_TICKS)
    furnace.cooking = furnace.slots[INPUT].item


def furnace_times(furnace: Container) -> dict[str, Any]:
    total = COOK_TICKS // (1 if furnace.kind == FURNACE else 2)
    return dict(zip(FURNACE_KEYS, map(Short, (furnace.burn_ticks, furnace.cook_ticks, total)), strict=True))


def store_items(level: Level, container: Container, items: list[Any]) -> set[str]:
    """Puts the NBT list `Items` into a container. Returns the unknown items."""
    unknown = set()
    for item in (each for each in items if isinstance(each, dict)):
        slot, name = _get(item, int, "Slot"), current_name(_get(item, str, "id"))
        if name not in level.rules.items:
            unknown.add(ascii(name[:80])[1:-1])
        elif 0 <= slot < container.size:
            container.slots[slot] = _stack(level, name, item)
    return unknown


def _stack(level: Level, name: str, data: dict[str, Any]) -> Stack:
    """Of the `tag` that items had before 1.20.5, the damage, the potion and the name are kept."""
    item, old = level.rules.items[name], _get(data, dict, "tag")
    count = min(_get(data, int, "count", "Count") if data.keys() & {"count", "Count"} else 1, item.stack_size)
    if count <= 0 or item.id == 0:
        return Stack()
    components = {_component_name(key): value for key, value in _get(data, dict, "components").items()}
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
    text = snbt.dump(compound) if compound else ""
    return level.text_index(text) if _parse_savable(text) else 0


def container_blocks(level: Level) -> dict[Cell, Container | None]:
    """Every block that holds items, with its container if it has one yet."""
    by_block = as_array(level.tables.blocks)["slots"] > 0
    holds_items = by_block[as_array(level.tables.states)["block"]]
    columns = level.blocks.transpose(0, 2, 1)
    x, z, y = np.unravel_index(np.flatnonzero(holds_items[columns]), columns.shape)
    containers = {(c.x, c.y, c.z): c for c in level.block_containers()}
    cells = map(tuple, (np.transpose((x, y, z)) + level.corner).tolist())
    return {cell: containers.get(cell) for cell in cells}


def block_entities_of(
    level: Level, blocks: Mapping[Cell, Container | None] | None = None
) -> dict[Cell, dict[str, Any]]:
    """Of some of the `container_blocks`, or of all, without x, y and z."""
    entities = {}
    for cell, container in (container_blocks(level) if blocks is None else blocks).items():
        held = container_data(level, container) if container else {"Items": []}
        entities[cell] = {**held, "id": f"minecraft:{container_type(level.block_at(cell).name)}"}
    return entities


def container_data(level: Level, container: Container) -> dict[str, Any]:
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
        entity |= furnace_times(container)
    return entity


def _parse_savable(text: str) -> dict[str, Any]:
    """Empty if no file could hold it, so that one overlong name cannot keep a world from being saved."""
    if not text:
        return {}
    with contextlib.suppress(BadInputError):
        compound: dict[str, Any] = snbt.parse(text)
        nbt.dumps({"block_entities": [{"Items": [{"components": compound}]}]})
        return compound
    return {}
