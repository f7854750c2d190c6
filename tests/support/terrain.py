"""Generated worlds without a task around them."""

from gymcraft.jit.structs import clear
from gymcraft.rules import vanilla
from gymcraft.world.player.players import add_player
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import AGENT_SLOTS, Area, Limits
from gymcraft.world.worldgen import generate_terrain, terrain_box, terrain_rows


def empty_level(size=64, palette_ids=None):
    low, _ = terrain_box(size)
    return Level((low[0], low[1] + 64, low[2]), (size, 96, size), palette_ids=palette_ids)


def generated(seed, size=64, level=None, **settings):
    """A new world, or `level` generated again."""
    level = level or empty_level(size)
    header, limits = level.header, Limits.from_buffer_copy(level.header.limits)
    clear(header)
    header.area, header.random, header.limits = Area(*level.corner, *level.size), seed, limits
    add_player(level.world, vanilla().entities["player"].id, AGENT_SLOTS, 0.5, 64.0, 0.5)
    generate_terrain(level.world, terrain_rows(vanilla(), **settings))
    return level
