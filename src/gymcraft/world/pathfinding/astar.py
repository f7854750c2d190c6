"""A* pathfinding over the moves of `moves.py`. It never digs."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.get_block import flags_at
from gymcraft.world.pathfinding.moves import (
    BLOCKED_MOVE,
    FIRST_DIAGONAL,
    MOVE_X,
    MOVE_Z,
    MOVES,
    RISE,
    UNKNOWN_MOVE,
    find_start,
    read_surroundings,
    rise_among_cubes,
    try_move,
)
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
from gymcraft.world.tables.schema import WATER

_SHORT_SEARCH = 256  # nodes; such a search uses only the start of the hash table, which stays in cache
_EXTRA_NODES = 400  # nodes spent looking for the right height once the target's column is reached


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
def _cost(w: World, start: Waypoint, end: Waypoint, may_be_wet: bool) -> float:
    cost = 1.415 if FIRST_DIAGONAL <= end.move < RISE else 1.0
    y = math.floor(end.y)
    if may_be_wet and flags_at(w, end.x, y, end.z) & WATER:
        cost *= 5.0 if flags_at(w, end.x, y + 1, end.z) & WATER else 2.5
    return cost + end.jump + 0.5 * abs(end.y - start.y)


@kernel
def _expand(w: World, e: Entity, index: int) -> None:
    scratch, node, end = w.scratch, w.scratch.nodes[index], w.scratch.place
    came_from = scratch.nodes[max(node.parent, 0)].place
    start, is_plain = node.place, read_surroundings(w, e, node.place)
    for move in range(RISE if is_plain else MOVES):
        # On level ground a sharp turn is rarely on the best path, so mobs skip it to save time.
        turns_back = MOVE_X[move] * (start.x - came_from.x) + MOVE_Z[move] * (start.z - came_from.z) < 0
        if turns_back and not e.player and came_from.y == start.y:
            continue
        rise = rise_among_cubes(w, e, start, move) if is_plain else UNKNOWN_MOVE
        if rise == BLOCKED_MOVE or (rise == UNKNOWN_MOVE and not try_move(w, e, start, move, end)):
            continue
        if rise != UNKNOWN_MOVE:
            end.x, end.y, end.z = start.x + MOVE_X[move], start.y + rise, start.z + MOVE_Z[move]
            end.move, end.jump, end.afloat = move, rise == 1, False
        found = _node_at(scratch, end)
        neighbour, cost = scratch.nodes[found], node.cost + _cost(w, start, end, rise == UNKNOWN_MOVE)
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
    find_start(w, e, scratch.place)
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
