"""What a packet of rays hits within a cell: cubes with holes, boxes, plants and fluids."""

from typing import NamedTuple

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.simd import Floats, Ints, IntsLike, Mask, any_of, bits_of, maximum, minimum, where
from gymcraft.world.render.appearance import (
    CROSS,
    MODEL_SHIFT,
    NINTH,
    OPAQUE,
    POOL,
    SIEVE,
    TINTED,
    WATER_HEIGHT,
    Assets,
    BlockModel,
)
from gymcraft.world.render.buffers import Frame, RayPacket, Vector
from gymcraft.world.render.colours import sample_texture
from gymcraft.world.render.rays import NEAR_PLANE, Ray, intersect_box, point_at
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import NO_DIRECTION


class Crossing(NamedTuple):
    """The way of each ray through one cell."""

    packet: RayPacket
    ray: Ray  # relative to the cell's corner
    contents: Ints
    above: Ints  # the contents of the cell above
    t_enter: Floats
    t_exit: Floats
    face: Ints  # by which it enters


@kernel_inlined
def contents_in(w: World, assets: Assets, frame: Frame, cells: Ints) -> Ints:
    table = frame.contents if w.is_paletted else assets.contents
    return Ints(table[w.palette_ids[cells]] if w.is_paletted else table[w.blocks[cells]])


@kernel_inlined
def record_hit(packet: RayPacket, lanes: Mask, t: Floats, block: Ints, face: IntsLike) -> None:
    packet.depth = where(lanes, t, packet.depth)
    packet.block = where(lanes, block, packet.block)
    packet.face = where(lanes, face, packet.face)


@kernel_inlined
def _hit_surface(
    assets: Assets, frame: Frame, model: BlockModel, way: Crossing, lanes: Mask, t: Floats, face: IntsLike
) -> None:
    """A ray stops at a textured surface only where the texel is opaque."""
    packet = way.packet
    lanes &= t < packet.depth
    if any_of(lanes):
        texel = sample_texture(assets, model.textures[face], face, point_at(way.ray, t), t * frame.pixel)
        packet.tint = where(lanes & (texel >> 24 == TINTED) & (packet.tint == 0), texel, packet.tint)
        record_hit(packet, lanes & (texel >> 24 == OPAQUE) & (t > NEAR_PLANE), t, way.contents, face)


@kernel_inlined
def _hit_boxes(assets: Assets, frame: Frame, model: BlockModel, way: Crossing, lanes: Mask) -> None:
    for index in range(model.boxes.start, model.boxes.stop):
        low, high = assets.boxes[index].low, assets.boxes[index].high
        t, t_exit, face = intersect_box(
            way.ray, Vector(low[0], low[1], low[2]), Vector(high[0], high[1], high[2])
        )
        is_inside = (t <= t_exit) & (t > 0) & (t < way.t_exit + NEAR_PLANE)
        _hit_surface(assets, frame, model, way, lanes & is_inside, t, face)


@kernel_inlined
def _hit_cross(assets: Assets, frame: Frame, model: BlockModel, way: Crossing, lanes: Mask) -> None:
    """Two upright sheets on the cell's diagonals."""
    start, direction = way.ray.start, way.ray.dir
    a = (start.z - start.x) / (direction.x - direction.z)
    b = (1 - start.z - start.x) / (direction.x + direction.z)
    for t in (minimum(a, b), maximum(a, b)):
        _hit_surface(assets, frame, model, way, lanes & (t > way.t_enter) & (t < way.t_exit), t, NO_DIRECTION)


@kernel_inlined
def _hit_block(assets: Assets, frame: Frame, model: BlockModel, way: Crossing, lanes: Mask) -> None:
    if model.form == CROSS:
        _hit_cross(assets, frame, model, way, lanes)
        return
    is_cube = lanes & (model.form == SIEVE)
    if model.form == POOL:  # it fills its cell under more lava
        is_cube = lanes & (assets.blocks[way.above >> MODEL_SHIFT].form == POOL)
    _hit_surface(assets, frame, model, way, is_cube, way.t_enter, way.face)
    if model.form != SIEVE:
        _hit_boxes(assets, frame, model, way, lanes & ~is_cube)


@kernel
def hit_blocks(assets: Assets, frame: Frame, way: Crossing, lanes: Mask) -> None:
    """Intersects the rays in `lanes` with their blocks, one model at a time. Most packets meet only one."""
    models = way.contents >> MODEL_SHIFT
    while any_of(lanes):
        model = models[trailing_zeros(bits_of(lanes))]
        _hit_block(assets, frame, assets.blocks[model], way, lanes & (models == model))
        lanes &= models != model


@kernel_inlined
def add_water(way: Crossing) -> None:
    """Records the part of each ray's way that is under water."""
    level = where(way.above & WATER_HEIGHT != 0, 1.0, (way.contents & WATER_HEIGHT) * (1 / (9 * NINTH)))
    surface, descends = (level - way.ray.start.y) * way.ray.inverse.y, way.ray.dir.y < 0
    t_enter = where(descends, maximum(surface, way.t_enter), way.t_enter)
    t_exit = minimum(where(descends, way.t_exit, minimum(surface, way.t_exit)), way.packet.depth)
    packet, is_wet = way.packet, (way.contents & WATER_HEIGHT != 0) & (t_enter < t_exit)
    packet.water_at = where(is_wet & (packet.water_length == 0), t_enter, packet.water_at)
    packet.water_length += where(is_wet, t_exit - t_enter, 0.0)
