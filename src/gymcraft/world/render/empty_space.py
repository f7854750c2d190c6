"""Empty-space skipping: tells a ray which stretches hold only air.

The columns around the eye form square rings. All rays in one wedge (a narrow sector) cross the same few
columns of each ring, so one pass outwards finds, for every slope, the rings in which a ray may hit a block.
Column heights are computed on first use and cached until a block changes; wedges, until the eye moves.
"""

import math

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.palette import flags_of, state_in
from gymcraft.world.render.buffers import SLOPES, WEDGES_A_SIDE, ColumnHeights, Picture, Ray, Wedge
from gymcraft.world.render.colours import clamp, to_int32
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import AIR, CUBE, SHADE

LAST_RING = 63  # stands for all the further ones too
_THICK = 4
_HIGHEST = 32767


@kernel
def invalidate_caches(w: World, picture: Picture) -> tuple[bool, bool]:
    """Returns whether this may be another world than the last frame's, and whether any block has changed."""
    header = w.header
    is_new = picture.stale or not picture.surveyed or picture.seed != header.land.seed
    blocks_changed = is_new or picture.block_changes != header.block_changes
    if blocks_changed:
        columns = picture.columns
        for index in range(header.area.size_x * header.area.size_z):
            columns[index].known = False
        clear(picture.frame.has_wedge)
    picture.block_changes, picture.seed = header.block_changes, header.land.seed
    picture.stale, picture.surveyed = False, True
    return is_new, blocks_changed


@kernel
def _measure_column(w: World, column: ColumnHeights, bottom: int) -> None:
    top = w.header.area.size_y
    while top > 0 and state_in(w, bottom + top - 1) == AIR:
        top -= 1
    y, roof, thickness = top, 0, 0
    while y > 0 and thickness < _THICK:
        y -= 1
        flags = flags_of(w, bottom + y)
        roof = max(roof, y + 1 if flags & SHADE else 0)
        thickness = thickness + 1 if flags & CUBE and flags & SHADE else 0
    y += thickness
    column.known, column.top, column.roof, column.ground = True, top, roof, y
    while y < top and state_in(w, bottom + y) != AIR:
        y += 1
    column.floor = y
    while y < top and state_in(w, bottom + y) == AIR:
        y += 1
    column.ceiling = y if y < top else _HIGHEST


@kernel_inlined
def column_at(w: World, picture: Picture, index: int) -> ColumnHeights:
    if not picture.columns[index].known:
        _measure_column(w, picture.columns[index], index * w.header.area.size_y)
    return picture.columns[index]


@kernel_inlined
def _slope_index(slope: float) -> int:
    return to_int32(clamp((slope + 1) * (SLOPES / 2), 0.0, SLOPES - 1.0))


@kernel_inlined
def _slopes_to(rise: float, scales: tuple[float, float]) -> tuple[int, int]:
    """The lowest and the highest slope at which a ray is at some height within a ring."""
    a, b = rise * scales[0], rise * scales[1]
    return _slope_index(a if a < b else b), _slope_index(a if a > b else b)


@kernel
def _build_wedge(w: World, picture: Picture, wedge: Wedge, along_x: bool, step: int, number: int) -> None:
    """Marks the slopes at which each ring's bit toggles, then takes the running XOR of the marks."""
    area, eye, rings = w.header.area, picture.frame.eye, wedge.rings
    ahead, aside = (eye.x, eye.z) if along_x else (eye.z, eye.x)
    length, breadth = (area.size_x, area.size_z) if along_x else (area.size_z, area.size_x)
    ahead_stride, aside_stride = (area.size_z, 1) if along_x else (1, area.size_z)
    left, right = number * 2 / WEDGES_A_SIDE - 1, (number + 1) * 2 / WEDGES_A_SIDE - 1
    lag = ahead - math.floor(ahead) if step > 0 else math.floor(ahead) + 1 - ahead
    rings_inside = length - math.floor(ahead) if step > 0 else math.floor(ahead) + 1
    clear(wedge)
    marked = -1 << LAST_RING if rings_inside > LAST_RING else 0
    for ring in range(max(0, rings_inside - length), min(rings_inside, LAST_RING)):
        row, near, far = math.floor(ahead) + step * ring, clamp(ring - lag, 1e-9, 1e9), ring + 1 - lag
        first = math.floor(aside + left * (far if left < 0 else near))
        last = math.floor(aside + right * (far if right > 0 else near))
        floor, ceiling, top = 0, _HIGHEST, 0
        for across in range(max(first, 0), min(last + 1, breadth)):
            column = column_at(w, picture, row * ahead_stride + across * aside_stride)
            floor, ceiling, top = max(floor, column.floor), min(ceiling, column.ceiling), max(top, column.top)
        if top > 0:
            bit, scales = 1 << ring, (1 / near, 1 / far)
            over = _slopes_to(floor - eye.y, scales)[1] + 1
            marked ^= bit
            rings[over] ^= bit
            if ceiling < top:
                rings[max(over, _slopes_to(ceiling - eye.y, scales)[0])] ^= bit
                rings[max(over, _slopes_to(top - eye.y, scales)[1] + 1)] ^= bit
    for slope in range(SLOPES):
        marked ^= rings[slope]
        rings[slope] = marked


@kernel_inlined
def wedge_of(ray: Ray) -> tuple[int, int]:
    """The indexes of a ray's wedge and slope."""
    along_x = abs(ray.dir.x) > abs(ray.dir.z)
    inverse = ray.inverse.x if along_x else ray.inverse.z
    aside = (ray.dir.z if along_x else ray.dir.x) * abs(inverse)
    number = to_int32(clamp((aside + 1) * (WEDGES_A_SIDE / 2), 0.0, WEDGES_A_SIDE - 1.0))
    side = 2 * int(along_x) + int(inverse > 0)
    return side * WEDGES_A_SIDE + number, _slope_index(ray.dir.y * abs(inverse))


@kernel_inlined
def rings_for(w: World, picture: Picture, wedge: int, slope: int) -> int:
    """The rings in which a ray may meet a block."""
    frame = picture.frame
    if not frame.has_wedge[wedge]:
        frame.has_wedge[wedge] = True
        side, number = divmod(wedge, WEDGES_A_SIDE)
        _build_wedge(w, picture, frame.wedges[wedge], side >= 2, 1 if side & 1 else -1, number)
    return frame.wedges[wedge].rings[slope]
