"""Light, dark corners, water and fog. No place is so dark that an agent could not find its way."""

from gymcraft.world.render.casting import GLOWS, through_world
from gymcraft.world.render.colours import WHITE, clamp, mix, place_on, texel_of
from gymcraft.world.render.compiling import kernel_inlined
from gymcraft.world.render.looks import Looks
from gymcraft.world.render.picture import Picture, Ray, Vector
from gymcraft.world.render.skipping import column_at
from gymcraft.world.render.sky import haze_towards, sky_towards
from gymcraft.world.render.surfaces import Hit, spot_at
from gymcraft.world.state import World
from gymcraft.world.tables import NO_DIRECTION, UP, WEST

SHADOW = 0x04060F  # what no light looks like
_DEEP_WATER = 0x1F55B8
_FOG_START = 0.6  # of the view distance


@kernel_inlined
def cell_of(w: World, spot: Vector) -> tuple[int, int, int]:
    """The nearest one that is inside the world."""
    area = w.header.area
    x, z = max(0, min(int(spot.x), area.size_x - 1)), max(0, min(int(spot.z), area.size_z - 1))
    return x, max(0, min(int(spot.y), area.size_y - 1)), z


@kernel_inlined
def light_in(w: World, picture: Picture, cell: tuple[int, int, int], t: float) -> float:
    """The sky's light, or the dim one that goes with the agent."""
    column = column_at(w, picture, cell[0], cell[2])
    sky = 1.0 if cell[1] >= column.roof else clamp(1.0 - 0.07 * (column.ground - cell[1]), 0.0, 0.76)
    return clamp(
        sky * picture.frame.daylight, clamp(0.7 - 0.03 * (t - picture.camera.behind), 0.3, 0.64), 1.0
    )


@kernel_inlined
def _neighbour(place: float, cell: int, size: int, stride: int) -> tuple[int, float]:
    """The step to the nearer neighbour along one axis, and how near that is, from 0 to 1."""
    off = 2 * (place - cell) - 1
    step = (stride if cell + 1 < size else 0) if off > 0 else (-stride if cell > 0 else 0)
    return step, clamp(abs(off), 0.0, 1.0)


@kernel_inlined
def _openness(w: World, looks: Looks, spot: Vector, cell: tuple[int, int, int], face: int) -> float:
    """Less than 1 where a face runs into a corner."""
    area, (x, y, z) = w.header.area, cell
    by_x = _neighbour(spot.x, x, area.size_x, area.size_z * area.size_y)
    by_y = _neighbour(spot.y, y, area.size_y, 1)
    by_z = _neighbour(spot.z, z, area.size_z, area.size_y)
    step, near = by_z if face >= WEST else by_x
    other_step, other_near = by_z if face <= UP else by_y
    index = (x * area.size_z + z) * area.size_y + y
    one, other = looks.is_cube[w.blocks[index + step]], looks.is_cube[w.blocks[index + other_step]]
    corner = looks.is_cube[w.blocks[index + step + other_step]] & ~(one | other)
    return (1 - 0.3 * near * (one + corner * other_near)) * (1 - 0.3 * other * other_near)


@kernel_inlined
def lit(w: World, looks: Looks, picture: Picture, ray: Ray, hit: Hit) -> int:
    if hit.texel & GLOWS:
        return hit.texel & WHITE
    spot = spot_at(ray, hit.t - 1e-5)
    cell = cell_of(w, spot)
    side = (0xE8_B4_B4_D6_D6_FF_90 >> 8 * hit.face & 0xFF) * (1 / 255)  # a byte for each direction
    light = light_in(w, picture, cell, hit.t) * side
    if abs(spot.y - picture.camera.section) < 1e-4 and hit.face == UP:
        light *= 0.5
    elif hit.face != NO_DIRECTION and hit.t * picture.frame.pixel < 0.3:
        light *= _openness(w, looks, spot, cell, hit.face)
    return mix(SHADOW, hit.texel, light)


@kernel_inlined
def fogged(picture: Picture, way: Vector, colour: int, t: float) -> int:
    start = _FOG_START * picture.camera.far
    if t <= start:
        return colour
    haze = SHADOW if picture.frame.buried else haze_towards(picture.frame, way)
    return mix(colour, haze, clamp((t - start) / (picture.camera.far - start), 0.0, 1.0))


@kernel_inlined
def beyond(w: World, looks: Looks, picture: Picture, ray: Ray) -> int:
    """What a ray that met nothing sees. A cave that runs into the world's edge ends in the dark."""
    if picture.frame.buried:
        x, y, z = cell_of(w, spot_at(ray, clamp(through_world(w, ray)[1], 0.0, picture.camera.far)))
        if y < column_at(w, picture, x, z).ground:
            return SHADOW
    return sky_towards(looks, picture.frame, ray.way)


@kernel_inlined
def under_water(w: World, looks: Looks, picture: Picture, ray: Ray, colour: int) -> int:
    frame = picture.frame
    t, spot = frame.water_at, spot_at(ray, frame.water_at)
    x, y, z = cell_of(w, spot)
    light = light_in(w, picture, (x, y + 1, z), t)
    colour = mix(colour, mix(SHADOW, _DEEP_WATER, light), 0.2 + 0.8 * frame.water_way / (frame.water_way + 5))
    if t == 0:
        return colour
    place = place_on(UP, Vector(spot.x - x, 0.0, spot.z - z))
    ripples = mix(SHADOW, texel_of(looks, looks.water, place, t * frame.pixel), light)
    glancing = clamp(1 - 3 * abs(ray.way.y), 0.0, 1.0)
    surface = mix(ripples, SHADOW if frame.buried else frame.horizon, 0.45 * glancing)
    return fogged(picture, ray.way, mix(colour, surface, 0.35 + 0.3 * glancing), t)
