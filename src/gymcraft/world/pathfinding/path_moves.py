"""The neighbours of a pathfinding node: walking, jumping, falling and climbing, by real collision shapes."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import flags_at, flags_between
from gymcraft.world.physics.collision import (
    EPSILON,
    NO_OBSTACLE,
    Box,
    bounding_box,
    flags_in,
    highest_obstacle,
    is_free,
    swept_box,
)
from gymcraft.world.physics.movement import SAFE_FALL
from gymcraft.world.state.records import Entity, Waypoint, World
from gymcraft.world.tables.rows import CLIMBABLE, CUBE, DANGEROUS, SOLID, SPECIAL, WATER

JUMP_HEIGHT = 1.25
DEEPEST_DIVE = 16  # a fall into water or onto a ladder

# Moves: four straight, four diagonal, then up and down.
MOVE_X = (1, -1, 0, 0, 1, 1, -1, -1, 0, 0)
MOVE_Z = (0, 0, 1, -1, 1, -1, 1, -1, 0, 0)
FIRST_DIAGONAL, RISE, SINK, MOVES = 4, 8, 9, 10


@kernel
def find_landing(w: World, e: Entity, x: int, height: float, z: int, place: Waypoint) -> bool:
    """Finds where an entity dropped in the middle of a column lands. Returns whether that is safe."""
    x0, _, z0, x1, _, z1 = bounding_box(e, x + 0.5, height, z + 0.5)
    start = math.floor(height + EPSILON)
    for y in range(start, start - DEEPEST_DIVE, -1):
        flags = flags_at(w, x, y, z)
        if flags & DANGEROUS:
            return False
        floor = highest_obstacle(w, Box(x0, y - 0.01, z0, x1, min(height, y + 1.0), z1))
        held = flags & (WATER | CLIMBABLE) != 0
        if floor != NO_OBSTACLE or held:
            place.x, place.y, place.z, place.afloat = x, max(floor, y), z, floor == NO_OBSTACLE
            safe = held or height - floor <= SAFE_FALL
            return safe and floor <= height + EPSILON and not flags_at(w, x, y - 1, z) & DANGEROUS
    return False


@kernel
def _is_flat_move(w: World, e: Entity, start: Waypoint, dx: int, dz: int) -> bool:
    """The fast path, without collision boxes: a small entity, air, and full blocks at the same height."""
    y = math.floor(start.y)
    if (
        y != start.y
        or e.width >= 1
        or flags_at(w, start.x + dx, y - 1, start.z + dz) & (CUBE | SPECIAL) != CUBE
    ):
        return False
    x0, z0, x1, z1 = (
        start.x + min(dx, 0),
        start.z + min(dz, 0),
        start.x + max(dx, 0) + 1,
        start.z + max(dz, 0) + 1,
    )
    if flags_between(w, x0, y, z0, x1, math.ceil(y + e.height), z1) & (SOLID | SPECIAL | DANGEROUS):
        return False
    return not start.afloat and not flags_between(w, x0, y - 1, z0, x1, y, z1) & (SPECIAL | DANGEROUS)


@kernel
def try_move(w: World, e: Entity, start: Waypoint, move: int, end: Waypoint) -> bool:
    """Fills in where a move ends, if it can be made."""
    dx, dz, height = MOVE_X[move], MOVE_Z[move], start.y
    end.move, end.jump = move, False
    if move == SINK:
        return start.afloat and find_landing(w, e, start.x, height - 0.02, start.z, end)
    if move == RISE:
        y = math.floor(height) + 1
        end.x, end.y, end.z, end.afloat = start.x, y, start.z, True
        held = flags_at(w, start.x, y, start.z) & flags_at(w, start.x, y - 1, start.z) & (WATER | CLIMBABLE)
        return held != 0 and is_free(w, bounding_box(e, start.x + 0.5, y, start.z + 0.5))

    if _is_flat_move(w, e, start, dx, dz):
        end.x, end.y, end.z, end.afloat = start.x + dx, height, start.z + dz, False
        return True

    step = w.tables.entities[e.type].step_height
    highest = start.y + (step if move >= FIRST_DIAGONAL else max(step, JUMP_HEIGHT))
    while True:
        swept = swept_box(bounding_box(e, start.x + 0.5, height, start.z + 0.5), dx, 0.0, dz)
        top = highest_obstacle(w, swept)
        if top == NO_OBSTACLE:
            break
        if top > highest:
            return False
        height = top
    end.jump = height > start.y + step
    if move >= FIRST_DIAGONAL:
        swept = swept_box(swept, 0.0, -0.5, 0.0)  # a diagonal also passes over the two cells beside it
    if flags_in(w, swept) & DANGEROUS or not find_landing(w, e, start.x + dx, height, start.z + dz, end):
        return False
    return move < FIRST_DIAGONAL or (end.y >= start.y - step and end.afloat == start.afloat)


@kernel
def find_start(w: World, e: Entity, place: Waypoint) -> None:
    """The cell that an entity stands on. At an edge or beside a post, it is not the one under its centre."""
    for corner in range(5):
        reach = e.width / 2 + 0.05 if corner else 0.0
        x, z = math.floor(e.x + reach * MOVE_X[corner + 3]), math.floor(e.z + reach * MOVE_Z[corner + 3])
        if find_landing(w, e, x, e.y + 0.51, z, place) and (place.y > e.y - 0.51 or not e.on_ground):
            return
    place.x, place.y, place.z, place.afloat = math.floor(e.x), e.y, math.floor(e.z), False
