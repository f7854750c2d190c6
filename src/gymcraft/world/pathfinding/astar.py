"""A* pathfinding by real collision shapes: it walks, jumps, falls, climbs and swims, but never digs."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.get_block import EACH_LAYER, LAYER, flags_at, small_box_flags, small_box_index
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
    MAX_NODES,
    MAX_WAYPOINTS,
    NONE,
    Entity,
    LongAction,
    Scratch,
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
_BLOCKED, _UNKNOWN = 2, 3
_SHORT_SEARCH = 256  # nodes; such a search uses only the start of the hash table, which stays in cache
_EXTRA_NODES = 400  # nodes spent looking for the right height once the target's column is reached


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
def _rise_among_cubes(w: World, e: Entity, start: Waypoint, dx: int, dz: int) -> int:
    """The fast path, without collision boxes, for a small entity among air and full blocks.

    Returns how much higher a move ends, from -1 to 1, or else _BLOCKED or _UNKNOWN.
    """
    y, x0, z0 = math.floor(start.y), start.x + min(dx, 0), start.z + min(dz, 0)
    if (
        y != start.y
        or start.afloat
        or e.width >= 1
        or e.height > 2
        or w.tables.entities[e.type].step_height >= 1
    ):
        return _UNKNOWN
    first = small_box_index(w, x0, y - 1, z0, x0 + abs(dx) + 1, y + 3, z0 + abs(dz) + 1)
    if first == NONE:
        return _UNKNOWN
    a, b, c, d = small_box_flags(w, first, abs(dx), abs(dz))
    cells, is_straight = a | b | c | d, dx * dz == 0
    if cells & (SPECIAL | DANGEROUS) * EACH_LAYER:
        return _UNKNOWN
    ahead = (d if dz > 0 else c) if dx > 0 else b if dz > 0 else a
    body = CUBE << LAYER | CUBE * (e.height > 1) << 2 * LAYER
    if cells & body:
        if not is_straight or cells & body << LAYER:
            return _BLOCKED
        return 1 if ahead & CUBE << LAYER else _UNKNOWN
    if ahead & CUBE:
        return 0
    if flags_at(w, start.x + dx, y - 2, start.z + dz) & (CUBE | SPECIAL | DANGEROUS) != CUBE:
        return _UNKNOWN
    return -1 if is_straight else _BLOCKED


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

    rise = _rise_among_cubes(w, e, start, dx, dz)
    if rise != _UNKNOWN:
        end.x, end.y, end.z, end.afloat, end.jump = (
            start.x + dx,
            height + rise,
            start.z + dz,
            False,
            rise == 1,
        )
        return rise != _BLOCKED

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
def _find_start(w: World, e: Entity, place: Waypoint) -> None:
    """The cell that an entity stands on. At an edge or beside a post, it is not the one under its centre."""
    for corner in range(5):
        reach = e.width / 2 + 0.05 if corner else 0.0
        x, z = math.floor(e.x + reach * MOVE_X[corner + 3]), math.floor(e.z + reach * MOVE_Z[corner + 3])
        if _find_landing(w, e, x, e.y + 0.51, z, place) and (place.y > e.y - 0.51 or not e.on_ground):
            return
    place.x, place.y, place.z, place.afloat = math.floor(e.x), e.y, math.floor(e.z), False


@kernel
def _heap_push(scratch: Scratch, node: int, priority: float) -> None:
    queue, at = scratch.queue, scratch.queue_length
    scratch.queue_length += 1
    while at > 0 and queue[(at - 1) >> 1].priority > priority:
        queue[at] = queue[(at - 1) >> 1]
        at = (at - 1) >> 1
    queue[at].priority, queue[at].node = priority, node


@kernel
def _heap_pop(scratch: Scratch) -> int:
    queue, first = scratch.queue, scratch.queue[0].node
    scratch.queue_length -= 1
    last, at, child = scratch.queue_length, 0, 1
    while child < last:
        child += child + 1 < last and queue[child + 1].priority < queue[child].priority
        if queue[child].priority >= queue[last].priority:
            break
        queue[at] = queue[child]
        at, child = child, 2 * child + 1
    queue[at] = queue[last]
    return first


@kernel
def _node_at(scratch: Scratch, waypoint: Waypoint) -> int:
    """Finds or adds the node of a position, in a hash table with linear probing."""
    key = waypoint.x * 7919 + waypoint.z * 104729 + math.floor(waypoint.y) * 1299709
    while True:
        key &= scratch.index_mask
        index = scratch.node_index[key]
        if index >= scratch.node_count or scratch.nodes[index].key != key:  # left by an earlier search
            index = scratch.node_index[key] = scratch.node_count
            scratch.node_count += 1
            node = scratch.nodes[index]
            node.key, node.place, node.cost, node.parent, node.closed = key, waypoint, math.inf, NONE, False
            return index
        known = scratch.nodes[index].place
        if known.x == waypoint.x and known.z == waypoint.z and known.y == waypoint.y:
            return index
        key += 1


@kernel
def _shortfall(job: LongAction, waypoint: Waypoint) -> float:
    """The horizontal distance from a cell to where the target is within reach."""
    dx, dz = abs(job.x - waypoint.x - 0.5), abs(job.z - waypoint.z - 0.5)
    if dx <= 0.5 and dz <= 0.5:
        return 0.0
    dx, dz = max(0.0, dx - 0.15), max(0.0, dz - 0.15)  # there is a little room within a cell
    return max(0.0, math.sqrt(dx * dx + dz * dz) - job.reach)


@kernel
def _cost(w: World, start: Waypoint, end: Waypoint) -> float:
    cost = 1.415 if FIRST_DIAGONAL <= end.move < RISE else 1.0
    y = math.floor(end.y)
    if flags_at(w, end.x, y, end.z) & WATER:
        cost *= 5.0 if flags_at(w, end.x, y + 1, end.z) & WATER else 2.5
    return cost + end.jump + 0.5 * abs(end.y - start.y)


@kernel
def _expand(w: World, e: Entity, index: int) -> None:
    scratch, node, end = w.scratch, w.scratch.nodes[index], w.scratch.place
    came_from = scratch.nodes[max(node.parent, 0)].place
    for move in range(MOVES):
        # On level ground a sharp turn is rarely on the best path, so mobs skip it to save time.
        turns_back = (
            MOVE_X[move] * (node.place.x - came_from.x) + MOVE_Z[move] * (node.place.z - came_from.z) < 0
        )
        if turns_back and not e.player and came_from.y == node.place.y:
            continue
        if try_move(w, e, node.place, move, end):
            found = _node_at(scratch, end)
            neighbour, cost = scratch.nodes[found], node.cost + _cost(w, node.place, end)
            if cost < neighbour.cost and not neighbour.closed:
                neighbour.place, neighbour.cost, neighbour.parent = end, cost, index
                _heap_push(scratch, found, cost + 1.1 * _shortfall(e.job, end) + 0.5 * abs(e.job.y - end.y))


@kernel
def _store_path(w: World, e: Entity, last: int) -> None:
    nodes, route = w.scratch.nodes, e.route
    length, index = 0, last
    while index != NONE:
        length, index = length + 1, nodes[index].parent
    route.length, route.goes_on = min(length, MAX_WAYPOINTS), length > MAX_WAYPOINTS
    for at in range(length - 1, -1, -1):
        if at < MAX_WAYPOINTS:
            route.waypoints[at] = nodes[last].place
        last = nodes[last].parent


@kernel
def find_path(w: World, e: Entity, node_limit: int) -> bool:
    """Plans a path to the action's target, or as near as possible. Returns whether it gets there."""
    scratch = w.scratch
    scratch.node_count, scratch.queue_length = 0, 0
    scratch.index_mask = 4 * (MAX_NODES if node_limit > _SHORT_SEARCH else _SHORT_SEARCH) - 1
    clear(scratch.place)
    _find_start(w, e, scratch.place)
    best = _node_at(scratch, scratch.place)
    scratch.nodes[best].cost = 0.0
    _heap_push(scratch, best, 0.0)
    best_miss = math.inf
    while (
        scratch.queue_length > 0 and max(scratch.node_count, scratch.queue_length // 2) < node_limit - MOVES
    ):
        index = _heap_pop(scratch)
        node = scratch.nodes[index]
        if node.closed:
            continue
        node.closed = True
        shortfall, climb = _shortfall(e.job, node.place), abs(e.job.y - node.place.y)
        miss = climb if shortfall == 0 else 1e4 + shortfall + 0.1 * climb
        if miss < best_miss - 0.01:
            best, best_miss = index, miss
        if miss <= 1.25:
            break
        if shortfall == 0:
            node_limit = min(node_limit, scratch.node_count + _EXTRA_NODES)
        _expand(w, e, index)
    _store_path(w, e, best)
    return best_miss < 1e4
