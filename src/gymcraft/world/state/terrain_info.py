"""The biomes and structure sites of generated terrain. All zero in a flat scene.

Snapshots store indexes into BIOMES and STRUCTURES, so new names go at the end.
"""

from typing import Annotated

from gymcraft.jit.structs import I16, I64, U8, Record, record

BIOMES: tuple[str, ...] = (
    "plains",
    "forest",
    "birch_forest",
    "flower_forest",
    "taiga",
    "snowy_taiga",
    "snowy_plains",
    "savanna",
    "desert",
    "stony_peaks",
    "beach",
    "river",
)
# The game's other biomes are never generated, but may come from a save.
BIOMES += (
    "badlands", "bamboo_jungle", "basalt_deltas", "cherry_grove", "cold_ocean", "crimson_forest",
    "dark_forest", "deep_cold_ocean", "deep_dark", "deep_frozen_ocean", "deep_lukewarm_ocean", "deep_ocean",
    "dripstone_caves", "end_barrens", "end_highlands", "end_midlands", "eroded_badlands", "frozen_ocean",
    "frozen_peaks", "frozen_river", "grove", "ice_spikes", "jagged_peaks", "jungle", "lukewarm_ocean",
    "lush_caves", "mangrove_swamp", "meadow", "mushroom_fields", "nether_wastes", "ocean",
    "old_growth_birch_forest", "old_growth_pine_taiga", "old_growth_spruce_taiga", "savanna_plateau",
    "small_end_islands", "snowy_beach", "snowy_slopes", "soul_sand_valley", "sparse_jungle", "stony_shore",
    "sunflower_plains", "swamp", "the_end", "the_void", "warm_ocean", "warped_forest", "windswept_forest",
    "windswept_gravelly_hills", "windswept_hills", "windswept_savanna", "wooded_badlands",
)  # fmt: skip
STRUCTURES = ("", "village_plains", "ruined_portal", "desert_pyramid", "igloo", "mineshaft")

MAX_SIZE = 256
MAX_SITES = 64
BIOME_CELL = 4  # as in the game, a biome is kept for each square of this many columns a side
BIOME_ROW = MAX_SIZE // BIOME_CELL
TREE_BLOCKS = 12


@record
class TerrainSite(Record):
    """A square reserved for a structure, a pond, or the clearing where the agent starts."""

    structure: U8  # an index into STRUCTURES, or 0
    template: U8  # what generation builds there, or 0
    radius: U8
    slope: U8  # the distance over which the ground is blended to its floor; 0 if it is underground
    height: U8
    x: I16
    y: I16  # where one stands on its floor
    z: I16


@record
class TerrainInfo(Record):
    seed: I64  # of the hills and the climate
    site_count: U8
    sites: Annotated[list[TerrainSite], MAX_SITES]
    tree_blocks: Annotated[list[I16], TREE_BLOCKS]  # the logs and leaves, which are not ground
    biomes: Annotated[list[U8], BIOME_ROW * BIOME_ROW]  # by x, then z, from the world's corner
