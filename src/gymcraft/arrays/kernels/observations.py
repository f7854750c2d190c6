"""Writes a world's observation and info into the batch's arrays."""

import math

from gymcraft.arrays.kernels.action_masks import write_holdings
from gymcraft.arrays.kernels.block_view import AHEAD_X, AHEAD_Z, write_blocks, write_blueprint
from gymcraft.arrays.kernels.records import (
    GOAL_FIELDS,
    SEEN_ENTITIES,
    SIGHT,
    ObservationRow,
    SelfRow,
    WorldBatch,
)
from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.breaking import dig_progress
from gymcraft.world.blocks.light import DAY_TICKS
from gymcraft.world.entities.hazards import MAX_AIR
from gymcraft.world.entities.hunger import MAX_FOOD
from gymcraft.world.inventory.stacks import held_stack
from gymcraft.world.physics.trigonometry import sin_cos
from gymcraft.world.player.mouse import find_crosshair_target
from gymcraft.world.player.players import row_of
from gymcraft.world.state.entity_grid import ALL_ROWS, next_row, rows_near
from gymcraft.world.state.records import NONE, Entity, World

_NO_ENTITY = 1  # in the vocabulary
_FAR_TARGET = 32.0


@kernel
def _clamp(value: float) -> float:
    return max(-1.0, min(value, 1.0))


@kernel
def _write_self(w: World, e: Entity, seen: ObservationRow, row: SelfRow) -> None:
    area, ax, az = w.header.area, AHEAD_X[seen.facing], AHEAD_Z[seen.facing]
    row.health, row.food = e.health / w.tables.entities[e.type].max_health, 1 - e.hunger / MAX_FOOD
    row.breath = max(0.0, 1 - e.breath_used / MAX_AIR)
    row.on_ground, row.in_water, row.burning = e.on_ground, e.water_depth > 0, e.fire_ticks > 0
    row.yaw_in_view, row.pitch = e.yaw / 45 - 2 * math.floor((e.yaw + 45) / 90), e.pitch / 90
    dx, dz = 2 * (e.x - seen.x) - 1, 2 * (e.z - seen.z) - 1
    row.cell_right, row.cell_ahead, row.cell_up = dz * ax - dx * az, dx * ax + dz * az, e.y - seen.y
    row.speed_right, row.speed_ahead = _clamp(e.vz * ax - e.vx * az), _clamp(e.vx * ax + e.vz * az)
    row.speed_up = _clamp(e.vy)
    row.x = _clamp(2 * (e.x - area.x) / area.size_x - 1)
    row.z = _clamp(2 * (e.z - area.z) / area.size_z - 1)
    row.y = _clamp(2 * (e.y - area.y) / area.size_y - 1)
    row.day_sin, row.day_cos = sin_cos(w.header.day_time * (360 / DAY_TICKS))
    row.aim_distance, row.aim_on_mob, row.dug = seen.aim.distance, seen.aim.mob != NONE, dig_progress(w, e)
    held = held_stack(w, e)
    row.wear = _clamp(held.damage / max(1, w.tables.items[held.item].durability))


@kernel
def _find_nearest(w: World, e: Entity) -> int:
    """Sorts the entities that the agent sees into `scratch.nearest`, and returns how many there are."""
    nearest, rows, count = w.scratch.nearest, rows_near(w, row_of(w, e), int(SIGHT), ALL_ROWS), 0
    place = next_row(rows, 0)
    while place < w.header.entity_count:
        other, at = w.entities[place], count
        dx, dy, dz = other.x - e.x, other.y - e.y, other.z - e.z
        squared = dx * dx + dy * dy + dz * dz
        is_hidden = other.id == 0 or (other.player != 0 and (other.id == e.id or other.health <= 0))
        if squared <= SIGHT * SIGHT and not is_hidden:
            while at > 0 and nearest[at - 1].priority > squared:
                nearest[at] = nearest[at - 1]
                at -= 1
            nearest[at].priority, nearest[at].node = squared, place
            count = min(count + 1, SEEN_ENTITIES)
        place = next_row(rows, place + 1)
    return count


