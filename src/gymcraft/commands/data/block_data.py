"""The NBT of block entities. Containers are simulated; the others only keep their data."""

import functools
import re
from collections.abc import Iterable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from gymcraft.commands.arguments import items as stacks
from gymcraft.commands.data.nbt_values import elements_of, to_text
from gymcraft.commands.errors import UnsupportedError
from gymcraft.formats import nbt, snbt
from gymcraft.jit.structs import as_array, clear
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.blocks.containers import find_container
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import NONE
from gymcraft.world.storage import block_entities
from gymcraft.world.tables.blocks import CONTAINER_SLOTS
from gymcraft.world.tables.schema import STORAGE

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
_ENGINE_KEYS = ("Items", *block_entities.FURNACE_KEYS, "LootTable", "LootTableSeed", "keepPacked")


def kind_at(level: Level, cell: Cell) -> str:
    """The type of the block entity, if there is one."""
    return kind_of(level.block_at(cell).name)


@functools.lru_cache(maxsize=4096)
def kind_of(block_name: str) -> str:
    found = _SUFFIX.fullmatch(block_name)
    return _KIND_BY_SUFFIX[found[1]] if found else ""


def has_block_entity(block_name: str) -> bool:
    return bool(kind_of(block_name))


def is_simulated_container(level: Level, cell: Cell) -> bool:
    """Whether the engine holds its items, and so spills them when it breaks."""
    return kind_at(level, cell) in CONTAINER_SLOTS


def slots_at(level: Level, cell: Cell) -> int:
    return CONTAINER_SLOTS.get(kind_at(level, cell), 0)


def block_data(level: Level, cell: Cell) -> dict[str, Any] | None:
    if not (kind := kind_at(level, cell)):
        return None
    kept = level.side.notes.get("blocks", {}).get(note_key(cell), ("", ""))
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
        if container.burn_ticks or container.cook_ticks:
            data |= block_entities.furnace_times(container)
    return data | dict(zip(_OWN_KEYS, (f"minecraft:{kind}", *cell), strict=True))


def require_storable(data: dict[str, Any]) -> None:
    """Raises what `set_block_data` would, before a command has changed anything."""
    if "LootTable" in data:
        raise UnsupportedError("loot tables in containers")
    to_text(data)


def set_block_data(level: Level, cell: Cell, data: dict[str, Any]) -> None:
    """As in the game, a block that keeps no data ignores it."""
    kind, rest = kind_at(level, cell), {key: value for key, value in data.items() if key not in _OWN_KEYS}
    require_storable(rest)
    if kind in CONTAINER_SLOTS:
        _fill_container(level, cell, rest)
    elif kind:
        level.side.notes.setdefault("blocks", {})[note_key(cell)] = [kind, to_text(rest)]


def fill_block_data(level: Level, cells: Array, data: dict[str, Any]) -> None:
    """Gives the same data to new blocks of one type, at rows of x, y and z."""
    if len(cells):
        x, y, z = cells[0].tolist()
        set_block_data(level, (x, y, z), data)
        if (index := find_container(level.world, x, y, z)) != NONE:
            block_entities.add_containers(level, level.container_rows()[[index]], cells[1:])
        elif note := (notes := level.side.notes.get("blocks", {})).get(note_key((x, y, z))):
            notes |= {note_key(cell): list(note) for cell in cells[1:].tolist()}


def restore_block_data(level: Level, cell: Cell, data: dict[str, Any]) -> None:
    """Applies a structure file's data to a block, after `paste` has filled its container."""
    if not is_simulated_container(level, cell):
        set_block_data(level, cell, snbt.parse(snbt.dump(_with_new_counts(data))))
    elif rest := {key: value for key, value in data.items() if key not in (*_OWN_KEYS, *_ENGINE_KEYS)}:
        set_block_data(level, cell, (block_data(level, cell) or {}) | snbt.parse(snbt.dump(rest)))


def _with_new_counts(data: dict[str, Any]) -> dict[str, Any]:
    """Before 1.20.5 a stack had `Count`."""
    if not isinstance(items := data.get("Items"), list):
        return data
    entries = [dict(each) for each in items if isinstance(each, dict)]
    for entry in entries:
        if isinstance(entry.get("Count"), int):
            entry["count"] = int(entry.pop("Count"))
    return data | {"Items": entries}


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


def note_key(cell: Iterable[int]) -> str:
    return " ".join(map(str, cell))


def cells_of_notes(keys: Iterable[str]) -> Array:
    """Rows of x, y and z."""
    return np.array(" ".join(keys).split(), np.int64).reshape(-1, 3)


def notes_in(level: Level, corner: Cell, where: Array) -> list[str]:
    """The keys of the blocks with a note, among the marked cells of the box that starts at `corner`."""
    notes = level.side.notes.get("blocks", {})
    if where.size < len(notes):
        return [key for key in map(note_key, (np.argwhere(where) + corner).tolist()) if key in notes]
    return list(compress(notes, block_entities.cells_in(cells_of_notes(notes), corner, where)))


def cells_with_data(level: Level, corner: Cell, where: Array) -> list[Cell]:
    containers = level.container_rows()[block_entities.containers_in(level, corner, where)]
    parts = block_entities.cells_of_containers(containers), cells_of_notes(notes_in(level, corner, where))
    return [(x, y, z) for x, y, z in np.concatenate(parts).tolist()]


def clear_block_entity(level: Level, cell: Cell) -> None:
    """Removes it without dropping its items, as when a command replaces a block."""
    if slots_at(level, cell) and (index := find_container(level.world, *cell)) != NONE:
        clear(level.containers[index])
    level.side.notes.get("blocks", {}).pop(note_key(cell), None)


def clear_block_entities(level: Level, corner: Cell, where: Array) -> None:
    """Like `clear_block_entity`, for the marked cells of a box."""
    block_entities.remove_containers(level, corner, where)
    for key in notes_in(level, corner, where):
        del level.side.notes["blocks"][key]


class CopiedBlockEntities(NamedTuple):
    """Paste them before any new text is made, which might take the place of one of theirs."""

    containers: Array
    notes: dict[str, list[str]]

    @classmethod
    def of(cls, level: Level, corner: Cell, where: Array) -> "CopiedBlockEntities":
        containers = level.container_rows()[block_entities.containers_in(level, corner, where)]
        notes = {key: list(level.side.notes["blocks"][key]) for key in notes_in(level, corner, where)}
        return cls(containers, notes)

    def paste(self, level: Level, offset: Cell) -> None:
        cells = block_entities.cells_of_containers(self.containers) + offset
        block_entities.add_containers(level, self.containers, cells)
        if self.notes:
            keys = map(note_key, (cells_of_notes(self.notes) + offset).tolist())
            level.side.notes["blocks"].update(zip(keys, self.notes.values(), strict=True))


def _fill_container(level: Level, cell: Cell, data: dict[str, Any]) -> None:
    entries = elements_of(data.pop("Items", None), dict)
    if not (entries or data or find_container(level.world, *cell) != NONE):
        return
    container = block_entities.block_container(level, cell)
    slots = {
        e.get("Slot", 0): stacks.from_nbt(level.rules, e)
        for e in entries
        if isinstance(e.get("Slot", 0), int)
    }
    empty = stacks.empty_stack(level.rules)
    for slot in range(container.size):
        container.slots[slot] = stacks.to_record(level, slots.get(slot, empty))
    if container.kind != STORAGE:
        block_entities.store_furnace_times(container, data)
        data = {key: value for key, value in data.items() if key not in block_entities.FURNACE_KEYS}
    container.data, container.packed = level.text_index(to_text(data) if data else ""), False
