"""Structure blocks, which act when a command puts a redstone block beside them."""

from typing import Any

import numpy as np

from gymcraft.commands.arguments.block_states import CellMask
from gymcraft.commands.blocks import templates
from gymcraft.commands.blocks.boxes import BlockBox
from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.data.block_data import block_data, set_block_data
from gymcraft.commands.data.nbt_values import to_int
from gymcraft.commands.datapacks.json_fields import ID
from gymcraft.commands.datapacks.packs import Packs
from gymcraft.formats.block_volume import VOID, BlockVolume, empty_cells
from gymcraft.formats.snbt import Byte
from gymcraft.rules.ids import full_name
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.state.level import Level
from gymcraft.world.tables.rows import STEP_X, STEP_Y, STEP_Z

MAX_SIZE = 48  # also the largest offset

_QUARTER_TURNS = {"CLOCKWISE_90": 1, "CLOCKWISE_180": 2, "COUNTERCLOCKWISE_90": 3}
_FLIPS = {name.upper(): axis for name, axis in templates.MIRRORS.items()}


def update_structure_blocks(console: ConsoleState, box: BlockBox, changed: CellMask) -> None:
    """Updates the power of structure blocks next to changed cells. One triggers when it becomes powered."""
    level = console.level
    around = box.grown(1)
    for index in np.argwhere(_is_structure_block(level, around.read(level))).tolist():
        cell = around.cell(index)
        if any(box.holds(each) and changed[box.index(each)] for each in _neighbours(cell)):
            _check_power(console, cell)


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
    name = data.get("name")
    if is_powered and name and isinstance(name, str) and ID.fullmatch(name):
        _trigger(console, cell, full_name(name), data)


def _trigger(console: ConsoleState, cell: Cell, name: str, data: dict[str, Any]) -> None:
    dx, dy, dz = _clamped(data, "pos", -MAX_SIZE)
    corner = cell[0] + dx, cell[1] + dy, cell[2] + dz
    mode = data.get("mode")
    if mode == "SAVE":
        _save(console, name, BlockBox(corner, _clamped(data, "size", 0)))
    elif mode == "LOAD":
        _load(console, name, corner, data)
    elif mode == "CORNER":
        console.attached(Packs).saved_templates.pop(name, None)


def _save(console: ConsoleState, name: str, box: BlockBox) -> None:
    """As in the game, a box with no volume leaves an existing template alone, or else makes an empty one."""
    if box.volume:
        console.attached(Packs).saved_templates[name] = templates.copy_template(console.level, box)
    elif templates.find_template(console, name) is None:
        console.attached(Packs).saved_templates[name] = BlockVolume([], empty_cells((1, 1, 1)))


def _load(console: ConsoleState, name: str, corner: Cell, data: dict[str, Any]) -> None:
    template = templates.find_template(console, name)
    if template is None or (template.cells == VOID).all():
        return
    turn = Transform(
        _QUARTER_TURNS.get(str(data.get("rotation")), 0), _FLIPS.get(str(data.get("mirror")), "")
    )
    integrity, seed = _number(data, "integrity", 1.0), to_int(_number(data, "seed"), 64)
    template = templates.with_integrity(console.level, template, integrity, seed)
    templates.place_template(console, name, template, corner, turn)


def _clamped(data: dict[str, Any], prefix: str, lowest: int) -> Cell:
    x, y, z = (max(lowest, min(to_int(_number(data, prefix + axis)), MAX_SIZE)) for axis in "XYZ")
    return x, y, z


def _number(data: dict[str, Any], key: str, default: float = 0) -> float:
    value = data.get(key)
    return value if isinstance(value, int | float) else default
