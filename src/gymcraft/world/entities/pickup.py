"""The pick-up action: walks to a dropped item and takes the whole stack, or none of it."""

from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.entities.lifecycle import begin_action, end_action, find_entity
from gymcraft.world.inventory.stacks import has_room_for, insert_stack
from gymcraft.world.pathfinding.navigation import REPLAN_TICKS, has_arrived
from gymcraft.world.state.records import (
    DONE,
    FETCHING,
    NO_SPACE,
    NONE,
    TARGET_GONE,
    TARGET_MOVED,
    Entity,
    World,
)

MAX_RETARGETS = 40  # limits the chase after an item that a current keeps moving


@kernel
def _take(w: World, e: Entity, item: Entity) -> None:
    inventory = w.containers[e.inventory]
    if not has_room_for(w, inventory, item.stack):
        end_action(e, NO_SPACE)
        return
    e.job.taken = item.stack
    e.job.taken_to = insert_stack(w, inventory, 0, item.stack)
    clear(item)
    end_action(e, DONE)


@kernel
def tick_pickup(w: World, e: Entity) -> None:
    """Runs after a tick of walking: takes the item, or follows it if it has moved."""
    job, index = e.job, find_entity(w, e.job.target)
    if index == NONE:
        end_action(e, TARGET_GONE)
        return
    item = w.entities[index]
    job.progress += abs(item.x - job.x) + abs(item.y - job.y) + abs(item.z - job.z)
    job.x, job.y, job.z = item.x, item.y, item.z
    if has_arrived(e):
        if item.pickup_delay == 0:
            _take(w, e, item)
    elif job.progress > 0.25 and w.header.tick - e.route.planned_at >= REPLAN_TICKS:
        job.progress, job.target_moved, job.strokes = 0.0, True, job.strokes + 1
        if job.strokes > MAX_RETARGETS:
            end_action(e, TARGET_MOVED)
        e.route.length, e.route.next, e.route.goes_on = 0, 0, True


@kernel
def abort_walk(e: Entity, outcome: int) -> None:
    end_action(e, TARGET_MOVED if e.job.target_moved else outcome)


@entry
def start_pickup(w: World, e: Entity, item: Entity, reach: float) -> None:
    """An item in reach from the start is taken at once, whatever its pickup delay."""
    begin_action(e, FETCHING, item.x, item.y, item.z)
    e.job.target, e.job.reach, e.route.goes_on = item.id, reach, True
    if has_arrived(e):
        _take(w, e, item)
