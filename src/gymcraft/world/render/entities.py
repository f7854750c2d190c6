"""Rendering entities: each box of a model is ray-traced within its bounding rectangle on screen."""

import math
from typing import NamedTuple

from gymcraft.jit.decorators import kernel
from gymcraft.jit.simd import LANES, Floats, Ints, any_of, where
from gymcraft.world.inventory.stacks import held_stack
from gymcraft.world.render.appearance import HAND, HEAD, LIMB, OPAQUE, OTHER_LIMB, TUMBLING, Assets, ModelPart
from gymcraft.world.render.buffers import Frame, Picture, Vector
from gymcraft.world.render.colours import mix, sample_texture, set_pixel
from gymcraft.world.render.heightmap import measure_columns
from gymcraft.world.render.rays import (
    NEAR_PLANE,
    TILE_HEIGHT,
    TILE_WIDTH,
    Vectors,
    broadcast,
    clamp,
    intersect_box,
    make_ray,
    point_at,
    tile_at,
    vector_of,
)
from gymcraft.world.render.shading import SHADOW, light_at
from gymcraft.world.state.records import ATTACKING, DIGGING, NONE, Entity, World
from gymcraft.world.tables.schema import CREEPER, DOWN, NORTH, SOUTH, UP


class BoxTransform(NamedTuple):
    """A box's local space: its origin relative to the eye, and its axes."""

    origin: Vector
    x: Vector
    y: Vector
    z: Vector


class EntityLighting(NamedTuple):
    light: float
    flash: int  # a colour, or 0


@kernel
def _dot(a: Vector, b: Vector) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def _scaled(vector: Vector, factor: float) -> Vector:
    return Vector(vector.x * factor, vector.y * factor, vector.z * factor)


@kernel
def _to_local(pose: BoxTransform, direction: Vector) -> Vector:
    return Vector(_dot(pose.x, direction), _dot(pose.y, direction), _dot(pose.z, direction))


@kernel
def _from_local(pose: BoxTransform, by: Vector) -> Vector:
    origin, x, y, z = pose
    return Vector(
        origin.x + by.x * x.x + by.y * y.x + by.z * z.x,
        origin.y + by.x * x.y + by.y * y.y + by.z * z.y,
        origin.z + by.x * x.z + by.y * y.z + by.z * z.z,
    )


@kernel
def _transform(origin: Vector, yaw: float, tilt: float) -> BoxTransform:
    sin, cos, lean, rise = math.sin(yaw), math.cos(yaw), math.sin(tilt), math.cos(tilt)
    up, forward = Vector(-sin * lean, rise, cos * lean), Vector(-sin * rise, -lean, cos * rise)
    return BoxTransform(origin, Vector(cos, 0.0, sin), up, forward)


@kernel
def _screen_rect(
    picture: Picture, pose: BoxTransform, low: Vector, high: Vector
) -> tuple[int, int, int, int]:
    """The pixels that a box may cover: left, right, top and bottom, as half-open ranges."""
    frame, left, right, top, bottom = picture.frame, 1e9, -1e9, 1e9, -1e9
    behind = 0
    for corner in range(8):
        x, y = high.x if corner & 1 else low.x, high.y if corner & 2 else low.y
        point = _from_local(pose, Vector(x, y, high.z if corner & 4 else low.z))
        depth = _dot(point, vector_of(frame.forward))
        behind += depth < NEAR_PLANE
        scale = 1 / (depth * frame.pixel * frame.pixel)
        across, down = _dot(point, vector_of(frame.right)) * scale, _dot(point, vector_of(frame.down)) * scale
        left, right, top, bottom = min(left, across), max(right, across), min(top, down), max(bottom, down)
    width, height = picture.width + 0.0, picture.height + 0.0
    if behind:
        return 0, picture.width if behind < 8 else 0, 0, picture.height
    return (
        int(clamp(left + width / 2 + 0.5, 0.0, width)),
        int(clamp(right + width / 2 + 0.5, 0.0, width)),
        int(clamp(top + height / 2 + 0.5, 0.0, height)),
        int(clamp(bottom + height / 2 + 0.5, 0.0, height)),
    )


@kernel
def _side_light(face: Ints) -> Floats:
    upright = where(face == NORTH, 220 / 255, where(face == SOUTH, 240 / 255, 196 / 255))
    return where(face == UP, 1.0, where(face == DOWN, 160 / 255, upright))


@kernel
def _draw_box(
    assets: Assets,
    picture: Picture,
    pose: BoxTransform,
    box: tuple[Vector, Vector],
    skin: tuple[int, int],
    lighting: EntityLighting,
) -> None:
    """`skin` is a model part and an item. The item's textures are used unless it is 0."""
    frame, (low, high) = picture.frame, box
    textures = assets.items[skin[1]].textures if skin[1] else assets.parts[skin[0]].textures
    left, right, top, bottom = _screen_rect(picture, pose, low, high)
    back, ahead = _to_local(pose, pose.origin), _to_local(pose, vector_of(frame.forward))
    aside, below = _to_local(pose, vector_of(frame.right)), _to_local(pose, vector_of(frame.down))
    start, size = Vector(-back.x, -back.y, -back.z), Vector(high.x - low.x, high.y - low.y, high.z - low.z)
    blur = 0.5 * frame.pixel / max(size.x, max(size.y, size.z))
    for tile_top in range(top, bottom, TILE_HEIGHT):
        for tile_left in range(left, right, TILE_WIDTH):
            pixels, u, v = tile_at(picture, tile_left, tile_top)
            x, y = ahead.x + u * aside.x + v * below.x, ahead.y + u * aside.y + v * below.y
            ray = make_ray(broadcast(start), Vectors(x, y, ahead.z + u * aside.z + v * below.z))
            t, t_exit, face = intersect_box(ray, low, high)
            is_hit = (t <= t_exit) & (t > NEAR_PLANE)
            if not any_of(is_hit):
                continue
            x, y, z = point_at(ray, t)
            point = Vectors((x - low.x) / size.x, (y - low.y) / size.y, (z - low.z) / size.z)
            texel = sample_texture(assets, textures[face], face, point, t * blur)
            colour = mix(SHADOW, texel, lighting.light * _side_light(face))
            colour = mix(colour, lighting.flash, 0.6) if lighting.flash else colour
            t = where(is_hit & (texel >> 24 == OPAQUE), t, math.inf)
            for lane in range(LANES):
                if t[lane] < picture.depth[pixels[lane]]:
                    set_pixel(picture, pixels[lane], colour[lane])
                    picture.depth[pixels[lane]] = t[lane]


