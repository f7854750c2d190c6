"""Shading: textures, light, ambient occlusion, fog and water. A minimum light keeps caves visible."""

from typing import NamedTuple

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.simd import Floats, FloatsLike, Ints, Mask, any_of, floor, maximum, minimum, sqrt, where
from gymcraft.world.blocks.light import MAX_LIGHT
from gymcraft.world.render.appearance import DENSE, EMPTY, GLOWS, MODEL_SHIFT, SOLIDITY, TEXELS, Assets
from gymcraft.world.render.block_hits import contents_in
from gymcraft.world.render.buffers import Frame, Picture, RayPacket, Vector
from gymcraft.world.render.colours import colour_at, mix, sample_texture, texel_coords
from gymcraft.world.render.rays import (
    Ray,
    Vectors,
    clip,
    column_of,
    index_of,
    intersect_box,
    nearest_cell,
    point_at,
    ray_of,
    vector_of,
)
from gymcraft.world.render.sky import haze_colour, with_sky_objects
from gymcraft.world.state.records import NONE, World
from gymcraft.world.tables.schema import DOWN, NO_DIRECTION, UP, WEST

SHADOW = 0x04060F  # the colour at zero light
_DEEP_WATER = 0x1F55B8
_FOG_START = 0.6  # of the view distance
_JUST_BEFORE, _JUST_AFTER = 1 - 2e-6, 1 + 2e-6  # factors of a depth, off by several times its rounding error
_CORNER = 0.27  # ambient occlusion: the light that a cube takes from a face beside it


class Neighbour(NamedTuple):
    """Of the cell in front of a face: the one that is nearest to the hit, along one of the face's axes."""

    step: Ints  # between their indexes
    nearness: Floats  # from 0 to 1
    is_cube: Mask


@kernel_inlined
def _sky_light(picture: Picture, column: Ints, y: Floats, t: FloatsLike) -> Floats:
    """The sky light, or a dim light around the agent if that is brighter."""
    heights = picture.columns[column]
    sky, is_shaded = Floats(1), y < heights.roof
    if any_of(is_shaded):
        sky = where(is_shaded, clip(1.1 - 0.07 * (heights.ground - y), 0.0, 0.83), 1.0)
    return maximum(sky * picture.frame.daylight, clip(0.82 - 0.035 * (t - picture.camera.behind), 0.36, 0.74))


@kernel_inlined
def _may_be_lit(picture: Picture, column: Ints, y: Floats) -> bool:
    """Whether there may be block light at any of these points."""
    return any_of(y < picture.light.top) and any_of(y < picture.columns[column].lit_top)


@kernel_inlined
def _with_block_light(light: Floats, block_light: Floats) -> Floats:
    return light + (1 - light) * minimum(1.25 * block_light, 1.0)


@kernel
def light_at(w: World, picture: Picture, point: Vectors, t: FloatsLike) -> Floats:
    cell = nearest_cell(picture.frame, point)
    light = _sky_light(picture, column_of(w, cell), point.y, t)
    if _may_be_lit(picture, column_of(w, cell), cell.y):
        return _with_block_light(light, Floats(picture.light.levels[index_of(w, cell)]) * (1 / MAX_LIGHT))
    return light


@kernel_inlined
def _split(start: Floats, offset: Floats) -> tuple[Floats, Floats]:
    """The whole and the fractional part of a sum, which stays precise far from the world's corner."""
    nearest = floor(start + 0.5)
    rest = start - nearest + offset
    return nearest + floor(rest), rest - floor(rest)


@kernel_inlined
def _locate(ray: Ray, t: Floats) -> tuple[Vectors, Vectors]:
    """The cell at a depth, which may be outside the world, and the point within that cell."""
    x, within_x = _split(ray.start.x, t * ray.dir.x)
    y, within_y = _split(ray.start.y, t * ray.dir.y)
    z, within_z = _split(ray.start.z, t * ray.dir.z)
    return Vectors(x, y, z), Vectors(within_x, within_y, within_z)


@kernel_inlined
def _step_to_nearer(within: Floats, cell: Floats, size: float, stride: int) -> Ints:
    """To the nearer neighbour along one axis, or 0 at the world's edge."""
    return where(within > 0.5, where(cell + 1 < size, stride, 0), where(cell > 0, -stride, 0))


