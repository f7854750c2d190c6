"""Ray casting: intersections with boxes, plants and fluids, and the voxel traversal (DDA) of a ray strip."""

import math

import numpy as np

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.palette import flags_of, state_in
from gymcraft.world.render.appearance import (
    BOXES,
    CROSS,
    DENSE,
    OPAQUE,
    POOL,
    SIEVE,
    TINTED,
    Assets,
    BlockModel,
)
from gymcraft.world.render.buffers import LANES, Frame, Picture, Ray, RayMedium, RayPacket, Vector
from gymcraft.world.render.colours import OPAQUE_LEAVES_BLUR, clamp, sample_texture, to_int32
from gymcraft.world.render.empty_space import rings_for, wedge_of
from gymcraft.world.state.records import NONE, World
from gymcraft.world.tables.schema import AIR, DOWN, EAST, LAVA, NO_DIRECTION, NORTH, SOUTH, UP, WATER, WEST

NEAR_PLANE = 1e-3  # what is nearer than this, or around the eye, is not drawn
EPSILON = 1e-7  # keeps a point on a ray off the boundary between two cells


@kernel_inlined
def make_ray(start: Vector, direction: Vector, spread: float) -> Ray:
    x, y, z = direction.x + 1e-11, direction.y + 1e-11, direction.z + 1e-11  # never quite along an axis
    return Ray(start, Vector(x, y, z), Vector(1 / x, 1 / y, 1 / z), spread)


@kernel_inlined
def point_at(ray: Ray, t: float) -> Vector:
    return Vector(
        ray.start.x + t * ray.dir.x,
        ray.start.y + t * ray.dir.y,
        ray.start.z + t * ray.dir.z,
    )


@kernel_inlined
def entry_faces(ray: Ray) -> tuple[int, int, int]:
    return (
        WEST if ray.dir.x > 0 else EAST,
        DOWN if ray.dir.y > 0 else UP,
        NORTH if ray.dir.z > 0 else SOUTH,
    )


@kernel_inlined
def _slab(start: float, inverse: float, low: float, high: float) -> tuple[float, float]:
    a, b = (low - start) * inverse, (high - start) * inverse
    return a if a < b else b, a if a > b else b


@kernel_inlined
def intersect_box(ray: Ray, low: Vector, high: Vector) -> tuple[float, float, int]:
    """The depths at which a ray enters and exits a box, and the entry face. On a miss, exit < entry."""
    x0, x1 = _slab(ray.start.x, ray.inverse.x, low.x, high.x)
    y0, y1 = _slab(ray.start.y, ray.inverse.y, low.y, high.y)
    z0, z1 = _slab(ray.start.z, ray.inverse.z, low.z, high.z)
    face_x, face_y, face_z = entry_faces(ray)
    t_enter, face = (x0, face_x) if x0 > y0 else (y0, face_y)
    t_exit = x1 if x1 < y1 else y1
    return z0 if z0 > t_enter else t_enter, z1 if z1 < t_exit else t_exit, face_z if z0 > t_enter else face


# In the next four kernels, rays are relative to the corner of the block's cell.
# A hit is a depth, and a face or NONE.


@kernel_inlined
def hits_opaque(assets: Assets, medium: RayMedium, model: BlockModel, ray: Ray, t: float, face: int) -> bool:
    texel = sample_texture(assets, model.textures[face], face, point_at(ray, t), t * ray.spread)
    if texel >> 24 == TINTED and medium.tint == 0:
        medium.tint = texel
    return texel >> 24 == OPAQUE and t > NEAR_PLANE


@kernel_inlined
def hit_boxes(
    assets: Assets, medium: RayMedium, model: BlockModel, ray: Ray, limit: float
) -> tuple[float, int]:
    nearest = NONE
    for index in range(model.boxes.start, model.boxes.stop):
        low, high = assets.boxes[index].low, assets.boxes[index].high
        t, t_exit, face = intersect_box(
            ray, Vector(low[0], low[1], low[2]), Vector(high[0], high[1], high[2])
        )
        if t <= t_exit and 0 < t < limit and hits_opaque(assets, medium, model, ray, t, face):
            limit, nearest = t, face
    return limit, nearest


@kernel_inlined
def hit_cross(
    assets: Assets, medium: RayMedium, model: BlockModel, ray: Ray, t_enter: float, t_exit: float
) -> tuple[float, int]:
    """Two upright sheets on the cell's diagonals."""
    a = (ray.start.z - ray.start.x) / (ray.dir.x - ray.dir.z)
    b = (1 - ray.start.z - ray.start.x) / (ray.dir.x + ray.dir.z)
    t, other = a if a < b else b, a if a > b else b
    if t_enter < t < t_exit and hits_opaque(assets, medium, model, ray, t, NO_DIRECTION):
        return t, NO_DIRECTION
    if t_enter < other < t_exit and hits_opaque(assets, medium, model, ray, other, NO_DIRECTION):
        return other, NO_DIRECTION
    return t, NONE


@kernel_inlined
def add_water(medium: RayMedium, ray: Ray, t_enter: float, t_exit: float, level: float) -> None:
    """Records the part of a ray's path through a cell that is under water."""
    surface = (level - ray.start.y) * ray.inverse.y
    if ray.dir.y < 0:
        t_enter = surface if surface > t_enter else t_enter
    else:
        t_exit = surface if surface < t_exit else t_exit
    if t_enter < t_exit:
        medium.water_at = t_enter if medium.water_length == 0 else medium.water_at
        medium.water_length += t_exit - t_enter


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
    direction = Vector(strip.dx[lane], strip.dy, strip.dz[lane])
    inverse = Vector(strip.inverse_x[lane], strip.inverse_y, strip.inverse_z[lane])
    return Ray(Vector(frame.eye.x, frame.eye.y, frame.eye.z), direction, inverse, frame.pixel)


