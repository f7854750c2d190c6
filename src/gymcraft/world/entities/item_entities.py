"""Dropped items (item entities): loot, throwing, physics, merging, and the action that picks one up."""

from gymcraft.jit.decorators import entry, kernel
from gymcraft.world.entities.lifecycle import (
    begin_action,
    end_action,
    find_entity,
    is_full,
    look_direction,
    remove_entity,
    spawn,
)
from gymcraft.world.inventory.stacks import (
    can_stack,
    has_hotbar,
    has_room_for,
    held_stack,
    insert_stack,
    shrink_stack,
    temp_stack,
    transfer_items,
)
from gymcraft.world.pathfinding.navigation import REPLAN_TICKS, has_arrived
from gymcraft.world.physics.collision import bounding_box, is_free
from gymcraft.world.physics.flat_ground import check_flat_ground
from gymcraft.world.physics.movement import floor_under, move, update_touching
from gymcraft.world.physics.trigonometry import sin_cos
from gymcraft.world.state.entity_index import entities_near, entity_index
from gymcraft.world.state.records import (
    BACKPACK,
    DONE,
    FETCHING,
    NO_SPACE,
    NONE,
    SLOTS,
    TARGET_GONE,
    TARGET_MOVED,
    Entity,
    Stack,
    World,
)
from gymcraft.world.state.resting import wake_all
from gymcraft.world.state.rng import jitter, next_float
from gymcraft.world.tables.schema import HAZARDS, STEP_X, STEP_Y, STEP_Z, UP

LIFETIME = 6000
MAX_RETARGETS = 40  # limits the chase after an item that a current keeps moving


@kernel
def spawn_item(w: World, stack: Stack, count: int, x: float, y: float, z: float) -> int:
    index = spawn(w, w.tables.item_type, x, y, z)
    if index != NONE:
        transfer_items(stack, w.entities[index].stack, count)
    return index


@kernel
def drop_at_block(w: World, stack: Stack, x: int, y: int, z: int) -> int:
    """Drops a stack in a cell with a small random velocity, as a broken block does. Returns its index."""
    px, py, pz = x + 0.5 + jitter(w, 0.25), y + 0.375 + jitter(w, 0.25), z + 0.5 + jitter(w, 0.25)
    index = spawn_item(w, stack, stack.count, px, py, pz)
    if index != NONE:
        item = w.entities[index]
        item.vx, item.vy, item.vz, item.pickup_delay = jitter(w, 0.1), 0.2, jitter(w, 0.1), 10
    return index


@kernel
def drop_loot(w: World, loot: int, x: int, y: int, z: int) -> None:
    chance = 0.0
    for index in range(w.tables.loot[loot].start, w.tables.loot[loot].stop):
        outcome = w.tables.outcomes[index]
        if outcome.new_roll:
            chance = next_float(w)
        if outcome.low <= chance < outcome.high and outcome.count > 0:
            drop_at_block(w, temp_stack(w, outcome.item, outcome.count), x, y, z)


@entry
def throw_item(w: World, e: Entity, stack: Stack, count: int) -> int:
    """Throws items in the look direction. Returns the dropped item's id, or 0 if the world is full."""
    if is_full(w):
        return 0
    item = w.entities[spawn_item(w, stack, count, e.x, e.y + max(e.eye_height - 0.3, 0.0), e.z)]
    dx, dy, dz = look_direction(e)
    item.vx, item.vy, item.vz, item.pickup_delay = 0.3 * dx, 0.3 * dy, 0.3 * dz, 40
    return item.id


@kernel
def _give(w: World, e: Entity, stack: Stack) -> None:
    """Gives a stack to an empty main hand, else to the other slots that are not equipment."""
    inventory = w.containers[e.inventory]
    if held_stack(w, e).item == 0:
        transfer_items(stack, held_stack(w, e), stack.count)
    insert_stack(w, inventory, 0 if has_hotbar(inventory) else BACKPACK, stack)


@kernel
def give_or_drop(w: World, e: Entity, stack: Stack) -> None:
    """Drops what finds no room. The action that calls it has checked `is_full`."""
    _give(w, e, stack)
    if stack.count > 0:
        spawn_item(w, stack, stack.count, e.x, e.y, e.z)


@entry
def give_back(w: World, e: Entity, stack: Stack) -> None:
    """Like `give_or_drop`, but in a full world the rest stays in the stack."""
    if is_full(w):
        _give(w, e, stack)
    else:
        give_or_drop(w, e, stack)


@kernel
def scatter_inventory(w: World, e: Entity) -> None:
    """Drops all that an entity carries around it, as at a player's death."""
    for slot in range(SLOTS):
        stack = w.containers[e.inventory].slots[slot]
        if stack.item != 0:
            item = w.entities[spawn_item(w, stack, stack.count, e.x, e.y + max(e.eye_height - 0.3, 0.0), e.z)]
            speed = 0.5 * next_float(w)
            sin, cos = sin_cos(360 * next_float(w))
            item.vx, item.vy, item.vz, item.pickup_delay = -sin * speed, 0.2, cos * speed, 40


