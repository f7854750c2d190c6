"""Rendering one frame: first the entities, then for each pixel the blocks and sky that they do not hide."""

import math

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.breaking import dig_progress
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.render.appearance import CRACK_STAGES, Assets
from gymcraft.world.render.block_light import update_block_light
from gymcraft.world.render.buffers import EYE_ZOOM, LANES, VIEW_DISTANCE, Frame, Picture, Vector
from gymcraft.world.render.empty_space import column_at, invalidate_caches
from gymcraft.world.render.entities import draw_entities
from gymcraft.world.render.ray_casting import cast_rays, column_of, nearest_cell, set_up_strip, world_size
from gymcraft.world.render.shading import shade
from gymcraft.world.render.sky import draw_rain, set_sky
from gymcraft.world.state.records import DIGGING, NONE, Entity, World


@kernel
def _set_axes(w: World, picture: Picture) -> None:
    camera, frame, area = picture.camera, picture.frame, w.header.area
    # A tiny offset, so that no ray runs exactly along the edges of blocks.
    eye = camera.x - area.x + 1.3e-5, camera.y - area.y + 1.7e-5, camera.z - area.z + 2.9e-5
    if eye != (frame.eye.x, frame.eye.y, frame.eye.z):
        clear(frame.has_wedge)
    frame.eye.x, frame.eye.y, frame.eye.z = eye
    sin, cos = math.sin(math.radians(camera.yaw)), math.cos(math.radians(camera.yaw))
    dip, level = math.sin(math.radians(camera.pitch)), math.cos(math.radians(camera.pitch))
    pixel = frame.pixel = 2 * camera.zoom / max(picture.height, picture.width / 2)
    frame.forward.x, frame.forward.y, frame.forward.z = -sin * level, -dip, cos * level
    frame.right.x, frame.right.y, frame.right.z = -cos * pixel, 0.0, -sin * pixel
    frame.down.x, frame.down.y, frame.down.z = sin * dip * pixel, -level * pixel, -cos * dip * pixel


@kernel
def _set_cracks(w: World, agent: Entity, frame: Frame) -> None:
    job, frame.dug = agent.job, NONE
    if job.kind == DIGGING:
        frame.dug = cell_index(w, math.floor(job.x), math.floor(job.y), math.floor(job.z))
        frame.crack_stage = int(dig_progress(w, agent) * CRACK_STAGES)


@entry_on_demand
def draw_frame(w: World, assets: Assets, picture: Picture) -> None:
    """From the picture's camera, whose `far` must be a whole number."""
    frame, depth, far = picture.frame, picture.depth, picture.camera.far
    is_new, blocks_changed = invalidate_caches(w, picture)
    _set_axes(w, picture)
    update_block_light(w, picture, is_new, blocks_changed)
    _set_cracks(w, w.entities[picture.viewer], frame)
    set_sky(w, frame)
    cell = nearest_cell(world_size(w), Vector(frame.eye.x, frame.eye.y, frame.eye.z))
    y, column = frame.eye.y, column_at(w, picture, column_of(world_size(w), cell))
    frame.buried = picture.camera.behind == 0 and y < column.ground - 6
    for pixel in range(picture.width * picture.height):
        depth[pixel] = far
    draw_entities(w, assets, picture)
    for row in range(picture.height):
        for first in range(0, picture.width, LANES):
            set_up_strip(w, picture, first, row)
            cast_rays(w, assets, frame)
            shade(w, assets, picture)
    if w.header.raining and y >= column.roof and picture.camera.section == 0:
        draw_rain(w, picture)


@kernel
def draw_first_person(w: World, assets: Assets, picture: Picture) -> None:
    agent, camera = w.entities[picture.viewer], picture.camera
    camera.x, camera.y, camera.z = agent.x, agent.y + agent.eye_height, agent.z
    camera.yaw, camera.pitch, camera.zoom, camera.far = agent.yaw, agent.pitch, EYE_ZOOM, VIEW_DISTANCE
    camera.behind = camera.section = 0.0
    draw_frame(w, assets, picture)
