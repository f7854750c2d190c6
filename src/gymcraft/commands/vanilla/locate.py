"""`locate`."""

import math

import numpy as np

from gymcraft.commands.arguments.basic import require_biome
from gymcraft.commands.blocks.structures import MEMBERS
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command, unsupported
from gymcraft.jit.structs import as_array
from gymcraft.util.geometry import cell_of
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, BIOMES, STRUCTURES

unsupported("locate poi")


@command("locate structure <structure:tagged_id>")
def _structure(source: CommandSourceStack, structure: str) -> int:
    """As in the game, only generated structures are found, not placed ones."""
    if structure not in MEMBERS:
        raise CommandError("commands.locate.structure.invalid", structure)
    land, (x, _, z) = source.level.header.land, cell_of(source.position)
    found = [
        (math.hypot(site.x - x, site.z - z), name, site.x, site.z)
        for site in land.sites[: land.site_count]
        if (name := f"minecraft:{STRUCTURES[site.structure]}") in MEMBERS[structure]
    ]
    if not found:
        raise CommandError("commands.locate.structure.not_found", structure)
    distance, name, x, z = min(found)
    title = name if name == structure else f"{structure} ({name})"
    source.answer("commands.locate.structure.success", title, f"[{x}, ~, {z}]", int(distance))
    return int(distance)


@command("locate biome <biome:tagged_id>")
def _biome(source: CommandSourceStack, biome: str) -> int:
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
