"""Collision of bounding boxes (AABBs) with the shapes of blocks."""

import math
from typing import NamedTuple

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.world.blocks.get_block import (
    EACH_LAYER,
    LAYER,
    flags_at,
    flags_between,
    small_box_flags,
    small_box_index,
    state_at,
)
from gymcraft.world.state.records import MAX_BOXES, NONE, Entity, Scratch, World
from gymcraft.world.tables.schema import CUBE, SOLID

EPSILON = 1e-7  # boxes that overlap by less than this only touch
NO_OBSTACLE = -1e9  # stands for the height of an obstacle when there is none


class Box(NamedTuple):
    x0: float
    y0: float
    z0: float
    x1: float
    y1: float
    z1: float


@kernel
def bounding_box(e: Entity, x: float, y: float, z: float) -> Box:
    half = e.width / 2
    return Box(x - half, y, z - half, x + half, y + e.height, z + half)


@kernel
def swept_box(box: Box, dx: float, dy: float, dz: float) -> Box:
    """The box that covers `box` along the whole of a movement."""
    x0, y0, z0, x1, y1, z1 = box
    return Box(
        x0 + min(dx, 0.0), y0 + min(dy, 0.0), z0 + min(dz, 0.0),
        x1 + max(dx, 0.0), y1 + max(dy, 0.0), z1 + max(dz, 0.0),
    )  # fmt: skip


@kernel_inlined
def shape_box(w: World, index: int, x: int, y: int, z: int) -> Box:
    """One box of a block's collision shape, when the block is in this cell."""
    low, high = w.tables.boxes[index].low, w.tables.boxes[index].high
    return Box(x + low[0], y + low[1], z + low[2], x + high[0], y + high[1], z + high[2])


@kernel_inlined
def _collect_box(scratch: Scratch, obstacle: Box, box: Box) -> float:
    x0, y0, z0, x1, y1, z1 = obstacle
    apart = max(x0 - box.x1, y0 - box.y1, z0 - box.z1, box.x0 - x1, box.y0 - y1, box.z0 - z1)
    if apart >= -EPSILON or scratch.box_count == MAX_BOXES:
        return NO_OBSTACLE
    found = scratch.boxes[scratch.box_count]
    found.low[0], found.low[1], found.low[2] = x0, y0, z0
    found.high[0], found.high[1], found.high[2] = x1, y1, z1
    scratch.box_count += 1
    return y1


@kernel
def collect_shape(w: World, state: int, x: int, y: int, z: int, box: Box) -> float:
    """Adds the parts of a block that overlap `box` to the scratch list, and returns their highest top."""
    top = NO_OBSTACLE
    shape = w.tables.shapes[w.tables.states[state].shape]
    for index in range(shape.start, shape.stop):
        top = max(top, _collect_box(w.scratch, shape_box(w, index, x, y, z), box))
    return top


@kernel_inlined
def _cells_with(flag: int, a: int, b: int, c: int, d: int) -> int:
    """One flag of the columns of `small_box_flags`, side by side in each layer."""
    mask = flag * EACH_LAYER
    return a & mask | (b & mask) << 1 | (c & mask) << 2 | (d & mask) << 3


@kernel
def _collect_from_cells(w: World, box: Box, x0: int, y0: int, z0: int, x1: int, y1: int, z1: int) -> float:
    top = NO_OBSTACLE
    for x in range(x0, x1):
        for z in range(z0, z1):
            for y in range(y0, y1):
                if flags_at(w, x, y, z) & SOLID:
                    top = max(top, collect_shape(w, state_at(w, x, y, z), x, y, z, box))
    return top


