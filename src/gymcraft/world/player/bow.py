"""Drawing, aiming and releasing a bow."""

import math

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.world.entities.lifecycle import end_action, find_entity, look_at, look_direction
from gymcraft.world.entities.projectiles import ARROW_GRAVITY, DRAG, shoot
from gymcraft.world.entities.shields import tick_holding
from gymcraft.world.inventory.stacks import damage_item, transfer_items
from gymcraft.world.state.entity_index import is_creative
from gymcraft.world.state.records import (
    DONE,
    NO_ARROW,
    NO_ITEM,
    NONE,
    OFF_HAND,
    REFUSED,
    TARGET_GONE,
    WORLD_FULL,
    Entity,
    World,
)

DRAW_TICKS = 20
ARROW_SPEED = 3.0  # from a fully drawn bow
_LEAST_POWER = 0.1
_LONGEST_FLIGHT = 100  # in ticks, that aiming looks ahead


@kernel
def _find_arrow(w: World, e: Entity) -> int:
    """The slot of the next arrow, or NONE. The off hand comes first."""
    inventory = w.containers[e.inventory]
    if w.tables.items[inventory.slots[OFF_HAND].item].is_arrow:
        return OFF_HAND
    for slot in range(inventory.size):
        if w.tables.items[inventory.slots[slot].item].is_arrow:
            return slot
    return NONE


@kernel
def has_arrow(w: World, e: Entity) -> bool:
    return is_creative(w, e) or _find_arrow(w, e) != NONE


@kernel
def _height_reached(distance: float, rise: float) -> float:
    """The height after a horizontal distance of an arrow that is aimed `rise` above the level there."""
    scale = ARROW_SPEED / math.sqrt(distance * distance + rise * rise)
    x, y, vx, vy = 0.0, 0.0, distance * scale, rise * scale
    for _ in range(_LONGEST_FLIGHT):
        if x + vx >= distance:
            return y + vy * (distance - x) / vx
        x, y, vx, vy = x + vx, y + vy, vx * DRAG, vy * DRAG - ARROW_GRAVITY
    return y


@kernel
def _aim_at(e: Entity, victim: Entity) -> None:
    """Aims above the middle of its body, by as much as the arrow will drop."""
    dx, dz, eyes = victim.x - e.x, victim.z - e.z, e.y + e.eye_height
    distance, wanted = math.sqrt(dx * dx + dz * dz), victim.y + victim.height / 2 - (eyes - 0.1)
    rise = wanted
    for _ in range(4 if distance > 0.5 else 0):
        rise = min(rise + wanted - _height_reached(distance, rise), wanted + distance)
    look_at(e, victim.x, eyes + rise, victim.z)


@entry_on_demand
def release_bow(w: World, e: Entity) -> None:
    """Shoots where the entity looks, with the power that its time of drawing gives."""
    slots, drawn = w.containers[e.inventory].slots, e.job.strokes / DRAW_TICKS
    power = min(1.0, (drawn * drawn + 2 * drawn) / 3)
    if slots[e.job.slot].item != e.job.target:
        end_action(e, NO_ITEM)
    elif not has_arrow(w, e):
        end_action(e, NO_ARROW)
    elif power < _LEAST_POWER:
        end_action(e, REFUSED)
    else:
        index = shoot(w, e, w.tables.ids.arrow, look_direction(e), ARROW_SPEED * power, 1.0)
        end_action(e, WORLD_FULL if index == NONE else DONE)
        if index == NONE:
            return
        w.entities[index].critical = power == 1
        if not is_creative(w, e):
            transfer_items(slots[_find_arrow(w, e)], w.entities[index].stack, 1)
            damage_item(w, slots[e.job.slot], 1)


@kernel
def tick_drawing(w: World, e: Entity) -> None:
    if e.job.victim != 0:
        index = find_entity(w, e.job.victim)
        if index == NONE or w.entities[index].health <= 0:
            end_action(e, TARGET_GONE)
            return
        _aim_at(e, w.entities[index])
    if tick_holding(w, e):
        release_bow(w, e)
