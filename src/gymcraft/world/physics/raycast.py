"""Straight lines through the collision shapes of blocks."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.util.geometry import Point
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.physics.collision import Box
from gymcraft.world.state.records import Entity, World

CLEAR = 1.0


@kernel
def _span(start: float, way: float, low: float, high: float) -> tuple[float, float]:
    if way == 0:
        return (-math.inf, math.inf) if low <= start <= high else (math.inf, -math.inf)
    a, b = (low - start) / way, (high - start) / way
    return min(a, b), max(a, b)


@kernel
def enters(start: Point, way: Point, box: Box) -> float:
    """The share of `way` at which a line enters a box, or CLEAR."""
    x0, x1 = _span(start[0], way[0], box.x0, box.x1)
    y0, y1 = _span(start[1], way[1], box.y0, box.y1)
    z0, z1 = _span(start[2], way[2], box.z0, box.z1)
    first, last = max(0.0, max(x0, max(y0, z0))), min(x1, min(y1, z1))
    return min(first, CLEAR) if first <= last + 1e-9 and last > 0 else CLEAR  # an edge stops it too


@kernel
def leaves_at(start: float, way: float, cell: int) -> float:
    return (cell + (way > 0) - start) / way if way != 0 else math.inf


@kernel
def trace(w: World, start: Point, way: Point) -> float:
    """The share of `way` at which a line first meets a block, or CLEAR."""
    x, y, z = math.floor(start[0]), math.floor(start[1]), math.floor(start[2])
    while True:
        shape, first = w.tables.shapes[w.tables.states[state_at(w, x, y, z)].shape], CLEAR
        for index in range(shape.start, shape.stop):
            low, high = w.tables.boxes[index].low, w.tables.boxes[index].high
            part = Box(x + low[0], y + low[1], z + low[2], x + high[0], y + high[1], z + high[2])
            first = min(first, enters(start, way, part))
        tx, ty, tz = (
            leaves_at(start[0], way[0], x),
            leaves_at(start[1], way[1], y),
            leaves_at(start[2], way[2], z),
        )
        if first < CLEAR or min(tx, min(ty, tz)) >= CLEAR:
            return first
        if tx <= ty and tx <= tz:
            x += 1 if way[0] > 0 else -1
        elif ty <= tz:
            y += 1 if way[1] > 0 else -1
        else:
            z += 1 if way[2] > 0 else -1


@kernel
def eyes_of(e: Entity) -> Point:
    return e.x, e.y + e.eye_height, e.z


@kernel
def is_clear(w: World, start: Point, end: Point) -> bool:
    return trace(w, start, (end[0] - start[0], end[1] - start[1], end[2] - start[2])) == CLEAR


@kernel
def can_see(w: World, e: Entity, other: Entity) -> bool:
    return is_clear(w, eyes_of(e), eyes_of(other))
