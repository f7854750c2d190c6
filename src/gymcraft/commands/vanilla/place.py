"""`place structure`, `place template` and `locate`."""

import math

import numpy as np

from gymcraft.commands.arguments.basic import require_biome
from gymcraft.commands.arguments.coordinates import require_loaded
from gymcraft.commands.blocks import structures, templates
from gymcraft.commands.blocks.structure_blocks import block_transaction, update_structure_blocks
from gymcraft.commands.blocks.templates import MIRRORS, ROTATIONS
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command, unsupported
from gymcraft.commands.transactions import TEXTS_PER_CONTAINER
from gymcraft.formats.block_volume import VOID
from gymcraft.jit.structs import as_array
from gymcraft.util.geometry import Cell, cell_of
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, BIOMES, STRUCTURES

_ROTATION = f"<rotation:choice:argument.enum.invalid:{','.join(ROTATIONS)}>"
_MIRROR = f"<mirror:choice:argument.enum.invalid:{','.join(MIRRORS)}>"
_DECAY = "<integrity:float:0:1> [<seed:int>]"
# The folders of the game's own templates.
_BUILT_IN = (
    "ancient_city", "bastion", "end_city", "fossil", "igloo", "nether_fossils", "pillager_outpost",
    "ruined_portal", "shipwreck", "trail_ruins", "trial_chambers", "underwater_ruin", "village",
    "woodland_mansion",
)  # fmt: skip

unsupported("place feature|jigsaw", "locate poi")


@command("place structure <structure:id> [<pos:cell>]")
def _place_structure(source: CommandSourceStack, structure: str, pos: Cell | None = None) -> int:
    if structure not in structures.MEMBERS:
        raise CommandError("commands.place.structure.invalid", structure)
    if structure not in structures.DESIGNS:
        raise UnsupportedError(f"the structure {structure}; it has {', '.join(sorted(structures.DESIGNS))}")
    pos = pos or cell_of(source.position)
    structures.build(source.level, structures.DESIGNS[structure], pos)
    source.report("commands.place.structure.success", structure, *pos)
    return 1


@command(f"place template <template:id> [<pos:cell> [{_ROTATION} [{_MIRROR} [{_DECAY}]]]]")
def place_template(
    source: CommandSourceStack,
    template: str,
    pos: Cell | None = None,
    rotation: str = "none",
    mirror: str = "none",
    integrity: float = 1.0,
    seed: int = 0,
) -> int:
    console, level = source.console, source.level
    if (volume := templates.find_template(console, template)) is None:
        raise _missing(template)
    pos, turn = pos or cell_of(source.position), Transform(ROTATIONS.index(rotation), MIRRORS[mirror])
    box = templates.box_of(volume, pos, turn)
    for x, _, z in (box.corner, box.last):
        require_loaded(level, (x, level.corner[1], z))
    if (volume.cells == VOID).all():
        raise CommandError("commands.place.template.failed")
    count = len(volume.block_entities)
    with block_transaction(level, [box], containers=count, texts=2 * count * TEXTS_PER_CONTAINER):
        volume = templates.with_integrity(level, volume, integrity, seed)
        written = templates.place_template(console, template, volume, pos, turn)
        update_structure_blocks(console, box, written)
    source.report("commands.place.template.success", template, *pos)
    return 1


def _missing(template: str) -> CommandError:
    namespace, path = template.split(":")
    if namespace == "minecraft" and "/" in path and path.split("/")[0] in _BUILT_IN:
        return UnsupportedError("the game's own templates")
    return CommandError("commands.place.template.invalid", template)


@command("locate structure <structure:tagged_id>")
def _locate_structure(source: CommandSourceStack, structure: str) -> int:
    """As in the game, only generated structures are found, not placed ones."""
    if structure not in structures.MEMBERS:
        raise CommandError("commands.locate.structure.invalid", structure)
    land, (x, _, z) = source.level.header.land, cell_of(source.position)
    found = [
        (math.hypot(site.x - x, site.z - z), name, site.x, site.z)
        for site in land.sites[: land.site_count]
        if (name := f"minecraft:{STRUCTURES[site.structure]}") in structures.MEMBERS[structure]
    ]
    if not found:
        raise CommandError("commands.locate.structure.not_found", structure)
    distance, name, x, z = min(found)
    title = name if name == structure else f"{structure} ({name})"
    source.answer("commands.locate.structure.success", title, f"[{x}, ~, {z}]", int(distance))
    return int(distance)


@command("locate biome <biome:tagged_id>")
def _locate_biome(source: CommandSourceStack, biome: str) -> int:
    require_biome(biome)
    level, (x, y, z) = source.level, cell_of(source.position)
    squares = as_array(level.header.land.biomes).reshape(BIOME_ROW, BIOME_ROW)
    numbers = [number for number, name in enumerate(BIOMES) if f"minecraft:{name}" == biome]
    columns = np.isin(squares, numbers).repeat(BIOME_CELL, 0).repeat(BIOME_CELL, 1)
    places = np.argwhere(columns[: level.size[0], : level.size[2]]) + level.corner[::2]
    if not len(places):
        raise CommandError("commands.locate.biome.not_found", biome)
    distances = np.hypot(places[:, 0] - float(x), places[:, 1] - float(z))
    (x, z), distance = places[distances.argmin()].tolist(), int(distances.min())
    source.answer("commands.locate.biome.success", biome, f"[{x}, {y}, {z}]", distance)
    return distance