@kernel
def _set_directions(frame: Frame, size: Vector, u: float, v: float) -> None:
    """`u` and `v` are the first pixel's offset from the centre of the picture."""
    strip, right, down = frame.strip, frame.right, frame.down
    eye = Vector(frame.eye.x, frame.eye.y, frame.eye.z)
    x, y, z = frame.forward.x + v * down.x, frame.forward.y + v * down.y, frame.forward.z + v * down.z
    first = make_ray(eye, Vector(x, y, z), 0.0)
    strip.dy, strip.inverse_y = first.dir.y, first.inverse.y
    right_x, right_z = right.x, right.z
    for lane in range(LANES):
        across = u + np.int32(lane)
        ray = make_ray(eye, Vector(x + across * right_x, y, z + across * right_z), 0.0)
        strip.dx[lane], strip.dz[lane] = ray.dir.x, ray.dir.z
        strip.inverse_x[lane], strip.inverse_z[lane] = ray.inverse.x, ray.inverse.z
        strip.wedge[lane], strip.slope[lane] = wedge_of(ray)
        along_x = abs(ray.dir.x) > abs(ray.dir.z)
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
    strip.stop[lane] = (stop if stop < strip.end[lane] else strip.end[lane]) - EPSILON


@kernel_inlined
def enter_cell(frame: Frame, size: Vector, lane: int) -> None:
    strip, ray = frame.strip, ray_of(frame, lane)
    cell = nearest_cell(size, point_at(ray, strip.t[lane] + EPSILON))
    strip.cell[lane] = index_of(size, cell)
    strip.next_x[lane] = (cell.x + (1.0 if ray.dir.x > 0 else 0.0) - ray.start.x) * ray.inverse.x
    strip.next_y[lane] = (cell.y + (1.0 if ray.dir.y > 0 else 0.0) - ray.start.y) * ray.inverse.y
    strip.next_z[lane] = (cell.z + (1.0 if ray.dir.z > 0 else 0.0) - ray.start.z) * ray.inverse.z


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


@kernel_inlined
def _hit_within(
    w: World, assets: Assets, frame: Frame, lane: int, cell: int, span: tuple[float, float], face: int
) -> tuple[float, int]:
    """Intersects a block that is not a plain cube."""
    state, (t_enter, t_exit), area = state_in(w, cell), span, w.header.area
    model = assets.blocks[assets.model_index[state]]
    medium = frame.strip.media[lane]
    ray = ray_of(frame, lane)
    start, middle = ray.start, point_at(ray, (t_enter + t_exit) / 2)
    start = Vector(start.x - np.floor(middle.x), start.y - np.floor(middle.y), start.z - np.floor(middle.z))
    ray, form = Ray(start, ray.dir, ray.inverse, ray.spread), model.form
    if w.tables.flags[state] & (WATER | LAVA):
        is_top = middle.y + 1 >= area.size_y or cell + 1 == area.size_x * area.size_y * area.size_z
        above = 0 if is_top else flags_of(w, cell + 1)
        if form == POOL:
            form = SIEVE if above & LAVA else BOXES
        else:
            add_water(
                medium,
                ray,
                t_enter,
                t_exit,
                1.0 if above & WATER else w.tables.states[state].fluid_ninths / 9,
            )
    if form == SIEVE:
        return t_enter, face if hits_opaque(assets, medium, model, ray, t_enter, face) else NONE
    if form == CROSS:
        return hit_cross(assets, medium, model, ray, t_enter, t_exit)
    return hit_boxes(assets, medium, model, ray, t_exit + EPSILON)


@kernel_inlined
def _march(w: World, assets: Assets, frame: Frame, lane: int, size: Vector, sharp_until: float) -> bool:
    """Visits every cell in a ray's current run of rings. Returns whether it hit something."""
    strip, inverse = frame.strip, ray_of(frame, lane).inverse
    t, stop, face, cell = strip.t[lane], strip.stop[lane], strip.face[lane] + 0.0, strip.cell[lane]
    next_x, next_y, next_z = strip.next_x[lane], strip.next_y[lane], strip.next_z[lane]
    while t < stop:
        state = state_in(w, cell)
        t_exit = next_x if next_x < next_z else next_z
        t_exit = next_y if next_y < t_exit else t_exit
        if state != AIR:
            met = int(face)
            if assets.solidity[state] <= DENSE * int(t < sharp_until):
                t, met = _hit_within(
                    w, assets, frame, lane, cell, (t, t_exit if t_exit < stop else stop), met
                )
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
        t = t_exit
        face = clamp(x * (4.5 * x - 0.5), clamp(z * (2.5 * z - 0.5), y * (0.5 * y - 0.5), 3.0), 5.0)
    return False


@kernel
def cast_rays(w: World, assets: Assets, frame: Frame) -> None:
    strip, size, sharp_until = frame.strip, world_size(w), OPAQUE_LEAVES_BLUR / frame.pixel
    clear(strip.media)
    for lane in range(strip.count):
        while True:  # with the march as the condition, it would be compiled twice
            if strip.stop[lane] > 0 and _march(w, assets, frame, lane, size, sharp_until):
                break
            if strip.rings[lane] == 0 or not strip.t[lane] < strip.end[lane]:
                strip.cell[lane] = NONE
                break
            skip_to_next_run(strip, lane, strip.rings[lane])
            enter_cell(frame, size, lane)