@kernel_inlined
def _occludes(w: World, assets: Assets, frame: Frame, cells: Ints) -> Mask:
    return contents_in(w, assets, frame, cells) & SOLIDITY >= DENSE


@kernel_inlined
def _neighbours(
    w: World, assets: Assets, frame: Frame, cell: Vectors, within: Vectors, face: Ints, is_alone: Mask
) -> tuple[Neighbour, Neighbour]:
    """`is_alone` is for the faces that no neighbour affects."""
    area, front = w.header.area, index_of(w, cell)
    step_x = _step_to_nearer(within.x, cell.x, area.size_x, area.size_z * area.size_y)
    step_y = _step_to_nearer(within.y, cell.y, area.size_y, 1)
    step_z = _step_to_nearer(within.z, cell.z, area.size_z, area.size_y)
    one, other = where(face >= WEST, step_z, step_x), where(face <= UP, step_z, step_y)
    near_one = where(is_alone, 0.0, abs(2 * where(face >= WEST, within.z, within.x) - 1))
    near_other = where(is_alone, 0.0, abs(2 * where(face <= UP, within.z, within.y) - 1))
    return (
        Neighbour(one, near_one, _occludes(w, assets, frame, front + one)),
        Neighbour(other, near_other, _occludes(w, assets, frame, front + other)),
    )


@kernel_inlined
def _ambient_occlusion(
    w: World, assets: Assets, frame: Frame, front: Ints, one: Neighbour, other: Neighbour
) -> Floats:
    """The fraction of the light that the cubes around a face leave to it."""
    diagonal = _occludes(w, assets, frame, front + one.step + other.step)
    corner = where(diagonal & ~one.is_cube & ~other.is_cube, _CORNER * one.nearness * other.nearness, 0.0)
    beside_one = where(one.is_cube, _CORNER * one.nearness, 0.0)
    beside_other = where(other.is_cube, _CORNER * other.nearness, 0.0)
    return (1 - corner) * (1 - beside_one) * (1 - beside_other)


@kernel_inlined
def _smooth_block_light(picture: Picture, front: Ints, one: Neighbour, other: Neighbour) -> Floats:
    """That of the cell in front of a hit, blended with the two nearest neighbours unless they are walls."""
    own = Floats(picture.light.levels[front])
    level = own
    for neighbour in (one, other):
        difference = clip(picture.light.levels[front + neighbour.step] - own, -1.0, 1.0)
        level += where(neighbour.is_cube, 0.0, 0.5 * neighbour.nearness * difference)
    return clip(level * (1 / MAX_LIGHT), 0.0, 1.0)


@kernel_inlined
def _side_light(face: Ints) -> Floats:
    upright = where(face < WEST, 220 / 255, where(face < NO_DIRECTION, 190 / 255, 238 / 255))
    return where(face == UP, 1.0, where(face == DOWN, 168 / 255, upright))


@kernel_inlined
def _warmed(colour: Ints, amount: Floats) -> Ints:
    """Tints a colour as a flame does, by taking away some green and more blue."""
    return mix(colour, colour - (colour >> 3 & 0x1F00) - (colour >> 1 & 0x7F), amount)


@kernel_inlined
def _block_colour(w: World, assets: Assets, picture: Picture, packet: RayPacket, ray: Ray) -> Ints:
    frame = picture.frame
    t, face, (corner, within) = packet.depth, packet.face, _locate(ray, packet.depth * _JUST_BEFORE)
    model = assets.blocks[packet.block >> MODEL_SHIFT]
    glows, colour = (
        packet.block & GLOWS != 0,
        sample_texture(assets, model.textures[face], face, within, t * frame.pixel),
    )
    if frame.dug != NONE:
        across, down = texel_coords(face, within)
        is_dug = index_of(w, nearest_cell(frame, _locate(ray, t * _JUST_AFTER)[0])) == frame.dug
        is_cracked = is_dug & (assets.cracks[down * TEXELS + across] <= frame.crack_stage)
        colour = mix(colour, 0, where(is_cracked, 0.6, 0.0))

    cell, y = nearest_cell(frame, corner), corner.y + within.y
    column, front = column_of(w, cell), index_of(w, cell)
    is_outer = (corner.x != cell.x) | (corner.z != cell.z)  # a side of the world
    one, other = _neighbours(w, assets, frame, cell, within, face, is_outer | (face == NO_DIRECTION))
    light = _sky_light(picture, column, y, t)
    if _may_be_lit(picture, column, y):
        is_lit = y < picture.columns[column].lit_top
        block_light = where(is_lit, _smooth_block_light(picture, front, one, other), 0.0)
        colour = _warmed(colour, where(glows, 0.0, minimum(2.2 * block_light * (1 - light), 1.0)))
        light = _with_block_light(light, block_light)
    light *= _side_light(face) * _ambient_occlusion(w, assets, frame, front, one, other)
    if picture.camera.section > 0:
        light *= where((face == UP) & (abs(y - picture.camera.section) < 0.01), 0.55, 1.0)
    return mix(SHADOW, colour, where(glows, 1.0, light))


