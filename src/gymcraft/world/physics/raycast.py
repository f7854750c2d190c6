"""Raycasts against the collision shapes of blocks, and line of sight."""

import math
from typing import NamedTuple

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.util.geometry import Point
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.physics.collision import Box, shape_box
from gymcraft.world.state.records import Entity, World

NO_HIT = 1.0  # hits are fractions of the ray's length, so 1 means that nothing was hit
RAY_END = 1 << 50  # a ray's length, in the fixed-point numbers of a traversal
_TIE = 64  # through an edge, a ray steps along x, then y, then z, whatever the rounding


class Traversal(NamedTuple):
    """A ray's way through the cells: where it is, and how far along it enters that cell and leaves it."""

    x: int
    y: int
    z: int
    entry: int
    exit_x: int
    exit_y: int
    exit_z: int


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


@kernel_inlined
def _along(distance: float, delta: float) -> int:
    """How far along a ray it has covered a distance on one axis. Beyond its end, that is not exact."""
    return int(min(distance * abs(RAY_END / delta), 2.0 * RAY_END)) if delta != 0 else 2 * RAY_END


@kernel_inlined
def _first_exit(start: float, delta: float) -> int:
    return _along(abs(math.floor(start) + (delta > 0) - start), delta)


@kernel_inlined
def first_cell(start: Point, delta: Point) -> Traversal:
    x, y, z = math.floor(start[0]), math.floor(start[1]), math.floor(start[2])
    exit_x, exit_y = _first_exit(start[0], delta[0]), _first_exit(start[1], delta[1])
    return Traversal(x, y, z, 0, exit_x, exit_y, _first_exit(start[2], delta[2]))


@kernel_inlined
def _step(cell: int, leaves_at: int, delta: float, is_taken: bool) -> tuple[int, int]:
    """Arithmetic, since a branch would be unpredictable."""
    return cell + is_taken * (2 * (delta > 0) - 1), leaves_at + is_taken * _along(1.0, delta)


@kernel_inlined
def next_cell(at: Traversal, delta: Point) -> Traversal:
    entry = min(at.exit_x, min(at.exit_y, at.exit_z))
    along_x, along_x_or_y = at.exit_x <= entry + _TIE, min(at.exit_x, at.exit_y) <= entry + _TIE
    x, exit_x = _step(at.x, at.exit_x, delta[0], along_x)
    y, exit_y = _step(at.y, at.exit_y, delta[1], along_x_or_y != along_x)
    z, exit_z = _step(at.z, at.exit_z, delta[2], not along_x_or_y)
    return Traversal(x, y, z, entry, exit_x, exit_y, exit_z)


@kernel
def raycast(w: World, start: Point, delta: Point) -> float:
    """The fraction of `delta` at which a ray first hits a block, or `NO_HIT`."""
    hit, at = NO_HIT, first_cell(start, delta)
    while hit == NO_HIT and at.entry < RAY_END:
        shape = w.tables.shapes[w.tables.states[state_at(w, at.x, at.y, at.z)].shape]
        for index in range(shape.start, shape.stop):
            hit = min(hit, ray_box_hit(start, delta, shape_box(w, index, at.x, at.y, at.z)))
        at = next_cell(at, delta)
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
