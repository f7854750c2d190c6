"""Spawning and finding entities, their reach and look direction, and the start and end of long actions."""

import math

from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.physics.collision import bounding_box, is_free
from gymcraft.world.physics.movement import update_touching
from gymcraft.world.physics.travel import RESTING_VY
from gymcraft.world.physics.trigonometry import sin_cos
from gymcraft.world.state.records import IDLE, MAX_ENTITIES, NONE, Entity, World

BLOCK_REACH = 4.5


@kernel
def _free_index(w: World) -> int:
    """In a full world, the oldest entity that is not living (usually a dropped item) is replaced."""
    oldest = NONE
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.id == 0:
            return index
        if not e.living and (oldest == NONE or e.age > w.entities[oldest].age):
            oldest = index
    if w.header.entity_count == MAX_ENTITIES:
        return oldest
    w.header.entity_count += 1
    return w.header.entity_count - 1


@kernel
def spawn(w: World, entity_type: int, x: float, y: float, z: float) -> int:
    """Returns the new entity's index, or NONE if the world is full of mobs."""
    index = _free_index(w)
    if index == NONE:
        return NONE
    e, kind = w.entities[index], w.tables.entities[entity_type]
    clear(e)
    w.header.last_entity_id += 1
    e.id, e.type, e.inventory = w.header.last_entity_id, entity_type, NONE
    e.x, e.y, e.z = x, y, z
    e.width, e.height, e.eye_height = kind.width, kind.height, kind.eye_height
    e.living, e.health, e.saturation = kind.living, kind.max_health, 5.0
    update_touching(w, e)
    # An entity spawned on a floor is on the ground at once, so it can jump or dig in its first tick.
    if e.living and not is_free(w, bounding_box(e, x, y - 0.001, z)):
        e.on_ground, e.vy = True, RESTING_VY
    return index


@entry
def find_entity(w: World, entity_id: int) -> int:
    for index in range(w.header.entity_count):
        if entity_id != 0 and w.entities[index].id == entity_id:
            return index
    return NONE


@entry
def can_reach(e: Entity, x: int, y: int, z: int) -> bool:
    dx, dy, dz = x + 0.5 - e.x, y + 0.5 - e.y - e.eye_height, z + 0.5 - e.z
    return dx * dx + dy * dy + dz * dz <= BLOCK_REACH * BLOCK_REACH


@kernel
def distance_between(a: Entity, b: Entity) -> float:
    dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@kernel
def look_direction(e: Entity) -> tuple[float, float, float]:
    (sin, cos), (down, horizontal) = sin_cos(e.yaw), sin_cos(e.pitch)
    return -sin * horizontal, -down, cos * horizontal


@entry
def look_at(e: Entity, x: float, y: float, z: float) -> bool:
    """Turns towards a point, unless that is where the eyes are."""
    dx, dy, dz = x - e.x, y - e.y - e.eye_height, z - e.z
    horizontal = math.sqrt(dx * dx + dz * dz)
    if horizontal + abs(dy) < 1e-6:
        return False
    if horizontal > 1e-6:
        e.yaw = math.degrees(math.atan2(-dx, dz))
    e.pitch = -math.degrees(math.atan2(dy, horizontal))
    return True


@kernel
def begin_action(e: Entity, kind: int, x: float, y: float, z: float) -> None:
    clear(e.job)
    clear(e.route)
    e.job.kind, e.job.x, e.job.y, e.job.z = kind, x, y, z


@kernel
def end_action(e: Entity, outcome: int) -> None:
    e.job.kind, e.job.outcome, e.job.haste = IDLE, outcome, 0.0
