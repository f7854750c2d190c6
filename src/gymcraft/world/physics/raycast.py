"""Raycasts against the collision shapes of blocks, and line of sight."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.util.geometry import Point
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.physics.collision import Box, shape_box
from gymcraft.world.state.records import Entity, World

NO_HIT = 1.0  # hits are fractions of the ray's length, so 1 means that nothing was hit


@kernel
def _slab(start: float, delta: float, low: float, high: float) -> tuple[float, float]:
    if delta == 0:
        return (-math.inf, math.inf) if low <= start <= high else (math.inf, -math.inf)
    a, b = (low - start) / delta, (high - start) / delta
    return min(a, b), max(a, b)


@kernel
def ray_box_hit(start: Point, delta: Point, box: Box) -> float:
    """The fraction of `delta` at which a ray enters a box, or `NO_HIT`."""
    x0, x1 = _slab(start[0], delta[0], box.x0, box.x1)
    y0, y1 = _slab(start[1], delta[1], box.y0, box.y1)
    z0, z1 = _slab(start[2], delta[2], box.z0, box.z1)
    first, last = max(0.0, max(x0, max(y0, z0))), min(x1, min(y1, z1))
    return min(first, NO_HIT) if first <= last + 1e-9 and last > 0 else NO_HIT  # an edge stops it too


@kernel
def _cell_exit(start: float, delta: float, cell: int) -> float:
    return (cell + (delta > 0) - start) / delta if delta != 0 else math.inf


@kernel
def _step(delta: float) -> int:
    return 1 if delta > 0 else -1


@kernel
def next_cell(start: Point, delta: Point, x: int, y: int, z: int) -> tuple[float, int, int, int]:
    """One step of a voxel traversal: the fraction of `delta` where a ray leaves a cell, and the next cell."""
    tx = _cell_exit(start[0], delta[0], x)
    ty = _cell_exit(start[1], delta[1], y)
    tz = _cell_exit(start[2], delta[2], z)
    along_x = int((tx <= ty) & (tx <= tz))  # arithmetic, since branches would be unpredictable
    along_y = int(ty <= tz) & ~along_x
    along_z = 1 - along_x - along_y
    x, y, z = x + along_x * _step(delta[0]), y + along_y * _step(delta[1]), z + along_z * _step(delta[2])
    return min(tx, min(ty, tz)), x, y, z


@kernel
def raycast(w: World, start: Point, delta: Point) -> float:
    """The fraction of `delta` at which a ray first hits a block, or `NO_HIT`."""
    x, y, z = math.floor(start[0]), math.floor(start[1]), math.floor(start[2])
    hit, travelled = NO_HIT, 0.0
    while hit == NO_HIT and travelled < NO_HIT:
        shape = w.tables.shapes[w.tables.states[state_at(w, x, y, z)].shape]
        for index in range(shape.start, shape.stop):
            hit = min(hit, ray_box_hit(start, delta, shape_box(w, index, x, y, z)))
        travelled, x, y, z = next_cell(start, delta, x, y, z)
    return hit


@kernel
def eye_position(e: Entity) -> Point:
    return e.x, e.y + e.eye_height, e.z


@kernel
def has_line_of_sight(w: World, start: Point, end: Point) -> bool:
    return raycast(w, start, (end[0] - start[0], end[1] - start[1], end[2] - start[2])) == NO_HIT


@kernel
def can_see(w: World, e: Entity, other: Entity) -> bool:
    return has_line_of_sight(w, eye_position(e), eye_position(other))
