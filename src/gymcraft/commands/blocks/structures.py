"""The game's structure ids, and placing GymCraft's own structures on existing terrain."""

import numpy as np

from gymcraft.commands.arguments.coordinates import require_loaded
from gymcraft.commands.blocks.boxes import between
from gymcraft.commands.data.block_data import clear_block_entity
from gymcraft.commands.data.entity_data import spawn_entity
from gymcraft.commands.errors import CommandError
from gymcraft.commands.transactions import transaction
from gymcraft.jit.structs import as_array
from gymcraft.remote.dialect import dialect_of
from gymcraft.remote.sandbox_facts import GAME_VERSION
from gymcraft.rules import vanilla
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.command_kernels import random_float, update_box
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Area
from gymcraft.world.storage.block_entities import fill_containers
from gymcraft.world.tables.schema import LAVA, SOLID, WATER
from gymcraft.world.worldgen.blueprints import BlueprintCell, ChestLoot, LegendEntry
from gymcraft.world.worldgen.structures import STRUCTURE_KINDS, Structure

_TAGS = {
    "cats_spawn_as_black": "swamp_hut",
    "cats_spawn_in": "swamp_hut",
    "dolphin_located": "ocean_ruin_cold ocean_ruin_warm shipwreck shipwreck_beached",
    "eye_of_ender_located": "stronghold",
    "mineshaft": "mineshaft mineshaft_mesa",
    "ocean_ruin": "ocean_ruin_cold ocean_ruin_warm",
    "on_ocean_explorer_maps": "monument",
    "on_treasure_maps": "buried_treasure",
    "on_trial_chambers_maps": "trial_chambers",
    "on_woodland_explorer_maps": "mansion",
    "ruined_portal": "ruined_portal ruined_portal_desert ruined_portal_jungle ruined_portal_mountain "
    "ruined_portal_nether ruined_portal_ocean ruined_portal_swamp",
    "shipwreck": "shipwreck shipwreck_beached",
    "village": "village_desert village_plains village_savanna village_snowy village_taiga",
}
_UNDERGROUND_DEPTH = 12  # blocks

# What each id and each #tag stands for.
MEMBERS = {
    f"#minecraft:{tag}": {f"minecraft:{name}" for name in names.split()} for tag, names in _TAGS.items()
}
MEMBERS |= {name: {name} for name in sorted(dialect_of(GAME_VERSION).structures)}
DESIGNS = {f"minecraft:{each.name}": each for each in reversed(STRUCTURE_KINDS) if each.name}


def build(level: Level, structure: Structure, middle: Cell) -> None:
    """As in the game, each building finds the ground by itself, whatever the height of `middle`."""
    marks: dict[Cell, BlueprintCell] = {}
    mobs: list[tuple[Cell, str]] = []
    for piece in structure.pieces:
        spots = list(piece.spots())
        columns = {(middle[0] + spot.dx, middle[2] + spot.dz) for spot in spots}
        grounds = {column: _ground(level, *column) for column in sorted(columns)}
        floor = int(np.median(list(grounds.values())))
        if structure.biomes:
            for (x, z), ground in grounds.items():  # level the plot
                for y in range(min(ground, floor), floor + max(2, *(spot.dy + 1 for spot in spots))):
                    filling = LegendEntry("dirt" if y < floor else "air")
                    marks.setdefault((x, y, z), BlueprintCell(0, 0, 0, filling))
        else:
            floor = max(_ground(level, middle[0], middle[2]) - _UNDERGROUND_DEPTH, level.corner[1] + 2)
        for spot in spots:
            cell = middle[0] + spot.dx, floor + spot.dy, middle[2] + spot.dz
            marks[cell] = spot._replace(mark=LegendEntry("air")) if spot.mark.mob else spot
            if spot.mark.mob:
                mobs.append((cell, spot.mark.mob))
    if not all(0 <= y - level.corner[1] < level.size[1] for _, y, _ in marks):
        raise CommandError("commands.place.structure.failed")
    chests = sum(bool(spot.mark.loot) for spot in marks.values())
    with transaction(level, entities=len(mobs), containers=chests):
        _place_blocks(level, marks)
        for (x, y, z), mob in mobs:
            spawn_entity(level, level.rules.entities[mob].id, (x + 0.5, y, z + 0.5))


def _ground(level: Level, x: int, z: int) -> int:
    """The y just above a column's ground or fluid, ignoring trees."""
    require_loaded(level, (x, level.corner[1], z))
    column = level.blocks[x - level.corner[0], :, z - level.corner[2]]
    trees = [*vanilla().block_tag("leaves"), *vanilla().block_tag("logs")]
    is_ground = as_array(level.tables.flags)[column] & (SOLID | WATER | LAVA) != 0
    layers = np.flatnonzero(is_ground & ~np.isin(as_array(level.tables.states)["block"][column], trees))
    return level.corner[1] + int(layers.max(initial=-1)) + 1


def _place_blocks(level: Level, marks: dict[Cell, BlueprintCell]) -> None:
    rules, (x0, y0, z0) = level.rules, level.corner
    kinds = {(spot.mark.block, spot.turns) for spot in marks.values()}
    states = {
        (block, turns): Transform(turns).of_state(rules, rules.parse_state(block)) for block, turns in kinds
    }
    for (x, y, z), spot in marks.items():
        clear_block_entity(level, (x, y, z))
        level.blocks[x - x0, y - y0, z - z0] = states[spot.mark.block, spot.turns]
    stocked = {cell: spot.mark.loot for cell, spot in marks.items() if spot.mark.loot}
    fill_containers(level, {cell: {"Items": _roll_loot(level, loot)} for cell, loot in stocked.items()})
    xs, ys, zs = zip(*marks, strict=True)
    box = between((min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs)))
    update_box(level.world, Area(*box.corner, *box.size), True)


def _roll_loot(level: Level, loot: tuple[ChestLoot, ...]) -> list[dict[str, object]]:
    world = level.world
    return [
        {
            "Slot": 3 * at + int(3 * random_float(world)),
            "id": item,
            "count": least + int(random_float(world) * (most - least + 1)),
        }
        for at, (item, least, most, chance) in enumerate(loot)
        if random_float(world) < chance
    ]
