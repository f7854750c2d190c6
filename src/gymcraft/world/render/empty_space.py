"""Empty-space skipping: tells a ray which stretches hold only air.

The columns around the eye form square rings. All rays in one wedge (a narrow sector) cross the same few
columns of each ring, so one pass outwards finds, for every slope, the rings in which a ray may hit a block.
A wedge is built when the first ray of a frame needs it.
"""

import math

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.simd import (
    LANES,
    Floats,
    Ints,
    any_of,
    bits_of,
    floor,
    lane_numbers,
    maximum,
    minimum,
    where,
)
from gymcraft.jit.structs import clear
from gymcraft.world.render.buffers import SLOPES, WEDGES_A_SIDE, Picture, Wedge
from gymcraft.world.render.heightmap import HIGHEST, heights_of
from gymcraft.world.render.rays import Ray, clip
from gymcraft.world.state.records import World

LAST_RING = 63  # stands for all the further ones too


@kernel_inlined
def _slope_index(rise: Floats, run: Floats) -> Ints:
    """The steps are finest around level, where a small change of slope matters most."""
    return Ints(clip((rise / (run + abs(rise)) + 1) * (SLOPES / 2), 0.0, SLOPES - 1.0))


@kernel_inlined
def _heights_between(picture: Picture, first: Ints, last: Ints, stride: int) -> tuple[Ints, Ints, Ints]:
    """The highest floor, the lowest ceiling and the highest top in a row of columns."""
    index, bottom, ceiling, top = first, Ints(0), Ints(HIGHEST), Ints(0)
    while True:
        floors, ceilings, tops = heights_of(picture, index)
        bottom, ceiling, top = maximum(bottom, floors), minimum(ceiling, ceilings), maximum(top, tops)
        if not any_of(index < last):
            return bottom, ceiling, top
        index = minimum(index + stride, last)


@kernel_inlined
def _toggle(wedge: Wedge, slopes: Ints, rings: int, first_ring: int) -> None:
    for lane in range(LANES):
        wedge.rings[slopes[lane]] ^= rings & 1 << first_ring << lane


@kernel
def _build_wedge(w: World, picture: Picture, index: int) -> None:
    """Marks the slopes at which each ring's bit toggles, then takes the running XOR of the marks.

    Each lane works on one ring.
    """
    area, eye, wedge = w.header.area, picture.frame.eye, picture.frame.wedges[index]
    side, number = divmod(index, WEDGES_A_SIDE)
    along_x, step = side >= 2, 1 if side & 1 else -1
    ahead, aside = (eye.x, eye.z) if along_x else (eye.z, eye.x)
    length, breadth = (area.size_x, area.size_z) if along_x else (area.size_z, area.size_x)
    ahead_stride, aside_stride = (area.size_z, 1) if along_x else (1, area.size_z)
    left, right = number * 2 / WEDGES_A_SIDE - 1, (number + 1) * 2 / WEDGES_A_SIDE - 1
    lag = ahead - math.floor(ahead) if step > 0 else math.floor(ahead) + 1 - ahead
    rings_inside = length - math.floor(ahead) if step > 0 else math.floor(ahead) + 1
    clear(wedge)
    marked, stop = -1 << LAST_RING if rings_inside > LAST_RING else 0, min(rings_inside, LAST_RING)
    for start in range(max(0, rings_inside - length), stop, LANES):
        ring = minimum(start + lane_numbers(), stop - 1)
        near, far = maximum(ring - lag, 1e-9), maximum(ring + 1 - lag, 1e-9)
        first = floor(aside + left * (far if left < 0 else near))
        last = floor(aside + right * (far if right > 0 else near))
        inside = (last >= 0) & (first < breadth) & (start + lane_numbers() < stop)
        if not any_of(inside):
            continue
        row = (math.floor(ahead) + step * ring) * ahead_stride
        bottom, ceiling, top = _heights_between(
            picture,
            row + Ints(clip(first, 0, breadth - 1)) * aside_stride,
            row + Ints(clip(last, 0, breadth - 1)) * aside_stride,
            aside_stride,
        )
        over_floor = _slope_index(bottom - eye.y, where(bottom > eye.y, near, far)) + 1
        over_floor = where(bottom == HIGHEST, SLOPES, over_floor)
        filled = bits_of(inside & (top > 0)) << start
        marked ^= filled
        _toggle(wedge, over_floor, filled, start)
        overhangs = bits_of(inside & (ceiling < top)) << start
        if overhangs != 0:
            at_ceiling = _slope_index(ceiling - eye.y, where(ceiling > eye.y, far, near))
            over_top = _slope_index(top - eye.y, where(top > eye.y, near, far)) + 1
            _toggle(wedge, maximum(over_floor, at_ceiling), overhangs, start)
            _toggle(wedge, maximum(over_floor, over_top), overhangs, start)
    for slope in range(SLOPES):
        marked ^= wedge.rings[slope]
        wedge.rings[slope] = marked


@kernel_inlined
def _wedge_of(ray: Ray) -> Ints:
    along_x = abs(ray.dir.x) > abs(ray.dir.z)
    inverse = where(along_x, ray.inverse.x, ray.inverse.z)
    aside = where(along_x, ray.dir.z, ray.dir.x) * abs(inverse)
    number = Ints(clip((aside + 1) * (WEDGES_A_SIDE / 2), 0.0, WEDGES_A_SIDE - 1.0))
    return where(along_x, 2 * WEDGES_A_SIDE, 0) + where(inverse > 0, WEDGES_A_SIDE, 0) + number


@kernel_inlined
def rings_for(w: World, picture: Picture, ray: Ray) -> int:
    """The rings in which any ray of a packet may meet a block, as bits."""
    frame, wedges = picture.frame, _wedge_of(ray)
    while any_of(frame.built_wedges >> wedges & 1 == 0):
        missing = wedges[trailing_zeros(bits_of(frame.built_wedges >> wedges & 1 == 0))]
        _build_wedge(w, picture, missing)
        frame.built_wedges |= 1 << missing
    slopes, rings = _slope_index(ray.dir.y, maximum(abs(ray.dir.x), abs(ray.dir.z))), 0
    for lane in range(LANES):
        rings |= frame.wedges[wedges[lane]].rings[slopes[lane]]
    return rings


@kernel_inlined
def depth_of_ring(ray: Ray, ring: float) -> Floats:
    """The depth at which each ray enters a ring. It is negative for the ring of the eye."""
    along_x = abs(ray.dir.x) > abs(ray.dir.z)
    ahead, inverse = where(along_x, ray.start.x, ray.start.z), where(along_x, ray.inverse.x, ray.inverse.z)
    within = ahead - floor(ahead)
    return (ring - where(inverse > 0, within, 1 - within)) * abs(inverse)
