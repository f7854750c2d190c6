"""The pick-up action: walks to a dropped item and takes the whole stack, or none of it."""

from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.entities.lifecycle import find_entity
from gymcraft.world.entities.long_actions import begin, finish
from gymcraft.world.inventory.stacks import fits, stow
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

MAX_TURNS = 40  # limits the chase after an item that a current keeps moving


@kernel
def _take(w: World, e: Entity, item: Entity) -> None:
    inventory = w.containers[e.inventory]
    if not fits(w, inventory, item.stack):
        finish(e, NO_SPACE)
        return
    e.job.taken = item.stack
    e.job.taken_to = stow(w, inventory, 0, item.stack)
    clear(item)
    finish(e, DONE)


@kernel
def fetch(w: World, e: Entity) -> None:
    """Runs after a tick of walking: takes the item, or follows it if it has moved."""
    job, index = e.job, find_entity(w, e.job.target)
    if index == NONE:
        finish(e, TARGET_GONE)
        return
    item = w.entities[index]
    job.progress += abs(item.x - job.x) + abs(item.y - job.y) + abs(item.z - job.z)
    job.x, job.y, job.z = item.x, item.y, item.z
    if has_arrived(e):
        if item.pickup_delay == 0:
            _take(w, e, item)
    elif job.progress > 0.25 and w.header.tick - e.route.planned_at >= REPLAN_TICKS:
        job.progress, job.target_moved, job.strokes = 0.0, True, job.strokes + 1
        if job.strokes > MAX_TURNS:
            finish(e, TARGET_MOVED)
        e.route.length, e.route.next, e.route.goes_on = 0, 0, True


@kernel
def give_up(e: Entity, outcome: int) -> None:
    finish(e, TARGET_MOVED if e.job.target_moved else outcome)


@entry
def start_fetching(w: World, e: Entity, item: Entity, reach: float) -> None:
    """An item in reach from the start is taken at once, whatever its pickup delay."""
    begin(e, FETCHING, item.x, item.y, item.z)
    e.job.target, e.job.reach, e.route.goes_on = item.id, reach, True
    if has_arrived(e):
        _take(w, e, item)
