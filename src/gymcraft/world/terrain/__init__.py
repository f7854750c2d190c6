"""Seeded terrain. What there is to generate is data, and one kernel lays it out."""

from gymcraft.world.terrain.generating import generate
from gymcraft.world.terrain.ground import surface_height
from gymcraft.world.terrain.palette import terrain_box, terrain_rows
from gymcraft.world.terrain.rows import TerrainRows

__all__ = ["TerrainRows", "generate", "surface_height", "terrain_box", "terrain_rows"]
