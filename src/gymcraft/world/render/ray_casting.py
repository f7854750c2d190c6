"""Ray casting: the voxel traversal (DDA) of a packet of rays, which all take their steps together."""

import math

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.simd import Floats, Ints, any_of, maximum, minimum, where
from gymcraft.world.render.appearance import DENSE, EMPTY, NINTH, SOLID, SOLIDITY, Assets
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


@kernel_inlined
def _march(
    w: World, assets: Assets, frame: Frame, packet: RayPacket, ray: Ray, t: Floats, stop: Floats, face: Ints
) -> None:
    """Visits every cell between two depths, until each ray has hit something."""
    start, direction, inverse = ray
    x, y, z = nearest_cell(frame, point_at(ray, t))
    ahead = Vectors(Floats(direction.x > 0), Floats(direction.y > 0), Floats(direction.z > 0))
    face_x, face_y, face_z = entry_faces(ray)
    sharp_until = OPAQUE_LEAVES_BLUR / frame.pixel
    while any_of(t < minimum(stop, packet.depth)):
        # As in `intersect_box`, so that a ray that leaves the world is exactly at `stop`.
        next_x = (x + ahead.x - start.x) * inverse.x
        next_y = (y + ahead.y - start.y) * inverse.y
        next_z = (z + ahead.z - start.z) * inverse.z
        t_exit = minimum(next_y, minimum(next_x, next_z))

        cell = where(t < stop, index_of(w, Vectors(x, y, z)), 0)
        contents = where(t < minimum(stop, packet.depth), contents_in(w, assets, frame, cell), EMPTY)
        is_cube = contents & SOLIDITY >= where(t < sharp_until, SOLID, DENSE)
        record_hit(packet, is_cube & (t > 0), t, cell, face)
        contents = where(is_cube, EMPTY, contents)
        if any_of(contents != EMPTY):
            local = Ray(Vectors(start.x - x, start.y - y, start.z - z), direction, inverse)
            above = where((contents != EMPTY) & (y + 1 < frame.size.y), cell + 1, cell)
            way = Crossing(packet, local, cell, above, t, t_exit, face)
            if any_of(contents >= NINTH):
                add_water(w, assets, frame, way, contents)
            if any_of(contents & SOLIDITY != EMPTY):
                hit_blocks(w, assets, frame, way, contents & SOLIDITY != EMPTY)

        along_y = next_y <= t_exit
        along_x = (next_x <= t_exit) & ~along_y
        x += where(along_x, 2 * ahead.x - 1, 0.0)
        y += where(along_y, 2 * ahead.y - 1, 0.0)
        z += where(along_x | along_y, 0.0, 2 * ahead.z - 1)
        t, face = t_exit, where(along_y, face_y, where(along_x, face_x, face_z))


@kernel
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
        _march(w, assets, frame, packet, ray, start, stop, face)
