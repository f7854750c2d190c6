"""The cells of flattened balls, which make pockets and caves, as a chord for each column that they cross.

Listing the columns, measuring the chords and changing the blocks are three loops. Unlike one loop that does
it all, they hardly branch, and the square roots are vectorised.
"""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.words import WORD_SIZE
from gymcraft.world.state.records import World
from gymcraft.world.state.terrain_scratch import Chords
from gymcraft.world.worldgen.records import BOTTOM, LAYERS
from gymcraft.world.worldgen.surface import truncate

_FLATNESS = 0.8


@kernel
def add_ball(w: World, x: float, y: float, z: float, radius: float, lean: float) -> None:
    """Adds to `TerrainScratch.chords`. The radius is at most `MAX_RADIUS`."""
    area, chords = w.header.area, w.scratch.terrain.chords
    x0, x1 = max(math.ceil(x - radius), area.x), min(math.ceil(x + radius), area.x + area.size_x)
    z0, z1 = max(math.ceil(z - radius), area.z), min(math.ceil(z + radius), area.z + area.size_z)
    count = chords.count
    for cx in range(x0, x1):
        row = (cx - area.x) * area.size_z - area.z
        for cz in range(z0, z1):
            dx, dz = cx - x, cz - z
            square = radius * radius - dx * dx - dz * dz
            chords.columns[count], chords.middles[count] = row + cz, y + lean * (dx + dz)
            chords.squares[count] = square
            count += square > 0
    chords.count = count


@kernel
def measure_chords(chords: Chords) -> None:
    """Bedrock and the top layer are left out."""
    for index in range(chords.count):
        middle, half = chords.middles[index] - BOTTOM, _FLATNESS * math.sqrt(chords.squares[index])
        chords.lows[index] = truncate(middle - half + 0.5, 2, LAYERS - 1)
        chords.highs[index] = truncate(middle + half + 0.5, 2, LAYERS - 1)


@kernel
def word_over(low: int, high: int) -> tuple[int, int]:
    """The first layer of a word that covers a chord and stays in its column, and the chord's mask in it."""
    first, half_bits = min(low, LAYERS - WORD_SIZE), 4 * (high - low)  # a shift by 64 bits is undefined
    return first, ~(-1 << half_bits << half_bits) << 8 * (low - first)
