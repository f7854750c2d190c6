"""Structure templates: finding, copying, writing and placing one."""

import dataclasses
import random
from pathlib import Path

import numpy as np

from gymcraft.commands.arguments.block_states import CellMask
from gymcraft.commands.blocks.boxes import BlockBox, between
from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.data.block_data import (
    block_data,
    clear_block_entities,
    has_block_entity,
    restore_block_data,
)
from gymcraft.commands.datapacks.packs import Packs
from gymcraft.commands.errors import UnsupportedError
from gymcraft.formats import structure as structure_files
from gymcraft.formats.block_volume import VOID, BlockState, BlockVolume
from gymcraft.util.errors import BadInputError
from gymcraft.util.files import make_folders, write_atomically
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.command_kernels import random_float, update_box
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.state.records import Area
from gymcraft.world.storage.paste import paste

ROTATIONS = ("none", "clockwise_90", "180", "counterclockwise_90")
MIRRORS = {"none": "", "left_right": "z", "front_back": "x"}


def find_template(console: ConsoleState, name: str) -> BlockVolume | None:
    """A copy in memory comes first, then the world's files, then the data packs. A broken file is logged."""
    packs = console.attached(Packs)
    if name in packs.saved_templates:
        return packs.saved_templates[name]
    if not _is_plain_path(name):
        return None
    try:
        if (file := _generated_file(console.host.folder, name)) and _is_file(file):
            return structure_files.read(file)
        if (data := packs.read("structure", name, ".nbt")) is not None:
            return structure_files.loads(data)
    except BadInputError as error:
        console.host.log(f"Couldn't load structure {name}: {error}", "ERROR")
    return None


def write_template(console: ConsoleState, name: str, template: BlockVolume) -> bool:
    """Returns whether it is now in the world's folder. A failure is logged."""
    if not (_is_plain_path(name) and (file := _generated_file(console.host.folder, name))):
        return False
    try:
        data = structure_files.dumps(template)
        make_folders(file.parent)
        write_atomically(file, data)
    except (BadInputError, OSError) as error:
        console.host.log(f"Couldn't save structure {name:.200}: {error!s:.400}", "ERROR")
        return False
    return True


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


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name that is too long
        return False


def _is_plain_path(name: str) -> bool:
    return not {"", ".", ".."} & set(name.replace(":", "/").split("/"))


def _generated_file(world: Path | None, name: str) -> Path | None:
    if world is None:
        return None
    namespace, path = name.split(":")
    try:
        root = (world / "generated").resolve()
        file = (root / namespace / "structures" / f"{path}.nbt").resolve()
        return file if file.is_relative_to(root) else None  # a link may lead out
    except (OSError, RuntimeError):  # a name that is too long, or a loop of links
        return None
