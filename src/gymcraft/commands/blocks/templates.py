"""Structure templates: finding, copying and placing one, also by a structure block that is powered."""

import dataclasses
import random
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from gymcraft.commands.arguments.block_states import CellMask
from gymcraft.commands.blocks.boxes import BlockBox, between
from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.data.block_data import (
    block_data,
    clear_block_entities,
    has_block_entity,
    restore_block_data,
    set_block_data,
)
from gymcraft.commands.data.nbt_values import to_int
from gymcraft.commands.datapacks.json_fields import ID
from gymcraft.commands.datapacks.packs import Packs
from gymcraft.commands.errors import UnsupportedError
from gymcraft.commands.transactions import UNKNOWN, transaction
from gymcraft.formats import structure as structure_files
from gymcraft.formats.block_volume import VOID, BlockState, BlockVolume, empty_cells
from gymcraft.formats.snbt import Byte
from gymcraft.rules.ids import full_name
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.command_kernels import random_float, update_box
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.state.records import Area
from gymcraft.world.storage.paste import paste
from gymcraft.world.tables.schema import STEP_X, STEP_Y, STEP_Z

ROTATIONS = ("none", "clockwise_90", "180", "counterclockwise_90")
MIRRORS = {"none": "", "left_right": "z", "front_back": "x"}
MAX_SIZE = 48  # of a structure block's box; also the largest offset

_QUARTER_TURNS = {"CLOCKWISE_90": 1, "CLOCKWISE_180": 2, "COUNTERCLOCKWISE_90": 3}
_FLIPS = {name.upper(): axis for name, axis in MIRRORS.items()}


def find_template(console: ConsoleState, name: str) -> BlockVolume | None:
    """A copy in memory comes first, then the world's files, then the data packs. A broken file is logged."""
    packs = console.attached(Packs)
    if name in packs.saved_templates:
        return packs.saved_templates[name]
    namespace, path = name.split(":")
    if {"", ".", ".."} & {namespace, *path.split("/")}:
        return None
    try:
        if file := _saved_file(console.host.folder, namespace, path):
            return structure_files.read(file)
        if (data := packs.read("structure", name, ".nbt")) is not None:
            return structure_files.loads(data)
    except BadInputError as error:
        console.host.log(f"Couldn't load structure {name}: {error}", "ERROR")
    return None


def copy_template(level: Level, box: BlockBox) -> BlockVolume:
    """The blocks of a box with their block entities, except for structure voids."""
    rules, states = level.rules, box.read(level)
    present, places = np.unique(states, return_inverse=True)
    palette = [
        BlockState(rules.block_of(state).name, tuple(sorted(rules.properties_of(state).items())))
        for state in present.tolist()
    ]
    cells = places.reshape(box.size).astype(np.int32)
    cells[states == rules.state_of("structure_void")] = VOID
    with_data = [state for state in present.tolist() if has_block_entity(rules.block_of(state).name)]
    block_entities = {}
    for x, y, z in np.argwhere(np.isin(states, with_data)).tolist():
        data = block_data(level, box.cell((x, y, z))) or {}
        block_entities[x, y, z] = {key: value for key, value in data.items() if key not in ("x", "y", "z")}
    return BlockVolume(palette, cells, block_entities)


def box_of(template: BlockVolume, pos: Cell, turn: Transform) -> BlockBox:
    """The box that a template would occupy."""
    dx, dy, dz = turn.of_cell((template.size[0] - 1, template.size[1] - 1, template.size[2] - 1))
    return between(pos, (pos[0] + dx, pos[1] + dy, pos[2] + dz))


def with_integrity(level: Level, template: BlockVolume, integrity: float, seed: int) -> BlockVolume:
    """Keeps each block with the probability `integrity`. The seed 0 stands for a random one."""
    if integrity >= 1:
        return template
    # NumPy's streams may change between releases.
    rng = random.Random(seed or int(random_float(level.world) * 2**31))
    cells = template.cells.copy()
    places = np.flatnonzero(cells != VOID)
    cells.flat[[place for place in places.tolist() if rng.random() >= integrity]] = VOID
    return dataclasses.replace(template, cells=cells)


def place_template(
    console: ConsoleState, name: str, template: BlockVolume, pos: Cell, turn: Transform
) -> CellMask:
    """Returns which cells of the template's box it wrote."""
    level, box = console.level, box_of(template, pos, turn)
    written: CellMask = turn.of_array(template.cells) != VOID
    if not written.any():
        return written
    clear_block_entities(level, box.corner, written)
    try:
        paste(level, template, pos, turn, lambda text: console.host.log(f"{name}: {text}", "WARN"))
    except WorldFullError:
        raise
    except BadInputError as error:
        raise UnsupportedError(f"this template: {error}") from None
    _keep_other_data(level, template, pos, turn)
    update_box(level.world, Area(*box.corner, *box.size), False)
    return written


def _keep_other_data(level: Level, template: BlockVolume, pos: Cell, turn: Transform) -> None:
    """Restores data that only commands see, such as a sign's text. `paste` fills working containers."""
    for place, data in template.block_entities.items():
        dx, dy, dz = turn.of_cell(place)
        cell = pos[0] + dx, pos[1] + dy, pos[2] + dz
        if template.cells[place] != VOID:
            try:
                restore_block_data(level, cell, data)
            except WorldFullError:
                raise
            except (BadInputError, UnsupportedError):  # a NaN, or a loot table
                continue


def _saved_file(world: Path | None, namespace: str, path: str) -> Path | None:
    if world is None:
        return None
    try:
        root = (world / "generated").resolve()
        file = (root / namespace / "structures" / f"{path}.nbt").resolve()
        return file if file.is_relative_to(root) and file.is_file() else None  # a link may lead out
    except (OSError, RuntimeError):  # a name that is too long, or a loop of links
        return None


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


def _clamped(data: dict[str, Any], prefix: str, lowest: int) -> Cell:
    x, y, z = (max(lowest, min(to_int(_number(data, prefix + axis)), MAX_SIZE)) for axis in "XYZ")
    return x, y, z


def _number(data: dict[str, Any], key: str, default: float = 0) -> float:
    value = data.get(key)
    return value if isinstance(value, int | float) else default
