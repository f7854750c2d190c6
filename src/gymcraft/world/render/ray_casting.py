"""The renderer's voxel traversal (DDA): steps each ray from cell to cell until it hits something opaque."""

import math

import numpy as np

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.structs import clear
from gymcraft.world.render.appearance import BOXES, CROSS, DENSE, POOL, SIEVE, Assets
from gymcraft.world.render.buffers import Frame, Ray, Vector
from gymcraft.world.render.colours import OPAQUE_LEAVES_BLUR, clamp
from gymcraft.world.render.intersections import add_water, hit_boxes, hit_cross, hits_opaque, point_at
from gymcraft.world.render.ray_setup import HAIR, enter_cell, ray_of, skip_to_next_run, world_size
from gymcraft.world.state.records import NONE, World
from gymcraft.world.tables.rows import AIR, LAVA, WATER


@kernel_inlined
def _hit_within(
    w: World, looks: Assets, frame: Frame, lane: int, cell: int, span: tuple[float, float], face: int
) -> tuple[float, int]:
    """Intersects a block that is not a plain cube."""
    state, (t_enter, t_exit), area = w.blocks[cell], span, w.header.area
    look, passage, ray = looks.blocks[looks.look_of[state]], frame.strip.passages[lane], ray_of(frame, lane)
    start, middle = ray.start, point_at(ray, (t_enter + t_exit) / 2)
    start = Vector(start.x - np.floor(middle.x), start.y - np.floor(middle.y), start.z - np.floor(middle.z))
    ray, form = Ray(start, ray.way, ray.inverse, ray.spread), look.form
    if w.tables.flags[state] & (WATER | LAVA):
        is_top = middle.y + 1 >= area.size_y or cell + 1 == area.size_x * area.size_y * area.size_z
        above = 0 if is_top else w.tables.flags[w.blocks[cell + 1]]
        if form == POOL:
            form = SIEVE if above & LAVA else BOXES
        else:
            add_water(
                passage,
                ray,
                t_enter,
                t_exit,
                1.0 if above & WATER else w.tables.states[state].fluid_ninths / 9,
            )
    if form == SIEVE:
        return t_enter, face if hits_opaque(looks, passage, look, ray, t_enter, face) else NONE
    if form == CROSS:
        return hit_cross(looks, passage, look, ray, t_enter, t_exit)
    return hit_boxes(looks, passage, look, ray, t_exit + HAIR)


@kernel_inlined
def _march(w: World, looks: Assets, frame: Frame, lane: int, size: Vector, sharp_until: float) -> bool:
    """Visits every cell in a ray's current run of rings. Returns whether it hit something."""
    strip, blocks, inverse = frame.strip, w.blocks, ray_of(frame, lane).inverse
    t, stop, face, cell = strip.t[lane], strip.stop[lane], strip.face[lane] + 0.0, strip.cell[lane]
    next_x, next_y, next_z = strip.next_x[lane], strip.next_y[lane], strip.next_z[lane]
    while t < stop:
        state = blocks[cell]
        t_exit = next_x if next_x < next_z else next_z
        t_exit = next_y if next_y < t_exit else t_exit
        if state != AIR:
            met = int(face)
            if looks.solidity[state] <= DENSE * int(t < sharp_until):
                t, met = _hit_within(w, looks, frame, lane, cell, (t, t_exit if t_exit < stop else stop), met)
            if met != NONE and t > 0:
                strip.t[lane], strip.face[lane], strip.cell[lane] = t, met, cell
                return True
        # Branch-free, in float arithmetic: the next axis is unpredictable, and an `if` would be a branch.
        x = math.copysign(1.0 if next_x <= t_exit else 0.0, inverse.x)
        y = math.copysign(1.0 if next_y <= t_exit else 0.0, inverse.y)
        z = math.copysign(1.0 if next_z <= t_exit else 0.0, inverse.z)
        next_x, next_y, next_z = next_x + x * inverse.x, next_y + y * inverse.y, next_z + z * inverse.z
        cell += int(x * (size.z * size.y) + (z * size.y + y))
        # The polynomials map a step of 1 or -1 on each axis to the number of the face that is entered.
        t, face = (
            t_exit,
            clamp(x * (4.5 * x - 0.5), clamp(z * (2.5 * z - 0.5), y * (0.5 * y - 0.5), 3.0), 5.0),
        )
    return False


@kernel
def cast_rays(w: World, looks: Assets, frame: Frame) -> None:
    strip, size, sharp_until = frame.strip, world_size(w), OPAQUE_LEAVES_BLUR / frame.pixel
    clear(strip.passages)
    for lane in range(strip.count):
        while True:  # with the march as the condition, it would be compiled twice
            if strip.stop[lane] > 0 and _march(w, looks, frame, lane, size, sharp_until):
                break
            if strip.rings[lane] == 0 or not strip.t[lane] < strip.end[lane]:
                strip.cell[lane] = NONE
                break
            skip_to_next_run(strip, lane, strip.rings[lane])
            enter_cell(frame, size, lane)
