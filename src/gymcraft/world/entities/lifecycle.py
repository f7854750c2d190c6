"""Spawning, finding and removing entities, their reach and look direction, and their long actions."""

import math

from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.physics.collision import bounding_box, is_free
from gymcraft.world.physics.movement import update_touching
from gymcraft.world.physics.travel import RESTING_VY
from gymcraft.world.physics.trigonometry import atan2_degrees, sin_cos
from gymcraft.world.state.entity_index import find_player
from gymcraft.world.state.records import IDLE, NONE, SPARE_ENTITIES, Entity, World
from gymcraft.world.state.resting import wake_all

BLOCK_REACH = 4.5


@entry
def is_full(w: World) -> bool:
    """Whatever would drop items checks this first. It can then finish, in the table's spare rows."""
    return w.header.live_entities >= w.header.limits.entities


@kernel
def spawn(w: World, entity_type: int, x: float, y: float, z: float) -> int:
    """Returns the new entity's index, or NONE if the world is full."""
    header, index = w.header, w.header.first_gap
    spare = SPARE_ENTITIES if entity_type == w.tables.item_type else 0
    if header.live_entities >= header.limits.entities + spare:
        return NONE
    wake_all(w)
    while index < header.entity_count and w.entities[index].id != 0:
        index += 1
    header.entity_count, header.first_gap = max(header.entity_count, index + 1), index + 1
    header.live_entities += 1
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
def remove_entity(w: World, e: Entity) -> None:
    """Frees its row and its inventory. A player leaves by `player.players.remove_player`."""
    if e.id != 0:
        wake_all(w)
        if e.inventory != NONE:
            clear(w.containers[e.inventory])
        clear(e)
        w.header.live_entities, w.header.first_gap = w.header.live_entities - 1, 0


@entry
def find_entity(w: World, entity_id: int) -> int:
    index = find_player(w, entity_id)  # the usual target of a mob
    if index != NONE or entity_id == 0:
        return index
    for index in range(w.header.entity_count):
        if w.entities[index].id == entity_id:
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
        e.yaw = atan2_degrees(-dx, dz)
    e.pitch = -atan2_degrees(dy, horizontal)
    return True


@kernel
def begin_action(e: Entity, kind: int, x: float, y: float, z: float) -> None:
    clear(e.job)
    clear(e.route)
    e.job.kind, e.job.x, e.job.y, e.job.z = kind, x, y, z


@kernel
def end_action(e: Entity, outcome: int) -> None:
    e.job.kind, e.job.outcome, e.job.haste = IDLE, outcome, 0.0
