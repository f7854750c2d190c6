"""Rendering one frame: first the entities, then for each pixel the blocks and sky that they do not hide."""

import math

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.simd import LANES, Floats, Ints
from gymcraft.world.blocks.breaking import dig_progress
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.render.appearance import CRACK_STAGES, EMPTY, Assets
from gymcraft.world.render.block_light import update_block_light
from gymcraft.world.render.buffers import EYE_ZOOM, STRIP, VIEW_DISTANCE, Frame, Picture, RayPacket
from gymcraft.world.render.colours import set_four_pixels
from gymcraft.world.render.empty_space import rings_for
from gymcraft.world.render.entities import draw_entities
from gymcraft.world.render.heightmap import invalidate_caches, measure_columns
from gymcraft.world.render.ray_casting import cast_rays
from gymcraft.world.render.rays import (
    TILE_HEIGHT,
    TILE_WIDTH,
    Vectors,
    broadcast,
    column_of,
    index_of,
    make_ray,
    nearest_cell,
    ray_of,
    tile_at,
    vector_of,
)
from gymcraft.world.render.shading import shade
from gymcraft.world.render.sky import draw_rain, set_sky
from gymcraft.world.state.records import DIGGING, NONE, Entity, World


@kernel
def _set_axes(w: World, picture: Picture) -> None:
    camera, frame, area = picture.camera, picture.frame, w.header.area
    # A tiny offset, so that no ray runs exactly along the edges of blocks.
    eye = camera.x - area.x + 1.3e-5, camera.y - area.y + 1.7e-5, camera.z - area.z + 2.9e-5
    frame.eye.x, frame.eye.y, frame.eye.z = eye
    frame.size.x, frame.size.y, frame.size.z = area.size_x, area.size_y, area.size_z
    sin, cos = math.sin(math.radians(camera.yaw)), math.cos(math.radians(camera.yaw))
    dip, level = math.sin(math.radians(camera.pitch)), math.cos(math.radians(camera.pitch))
    pixel = frame.pixel = 2 * camera.zoom / max(picture.height, picture.width / 2)
    frame.forward.x, frame.forward.y, frame.forward.z = -sin * level, -dip, cos * level
    frame.right.x, frame.right.y, frame.right.z = -cos * pixel, 0.0, -sin * pixel
    frame.down.x, frame.down.y, frame.down.z = sin * dip * pixel, -level * pixel, -cos * dip * pixel


@kernel
def _extent(picture: Picture, eye: float, forward: float, right: float, down: float) -> tuple[float, float]:
    """The range along one axis that holds all that the camera sees, with a block to spare."""
    spread, far = (abs(right) * picture.width + abs(down) * picture.height) / 2, picture.camera.far
    return eye + min(forward - spread, 0.0) * far - 1, eye + max(forward + spread, 0.0) * far + 1


@kernel
def _survey(w: World, assets: Assets, picture: Picture) -> None:
    """Prepares what the rays need to know of the blocks in view, and of the place where the eye is."""
    frame, eye, size = picture.frame, picture.frame.eye, picture.frame.size
    frame.built_wedges = 0
    for number in range(w.palette.count if w.is_paletted else 0):
        frame.contents[number] = assets.contents[w.palette.entries[number].state]
    x = _extent(picture, eye.x, frame.forward.x, frame.right.x, frame.down.x)
    z = _extent(picture, eye.z, frame.forward.z, frame.right.z, frame.down.z)
    measure_columns(w, picture, x, z)
    cell = nearest_cell(frame, broadcast(vector_of(eye)))
    column = picture.columns[column_of(w, cell)[0]]
    is_inside = 0 < eye.x < size.x and 0 < eye.y < size.y and 0 < eye.z < size.z
    frame.in_air = is_inside and assets.contents[state_in(w, index_of(w, cell)[0])] == EMPTY
    frame.buried = picture.camera.behind == 0 and eye.y < column.ground - 6
    frame.in_rain = w.header.raining and eye.y >= column.roof and picture.camera.section == 0


