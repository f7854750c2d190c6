"""Raycasts against the collision shapes of blocks, and line of sight."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.util.geometry import Point
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.physics.collision import Box
from gymcraft.world.state.records import Entity, World

CLEAR = 1.0  # hits are fractions of the ray's length, so 1 means that nothing was hit


@kernel
def _slab(start: float, delta: float, low: float, high: float) -> tuple[float, float]:
    if delta == 0:
        return (-math.inf, math.inf) if low <= start <= high else (math.inf, -math.inf)
    a, b = (low - start) / delta, (high - start) / delta
    return min(a, b), max(a, b)


@kernel
def enters(start: Point, delta: Point, box: Box) -> float:
    """The fraction of `delta` at which a ray enters a box, or `CLEAR`."""
    x0, x1 = _slab(start[0], delta[0], box.x0, box.x1)
    y0, y1 = _slab(start[1], delta[1], box.y0, box.y1)
    z0, z1 = _slab(start[2], delta[2], box.z0, box.z1)
    first, last = max(0.0, max(x0, max(y0, z0))), min(x1, min(y1, z1))
    return min(first, CLEAR) if first <= last + 1e-9 and last > 0 else CLEAR  # an edge stops it too


@kernel
def leaves_at(start: float, delta: float, cell: int) -> float:
    return (cell + (delta > 0) - start) / delta if delta != 0 else math.inf


@kernel
def trace(w: World, start: Point, delta: Point) -> float:
    """The fraction of `delta` at which a ray first hits a block, or `CLEAR`."""
    x, y, z = math.floor(start[0]), math.floor(start[1]), math.floor(start[2])
    while True:
        shape, first = w.tables.shapes[w.tables.states[state_at(w, x, y, z)].shape], CLEAR
        for index in range(shape.start, shape.stop):
            low, high = w.tables.boxes[index].low, w.tables.boxes[index].high
            part = Box(x + low[0], y + low[1], z + low[2], x + high[0], y + high[1], z + high[2])
            first = min(first, enters(start, delta, part))
        tx, ty, tz = (
            leaves_at(start[0], delta[0], x),
            leaves_at(start[1], delta[1], y),
            leaves_at(start[2], delta[2], z),
        )
        if first < CLEAR or min(tx, min(ty, tz)) >= CLEAR:
            return first
        if tx <= ty and tx <= tz:
            x += 1 if delta[0] > 0 else -1
        elif ty <= tz:
            y += 1 if delta[1] > 0 else -1
        else:
            z += 1 if delta[2] > 0 else -1


@kernel
def eyes_of(e: Entity) -> Point:
    return e.x, e.y + e.eye_height, e.z


@kernel
def is_clear(w: World, start: Point, end: Point) -> bool:
    return trace(w, start, (end[0] - start[0], end[1] - start[1], end[2] - start[2])) == CLEAR


@kernel
def can_see(w: World, e: Entity, other: Entity) -> bool:
    return is_clear(w, eyes_of(e), eyes_of(other))