@kernel
def _item_box(assets: Assets, item: int) -> tuple[Vector, Vector]:
    if assets.items[item].is_block:
        return Vector(-0.14, -0.14, -0.14), Vector(0.14, 0.14, 0.14)
    return Vector(-0.005, -0.25, -0.25), Vector(0.005, 0.25, 0.25)


@kernel
def _tilt_of(w: World, e: Entity, part: ModelPart) -> float:
    if part.moves == HEAD:
        return math.radians(clamp(e.pitch, -45.0, 45.0))
    if part.moves == TUMBLING:
        return -math.atan2(e.vy, math.hypot(e.vx, e.vz))
    if part.moves == HAND and (e.job.kind == DIGGING or e.job.kind == ATTACKING):
        return -1.3 + 0.6 * math.sin(w.header.tick * 1.1)
    swing = min(0.7, 8 * math.hypot(e.vx, e.vz)) * math.sin(w.header.tick * 0.6 + e.id)
    return swing if part.moves == LIMB or part.moves == HAND else -swing if part.moves == OTHER_LIMB else 0.0


@kernel
def _draw_entity(w: World, assets: Assets, picture: Picture, e: Entity, feet: Vector, light: float) -> None:
    fuse = e.mind.timer if w.tables.entities[e.type].mind == CREEPER else 0
    lighting = EntityLighting(light, 0xF01008 if e.hurt_cooldown > 0 else 0xFFFFFF if fuse & 4 else 0)
    if e.type == w.tables.item_type and e.stack.item != 0:
        turn = w.header.tick * 0.05 + e.id  # not by its age, which stands still while it rests
        pose = _transform(Vector(feet.x, feet.y + 0.28 + 0.04 * math.sin(2 * turn), feet.z), turn, 0.0)
        _draw_box(assets, picture, pose, _item_box(assets, e.stack.item), (0, e.stack.item), lighting)
        return
    yaw = math.radians(e.yaw) if e.living else math.atan2(-e.vx, e.vz)
    body, scale = _transform(feet, yaw, 0.0), 0.5 if e.mind.is_baby else 1.0
    for index in range(assets.models[e.type].start, assets.models[e.type].stop):
        part = assets.parts[index]
        low, high, tilt = part.box.low, part.box.high, part.tilt + _tilt_of(w, e, part)
        pivot = _scaled(Vector(part.pivot[0], part.pivot[1], part.pivot[2]), scale)
        pose = _transform(_from_local(body, pivot), yaw, tilt)
        size = 0.75 if e.mind.is_baby and part.moves == HEAD else scale
        box = _scaled(Vector(low[0], low[1], low[2]), size), _scaled(Vector(high[0], high[1], high[2]), size)
        _draw_box(assets, picture, pose, box, (index, 0), lighting)
        held = held_stack(w, e).item if e.inventory != NONE else 0
        if part.moves == HAND and held != 0:
            pose = _transform(_from_local(pose, Vector(0.0, low[1], 0.22)), yaw, tilt + 0.8)
            _draw_box(assets, picture, pose, _item_box(assets, held), (0, held), lighting)


@kernel
def _in_frustum(picture: Picture, frame: Frame, middle: Vector, radius: float) -> bool:
    depth = _dot(middle, vector_of(frame.forward))
    reach = (depth + radius) * frame.pixel / 2
    across = abs(_dot(middle, vector_of(frame.right))) / frame.pixel - radius
    down = abs(_dot(middle, vector_of(frame.down))) / frame.pixel - radius
    inside = across < reach * picture.width and down < reach * picture.height
    return inside and -radius < depth < picture.camera.far + radius


@kernel
def draw_entities(w: World, assets: Assets, picture: Picture) -> None:
    frame, area, camera = picture.frame, w.header.area, picture.camera
    for index in range(w.header.entity_count):
        e = w.entities[index]
        is_hidden = camera.behind == 0 if index == picture.viewer else e.player != 0 and e.health <= 0
        if e.id == 0 or is_hidden:
            continue
        feet = Vector(e.x - camera.x, e.y - camera.y, e.z - camera.z)
        middle = Vector(feet.x, feet.y + e.height / 2, feet.z)
        if _in_frustum(picture, frame, middle, 0.5 + e.width + e.height / 2):
            head = Vector(e.x - area.x, e.y + e.height - area.y, e.z - area.z)
            measure_columns(w, picture, (head.x - 1, head.x + 1), (head.z - 1, head.z + 1))
            light = light_at(w, picture, broadcast(head), _dot(middle, vector_of(frame.forward)))[0]
            _draw_entity(w, assets, picture, e, feet, light)