@kernel
def highest_obstacle(w: World, box: Box) -> float:
    """The highest top of what overlaps `box`, or NO_OBSTACLE. The scratch list then holds those obstacles."""
    w.scratch.box_count = 0
    x0, y0, z0 = math.floor(box.x0), math.floor(box.y0 - 0.5), math.floor(box.z0)  # fences are 1.5 high
    x1, y1, z1 = math.ceil(box.x1), math.ceil(box.y1), math.ceil(box.z1)
    first, dx, dz = small_box_index(w, x0, y0, z0, x1, y1, z1), x1 - x0 - 1, z1 - z0 - 1
    if first == NONE:
        return _collect_from_cells(w, box, x0, y0, z0, x1, y1, z1)
    a, b, c, d = small_box_flags(w, first, dx, dz)
    # In these masks, a cell has the bit LAYER * y + 2 * x + z, counted from the box's first cell.
    solid, cubes = _cells_with(SOLID, a, b, c, d), _cells_with(CUBE, a, b, c, d) >> 1
    in_box = (1 | dz << 1 | dx << 2 | (dx & dz) << 3) * EACH_LAYER & ~(-2 << LAYER * (y1 - y0) - 1)
    below = 0b1111 * (y0 < math.floor(box.y0 + EPSILON))  # where no cube reaches the box
    top, cells = NO_OBSTACLE, solid & in_box & ~(cubes & below)
    while cells:
        bit = trailing_zeros(cells)
        x, y, z = x0 + (bit >> 1 & 1), y0 + bit // LAYER, z0 + (bit & 1)
        if cubes >> bit & 1:
            cube = Box(x + 0.0, y + 0.0, z + 0.0, x + 1.0, y + 1.0, z + 1.0)
            top = max(top, _collect_box(w.scratch, cube, box))
        else:
            top = max(top, collect_shape(w, state_at(w, x, y, z), x, y, z, box))
        cells &= cells - 1
    return top


@kernel
def is_free(w: World, box: Box) -> bool:
    return highest_obstacle(w, box) == NO_OBSTACLE


@kernel
def flags_in(w: World, box: Box) -> int:
    """The union of the flags of all cells that a box overlaps."""
    x0, y0, z0 = math.floor(box.x0 + EPSILON), math.floor(box.y0 + EPSILON), math.floor(box.z0 + EPSILON)
    x1, y1, z1 = math.ceil(box.x1 - EPSILON), math.ceil(box.y1 - EPSILON), math.ceil(box.z1 - EPSILON)
    return flags_between(w, x0, y0, z0, x1, y1, z1)


@kernel
def _clip_axis(scratch: Scratch, axis: int, distance: float) -> float:
    low, high = scratch.mover.low, scratch.mover.high
    a, b = (axis + 1) % 3, (axis + 2) % 3
    for index in range(scratch.box_count):
        other = scratch.boxes[index]
        apart = max(
            other.low[a] - high[a], low[a] - other.high[a], other.low[b] - high[b], low[b] - other.high[b]
        )
        ahead, behind = other.low[axis] - high[axis], other.high[axis] - low[axis]
        is_ahead = (apart < -EPSILON) & (other.low[axis] > high[axis] - EPSILON)
        is_behind = (apart < -EPSILON) & (other.high[axis] < low[axis] + EPSILON)
        distance = min(distance, max(0.0, ahead) if is_ahead else math.inf)
        distance = max(distance, min(0.0, behind) if is_behind else -math.inf)
    low[axis] += distance
    high[axis] += distance
    return distance


@kernel
def clip_movement(scratch: Scratch, box: Box, dx: float, dy: float, dz: float) -> tuple[float, float, float]:
    """How far a box can move among the collected obstacles. As in the game: y, then the longer axis."""
    low, high = scratch.mover.low, scratch.mover.high
    low[0], low[1], low[2], high[0], high[1], high[2] = box
    dy = _clip_axis(scratch, 1, dy)
    if abs(dx) < abs(dz):
        dz = _clip_axis(scratch, 2, dz)
        return _clip_axis(scratch, 0, dx), dy, dz
    dx = _clip_axis(scratch, 0, dx)
    return dx, dy, _clip_axis(scratch, 2, dz)
