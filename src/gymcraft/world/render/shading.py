"""Shading: textures, light, ambient occlusion, fog and water. A minimum light keeps caves visible."""

import math

import numpy as np

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.world.blocks.light import MAX_LIGHT
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.render.appearance import TEXELS, Assets
from gymcraft.world.render.buffers import LANES, Frame, Picture, RayPacket, Vector
from gymcraft.world.render.colours import (
    clamp,
    colour_at,
    mix,
    sample_texture,
    set_pixel,
    texel_coords,
    texel_index,
    to_int32,
)
from gymcraft.world.render.empty_space import column_at
from gymcraft.world.render.ray_casting import column_of, index_of, nearest_cell, point_at, ray_of, world_size
from gymcraft.world.render.sky import with_sky_objects
from gymcraft.world.state.records import NONE, World
from gymcraft.world.tables.schema import NO_DIRECTION, UP, WEST

SHADOW = 0x04060F  # the colour at zero light
_DEEP_WATER = 0x1F55B8
_FOG_START = 0.6  # of the view distance
_CORNER = 0.27  # ambient occlusion: the light that a cube takes from a face beside it
_SIDE_LIGHTS = 0xEE_BE_BE_DC_DC_FF_A8  # a byte for each direction


@kernel_inlined
def _light(y: float, roof: int, ground: int, daylight: float, from_agent: float) -> float:
    """The sky light, or a dim light around the agent if that is brighter."""
    sky = 1.0 if y >= roof else clamp(1.1 - 0.07 * (ground - y), 0.0, 0.83)
    return clamp(sky * daylight, clamp(0.82 - 0.035 * from_agent, 0.36, 0.74), 1.0)


@kernel_inlined
def _with_block_light(light: float, block_light: float) -> float:
    return light + (1 - light) * clamp(1.25 * block_light, 0.0, 1.0)


@kernel_inlined
def _warmed(colour: int, amount: float) -> int:
    """Tints a colour as a flame does, by taking away some green and more blue."""
    return mix(colour, colour - (colour >> 3 & 0x1F00) - (colour >> 1 & 0x7F), amount)


@kernel
def light_at(w: World, picture: Picture, point: Vector, t: float) -> float:
    cell = nearest_cell(world_size(w), point)
    column = column_at(w, picture, column_of(world_size(w), cell))
    light = _light(point.y, column.roof, column.ground, picture.frame.daylight, t - picture.camera.behind)
    level = picture.light.levels[index_of(world_size(w), cell)] if cell.y < column.lit_top else 0
    return _with_block_light(light, level / MAX_LIGHT)


@kernel_inlined
def _within_cell(point: Vector) -> Vector:
    return Vector(point.x - np.floor(point.x), point.y - np.floor(point.y), point.z - np.floor(point.z))


@kernel_inlined
def _neighbour(within: float, cell: float, size: float, stride: float) -> tuple[float, float]:
    """The step to the nearer neighbour along one axis, and how near that is, from 0 to 1."""
    up, down = stride if cell + 1 < size else 0.0, -stride if cell > 0 else 0.0
    return up if within > 0.5 else down, abs(2 * within - 1)


@kernel
def _locate_hits(frame: Frame, size: Vector) -> None:
    strip = frame.strip
    for lane in range(LANES):
        ray, t, face = ray_of(frame, lane), strip.t[lane], strip.face[lane]
        point = point_at(ray, t - 1e-6)
        cell, within = nearest_cell(size, point), _within_cell(point)
        strip.front[lane], strip.column[lane] = index_of(size, cell), column_of(size, cell)
        strip.height[lane] = point.y
        strip.place[lane] = texel_index(face, within, t * ray.spread)
        step_x, near_x = _neighbour(within.x, cell.x, size.x, size.z * size.y)
        step_y, near_y = _neighbour(within.y, cell.y, size.y, 1.0)
        step_z, near_z = _neighbour(within.z, cell.z, size.z, size.y)
        strip.steps[0][lane] = to_int32(step_z if face >= WEST else step_x)
        strip.steps[1][lane] = to_int32(step_z if face <= UP else step_y)
        is_outer = (point.x - cell.x != within.x) | (point.z - cell.z != within.z)  # a side of the world
        strength = 0.0 if is_outer | (face == NO_DIRECTION) else _CORNER
        strip.nearness[0][lane] = strength * (near_z if face >= WEST else near_x)
        strip.nearness[1][lane] = strength * (near_z if face <= UP else near_y)


@kernel_inlined
def _smooth_block_light(picture: Picture, strip: RayPacket, lane: int) -> float:
    """That of the cell in front of a hit, blended with the two nearest neighbours unless they are walls."""
    levels, front = picture.light.levels, strip.front[lane]
    own, level = levels[front] + 0.0, levels[front] + 0.0
    for axis in range(2):
        if not strip.corners[lane] >> axis & 1:
            weight = strip.nearness[axis][lane] * (0.5 / _CORNER)
            level += clamp(levels[front + strip.steps[axis][lane]] - own, -1.0, 1.0) * weight
    return clamp(level / MAX_LIGHT, 0.0, 1.0)


