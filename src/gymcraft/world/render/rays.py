"""Packets of rays: the rays of a tile of pixels, one in each SIMD lane, and their geometry."""

from typing import NamedTuple

from gymcraft.jit.decorators import kernel_inlined
from gymcraft.jit.simd import LANES, Floats, FloatsLike, Ints, floor, lane_numbers, maximum, minimum, where
from gymcraft.world.render.buffers import Frame, Picture, RayPacket, Vec3, Vector
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import DOWN, EAST, NORTH, SOUTH, UP, WEST

NEAR_PLANE = 1e-3  # what is nearer than this, or around the eye, is not drawn
TILE_WIDTH = 4  # as `set_four_pixels` stores them
TILE_HEIGHT = LANES // TILE_WIDTH


class Vectors(NamedTuple):
    x: Floats
    y: Floats
    z: Floats


class Ray(NamedTuple):
    """`start + t * dir` is the point at depth `t`."""

    start: Vectors
    dir: Vectors
    inverse: Vectors  # 1 / dir, by component


@kernel_inlined
def clamp(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high


@kernel_inlined
def clip(values: FloatsLike, low: FloatsLike, high: FloatsLike) -> Floats:
    """Clamps each lane. NaN becomes `low`."""
    return minimum(maximum(values, low), high)


@kernel_inlined
def vector_of(stored: Vec3) -> Vector:
    return Vector(stored.x, stored.y, stored.z)


@kernel_inlined
def broadcast(vector: Vector) -> Vectors:
    return Vectors(Floats(vector.x), Floats(vector.y), Floats(vector.z))


@kernel_inlined
def tile_at(picture: Picture, left: int, top: int) -> tuple[Ints, Floats, Floats]:
    """The indexes of a tile's pixels, and how far each is to the right of the centre and below it.

    A tile that would stick out at a side is moved in, and at the bottom it repeats the last row.
    """
    column = max(0, min(left, picture.width - TILE_WIDTH)) + (lane_numbers() & TILE_WIDTH - 1)
    row = minimum(top + Ints(lane_numbers() * (1 / TILE_WIDTH)), picture.height - 1)
    return row * picture.width + column, column + (1 - picture.width) / 2, row + (1 - picture.height) / 2


@kernel_inlined
def make_ray(start: Vectors, direction: Vectors) -> Ray:
    x, y, z = direction.x + 1e-11, direction.y + 1e-11, direction.z + 1e-11  # never quite along an axis
    return Ray(start, Vectors(x, y, z), Vectors(1 / x, 1 / y, 1 / z))


@kernel_inlined
def ray_of(frame: Frame, packet: RayPacket) -> Ray:
    direction = Vectors(packet.dir[0], packet.dir[1], packet.dir[2])
    inverse = Vectors(packet.inverse[0], packet.inverse[1], packet.inverse[2])
    return Ray(broadcast(vector_of(frame.eye)), direction, inverse)


@kernel_inlined
def point_at(ray: Ray, t: Floats) -> Vectors:
    return Vectors(ray.start.x + t * ray.dir.x, ray.start.y + t * ray.dir.y, ray.start.z + t * ray.dir.z)


@kernel_inlined
def entry_faces(ray: Ray) -> tuple[Ints, Ints, Ints]:
    return (
        where(ray.dir.x > 0, WEST, EAST),
        where(ray.dir.y > 0, DOWN, UP),
        where(ray.dir.z > 0, NORTH, SOUTH),
    )


@kernel_inlined
def _slab(start: Floats, inverse: Floats, low: float, high: float) -> tuple[Floats, Floats]:
    a, b = (low - start) * inverse, (high - start) * inverse
    return minimum(a, b), maximum(a, b)


@kernel_inlined
def intersect_box(ray: Ray, low: Vector, high: Vector) -> tuple[Floats, Floats, Ints]:
    """The depths at which a ray enters and exits a box, and the entry face. On a miss, exit < entry."""
    x0, x1 = _slab(ray.start.x, ray.inverse.x, low.x, high.x)
    y0, y1 = _slab(ray.start.y, ray.inverse.y, low.y, high.y)
    z0, z1 = _slab(ray.start.z, ray.inverse.z, low.z, high.z)
    face_x, face_y, face_z = entry_faces(ray)
    face = where(z0 > maximum(x0, y0), face_z, where(x0 > y0, face_x, face_y))
    return maximum(z0, maximum(x0, y0)), minimum(z1, minimum(x1, y1)), face


@kernel_inlined
def nearest_cell(frame: Frame, point: Vectors) -> Vectors:
    """The corner of the nearest cell that is inside the world."""
    return Vectors(
        clip(floor(point.x), 0.0, Floats(frame.size.x) - 1),
        clip(floor(point.y), 0.0, Floats(frame.size.y) - 1),
        clip(floor(point.z), 0.0, Floats(frame.size.z) - 1),
    )


@kernel_inlined
def column_of(w: World, cell: Vectors) -> Ints:
    return Ints(cell.x) * w.header.area.size_z + Ints(cell.z)


@kernel_inlined
def index_of(w: World, cell: Vectors) -> Ints:
    return column_of(w, cell) * w.header.area.size_y + Ints(cell.y)