@kernel
def exchange_item(w: World, e: Entity, stack: Stack, item: int) -> None:
    """Consumes one item of a stack and gives `item` in return, such as an empty bucket. 0 gives none."""
    shrink_stack(stack, 1)
    if item != 0 and stack.item == 0:
        transfer_items(temp_stack(w, item, 1), stack, 1)
    elif item != 0:
        give_or_drop(w, e, temp_stack(w, item, 1))


@kernel
def _push_out_of_blocks(w: World, item: Entity) -> None:
    """Moves an item that is stuck in blocks towards the nearest open space, or else upwards."""
    direction = UP
    for attempt in range(60):
        side, offset = attempt % 5 + UP, (attempt // 5 + 1) * 0.1
        x = item.x + offset * STEP_X[side]
        y = item.y + offset * STEP_Y[side]
        z = item.z + offset * STEP_Z[side]
        if is_free(w, bounding_box(item, x, y, z)):
            direction = side
            break
    item.vx, item.vy, item.vz, item.on_ground = 0.0, 0.0, 0.0, False
    item.x += 0.1 * STEP_X[direction]
    item.y += 0.1 * STEP_Y[direction]
    item.z += 0.1 * STEP_Z[direction]


@kernel
def _merge(w: World, item: Entity) -> None:
    limit = w.tables.items[item.stack.item].stack_size
    if item.stack.count >= limit:
        return
    for at in range(*entities_near(w, item.x, 0.75)):
        other = w.entities[entity_index(w, at)]
        if other.id == item.id or other.type != item.type or not can_stack(item.stack, other.stack):
            continue
        near = max(abs(other.x - item.x), abs(other.z - item.z)) < 0.75 and abs(other.y - item.y) < 0.25
        if near and item.stack.count + other.stack.count <= limit:
            wake_all(w)
            kept, gone = (item, other) if other.stack.count < item.stack.count else (other, item)
            transfer_items(gone.stack, kept.stack, gone.stack.count)
            kept.pickup_delay, kept.age = max(kept.pickup_delay, gone.pickup_delay), min(kept.age, gone.age)
            remove_entity(w, gone)
            return


@kernel
def _move_item(w: World, item: Entity, is_slow: bool) -> None:
    if item.water_depth > 0.1:
        item.vx = item.vx * 0.99
        item.vy = item.vy + (5e-4 if item.vy < 0.06 else 0.0)
        item.vz = item.vz * 0.99
    else:
        item.vy -= 0.04
    if is_slow and (item.age + item.id) % 4 != 0:
        return
    if is_free(w, bounding_box(item, item.x, item.y, item.z)):
        move(w, item)
        drag = floor_under(w, item).friction * 0.98 if item.on_ground else 0.98
        item.vx, item.vy, item.vz = item.vx * drag, item.vy * 0.98, item.vz * drag
    else:
        _push_out_of_blocks(w, item)


@kernel
def _lies_on_dry_ground(w: World, item: Entity) -> bool:
    check_flat_ground(w, item)
    if item.on_the_flat:
        return True
    update_touching(w, item)
    is_supported = not is_free(w, bounding_box(item, item.x, item.y - 0.001, item.z))
    is_stuck = not is_free(w, bounding_box(item, item.x, item.y, item.z))
    return is_supported and not is_stuck and not item.touching & HAZARDS


@kernel
def tick_item(w: World, item: Entity) -> bool:
    """Returns whether it lies still. It then only merges or despawns, at multiples of THINK_TICKS."""
    item.pickup_delay = max(0, item.pickup_delay - 1)
    is_slow = item.on_ground and item.vx * item.vx + item.vz * item.vz <= 1e-5
    lies_still = is_slow and item.vy <= 0 and _lies_on_dry_ground(w, item)
    if lies_still:
        item.vx, item.vy, item.vz = 0.0, 0.0, 0.0
    else:
        _move_item(w, item, is_slow)
    if item.age >= LIFETIME:
        remove_entity(w, item)
    elif item.age % (40 if is_slow else 4) == 0:
        _merge(w, item)
    return lies_still and item.pickup_delay == 0


@kernel
def _take(w: World, e: Entity, item: Entity) -> None:
    inventory = w.containers[e.inventory]
    if not has_room_for(w, inventory, item.stack):
        end_action(e, NO_SPACE)
        return
    e.job.taken = item.stack
    e.job.taken_to = insert_stack(w, inventory, 0, item.stack)
    remove_entity(w, item)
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
    """Walks to an item and takes all of it or none. One already in reach is taken despite its delay."""
    begin_action(e, FETCHING, item.x, item.y, item.z)
    e.job.target, e.job.reach, e.route.goes_on = item.id, reach, True
    if has_arrived(e):
        _take(w, e, item)
