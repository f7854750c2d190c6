"""Ray casting: the voxel traversal (DDA) of a packet of rays, which all take their steps together."""

import math
from typing import NamedTuple

from gymcraft.jit.decorators import kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.simd import Floats, Ints, any_of, maximum, minimum, where
from gymcraft.world.render.appearance import DENSE, EMPTY, SOLID, SOLIDITY, WATER_HEIGHT, Assets
from gymcraft.world.render.block_hits import Crossing, add_water, contents_in, hit_blocks, record_hit
from gymcraft.world.render.buffers import Frame, RayPacket, Vector
from gymcraft.world.render.colours import OPAQUE_LEAVES_BLUR
from gymcraft.world.render.empty_space import LAST_RING, depth_of_ring
from gymcraft.world.render.rays import (
    Ray,
    Vectors,
    entry_faces,
    index_of,
    intersect_box,
    nearest_cell,
    point_at,
    ray_of,
    vector_of,
)
from gymcraft.world.state.records import World

_RUN_UP = 0.01  # of a ring. A ray starts in the air before a ring, so that it enters by a proper step.


class Position(NamedTuple):
    """Where each ray enters a cell."""

    corner: Vectors  # of the cell: the one that the ray heads for, where its three exit faces meet
    t: Floats
    face: Ints


@kernel_inlined
def _corner_offset(ray: Ray) -> Vectors:
    return Vectors(Floats(ray.dir.x > 0), Floats(ray.dir.y > 0), Floats(ray.dir.z > 0))


@kernel_inlined
def _index_at(w: World, ray: Ray, at: Position) -> Ints:
    return index_of(w, at.corner) - index_of(w, _corner_offset(ray))


@kernel_inlined
def _step(ray: Ray, at: Position) -> Position:
    """The depths are rounded as in `intersect_box`, so a ray that leaves the world is exactly at its end."""
    x, y, z = at.corner
    next_x = (x - ray.start.x) * ray.inverse.x
    next_y = (y - ray.start.y) * ray.inverse.y
    next_z = (z - ray.start.z) * ray.inverse.z
    along_y = next_y <= minimum(next_x, next_z)
    along_x = (next_x <= next_z) & ~along_y
    x += where(along_x, where(ray.dir.x > 0, 1.0, -1.0), 0.0)
    y += where(along_y, where(ray.dir.y > 0, 1.0, -1.0), 0.0)
    z += where(along_x | along_y, 0.0, where(ray.dir.z > 0, 1.0, -1.0))
    face_x, face_y, face_z = entry_faces(ray)
    face = where(along_y, face_y, where(along_x, face_x, face_z))
    return Position(Vectors(x, y, z), minimum(next_y, minimum(next_x, next_z)), face)


@kernel_inlined
def _march_to_partial(
    w: World, assets: Assets, frame: Frame, packet: RayPacket, ray: Ray, at: Position, stop: Floats
) -> tuple[Position, Ints]:
    """Steps through air and records hits on cubes, until some ray meets anything else or all have ended.

    Returns the contents of the cells of those rays, and EMPTY for the others.
    """
    sharp_until = OPAQUE_LEAVES_BLUR / frame.pixel
    while any_of(at.t < minimum(packet.depth, stop)):
        # The gather does not depend on the hits, so it need not wait for that of the step before.
        contents = contents_in(w, assets, frame, where(at.t < stop, _index_at(w, ray, at), 0))
        contents = where(at.t < minimum(packet.depth, stop), contents, EMPTY)
        is_cube = contents & SOLIDITY >= where(at.t < sharp_until, SOLID, DENSE)
        record_hit(packet, is_cube & (at.t > 0), at.t, contents, at.face)
        contents = where(is_cube, EMPTY, contents)
        if any_of(contents != EMPTY):
            return at, contents
        at = _step(ray, at)
    return at, Ints(EMPTY)


@kernel_inlined
def _march(
    w: World, assets: Assets, frame: Frame, packet: RayPacket, ray: Ray, at: Position, stop: Floats
) -> None:
    """Visits every cell up to a depth, until each ray has hit something."""
    offset = _corner_offset(ray)
    while True:
        at, contents = _march_to_partial(w, assets, frame, packet, ray, at, stop)
        if not any_of(contents != EMPTY):
            return
        x, y, z = at.corner.x - offset.x, at.corner.y - offset.y, at.corner.z - offset.z
        local = Ray(Vectors(ray.start.x - x, ray.start.y - y, ray.start.z - z), ray.dir, ray.inverse)
        has_above, following = (contents != EMPTY) & (y + 1 < frame.size.y), _step(ray, at)
        above = contents_in(w, assets, frame, where(has_above, _index_at(w, ray, at) + 1, 0))
        way = Crossing(packet, local, contents, where(has_above, above, EMPTY), at.t, following.t, at.face)
        if any_of(contents & WATER_HEIGHT != 0):
            add_water(way)
        if any_of(contents & SOLIDITY != EMPTY):
            hit_blocks(assets, frame, way, contents & SOLIDITY != EMPTY)
        at = following


@kernel_inlined
def cast_rays(w: World, assets: Assets, frame: Frame, packet: RayPacket, rings: int) -> None:
    """Looks for hits that are nearer than the packet's depths, in each run of set bits of `rings`."""
    ray = ray_of(frame, packet)
    enters, leaves, face = intersect_box(ray, Vector(0.0, 0.0, 0.0), vector_of(frame.size))
    while rings != 0:
        start = maximum(depth_of_ring(ray, trailing_zeros(rings) - _RUN_UP), maximum(enters, 0.0))
        if not any_of(start < minimum(leaves, packet.depth)):
            return
        rings |= rings - 1
        after = trailing_zeros(~rings)
        rings &= rings + 1
        stop = minimum(depth_of_ring(ray, after if after <= LAST_RING else math.inf), leaves)
        (x, y, z), offset = nearest_cell(frame, point_at(ray, start)), _corner_offset(ray)
        at = Position(Vectors(x + offset.x, y + offset.y, z + offset.z), start, face)
        if frame.in_air:  # then so is the first cell of every run
            at = _step(ray, at)
        _march(w, assets, frame, packet, ray, at, stop)
