"""Generated worlds without a task around them."""

from gymcraft.jit.structs import clear
from gymcraft.rules import vanilla
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import GRID, Area
from gymcraft.world.worldgen import generate_terrain, terrain_box, terrain_rows


def generated(seed, size=64, level=None, **settings):
    """A new world, or `level` generated again."""
    low, _ = terrain_box(size)
    level = level or Level((low[0], low[1] + 64, low[2]), (size, 96, size))
    header, agent = level.header, level.agent
    clear(header)
    clear(agent)
    header.area, header.random = Area(*level.corner, *level.size), seed
    header.entity_count = header.container_count = header.last_entity_id = agent.id = 1
    level.inventory.used, level.inventory.size = True, GRID
    agent.x, agent.y, agent.z, agent.width, agent.height = 0.5, 64, 0.5, 0.6, 1.8
    generate_terrain(level.world, terrain_rows(vanilla(), **settings))
    return level
