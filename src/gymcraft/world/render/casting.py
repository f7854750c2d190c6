"""Follows one ray from cell to cell, until it meets something that cannot be seen through."""

import math

from gymcraft.world.render.colours import WHITE, mix, place_on
from gymcraft.world.render.compiling import kernel_inlined, trailing_zeros
from gymcraft.world.render.looks import BOXES, CROSS, CUBE, OPAQUE, POOL, SIEVE, TEXELS, Looks
from gymcraft.world.render.picture import Frame, Picture, Ray, Vector
from gymcraft.world.render.skipping import rings_for
from gymcraft.world.render.surfaces import (
    Hit,
    faces_met,
    hit_boxes,
    hit_cross,
    hit_face,
    spot_at,
    through_box,
    wade,
)
from gymcraft.world.state import World
from gymcraft.world.tables import AIR, LAVA, WATER

GLOWS = 1 << 28  # a mark on the texel of a hit
_HAIR = 1e-7


@kernel_inlined
def _hit_block(
    w: World, looks: Looks, frame: Frame, ray: Ray, index: int, y: int, span: tuple[float, float], face: int
) -> Hit:
    state, (enters, leaves) = w.blocks[index], span
    look = looks.blocks[looks.look_of[state]]
    form, hit = look.form, Hit(enters, face, 0)
    if form != CUBE and w.tables.flags[state] & (WATER | LAVA):
        above = w.tables.flags[w.blocks[index + 1]] if y + 1 < w.header.area.size_y else 0
        if form == POOL:
            form = CUBE if above & LAVA else BOXES
        else:
            wade(
                frame, ray, enters, leaves, 1.0 if above & WATER else w.tables.states[state].fluid_ninths / 9
            )
    if CUBE <= form <= SIEVE:
        hit = hit_face(looks, frame, look, ray, enters, face)
    elif form == CROSS:
        hit = hit_cross(looks, frame, look, ray, enters, leaves)
    elif form == BOXES:
        hit = hit_boxes(looks, frame, look, ray, leaves + _HAIR)
    if hit.texel == 0:
        return hit
    texel = hit.texel
    if index == frame.dug:
        across, down = place_on(hit.face, spot_at(ray, hit.t))
        if looks.cracks[down * TEXELS + across] <= frame.crack_stage:
            texel = OPAQUE << 24 | mix(texel & WHITE, 0, 0.65)
    return Hit(hit.t, hit.face, texel | GLOWS * look.glows)


@kernel_inlined
def _first_cell(place: float, size: int) -> int:
    return max(0, min(int(place), size - 1))


@kernel_inlined
def _march(w: World, looks: Looks, frame: Frame, ray: Ray, t: float, stop: float, face: int) -> Hit:
    """Visits every cell from `t` to `stop`, which lie inside the world."""
    area, start, inverse, spot = w.header.area, ray.start, ray.inverse, spot_at(ray, t + _HAIR)
    x, z = _first_cell(spot.x, area.size_x), _first_cell(spot.z, area.size_z)
    y = _first_cell(spot.y, area.size_y)
    next_x = (x + int(inverse.x > 0) - start.x) * inverse.x
    next_y = (y + int(inverse.y > 0) - start.y) * inverse.y
    next_z = (z + int(inverse.z > 0) - start.z) * inverse.z
    face_x, face_y, face_z = faces_met(ray)
    while t < stop:
        index = (x * area.size_z + z) * area.size_y + y
        leaves = next_x if next_x < next_z else next_z
        leaves = next_y if next_y < leaves else leaves
        if w.blocks[index] != AIR:
            inside = Ray(Vector(start.x - x, start.y - y, start.z - z), ray.way, inverse)
            hit = _hit_block(w, looks, frame, inside, index, y, (t, leaves if leaves < stop else stop), face)
            if hit.texel != 0:
                return hit
        t = leaves
        if leaves == next_y:
            y, next_y, face = y + (1 if inverse.y > 0 else -1), next_y + abs(inverse.y), face_y
        elif leaves == next_x:
            x, next_x, face = x + (1 if inverse.x > 0 else -1), next_x + abs(inverse.x), face_x
        else:
            z, next_z, face = z + (1 if inverse.z > 0 else -1), next_z + abs(inverse.z), face_z
    return Hit(t, face, 0)


@kernel_inlined
def through_world(w: World, ray: Ray) -> tuple[float, float, int]:
    area = w.header.area
    return through_box(
        ray, Vector(0.0, 0.0, 0.0), Vector(area.size_x + 0.0, area.size_y + 0.0, area.size_z + 0.0)
    )


@kernel_inlined
def cast_ray(w: World, looks: Looks, picture: Picture, ray: Ray, limit: float) -> Hit:
    """The first hit before `limit`. What the ray passed through on its way is left in the frame."""
    frame = picture.frame
    frame.tint, frame.water_way = 0, 0.0
    along_x = abs(ray.way.x) > abs(ray.way.z)
    rings = rings_for(w, picture, ray, along_x)
    if rings == 0:
        return Hit(limit, 0, 0)
    t, end, face = through_world(w, ray)
    t, end = t if t > 0 else 0.0, end if end < limit else limit
    ahead, inverse = (ray.start.x, ray.inverse.x) if along_x else (ray.start.z, ray.inverse.z)
    lag = ahead - math.floor(ahead) if inverse > 0 else math.floor(ahead) + 1 - ahead
    while rings != 0:  # each run of set bits is one march
        start = (trailing_zeros(rings) - lag) * abs(inverse)
        rings |= rings - 1
        stop = (trailing_zeros(~rings) - lag) * abs(inverse) if rings != -1 else end
        rings &= rings + 1
        if start > t:
            t, face = start, faces_met(ray)[0] if along_x else faces_met(ray)[2]
        if not t < end:
            break
        hit = _march(w, looks, frame, ray, t, (stop if stop < end else end) - _HAIR, face)
        if hit.texel != 0:
            return hit
    return Hit(limit, 0, 0)
