"""The moves of a path, by real collision shapes: walking, jumping, falling, climbing and swimming."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import (
    EACH_LAYER,
    LAYER,
    cell_index,
    column_flags,
    flags_at,
)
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
from gymcraft.world.state.records import (
    NONE,
    Entity,
    Waypoint,
    World,
)
from gymcraft.world.tables.schema import CLIMBABLE, CUBE, DANGEROUS, SPECIAL, WATER

JUMP_HEIGHT = 1.25
DEEPEST_DIVE = 16  # a fall into water or onto a ladder

# Moves: four straight, four diagonal, then up and down.
MOVE_X = (1, -1, 0, 0, 1, 1, -1, -1, 0, 0)
MOVE_Z = (0, 0, 1, -1, 1, -1, 1, -1, 0, 0)
FIRST_DIAGONAL, RISE, SINK, MOVES = 4, 8, 9, 10
BLOCKED_MOVE, UNKNOWN_MOVE = 2, 3
_MIDDLE = 4  # of the 3 x 3 columns in `Scratch.surroundings`


@kernel
def _find_landing(w: World, e: Entity, x: int, height: float, z: int, place: Waypoint) -> bool:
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
def try_move(w: World, e: Entity, start: Waypoint, move: int, end: Waypoint) -> bool:
    """Fills in where a move ends, if it can be made."""
    dx, dz, height = MOVE_X[move], MOVE_Z[move], start.y
    end.move, end.jump = move, False
    if move == SINK:
        return start.afloat and _find_landing(w, e, start.x, height - 0.02, start.z, end)
    if move == RISE:
        y = math.floor(height) + 1
        end.x, end.y, end.z, end.afloat = start.x, y, start.z, True
        held = flags_at(w, start.x, y, start.z) & flags_at(w, start.x, y - 1, start.z) & (WATER | CLIMBABLE)
        return held != 0 and is_free(w, bounding_box(e, start.x + 0.5, y, start.z + 0.5))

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
    if flags_in(w, swept) & DANGEROUS or not _find_landing(w, e, start.x + dx, height, start.z + dz, end):
        return False
    return move < FIRST_DIAGONAL or (end.y >= start.y - step and end.afloat == start.afloat)


@kernel
def find_start(w: World, e: Entity, place: Waypoint) -> None:
    """The cell that an entity stands on. At an edge or beside a post, it is not the one under its centre."""
    for corner in range(5):
        reach = e.width / 2 + 0.05 if corner else 0.0
        x, z = math.floor(e.x + reach * MOVE_X[corner + 3]), math.floor(e.z + reach * MOVE_Z[corner + 3])
        if _find_landing(w, e, x, e.y + 0.51, z, place) and (place.y > e.y - 0.51 or not e.on_ground):
            return
    place.x, place.y, place.z, place.afloat = math.floor(e.x), e.y, math.floor(e.z), False


@kernel
def read_surroundings(w: World, e: Entity, start: Waypoint) -> bool:
    """Prepares `rise_among_cubes`. Returns whether the entity is small, and stands in air on a whole y."""
    y, area = math.floor(start.y), w.header.area
    is_small = e.width < 1 and e.height <= 2 and w.tables.entities[e.type].step_height < 1
    first = cell_index(w, start.x - 1, y - 1, start.z - 1)
    is_inside = first != NONE and cell_index(w, start.x + 1, y + 2, start.z + 1) != NONE
    if y != start.y or start.afloat or not (is_small and is_inside):
        return False
    for at in range(9):
        w.scratch.surroundings[at] = column_flags(w, first + (at // 3 * area.size_z + at % 3) * area.size_y)
    return not w.scratch.surroundings[_MIDDLE] & (SPECIAL | DANGEROUS) * EACH_LAYER


@kernel
def rise_among_cubes(w: World, e: Entity, start: Waypoint, move: int) -> int:
    """The fast path of `try_move`, without collision boxes, where there is only air and full blocks.

    Returns how much higher a horizontal move ends, from -1 to 1, or else BLOCKED_MOVE or UNKNOWN_MOVE.
    """
    dx, dz, columns = MOVE_X[move], MOVE_Z[move], w.scratch.surroundings
    ahead = columns[_MIDDLE + 3 * dx + dz]
    cells = ahead | columns[_MIDDLE] | columns[_MIDDLE + 3 * dx] | columns[_MIDDLE + dz]
    body = CUBE << LAYER | CUBE * (e.height > 1) << 2 * LAYER
    if cells & (SPECIAL | DANGEROUS) * EACH_LAYER:
        return UNKNOWN_MOVE
    if cells & body:
        if move >= FIRST_DIAGONAL or cells & body << LAYER:
            return BLOCKED_MOVE
        return 1 if ahead & CUBE << LAYER else UNKNOWN_MOVE
    if ahead & CUBE:
        return 0
    if flags_at(w, start.x + dx, int(start.y) - 2, start.z + dz) & (CUBE | SPECIAL | DANGEROUS) != CUBE:
        return UNKNOWN_MOVE
    return -1 if move < FIRST_DIAGONAL else BLOCKED_MOVE
