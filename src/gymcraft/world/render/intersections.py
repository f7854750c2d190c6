"""Ray intersections with boxes, cross-shaped plants and fluids."""

from gymcraft.jit.decorators import kernel_inlined
from gymcraft.world.render.appearance import OPAQUE, TINTED, Assets, BlockModel
from gymcraft.world.render.buffers import Ray, RayMedium, Vector
from gymcraft.world.render.colours import sample_texture
from gymcraft.world.state.records import NONE
from gymcraft.world.tables.schema import DOWN, EAST, NO_DIRECTION, NORTH, SOUTH, UP, WEST

NEAR_PLANE = 1e-3  # what is nearer than this, or around the eye, is not drawn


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


# Below, rays are relative to the corner of the block's cell. A hit is a depth, and a face or NONE.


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