@kernel
def _write_entities(batch: WorldBatch, index: int, sin: float, cos: float) -> None:
    w, e, vocab = batch.episodes[index].world, batch.episodes[index].body, batch.vocab
    rows, no_item = batch.entities, vocab.items[0]
    for at in range(SEEN_ENTITIES):
        row = rows[index * SEEN_ENTITIES + at]
        clear(row)
        row.kind, row.item = _NO_ENTITY, no_item
    for at in range(_find_nearest(w, e)):
        row, other = rows[index * SEEN_ENTITIES + at], w.entities[w.scratch.nearest[at].node]
        dx, dy, dz = (other.x - e.x) / SIGHT, (other.y - e.y) / SIGHT, (other.z - e.z) / SIGHT
        row.right, row.ahead, row.up = -dx * cos - dz * sin, dz * cos - dx * sin, dy
        if other.living:
            item = held_stack(w, other).item if other.player else 0
            row.health = _clamp(other.health / w.tables.entities[other.type].max_health)
        else:
            item, row.health = other.stack.item, 0.0
        row.kind, row.item = vocab.entities[other.type], vocab.items[item]


@kernel
def _write_goal(batch: WorldBatch, index: int, sin: float, cos: float) -> None:
    episode, first = batch.episodes[index], index * (GOAL_FIELDS + batch.milestone_count)
    w, goal, row = episode.world, episode.goal, batch.goal
    for at in range(first, first + GOAL_FIELDS + batch.milestone_count):
        row[at] = 0.0
    if batch.has_target:
        e = episode.body
        dx, dy, dz = goal.target[0] + 0.5 - e.x, goal.target[1] - e.y, goal.target[2] + 0.5 - e.z
        distance = max(1e-9, math.sqrt(dx * dx + dy * dy + dz * dz))
        row[first], row[first + 1] = (-dx * cos - dz * sin) / distance, (dz * cos - dx * sin) / distance
        row[first + 2], row[first + 3] = dy / distance, _clamp(distance / _FAR_TARGET)
    row[first + 4] = _clamp(max(w.header.tick / batch.max_ticks, episode.progress.steps / batch.max_steps))
    reached, places = goal.reached, batch.milestone_places
    for at in range(batch.milestone_count if reached else 0):
        row[first + GOAL_FIELDS + at] = reached >> places[at] & 1
    if reached != episode.seen.reached or not episode.seen.valid:
        episode.seen.reached = reached
        for at in range(batch.milestone_count):
            batch.milestones[at * batch.count + index] = reached >> places[at] & 1 != 0
    batch.success[index], batch.failure[index], batch.ticks[index] = goal.success, goal.failure, w.header.tick
    batch.seed[index], batch.active[index] = episode.progress.seed, episode.progress.is_active


@kernel
def observe(batch: WorldBatch, index: int) -> None:
    w, seen = batch.episodes[index].world, batch.episodes[index].seen
    e, row = batch.episodes[index].body, batch.self[index]
    seen.x, seen.y, seen.z = math.floor(e.x), math.floor(e.y), math.floor(e.z)
    seen.facing = math.floor((e.yaw + 45) / 90) & 3
    write_blocks(batch, index)
    if batch.has_blueprint:
        write_blueprint(batch, index)
    find_crosshair_target(w, e, seen.aim)
    batch.aim[index] = batch.vocab.blocks[seen.aim.state]
    sin, cos = sin_cos(e.yaw)
    row.yaw_sin, row.yaw_cos = sin, cos
    _write_self(w, e, seen, row)
    _write_entities(batch, index, sin, cos)
    _write_goal(batch, index, sin, cos)
    write_holdings(batch, index)
    seen.valid = True
