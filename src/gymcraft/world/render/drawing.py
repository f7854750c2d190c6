"""Draws a whole picture: first the entities, then for each pixel whatever lies in front of them."""

import math

from gymcraft.world.compiling import kernel
from gymcraft.world.digging import _strokes_needed
from gymcraft.world.grid import cell_index
from gymcraft.world.render.casting import cast_ray
from gymcraft.world.render.colours import clamp, colour_at, mix, paint
from gymcraft.world.render.compiling import entry_on_demand
from gymcraft.world.render.figures import draw_entities
from gymcraft.world.render.looks import CRACK_STAGES, Looks
from gymcraft.world.render.picture import EYE_ZOOM, VIEW_DISTANCE, Frame, Picture, Vector
from gymcraft.world.render.shading import beyond, cell_of, fogged, lit, under_water
from gymcraft.world.render.skipping import column_at, forget_changed
from gymcraft.world.render.sky import draw_rain, set_sky
from gymcraft.world.render.surfaces import ray_along
from gymcraft.world.state import AGENT, DIGGING, MAIN_HAND, NONE, World


@kernel
def _set_axes(w: World, picture: Picture) -> None:
    camera, frame, area = picture.camera, picture.frame, w.header.area
    # A hair off, so that no ray runs exactly along the edges of blocks.
    frame.eye.x, frame.eye.y = camera.x - area.x + 1.3e-5, camera.y - area.y + 1.7e-5
    frame.eye.z = camera.z - area.z + 2.9e-5
    sin, cos = math.sin(math.radians(camera.yaw)), math.cos(math.radians(camera.yaw))
    dip, level = math.sin(math.radians(camera.pitch)), math.cos(math.radians(camera.pitch))
    pixel = frame.pixel = 2 * camera.zoom / max(picture.height, picture.width / 2)
    frame.forward.x, frame.forward.y, frame.forward.z = -sin * level, -dip, cos * level
    frame.right.x, frame.right.y, frame.right.z = -cos * pixel, 0.0, -sin * pixel
    frame.down.x, frame.down.y, frame.down.z = sin * dip * pixel, -level * pixel, -cos * dip * pixel


@kernel
def _set_cracks(w: World, frame: Frame) -> None:
    agent = w.entities[AGENT]
    job, frame.dug = agent.job, NONE
    if job.kind == DIGGING:
        frame.dug = cell_index(w, math.floor(job.x), math.floor(job.y), math.floor(job.z))
        needed = _strokes_needed(w, w.containers[agent.inventory].slots[MAIN_HAND], job.target)
        frame.crack_stage = int(clamp(job.progress / 25 / needed, 0.0, 1.0) * CRACK_STAGES)


@kernel
def _draw_blocks(w: World, looks: Looks, picture: Picture) -> None:
    frame, width, height = picture.frame, picture.width, picture.height
    forward, right, down = frame.forward, frame.right, frame.down
    eye = Vector(frame.eye.x, frame.eye.y, frame.eye.z)
    for row in range(height):
        v = row + 0.5 - height / 2
        middle = Vector(forward.x + v * down.x, forward.y + v * down.y, forward.z + v * down.z)
        for column in range(width):
            u, pixel = column + 0.5 - width / 2, row * width + column
            ray = ray_along(eye, Vector(middle.x + u * right.x, middle.y, middle.z + u * right.z))
            hit = cast_ray(w, looks, picture, ray, picture.depth[pixel])
            if hit.texel != 0 or hit.t < picture.camera.far:
                colour = lit(w, looks, picture, ray, hit) if hit.texel != 0 else colour_at(picture, pixel)
                colour = fogged(picture, ray.way, colour, hit.t)
                picture.depth[pixel] = hit.t
            else:
                colour = beyond(w, looks, picture, ray)
            if frame.water_way > 0:
                colour = under_water(w, looks, picture, ray, colour)
            if frame.tint != 0:
                colour = mix(colour, mix(0, frame.tint, frame.daylight), 0.5)
            paint(picture, pixel, colour)


@entry_on_demand
def draw(w: World, looks: Looks, picture: Picture) -> None:
    """From the picture's camera, whose `far` must be a whole number."""
    frame, depth, far = picture.frame, picture.depth, picture.camera.far
    forget_changed(w, picture)
    _set_axes(w, picture)
    _set_cracks(w, frame)
    set_sky(w, frame)
    x, y, z = cell_of(w, Vector(frame.eye.x, frame.eye.y, frame.eye.z))
    column = column_at(w, picture, x, z)
    frame.buried = picture.camera.behind == 0 and y < column.ground - 6
    for pixel in range(picture.width * picture.height):
        depth[pixel] = far
    draw_entities(w, looks, picture)
    _draw_blocks(w, looks, picture)
    if w.header.raining and y >= column.roof and picture.camera.section == 0:
        draw_rain(w, picture)


@kernel
def draw_first_person(w: World, looks: Looks, picture: Picture) -> None:
    agent, camera = w.entities[AGENT], picture.camera
    camera.x, camera.y, camera.z = agent.x, agent.y + agent.eye_height, agent.z
    camera.yaw, camera.pitch, camera.zoom, camera.far = agent.yaw, agent.pitch, EYE_ZOOM, VIEW_DISTANCE
    camera.behind = camera.section = 0.0
    draw(w, looks, picture)
