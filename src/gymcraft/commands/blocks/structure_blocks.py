"""What a structure block does when it is powered, and when a player presses a button on its screen."""

from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from gymcraft.commands.arguments.block_states import CellMask
from gymcraft.commands.blocks.boxes import BlockBox, between, replace_block
from gymcraft.commands.blocks.templates import (
    MIRRORS,
    copy_template,
    find_template,
    place_template,
    with_integrity,
    write_template,
)
from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.data.block_data import block_data, set_block_data
from gymcraft.commands.data.nbt_values import to_int
from gymcraft.commands.datapacks.json_fields import ID
from gymcraft.commands.datapacks.packs import Packs
from gymcraft.commands.transactions import UNKNOWN, transaction
from gymcraft.formats.block_volume import VOID, BlockVolume, empty_cells
from gymcraft.formats.snbt import Byte
from gymcraft.rules.ids import full_name
from gymcraft.rules.words import say
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.state.level import Level
from gymcraft.world.tables.schema import STEP_X, STEP_Y, STEP_Z

MAX_SIZE = 48  # of its box; also the largest offset
BUTTONS = ("done", "save", "load", "detect")

_CORNER_RANGE = 80
_QUARTER_TURNS = {"CLOCKWISE_90": 1, "CLOCKWISE_180": 2, "COUNTERCLOCKWISE_90": 3}
_FLIPS = {name.upper(): axis for name, axis in MIRRORS.items()}


def block_transaction(
    level: Level, boxes: list[BlockBox], entities: int = 0, containers: int = 0, texts: int = 0
) -> AbstractContextManager[None]:
    """For a command that changes these boxes. A structure block that it powers may load anything."""
    if any(_is_structure_block(level, box.grown(1).read(level)).any() for box in boxes):
        containers = UNKNOWN
    return transaction(level, entities=entities, containers=containers, texts=texts)


def update_structure_blocks(console: ConsoleState, box: BlockBox, changed: CellMask) -> None:
    """Updates the power of structure blocks next to changed cells. One triggers when it becomes powered."""
    level = console.level
    around = box.grown(1)
    for index in np.argwhere(_is_structure_block(level, around.read(level))).tolist():
        cell = around.cell(index)
        if any(box.holds(each) and changed[box.index(each)] for each in _neighbours(cell)):
            _check_power(console, cell)


def edit_structure_block(console: ConsoleState, cell: Cell, settings: dict[str, Any], button: str) -> str:
    """Stores the settings from its screen, presses one of `BUTTONS`, and returns the player's message."""
    level, name = console.level, _name_in(settings)
    data = (block_data(level, cell) or {}) | settings | {"name": name}
    data |= _box_data(cell, _box_in(cell, data))
    replace_block(level, cell, level.rules.state_of("structure_block", {"mode": data["mode"].lower()}), data)
    if not name:
        return say("structure_block.invalid_structure_name", settings["name"])
    if button == "save":
        return _press_save(console, cell, name, data)
    if button == "load":
        return _press_load(console, cell, name, data)
    if button == "detect":
        return _press_detect(level, cell, name, data)
    return ""


def _press_save(console: ConsoleState, cell: Cell, name: str, data: dict[str, Any]) -> str:
    if data["mode"] == "SAVE":
        _save(console, name, _box_in(cell, data))
        if (template := find_template(console, name)) and write_template(console, name, template):
            return say("structure_block.save_success", name)
    return say("structure_block.save_failure", name)


def _press_load(console: ConsoleState, cell: Cell, name: str, data: dict[str, Any]) -> str:
    """As in the game, the first press only takes over the template's size."""
    template = find_template(console, name) if data["mode"] == "LOAD" else None
    if template is None:
        return say("structure_block.load_not_found", name)
    box = _box_in(cell, data)
    if box.size != template.size:
        set_block_data(console.level, cell, data | _box_data(cell, box._replace(size=template.size)))
        return say("structure_block.load_prepare", name)
    with transaction(console.level, containers=UNKNOWN):
        _load(console, name, box.corner, data)
    return say("structure_block.load_success", name)


