"""World generation from a seed. Biomes, ores and structures are data, and one kernel places them."""

from gymcraft.world.worldgen.build_tables import terrain_box, terrain_rows
from gymcraft.world.worldgen.generator import generate_terrain
from gymcraft.world.worldgen.records import TerrainRows
from gymcraft.world.worldgen.surface import surface_height

__all__ = ["TerrainRows", "generate_terrain", "surface_height", "terrain_box", "terrain_rows"]