@kernel
def _fetch_texels(w: World, assets: Assets, picture: Picture) -> None:
    frame, solidity, depth = picture.frame, assets.solidity, picture.depth
    strip, first, dug = frame.strip, frame.strip.first_pixel, frame.dug
    for lane in range(strip.count):
        cell, strip.block_light[lane] = strip.cell[lane], 0.0
        if cell == NONE:  # an entity, which has its light already, or the sky
            strip.t[lane], strip.glows[lane] = depth[first + lane], 1
            strip.colour[lane] = colour_at(picture, first + lane)
            continue
        model = assets.blocks[assets.model_index[state_in(w, cell)]]
        column = column_at(w, picture, strip.column[lane])
        strip.colour[lane] = assets.textures[model.textures[strip.face[lane]]].texels[strip.place[lane]]
        strip.glows[lane], strip.roof[lane], strip.ground[lane] = model.glows, column.roof, column.ground
        front, one, other = strip.front[lane], strip.steps[0][lane], strip.steps[1][lane]
        sides = solidity[state_in(w, front + one)] & 1 | (solidity[state_in(w, front + other)] & 1) << 1
        strip.corners[lane] = sides | (solidity[state_in(w, front + one + other)] & 1) << 2
        depth[first + lane] = strip.t[lane]
        if strip.height[lane] < column.lit_top:
            strip.block_light[lane] = _smooth_block_light(picture, strip, lane)
        if cell == dug:
            across, down = texel_coords(
                strip.face[lane], _within_cell(point_at(ray_of(frame, lane), strip.t[lane]))
            )
            if assets.cracks[down * TEXELS + across] <= frame.crack_stage:
                strip.colour[lane] = mix(strip.colour[lane], 0, 0.6)


@kernel_inlined
def _fog(t: float, far: float) -> float:
    return clamp((t - _FOG_START * far) * (1 / (far - _FOG_START * far)), 0.0, 1.0)


@kernel
def _apply_light(frame: Frame, far: float, behind: float, section: float) -> None:
    strip, daylight, buried = frame.strip, frame.daylight, frame.buried
    dy, horizon = strip.dy, frame.horizon
    pole = frame.zenith if dy > 0 else frame.depths
    for lane in range(LANES):
        t, y, corners = strip.t[lane], strip.height[lane], strip.corners[lane]
        one, other = strip.nearness[0][lane], strip.nearness[1][lane]
        light = _light(y, strip.roof[lane], strip.ground[lane], daylight, t - behind)
        warmth = clamp(2.2 * strip.block_light[lane] * (1 - light), 0.0, 1.0)
        light = _with_block_light(light, strip.block_light[lane])
        side = np.int32(_SIDE_LIGHTS >> 8 * (strip.face[lane] & 7) & 0xFF)
        light *= side * (0.55 / 255 if abs(y - section) < 1e-5 else 1 / 255)
        light *= 1 - (one * other * (1 / _CORNER) if corners == 4 else 0.0)
        light *= (1 - (one if corners & 1 else 0.0)) * (1 - (other if corners & 2 else 0.0))
        colour = _warmed(strip.colour[lane], 0.0 if strip.glows[lane] else warmth)
        colour = mix(SHADOW, colour, 1.0 if strip.glows[lane] else light)
        shortening = 1 / math.sqrt(strip.dx[lane] ** 2 + dy * dy + strip.dz[lane] ** 2)
        low = 1 - abs(dy) * shortening
        haze = SHADOW if buried & (t < far) else mix(pole, horizon, low * low * low)
        strip.colour[lane], strip.shortening[lane] = mix(colour, haze, _fog(t + 1e-3, far)), shortening


@kernel
def _ends_underground(w: World, picture: Picture, lane: int) -> bool:
    """So that a cave that runs into the world's edge ends in the dark."""
    frame, size = picture.frame, world_size(w)
    cell = nearest_cell(
        size, point_at(ray_of(frame, lane), clamp(frame.strip.end[lane], 0.0, picture.camera.far))
    )
    return cell.y < column_at(w, picture, column_of(size, cell)).ground


@kernel
def _under_water(w: World, assets: Assets, picture: Picture, lane: int, colour: int) -> int:
    frame, medium = picture.frame, picture.frame.strip.media[lane]
    t, ray = medium.water_at, ray_of(frame, lane)
    point = point_at(ray, t)
    light = light_at(w, picture, Vector(point.x, point.y + 1, point.z), t)
    wet = mix(
        colour, mix(SHADOW, _DEEP_WATER, light), 0.2 + 0.8 * medium.water_length / (medium.water_length + 5)
    )
    if t == 0:
        return wet
    ripples = mix(
        SHADOW, sample_texture(assets, assets.water, UP, _within_cell(point), t * ray.spread), light
    )
    glancing = clamp(1 - 3 * abs(ray.dir.y), 0.0, 1.0)
    surface = mix(ripples, SHADOW if frame.buried else frame.horizon, 0.45 * glancing)
    return mix(mix(wet, surface, 0.35 + 0.3 * glancing), colour, _fog(t, picture.camera.far))


@kernel
def shade(w: World, assets: Assets, picture: Picture) -> None:
    frame, camera = picture.frame, picture.camera
    _locate_hits(frame, world_size(w))
    _fetch_texels(w, assets, picture)
    _apply_light(frame, camera.far, camera.behind, camera.section if camera.section > 0 else -1.0)
    strip, far, first = frame.strip, camera.far, frame.strip.first_pixel
    for lane in range(strip.count):
        colour, medium = strip.colour[lane], strip.media[lane]
        if strip.t[lane] >= far:
            scale = strip.shortening[lane]
            unit = Vector(strip.dx[lane] * scale, strip.dy * scale, strip.dz[lane] * scale)
            dark = frame.buried and _ends_underground(w, picture, lane)
            colour = SHADOW if dark else with_sky_objects(assets, frame, unit, colour)
        if medium.water_length > 0:
            colour = _under_water(w, assets, picture, lane, colour)
        if medium.tint != 0:
            colour = mix(colour, mix(0, medium.tint, frame.daylight), 0.5)
        set_pixel(picture, first + lane, colour)
