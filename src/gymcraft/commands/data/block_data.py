"""The NBT of block entities. Containers are simulated; the others only keep their data."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from gymcraft.commands.arguments import items as stacks
from gymcraft.commands.data.nbt_values import elements_of, to_text
from gymcraft.commands.errors import UnsupportedError
from gymcraft.formats import nbt, snbt
from gymcraft.jit.structs import as_array, clear
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.containers import container_at, find_container
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import NONE
from gymcraft.world.tables.blocks import CONTAINER_SLOTS

_KIND_BY_SUFFIX = {
    "hanging_sign": "hanging_sign",
    "sign": "sign",
    "banner": "banner",
    "bed": "bed",
    "skull": "skull",
    "head": "skull",
    "bee_nest": "beehive",
    "spawner": "mob_spawner",
    "trial_spawner": "trial_spawner",
}
_KINDS_NAMED_AS_SUFFIX = """
shulker_box command_block campfire ender_chest beacon beehive bell chiseled_bookshelf comparator conduit
daylight_detector decorated_pot enchanting_table jukebox lectern jigsaw structure_block vault sculk_sensor
"""
_KIND_BY_SUFFIX |= {name: name for name in (*_KINDS_NAMED_AS_SUFFIX.split(), *CONTAINER_SLOTS)}
_SUFFIX = re.compile(rf"minecraft:(?!piston_head)(?:\w+?_)??({'|'.join(_KIND_BY_SUFFIX)})")
_OWN_KEYS = ("id", "x", "y", "z")
# Container keys in a file that the engine either stores itself or does not support.
_ENGINE_KEYS = ("Items", "BurnTime", "CookTime", "CookTimeTotal", "LootTable", "LootTableSeed", "keepPacked")


def kind_at(level: Level, cell: Cell) -> str:
    """The type of the block entity, if there is one."""
    found = _SUFFIX.fullmatch(level.block_at(cell).name)
    return _KIND_BY_SUFFIX[found[1]] if found else ""


def has_block_entity(block_name: str) -> bool:
    return bool(_SUFFIX.fullmatch(block_name))


def is_simulated_container(level: Level, cell: Cell) -> bool:
    """Whether the engine holds its items, and so spills them when it breaks."""
    return kind_at(level, cell) in CONTAINER_SLOTS


def slots_at(level: Level, cell: Cell) -> int:
    return CONTAINER_SLOTS.get(kind_at(level, cell), 0)


def block_data(level: Level, cell: Cell) -> dict[str, Any] | None:
    if not (kind := kind_at(level, cell)):
        return None
    kept = level.side.notes.get("blocks", {}).get(_key(cell), ("", ""))
    index = find_container(level.world, *cell) if kind in CONTAINER_SLOTS else NONE
    container = None if index == NONE else level.containers[index]
    text = kept[1] if kept[0] == kind else ""
    if container:
        text = level.side.texts[container.data]
    data: dict[str, Any] = {"Items": []} if kind in CONTAINER_SLOTS else {}
    if kind == "structure_block" and not text:  # until it is given data, its state has the mode
        data["mode"] = level.rules.properties_of(level.state_at(cell))["mode"].upper()
    data |= snbt.parse(text or "{}")
    if container:
        held = enumerate(stacks.load(level, each) for each in container.slots[: container.size])
        data["Items"] = [{"Slot": snbt.Byte(slot), **stack.to_nbt()} for slot, stack in held if stack]
    return data | dict(zip(_OWN_KEYS, (f"minecraft:{kind}", *cell), strict=True))


def set_block_data(level: Level, cell: Cell, data: dict[str, Any]) -> None:
    """As in the game, a block that keeps no data ignores it."""
    kind, rest = kind_at(level, cell), {key: value for key, value in data.items() if key not in _OWN_KEYS}
    if "LootTable" in rest:
        raise UnsupportedError("loot tables in containers")
    if kind in CONTAINER_SLOTS:
        _fill_container(level, cell, rest)
    elif kind:
        level.side.notes.setdefault("blocks", {})[_key(cell)] = [kind, to_text(rest)]


def restore_block_data(level: Level, cell: Cell, data: dict[str, Any]) -> None:
    """Applies a structure file's data to a block, after `paste` has filled its container."""
    if not is_simulated_container(level, cell):
        set_block_data(level, cell, data)
    elif rest := {key: value for key, value in data.items() if key not in (*_OWN_KEYS, *_ENGINE_KEYS)}:
        set_block_data(level, cell, (block_data(level, cell) or {}) | rest)


def unsimulated_block_entities(level: Level) -> dict[Cell, dict[str, Any]]:
    """The NBT of the block entities that are not simulated, as a region file holds it."""
    kinds = {block.id: _SUFFIX.fullmatch(block.name) for block in level.rules.blocks}
    idle = [
        block for block, found in kinds.items() if found and _KIND_BY_SUFFIX[found[1]] not in CONTAINER_SLOTS
    ]
    is_idle = np.isin(as_array(level.tables.states)["block"], idle)
    entities = {}
    for x, y, z in (np.argwhere(is_idle[level.blocks]) + level.corner).tolist():
        data = block_data(level, (x, y, z)) or {}
        try:
            nbt.dumps({"block_entities": [data]})
        except BadInputError:  # one overlong text must not keep the world from being saved
            data = {"id": data["id"]}
        entities[x, y, z] = data
    return entities


def cells_with_data(level: Level) -> list[Cell]:
    noted = (tuple(map(int, key.split())) for key in level.side.notes.get("blocks", ()))
    return [
        *((each.x, each.y, each.z) for each in level.block_containers()),
        *((x, y, z) for x, y, z in noted),
    ]


def clear_block_entities(level: Level, is_gone: Callable[[Cell], bool]) -> None:
    """Removes block entities without dropping their items, as when a command replaces a block."""
    gone = set(filter(is_gone, cells_with_data(level)))
    for container in level.block_containers():
        if (container.x, container.y, container.z) in gone:
            clear(container)
    for cell in gone:
        level.side.notes.get("blocks", {}).pop(_key(cell), None)


def _fill_container(level: Level, cell: Cell, data: dict[str, Any]) -> None:
    entries = elements_of(data.pop("Items", None), dict)
    if not (entries or data or find_container(level.world, *cell) != NONE):
        return
    if (index := container_at(level.world, *cell)) == NONE:
        raise UnsupportedError(f"more than {level.header.limits.containers} containers and inventories")
    container = level.containers[index]
    slots = {
        e.get("Slot", 0): stacks.from_nbt(level.rules, e)
        for e in entries
        if isinstance(e.get("Slot", 0), int)
    }
    try:
        container.data = level.text_index(to_text(data) if data else "")
    except BadInputError:
        raise UnsupportedError("so many different pieces of NBT") from None
    for slot in range(container.size):
        container.slots[slot] = stacks.to_record(level, slots.get(slot, stacks.empty_stack(level.rules)))


def _key(cell: Cell) -> str:
    return " ".join(map(str, cell))
