"""Path following: steers with the movement keys, replans when blocked, and gives up when stuck."""

import math

from gymcraft.jit.decorators import entry, kernel
from gymcraft.world.entities.lifecycle import begin_action, end_action
from gymcraft.world.pathfinding.astar import find_path
from gymcraft.world.pathfinding.moves import try_move
from gymcraft.world.physics.collision import Box, bounding_box, flags_in, swept_box
from gymcraft.world.physics.travel import KEY_STRENGTH, acceleration, in_fluid, is_climbing
from gymcraft.world.physics.trigonometry import atan2_degrees
from gymcraft.world.state.records import (
    BLOCKED,
    DONE,
    FELL_SHORT,
    MAX_NODES,
    NO_PATH,
    STUCK,
    TOO_FAR,
    WALKING,
    Entity,
    World,
)
from gymcraft.world.tables.schema import DANGEROUS

MAX_REPLANS = 3
REPLAN_TICKS = 5
STUCK_TICKS = 40  # without coming 0.05 blocks nearer to the next waypoint
MAX_LEGS = 256  # plans for one walk, so that even a chase ends
CHASE_NODES, STROLL_NODES = 160, 40  # node limits of a mob's search
EXACT = 1e-3  # the tolerance for a stop distance of 0


@kernel
def _distance(e: Entity, x: float, z: float) -> float:
    return math.sqrt((x - e.x) * (x - e.x) + (z - e.z) * (z - e.z))


@kernel
def has_arrived(e: Entity) -> bool:
    return _distance(e, e.job.x, e.job.z) <= max(e.job.reach, EXACT)


@kernel
def stop_before_danger(w: World, e: Entity) -> None:
    """Stops an entity that would slide into a dangerous block after releasing the keys."""
    if flags_in(w, swept_box(bounding_box(e, e.x, e.y, e.z), 3 * e.vx, 0.0, 3 * e.vz)) & DANGEROUS:
        e.vx, e.vz = 0.0, 0.0


@kernel
def plan_path(w: World, e: Entity) -> int:
    """Plans a path to the action's target. Returns DONE, or the reason why there is no useful one."""
    route = e.route
    mob_nodes = STROLL_NODES if e.job.kind == WALKING else CHASE_NODES
    route.complete = find_path(w, e, MAX_NODES if e.player else mob_nodes)
    first = route.waypoints[0]
    starts_here = first.x == math.floor(e.x) and first.z == math.floor(e.z) and e.on_ground
    route.next = int(starts_here and route.replans == 0)
    route.legs, route.waited, route.nearest = route.legs + 1, 0, math.inf
    route.planned_at, route.checked_changes = w.header.tick, w.header.block_changes
    route.has_looked_around = False
    if route.legs > MAX_LEGS:
        return FELL_SHORT
    if route.complete:
        return DONE
    if _distance(e, e.job.x, e.job.z) > w.tables.entities[e.type].follow_range:
        return TOO_FAR
    return DONE if route.length > 1 else NO_PATH


@kernel
def _is_passable(w: World, e: Entity) -> bool:
    route, end = e.route, w.scratch.place
    if route.checked_changes != w.header.block_changes:
        for index in range(max(route.next, 1), route.length):
            expected = route.waypoints[index]
            if not try_move(w, e, route.waypoints[index - 1], expected.move, end) or end.y != expected.y:
                return False
        route.checked_changes, route.has_looked_around = w.header.block_changes, False
    return True


@kernel
def _steer(w: World, e: Entity, x: float, z: float, stop_short: float) -> None:
    """Sets the movement input that best changes the current velocity into one that stops at a point."""
    distance = _distance(e, x, z)
    push, left_to_go = acceleration(w, e) * KEY_STRENGTH, max(0.0, distance - stop_short)
    scale = min(left_to_go, math.sqrt(2 * push * left_to_go)) / max(distance, 1e-9)
    ax, az = (x - e.x) * scale - e.vx, (z - e.z) * scale - e.vz
    strength = push / max(push, math.sqrt(ax * ax + az * az))
    e.keys.push_x, e.keys.push_z = ax * strength, az * strength
    if distance > 0.1 and (e.player or e.route.nearest == math.inf):  # a mob turns once for each waypoint
        e.yaw = atan2_degrees(e.x - x, z - e.z)


@kernel
def _follow(w: World, e: Entity) -> float:
    """Steers to the next waypoint, or to the target after the last one. Returns the distance left."""
    route = e.route
    place = route.waypoints[min(route.next, route.length - 1)]
    x, z, stop_short = place.x + 0.5, place.z + 0.5, 0.0
    if route.next == route.length:  # staying over the last cell, whose floor is known
        if not route.has_looked_around:
            around = Box(x - 1, place.y + 0.0, z - 1, x + 1, place.y + e.height, z + 1)
            route.has_looked_around, route.ends_beside_danger = True, flags_in(w, around) & DANGEROUS != 0
        room = max(0.0, 0.45 - e.width / 2) if route.ends_beside_danger else 0.4995
        x, z = max(x - room, min(e.job.x, x + room)), max(z - room, min(e.job.z, z + room))
        stop_short = max(0.0, _distance(e, x, z) - _distance(e, e.job.x, e.job.z) + e.job.reach - 0.05)
    _steer(w, e, x, z, stop_short if e.job.reach > 0.05 else 0.0)
    if in_fluid(e) or is_climbing(w, e):
        e.keys.jump = e.y < place.y + (0.3 if place.afloat else -0.01)
    else:
        e.keys.jump = e.hit_wall and (place.jump or e.y < place.y - 0.6)
    return _distance(e, x, z) + abs(e.y - place.y)


@kernel
def _pass_waypoint(e: Entity) -> None:
    route = e.route
    if route.next < route.length:
        place = route.waypoints[route.next]
        if _distance(e, place.x + 0.5, place.z + 0.5) < 0.25 and -0.01 <= e.y - place.y <= 0.9:
            route.next, route.waited, route.nearest = route.next + 1, 0, math.inf


@kernel
def tick_walking(w: World, e: Entity) -> int:
    """Sets this tick's movement input. Returns DONE while the walk can continue, or else why not."""
    route = e.route
    _pass_waypoint(e)
    at_end = route.next == route.length
    if at_end and not route.goes_on and route.waited >= 10:
        return FELL_SHORT
    problem = STUCK if route.waited >= STUCK_TICKS else DONE if _is_passable(w, e) else BLOCKED
    if problem != DONE and w.header.tick - route.planned_at < REPLAN_TICKS:
        return DONE
    if problem != DONE or (at_end and route.goes_on):
        route.replans += problem != DONE
        outcome = problem if route.replans > MAX_REPLANS else plan_path(w, e)
        if problem != DONE and (outcome != DONE or not route.complete):
            return problem
        if outcome != DONE:
            return outcome
    distance = _follow(w, e)
    route.waited += 1
    if distance < route.nearest - 0.05:
        route.nearest, route.waited = distance, 0
    return DONE


@entry
def start_walking(w: World, e: Entity, x: float, y: float, z: float, stop_distance: float) -> None:
    begin_action(e, WALKING, x, y, z)
    e.job.reach = stop_distance
    if has_arrived(e):
        end_action(e, DONE)
    else:
        e.route.goes_on = True  # with no waypoints yet, this makes the first tick plan a path
