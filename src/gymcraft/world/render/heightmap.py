"""The heights of the columns. They are measured in patches when needed, and kept until a block changes.

A column has only air from its floor to its ceiling, and from its top up. These three heights are packed into
one number, so that one gather reads them all.
"""

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.simd import Ints
from gymcraft.jit.words import WORD_SIZE, load_word
from gymcraft.world.blocks.palette import flags_of, state_in
from gymcraft.world.render.buffers import PATCH, Picture
from gymcraft.world.render.rays import clamp
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import AIR, CUBE, SHADE

HIGHEST = 1023  # as a floor, it says that the column is too tall to tell where its air is
_THICK = 4


@kernel
def _patches(columns: int) -> int:
    return (columns + PATCH - 1) // PATCH


@kernel
def invalidate_caches(w: World, picture: Picture) -> tuple[bool, bool]:
    """Returns whether this may be another world than the last frame's, and whether any block has changed."""
    header = w.header
    is_new = picture.stale or not picture.surveyed or picture.seed != header.land.seed
    blocks_changed = is_new or picture.block_changes != header.block_changes
    if blocks_changed:
        for patch in range(_patches(header.area.size_x) * _patches(header.area.size_z)):
            picture.is_measured[patch] = False
    picture.block_changes, picture.seed = header.block_changes, header.land.seed
    picture.stale, picture.surveyed = False, True
    return is_new, blocks_changed


@kernel
def _is_all_air(w: World, first: int) -> bool:
    """Of WORD_SIZE cells. Air is 0 both as a palette id and as a state."""
    if w.is_paletted:
        words: int = load_word(w.palette_ids, first)
    else:
        words = load_word(w.blocks, 2 * first) | load_word(w.blocks, 2 * first + WORD_SIZE)
    return words == 0


@kernel
def _measure_column(w: World, picture: Picture, index: int) -> None:
    bottom, top = index * w.header.area.size_y, w.header.area.size_y
    while top >= WORD_SIZE and _is_all_air(w, bottom + top - WORD_SIZE):
        top -= WORD_SIZE
    while top > 0 and state_in(w, bottom + top - 1) == AIR:
        top -= 1
    y, roof, thickness = top, 0, 0
    while y > 0 and thickness < _THICK:
        y -= 1
        flags = flags_of(w, bottom + y)
        roof = max(roof, y + 1 if flags & SHADE else 0)
        thickness = thickness + 1 if flags & CUBE and flags & SHADE else 0
    y += thickness
    picture.columns[index].roof, picture.columns[index].ground = roof, y
    while y < top and state_in(w, bottom + y) != AIR:
        y += 1
    floor = y
    while y < top and state_in(w, bottom + y) == AIR:
        y += 1
    ceiling = y if y < top else HIGHEST
    picture.air[index] = top << 20 | ceiling << 10 | floor if top < HIGHEST else -1


@kernel_inlined
def heights_of(picture: Picture, columns: Ints) -> tuple[Ints, Ints, Ints]:
    """Their floors, ceilings and tops."""
    air = Ints(picture.air[columns])
    return air & HIGHEST, air >> 10 & HIGHEST, air >> 20 & HIGHEST


@kernel
def _measure_patch(w: World, picture: Picture, patch_x: int, patch_z: int) -> None:
    area = w.header.area
    for x in range(patch_x * PATCH, min((patch_x + 1) * PATCH, area.size_x)):
        for z in range(patch_z * PATCH, min((patch_z + 1) * PATCH, area.size_z)):
            _measure_column(w, picture, x * area.size_z + z)


@kernel
def _patch_at(position: float, columns: int) -> int:
    return int(clamp(position, 0.0, columns - 1.0)) // PATCH


@kernel
def measure_columns(w: World, picture: Picture, x: tuple[float, float], z: tuple[float, float]) -> None:
    """Makes `picture.columns` and `picture.air` valid in a range of x and a range of z."""
    size_x, size_z = w.header.area.size_x, w.header.area.size_z
    for patch_x in range(_patch_at(x[0], size_x), _patch_at(x[1], size_x) + 1):
        for patch_z in range(_patch_at(z[0], size_z), _patch_at(z[1], size_z) + 1):
            patch = patch_x * _patches(size_z) + patch_z
            if not picture.is_measured[patch]:
                picture.is_measured[patch] = True
                _measure_patch(w, picture, patch_x, patch_z)