@kernel_inlined
def _fog(t: Floats, far: float) -> Floats:
    return clip((t - _FOG_START * far) * (1 / (far - _FOG_START * far)), 0.0, 1.0)


@kernel_inlined
def _ends_underground(w: World, picture: Picture, ray: Ray) -> Mask:
    """So that a cave that runs into the world's edge ends in the dark."""
    leaves = intersect_box(ray, Vector(0.0, 0.0, 0.0), vector_of(picture.frame.size))[1]
    cell = nearest_cell(picture.frame, point_at(ray, clip(leaves, 0.0, picture.camera.far)))
    return cell.y < picture.columns[column_of(w, cell)].ground


@kernel_inlined
def _with_fog_and_sky(
    w: World, assets: Assets, picture: Picture, packet: RayPacket, ray: Ray, colour: Ints
) -> Ints:
    frame, far, (x, y, z) = picture.frame, picture.camera.far, ray.dir
    scale = 1 / sqrt(x * x + y * y + z * z)
    unit, is_sky = Vectors(x * scale, y * scale, z * scale), packet.depth >= far
    haze = haze_colour(frame, unit)
    if any_of(is_sky):
        haze = where(is_sky, with_sky_objects(assets, frame, unit, haze), haze)
    if frame.buried:
        haze = where(~is_sky | _ends_underground(w, picture, ray), SHADOW, haze)
    return where(is_sky, haze, mix(colour, haze, _fog(packet.depth, far)))


@kernel_inlined
def _under_water(
    w: World, assets: Assets, picture: Picture, packet: RayPacket, ray: Ray, colour: Ints
) -> Ints:
    frame, t, length = picture.frame, packet.water_at, packet.water_length
    x, y, z = point_at(ray, t)
    light = light_at(w, picture, Vectors(x, y + 1, z), t)
    wet = mix(colour, mix(SHADOW, _DEEP_WATER, light), 0.2 + 0.8 * length / (length + 5))
    if not any_of(t > 0):  # the eye is under water
        return wet
    ripples = sample_texture(assets, assets.water, UP, _locate(ray, t * _JUST_BEFORE)[1], t * frame.pixel)
    glancing = maximum(1 - 3 * abs(ray.dir.y), 0.0)
    surface = mix(mix(SHADOW, ripples, light), SHADOW if frame.buried else frame.horizon, 0.45 * glancing)
    return where(
        t > 0, mix(mix(wet, surface, 0.35 + 0.3 * glancing), colour, _fog(t, picture.camera.far)), wet
    )


@kernel_inlined
def shade(w: World, assets: Assets, picture: Picture, packet: RayPacket) -> Ints:
    """The colours of a packet's pixels. Each stage is skipped unless some ray needs it."""
    frame, far, ray = picture.frame, picture.camera.far, ray_of(picture.frame, packet)
    colour = _block_colour(w, assets, picture, packet, ray) if any_of(packet.block != EMPTY) else Ints(0)
    is_entity = (packet.block == EMPTY) & (packet.depth < far)
    if any_of(is_entity):  # which has been drawn, with its light
        colour = where(is_entity, colour_at(picture, packet.pixel), colour)
    if any_of(packet.depth > _FOG_START * far):
        colour = _with_fog_and_sky(w, assets, picture, packet, ray, colour)
    if any_of(packet.water_length > 0):
        colour = where(packet.water_length > 0, _under_water(w, assets, picture, packet, ray, colour), colour)
    if any_of(packet.tint != 0):
        colour = where(packet.tint != 0, mix(colour, mix(0, packet.tint, frame.daylight), 0.5), colour)
    return colour