def _press_detect(level: Level, cell: Cell, name: str, data: dict[str, Any]) -> str:
    """The box lies between the corner blocks of that name. A single one is paired with this block."""
    corners = []
    for x, y, z in (np.argwhere(_is_structure_block(level, level.blocks)) + level.corner).tolist():
        theirs = block_data(level, (x, y, z)) or {}
        is_near = max(abs(x - cell[0]), abs(z - cell[2])) <= _CORNER_RANGE
        if is_near and theirs.get("mode") == "CORNER" and _name_in(theirs) == name:
            corners.append((x, y, z))
    if data["mode"] == "SAVE" and corners:
        cells = np.array(corners if len(corners) > 1 else [*corners, cell])
        box = between(cells.min(0).tolist(), cells.max(0).tolist()).grown(-1)
        if min(box.size) > 0:
            set_block_data(level, cell, data | _box_data(cell, box))
            return say("structure_block.size_success", name)
    return say("structure_block.size_failure")


def _box_data(cell: Cell, box: BlockBox) -> dict[str, int]:
    data = {}
    for axis, own, start, size in zip("XYZ", cell, box.corner, box.size, strict=True):
        data[f"pos{axis}"], data[f"size{axis}"] = start - own, size
    return data


def _is_structure_block(level: Level, states: Any) -> Any:
    block = level.rules.blocks["structure_block"]
    modes = dict(block.properties)["mode"]
    return (states >= block.first_state) & (states < block.first_state + len(modes))


def _neighbours(cell: Cell) -> list[Cell]:
    x, y, z = cell
    return [(x + dx, y + dy, z + dz) for dx, dy, dz in zip(STEP_X, STEP_Y, STEP_Z, strict=True)]


def _check_power(console: ConsoleState, cell: Cell) -> None:
    level = console.level
    if not _is_structure_block(level, level.state_at(cell)):  # another one has loaded a template over it
        return
    data = block_data(level, cell) or {}
    is_powered = level.rules.state_of("redstone_block") in map(level.state_at, _neighbours(cell))
    if is_powered == bool(_number(data, "powered")):
        return
    set_block_data(level, cell, data | {"powered": Byte(is_powered)})
    if is_powered and (name := _name_in(data)):
        _trigger(console, cell, name, data)


def _trigger(console: ConsoleState, cell: Cell, name: str, data: dict[str, Any]) -> None:
    box, mode = _box_in(cell, data), data.get("mode")
    if mode == "SAVE":
        _save(console, name, box)
    elif mode == "LOAD":
        _load(console, name, box.corner, data)
    elif mode == "CORNER":
        console.attached(Packs).saved_templates.pop(name, None)


def _save(console: ConsoleState, name: str, box: BlockBox) -> None:
    """As in the game, a box with no volume leaves an existing template alone, or else makes an empty one."""
    if box.volume:
        console.attached(Packs).saved_templates[name] = copy_template(console.level, box)
    elif find_template(console, name) is None:
        console.attached(Packs).saved_templates[name] = BlockVolume([], empty_cells((1, 1, 1)))


def _load(console: ConsoleState, name: str, corner: Cell, data: dict[str, Any]) -> None:
    template = find_template(console, name)
    if template is None or (template.cells == VOID).all():
        return
    turn = Transform(
        _QUARTER_TURNS.get(str(data.get("rotation")), 0), _FLIPS.get(str(data.get("mirror")), "")
    )
    integrity, seed = _number(data, "integrity", 1.0), to_int(_number(data, "seed"), 64)
    template = with_integrity(console.level, template, integrity, seed)
    place_template(console, name, template, corner, turn)


def _name_in(data: dict[str, Any]) -> str:
    name = data.get("name")
    return full_name(name) if isinstance(name, str) and ID.fullmatch(name) else ""


def _box_in(cell: Cell, data: dict[str, Any]) -> BlockBox:
    dx, dy, dz = _clamped(data, "pos", -MAX_SIZE)
    return BlockBox((cell[0] + dx, cell[1] + dy, cell[2] + dz), _clamped(data, "size", 0))


def _clamped(data: dict[str, Any], prefix: str, lowest: int) -> Cell:
    x, y, z = (max(lowest, min(to_int(_number(data, prefix + axis)), MAX_SIZE)) for axis in "XYZ")
    return x, y, z


def _number(data: dict[str, Any], key: str, default: float = 0) -> float:
    value = data.get(key)
    return value if isinstance(value, int | float) else default
