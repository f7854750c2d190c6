"""What a packet of rays hits within a cell: cubes with holes, boxes, plants and fluids."""

from typing import NamedTuple

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.simd import Floats, Ints, IntsLike, Mask, any_of, bits_of, maximum, minimum, where
from gymcraft.world.render.appearance import (
    CROSS,
    NINTH,
    OPAQUE,
    POOL,
    SIEVE,
    SOLIDITY,
    TINTED,
    Assets,
    BlockModel,
)
from gymcraft.world.render.buffers import Frame, RayPacket, Vector
from gymcraft.world.render.colours import sample_texture
from gymcraft.world.render.rays import NEAR_PLANE, Ray, intersect_box, point_at
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import LAVA, NO_DIRECTION


class Crossing(NamedTuple):
    """The way of each ray through one cell."""

    packet: RayPacket
    ray: Ray  # relative to the cell's corner
    cell: Ints
    above: Ints  # the cell above it. At the top of the world, the same cell.
    t_enter: Floats
    t_exit: Floats
    face: Ints  # by which it enters


@kernel_inlined
def states_in(w: World, cells: Ints) -> Ints:
    return Ints(w.palette.entries[w.palette_ids[cells]].state if w.is_paletted else w.blocks[cells])


@kernel_inlined
def contents_in(w: World, assets: Assets, frame: Frame, cells: Ints) -> Ints:
    return Ints(frame.contents[w.palette_ids[cells]] if w.is_paletted else assets.contents[w.blocks[cells]])


@kernel_inlined
def record_hit(packet: RayPacket, lanes: Mask, t: Floats, cell: Ints, face: IntsLike) -> None:
    packet.depth = where(lanes, t, packet.depth)
    packet.cell = where(lanes, cell, packet.cell)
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
        record_hit(packet, lanes & (texel >> 24 == OPAQUE) & (t > NEAR_PLANE), t, way.cell, face)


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
def _hit_block(w: World, assets: Assets, frame: Frame, model: BlockModel, way: Crossing, lanes: Mask) -> None:
    if model.form == CROSS:
        _hit_cross(assets, frame, model, way, lanes)
        return
    is_cube = lanes & (model.form == SIEVE)
    if model.form == POOL:  # it fills its cell under more lava
        is_cube = lanes & (w.tables.flags[states_in(w, way.above)] & LAVA != 0) & (way.above != way.cell)
    _hit_surface(assets, frame, model, way, is_cube, way.t_enter, way.face)
    if model.form != SIEVE:
        _hit_boxes(assets, frame, model, way, lanes & ~is_cube)


@kernel
def hit_blocks(w: World, assets: Assets, frame: Frame, way: Crossing, lanes: Mask) -> None:
    """Intersects the rays in `lanes` with their blocks, one model at a time. Most packets meet only one."""
    models = Ints(assets.model_index[states_in(w, way.cell)])
    while any_of(lanes):
        model = models[trailing_zeros(bits_of(lanes))]
        _hit_block(w, assets, frame, assets.blocks[model], way, lanes & (models == model))
        lanes &= models != model


@kernel_inlined
def add_water(w: World, assets: Assets, frame: Frame, way: Crossing, contents: Ints) -> None:
    """Records the part of each ray's way that is under water."""
    is_full = (contents_in(w, assets, frame, way.above) >= NINTH) & (way.above != way.cell)
    level = where(is_full, 1.0, (contents & ~SOLIDITY) * (1 / (9 * NINTH)))
    surface, descends = (level - way.ray.start.y) * way.ray.inverse.y, way.ray.dir.y < 0
    t_enter = where(descends, maximum(surface, way.t_enter), way.t_enter)
    t_exit = minimum(where(descends, way.t_exit, minimum(surface, way.t_exit)), way.packet.depth)
    packet, is_wet = way.packet, (contents >= NINTH) & (t_enter < t_exit)
    packet.water_at = where(is_wet & (packet.water_length == 0), t_enter, packet.water_at)
    packet.water_length += where(is_wet, t_exit - t_enter, 0.0)
