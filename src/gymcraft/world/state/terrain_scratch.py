"""The terrain generator's working space. Each field has its own array, so that loops can be vectorised."""

from typing import Annotated

from gymcraft.jit.structs import U8, Record, record
from gymcraft.world.state.terrain_info import MAX_SIZE

NOISE_LAYERS = 5
LATTICE_SIDE = MAX_SIZE // 4  # the points of the finest noise are more than four columns apart
MAX_BALLS = 65  # in one tunnel
MAX_RADIUS = 4.8  # a ball is then at most 10 columns wide, and a word of 8 cells high
_MAX_CHORDS = MAX_BALLS * 10 * 10

_RowOfInts = Annotated[list[int], MAX_SIZE]
_RowOfFloats = Annotated[list[float], MAX_SIZE]


@record
class NoiseLattice(Record):
    """The values at the points of a noise layer's lattice, from the point (i, j) on."""

    i: int
    j: int
    values: Annotated[list[float], LATTICE_SIDE * LATTICE_SIDE]


@record
class ColumnRow(Record):
    """The columns at one x."""

    points: _RowOfInts  # in one layer of noise: the index of the lattice point before the column
    u: _RowOfFloats  # and how far past that point it is
    v: _RowOfFloats
    noise: Annotated[list[_RowOfFloats], NOISE_LAYERS]
    totals: _RowOfFloats  # the weighted sum of the hills' height and the floors of nearby sites
    weights: _RowOfFloats
    floors: Annotated[list[U8], MAX_SIZE]  # the height of the site that the column is in, or 0
    heights: _RowOfInts  # outside the sites
    climates: _RowOfInts


@record
class Chords(Record):
    """See worldgen/chords.py."""

    count: int
    columns: Annotated[list[int], _MAX_CHORDS]  # numbered by x, then z, from the world's corner
    middles: Annotated[list[float], _MAX_CHORDS]  # as a y
    squares: Annotated[list[float], _MAX_CHORDS]  # of half the length, before the ball is flattened
    lows: Annotated[list[int], _MAX_CHORDS]  # the range of layers
    highs: Annotated[list[int], _MAX_CHORDS]


@record
class TerrainScratch(Record):
    lattices: Annotated[list[NoiseLattice], NOISE_LAYERS]
    row: ColumnRow
    chords: Chords
