"""The command place: our own structures, and templates from structure files."""

import contextlib
import dataclasses
import random
from pathlib import Path

import numpy as np

from gymcraft._cells import cell_of
from gymcraft._errors import BadInputError
from gymcraft.commands import structures
from gymcraft.commands.block_data import forget_data, restore_block_data
from gymcraft.commands.boxes import between
from gymcraft.commands.console import Console
from gymcraft.commands.coordinates import need_loaded
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.source import Source
from gymcraft.commands.tree import command, unsupported
from gymcraft.formats import snbt
from gymcraft.formats import structure as structure_files
from gymcraft.formats.cuts import VOID, Cut
from gymcraft.world.commanding import draw, wake_box
from gymcraft.world.level import Cell, Level
from gymcraft.world.pasting import paste
from gymcraft.world.state import Area
from gymcraft.world.turning import Turn

_ROTATIONS = ("none", "clockwise_90", "180", "counterclockwise_90")
_MIRRORS = {"none": "", "left_right": "z", "front_back": "x"}
_ROTATION = f"<rotation:choice:argument.enum.invalid:{','.join(_ROTATIONS)}>"
_MIRROR = f"<mirror:choice:argument.enum.invalid:{','.join(_MIRRORS)}>"
_DECAY = "<integrity:float:0:1> [<seed:int>]"
# The folders of the game's own templates.
_BUILT_IN = (
    "ancient_city", "bastion", "end_city", "fossil", "igloo", "nether_fossils", "pillager_outpost",
    "ruined_portal", "shipwreck", "trail_ruins", "trial_chambers", "underwater_ruin", "village",
    "woodland_mansion",
)  # fmt: skip

unsupported("place feature|jigsaw")


@command("place structure <structure:id> [<pos:cell>]")
def _structure(source: Source, structure: str, pos: Cell | None = None) -> int:
    if structure not in structures.MEMBERS:
        raise CommandError("commands.place.structure.invalid", structure)
    if structure not in structures.DESIGNS:
        raise UnsupportedError(f"the structure {structure}; it has {', '.join(sorted(structures.DESIGNS))}")
    pos = pos or cell_of(source.position)
    structures.build(source.level, structures.DESIGNS[structure], pos)
    source.report("commands.place.structure.success", structure, *pos)
    return 1


@command(f"place template <template:id> [<pos:cell> [{_ROTATION} [{_MIRROR} [{_DECAY}]]]]")
def _template(
    source: Source,
    template: str,
    pos: Cell | None = None,
    rotation: str = "none",
    mirror: str = "none",
    integrity: float = 1.0,
    seed: int = 0,
) -> int:
    level, cut = source.level, _find(source.console, template)
    pos, turn = pos or cell_of(source.position), Turn(_ROTATIONS.index(rotation), _MIRRORS[mirror])
    dx, dy, dz = turn.of_cell((cut.size[0] - 1, cut.size[1] - 1, cut.size[2] - 1))
    box = between(pos, (pos[0] + dx, pos[1] + dy, pos[2] + dz))
    for x, z in ((pos[0], pos[2]), (pos[0] + dx, pos[2] + dz)):
        need_loaded(level, (x, level.corner[1], z))
    if (cut.cells == VOID).all():
        raise CommandError("commands.place.template.failed")
    if integrity < 1:
        cut = _weathered(cut, integrity, seed or int(draw(level.world) * 2**31))
    written = turn.of_array(cut.cells) != VOID
    forget_data(level, lambda cell: box.holds(cell) and bool(written[box.index(cell)]))
    try:
        paste(level, cut, pos, turn, lambda text: source.console.host.log(f"{template}: {text}", "WARN"))
    except BadInputError as error:
        raise UnsupportedError(f"this template: {error}") from None
    _keep_other_data(level, cut, pos, turn)
    wake_box(level.world, Area(*box.corner, *box.size), False)
    source.report("commands.place.template.success", template, *pos)
    return 1


def _keep_other_data(level: Level, cut: Cut, pos: Cell, turn: Turn) -> None:
    """What only commands see, such as a sign's text. `paste` fills working containers."""
    for place, data in cut.block_entities.items():
        dx, dy, dz = turn.of_cell(place)
        cell = pos[0] + dx, pos[1] + dy, pos[2] + dz
        if cut.cells[place] != VOID:
            with contextlib.suppress(BadInputError, UnsupportedError):  # a NaN has no text; a loot table
                restore_block_data(level, cell, snbt.parse(snbt.dump(data)))


def _weathered(cut: Cut, integrity: float, seed: int) -> Cut:
    cells, chance = cut.cells.copy(), random.Random(seed)  # NumPy's streams may change between releases
    places = np.flatnonzero(cells != VOID)
    cells.flat[[place for place in places.tolist() if chance.random() >= integrity]] = VOID
    return dataclasses.replace(cut, cells=cells)


def _find(console: Console, template: str) -> Cut:
    """What a structure block has saved comes before the data packs. The game logs a broken file too."""
    namespace, path = template.split(":")
    if {"", ".", ".."} & {namespace, *path.split("/")}:
        raise CommandError("commands.place.template.invalid", template)
    try:
        if file := _saved_file(console.host.folder, namespace, path):
            return structure_files.read(file)
        if (data := console.packs.read("structure", template, ".nbt")) is not None:
            return structure_files.loads(data)
    except BadInputError as error:
        console.host.log(f"Couldn't load structure {template}: {error}", "ERROR")
    if namespace == "minecraft" and "/" in path and path.split("/")[0] in _BUILT_IN:
        raise UnsupportedError("the game's own templates")
    raise CommandError("commands.place.template.invalid", template)


def _saved_file(world: Path | None, namespace: str, path: str) -> Path | None:
    if world is None:
        return None
    try:
        root = (world / "generated").resolve()
        file = (root / namespace / "structures" / f"{path}.nbt").resolve()
        return file if file.is_relative_to(root) and file.is_file() else None  # a link may lead out
    except (OSError, RuntimeError):  # a name that is too long, or a loop of links
        return None
