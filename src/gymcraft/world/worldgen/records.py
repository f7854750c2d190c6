"""The world generator's height levels, and the row types of its tables.

The tables give a block as its id in `TerrainRows.palette`, and the generator writes these ids.
"""

from typing import Annotated

from gymcraft.jit.structs import I16, U8, U16, Record, record
from gymcraft.world.state.caches import PALETTE_SIZE, Palette
from gymcraft.world.state.terrain_info import TREE_BLOCKS
from gymcraft.world.tables.schema import RowRange

BOTTOM = -8
LAYERS = 96
LAVA_LEVEL = -4  # caves are full of lava up to here
DEEPSLATE_LEVEL = 16
LOWEST_GROUND, HIGHEST_GROUND = 55, 83
WATER_LEVEL = 60  # the highest cell of a lake
START_LEVEL = 64  # where the agent stands
PEAK_LEVEL = 76  # higher ground is bare
AREA = 64 * 64  # amounts are given for this many columns

WARMTHS, WETNESSES = 6, 4
COVERS = 256
TREE_CHOICES = 8

# Values of MarkRow.kind. FOLIAGE replaces only air, and STOCKED is a container with loot.
BLOCK, FOLIAGE, STOCKED, MOB = range(4)

_Column = Annotated[list[U8], LAYERS]
_ByBlock = Annotated[list[U8], PALETTE_SIZE]


@record
class BiomeRow(Record):
    soil: Annotated[list[U8], 3]  # the top block, what is under it, and what is under that
    cover: Annotated[list[U8], COVERS]  # a column's plant or snow is picked from these at random
    trees: Annotated[list[U8], TREE_CHOICES]
    tree_chance: float


@record
class VeinRow(Record):
    amount: float
    blocks: int  # of an ore; 0 for a pocket
    radius: float  # of a pocket
    low: int
    high: int
    peaked: bool
    replacements: _ByBlock  # only stone and deepslate change


@record
class MarkRow(Record):
    """What a letter of a blueprint stands for."""

    kind: U8
    subject: Annotated[list[U16], 4]  # a block for each quarter turn, or an entity type
    loot: RowRange


@record
class LootRow(Record):
    item: int
    least: int
    most: int
    chance: float


@record
class TemplateCell(Record):
    dx: I16
    dy: I16
    dz: I16
    mark: I16


@record
class StructureRow(Record):
    structure: U8
    template: U8
    radius: U8
    height: U8
    buried: bool
    biomes: int  # as bits
    amount: float


@record
class TerrainRows(Record):
    clearing: int
    promised: int  # the structure that every world has, or NONE
    spare: int  # the smaller structure that replaces it where it does not fit
    animals: bool
    palette: Palette
    bedrock: U8
    deepslate: U8
    stone: U8
    sand: U8
    grass: U8
    # Rock, water and air: for each height of the ground, with the deepslate ending at four levels.
    bare_columns: Annotated[list[Annotated[list[_Column], 4]], HIGHEST_GROUND + 1 - LOWEST_GROUND]
    cave_column: _Column  # what a cave holds at each layer
    ceilings: _ByBlock  # what each block turns into right above a cave
    peaks: U8
    beach: U8
    river: U8
    climates: Annotated[list[U8], WARMTHS * WETNESSES]
    biomes: Annotated[list[BiomeRow], 16]
    tree_blocks: Annotated[list[I16], TREE_BLOCKS]
    herds: Annotated[list[int], 4]
    vein_count: int
    veins: Annotated[list[VeinRow], 32]
    structure_count: int
    structures: Annotated[list[StructureRow], 16]
    templates: Annotated[list[RowRange], 64]  # of cells; the first is empty
    cells: Annotated[list[TemplateCell], 8192]
    marks: Annotated[list[MarkRow], 256]
    loot: Annotated[list[LootRow], 256]
