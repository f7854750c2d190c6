"""Sets up a strip of rays: each ray's direction, and the first cell in which it could hit a block."""

import numpy as np

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.world.render.buffers import LANES, Frame, Picture, Ray, RayPacket, Vector
from gymcraft.world.render.colours import clamp, to_int32
from gymcraft.world.render.empty_space import rings_for, wedge_of
from gymcraft.world.render.intersections import entry_faces, intersect_box, make_ray, point_at
from gymcraft.world.state.records import World

HAIR = 1e-7  # an epsilon, which keeps a point on a ray off the boundary between two cells


@kernel_inlined
def world_size(w: World) -> Vector:
    return Vector(w.header.area.size_x + 0.0, w.header.area.size_y + 0.0, w.header.area.size_z + 0.0)


@kernel_inlined
def nearest_cell(size: Vector, spot: Vector) -> Vector:
    """The corner of the nearest cell that is inside the world."""
    x, y = clamp(np.floor(spot.x), 0.0, size.x - 1), clamp(np.floor(spot.y), 0.0, size.y - 1)
    return Vector(x, y, clamp(np.floor(spot.z), 0.0, size.z - 1))


@kernel_inlined
def column_of(size: Vector, cell: Vector) -> int:
    return to_int32(cell.x * size.z + cell.z)


@kernel_inlined
def index_of(size: Vector, cell: Vector) -> int:
    return to_int32((cell.x * size.z + cell.z) * size.y + cell.y)


@kernel_inlined
def ray_of(frame: Frame, lane: int) -> Ray:
    strip = frame.strip
    way = Vector(strip.way_x[lane], strip.way_y, strip.way_z[lane])
    inverse = Vector(strip.inverse_x[lane], strip.inverse_y, strip.inverse_z[lane])
    return Ray(Vector(frame.eye.x, frame.eye.y, frame.eye.z), way, inverse, frame.pixel)


@kernel
def _set_directions(frame: Frame, size: Vector, u: float, v: float) -> None:
    """`u` and `v` are the first pixel's offset from the centre of the picture."""
    strip, right, down = frame.strip, frame.right, frame.down
    eye = Vector(frame.eye.x, frame.eye.y, frame.eye.z)
    x, y, z = frame.forward.x + v * down.x, frame.forward.y + v * down.y, frame.forward.z + v * down.z
    first = make_ray(eye, Vector(x, y, z), 0.0)
    strip.way_y, strip.inverse_y = first.way.y, first.inverse.y
    right_x, right_z = right.x, right.z
    for lane in range(LANES):
        across = u + np.int32(lane)
        ray = make_ray(eye, Vector(x + across * right_x, y, z + across * right_z), 0.0)
        strip.way_x[lane], strip.way_z[lane] = ray.way.x, ray.way.z
        strip.inverse_x[lane], strip.inverse_z[lane] = ray.inverse.x, ray.inverse.z
        strip.wedge[lane], strip.slope[lane] = wedge_of(ray)
        along_x = abs(ray.way.x) > abs(ray.way.z)
        ahead, inverse = eye.x if along_x else eye.z, ray.inverse.x if along_x else ray.inverse.z
        strip.per_ring[lane] = abs(inverse)
        strip.lag[lane] = ahead - np.floor(ahead) if inverse > 0 else np.floor(ahead) + 1 - ahead
        face_x, _, face_z = entry_faces(ray)
        strip.ring_face[lane] = face_x if along_x else face_z
        enters, strip.end[lane], strip.face[lane] = intersect_box(ray, Vector(0.0, 0.0, 0.0), size)
        strip.t[lane] = enters if enters > 0 else 0.0


@kernel_inlined
def skip_to_next_run(strip: RayPacket, lane: int, rings: int) -> None:
    """Skips empty space: moves a ray to the next run of set bits in `rings`, which must not be zero."""
    lag, per_ring, t = strip.lag[lane], strip.per_ring[lane], strip.t[lane]
    start = (trailing_zeros(rings) - lag) * per_ring
    rings |= rings - 1
    stop = (trailing_zeros(~rings) - lag) * per_ring if rings != -1 else strip.end[lane]
    strip.rings[lane] = rings & rings + 1
    strip.face[lane] += (strip.ring_face[lane] - strip.face[lane]) * int(start > t)  # avoids a branch
    strip.t[lane] = start if start > t else t
    strip.stop[lane] = (stop if stop < strip.end[lane] else strip.end[lane]) - HAIR


@kernel_inlined
def enter_cell(frame: Frame, size: Vector, lane: int) -> None:
    strip, ray = frame.strip, ray_of(frame, lane)
    cell = nearest_cell(size, point_at(ray, strip.t[lane] + HAIR))
    strip.cell[lane] = index_of(size, cell)
    strip.next_x[lane] = (cell.x + (1.0 if ray.way.x > 0 else 0.0) - ray.start.x) * ray.inverse.x
    strip.next_y[lane] = (cell.y + (1.0 if ray.way.y > 0 else 0.0) - ray.start.y) * ray.inverse.y
    strip.next_z[lane] = (cell.z + (1.0 if ray.way.z > 0 else 0.0) - ray.start.z) * ray.inverse.z


@kernel
def set_up_strip(w: World, picture: Picture, column: int, row: int) -> None:
    """Sets up the rays from this pixel to the right. A ray ends where an entity has been drawn."""
    frame, size = picture.frame, world_size(w)
    strip = frame.strip
    strip.first_pixel, strip.count = row * picture.width + column, min(LANES, picture.width - column)
    _set_directions(frame, size, column + 0.5 - picture.width / 2, row + 0.5 - picture.height / 2)
    depth, first = picture.depth, strip.first_pixel
    for lane in range(strip.count):
        rings = rings_for(w, picture, strip.wedge[lane], strip.slope[lane])
        if rings == 0:
            strip.rings[lane], strip.stop[lane] = 0, -1.0
        else:
            strip.end[lane] = (
                strip.end[lane] if strip.end[lane] < depth[first + lane] else depth[first + lane]
            )
            skip_to_next_run(strip, lane, rings)
    for lane in range(LANES):
        enter_cell(frame, size, lane)