@kernel
def _set_cracks(w: World, agent: Entity, frame: Frame) -> None:
    job, frame.dug = agent.job, NONE
    if job.kind == DIGGING:
        frame.dug = cell_index(w, math.floor(job.x), math.floor(job.y), math.floor(job.z))
        frame.crack_stage = int(dig_progress(w, agent) * CRACK_STAGES)


@kernel
def _start_packet(picture: Picture, packet: RayPacket, left: int, top: int) -> None:
    """A ray ends where an entity has been drawn."""
    frame, (pixels, u, v) = picture.frame, tile_at(picture, left, top)
    forward, right, down = frame.forward, frame.right, frame.down
    x, z = forward.x + v * down.x + u * right.x, forward.z + v * down.z + u * right.z
    ray = make_ray(broadcast(vector_of(frame.eye)), Vectors(x, forward.y + v * down.y, z))
    packet.dir[0], packet.dir[1], packet.dir[2] = ray.dir
    packet.inverse[0], packet.inverse[1], packet.inverse[2] = ray.inverse
    packet.pixel, packet.depth, packet.block = pixels, Floats(picture.depth[pixels]), Ints(EMPTY)
    packet.face, packet.tint, packet.water_at, packet.water_length = Ints(0), Ints(0), Floats(0), Floats(0)


@kernel
def _store_tile(picture: Picture, packet: RayPacket, colours: Ints) -> None:
    pixels, depths = packet.pixel, packet.depth
    for first in range(0, LANES, TILE_WIDTH):
        set_four_pixels(picture, pixels[first], colours, first)
        for column in range(TILE_WIDTH):
            picture.depth[pixels[first] + column] = depths[first + column]


@kernel
def _draw_strip(w: World, assets: Assets, picture: Picture, left: int, top: int) -> None:
    """Each stage has a loop of its own, so that the processor can overlap the work on several tiles."""
    frame, packets = picture.frame, picture.frame.packets
    count = min(STRIP, (picture.width - left) // TILE_WIDTH)
    for tile in range(count):
        _start_packet(picture, packets[tile], left + tile * TILE_WIDTH, top)
    for tile in range(count):
        frame.rings[tile] = rings_for(w, picture, ray_of(frame, packets[tile]))
    for tile in range(count):
        if frame.rings[tile] != 0:
            cast_rays(w, assets, frame, packets[tile], frame.rings[tile])
    for tile in range(count):
        _store_tile(picture, packets[tile], shade(w, assets, picture, packets[tile]))


@entry_on_demand
def draw_frame(w: World, assets: Assets, picture: Picture) -> None:
    """From the picture's camera, whose `far` must be a whole number."""
    frame, depth, far = picture.frame, picture.depth, picture.camera.far
    is_new, blocks_changed = invalidate_caches(w, picture)
    _set_axes(w, picture)
    update_block_light(w, picture, is_new, blocks_changed)
    _set_cracks(w, w.entities[picture.viewer], frame)
    set_sky(w, frame)
    _survey(w, assets, picture)
    for pixel in range(picture.width * picture.height):
        depth[pixel] = far
    draw_entities(w, assets, picture)
    for top in range(0, picture.height, TILE_HEIGHT):
        # Tiles that overlap must be in one strip, so it is the first that sticks out.
        for left in range(-(-picture.width % TILE_WIDTH), picture.width, STRIP * TILE_WIDTH):
            _draw_strip(w, assets, picture, left, top)
    if frame.in_rain:
        draw_rain(w, picture)


@kernel
def draw_first_person(w: World, assets: Assets, picture: Picture) -> None:
    agent, camera = w.entities[picture.viewer], picture.camera
    camera.x, camera.y, camera.z = agent.x, agent.y + agent.eye_height, agent.z
    camera.yaw, camera.pitch, camera.zoom, camera.far = agent.yaw, agent.pitch, EYE_ZOOM, VIEW_DISTANCE
    camera.behind = camera.section = 0.0
    draw_frame(w, assets, picture)
