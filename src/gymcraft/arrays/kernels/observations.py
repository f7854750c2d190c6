"""Writes a world's observation and info into the batch's arrays."""

import math

from gymcraft.arrays.kernels.action_masks import write_mask
from gymcraft.arrays.kernels.records import (
    GOAL_FIELDS,
    SEEN_ENTITIES,
    SIGHT,
    VIEW_LAYERS,
    ObservationRow,
    SelfRow,
    WorldBatch,
)
from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.breaking import dig_progress
from gymcraft.world.blocks.get_block import cell_index, state_at
from gymcraft.world.blocks.light import DAY_TICKS
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.entities.hazards import MAX_AIR
from gymcraft.world.entities.hunger import MAX_FOOD
from gymcraft.world.inventory.stacks import held_stack
from gymcraft.world.physics.trigonometry import sin_cos
from gymcraft.world.player.mouse import find_crosshair_target
from gymcraft.world.state.records import NONE, Entity, World

# The forward direction, by quarter turns from south. To the right is (-z, x).
AHEAD_X, AHEAD_Z = (0, -1, 0, 1), (1, 0, -1, 0)
_BELOW = VIEW_LAYERS // 2
_NOT_PLANNED = 0
_NO_ENTITY = 1  # in the vocabulary
_FAR_TARGET = 32.0


@kernel
def _cache_columns(batch: WorldBatch, index: int, seen: ObservationRow) -> None:
    """Caches the columns around the agent as vocabulary indexes, eight layers to a 64-bit word.

    Reading the world is the expensive part. With the cache a turn or a jump reads no block, and a step only
    the new row.
    """
    w, numbers, radius, cache = batch.episodes[index].world, batch.vocab.blocks, batch.view_radius, seen.cache
    base = max(seen.y - 1, min(cache.y, seen.y))
    all_new = not seen.valid or base != cache.y or cache.block_changes != w.header.block_changes
    if not all_new and cache.x == seen.x and cache.z == seen.z:
        return
    low, area, side = base - _BELOW, w.header.area, batch.cache_side
    fits = area.y <= low < area.y + area.size_y - VIEW_LAYERS
    for x in range(seen.x - radius, seen.x + radius + 1):
        for z in range(seen.z - radius, seen.z + radius + 1):
            if all_new or max(abs(x - cache.x), abs(z - cache.z)) > radius:
                cell, word = cell_index(w, x, low, z) if fits else NONE, 0
                for up in range(VIEW_LAYERS + 1):
                    word |= (
                        numbers[state_in(w, cell + up) if cell != NONE else state_at(w, x, low + up, z)]
                        << 8 * up
                    )
                batch.column_cache[(index * side + (x & side - 1)) * side + (z & side - 1)] = word
    cache.x, cache.y, cache.z, cache.block_changes = seen.x, base, seen.z, w.header.block_changes


@kernel
def _write_blocks(batch: WorldBatch, index: int) -> None:
    """Writes the blocks around the agent, rotated in quarter turns so that it always faces the same way."""
    seen = batch.episodes[index].seen
    view = batch.blocks
    columns = batch.column_cache
    radius = batch.view_radius
    _cache_columns(batch, index, seen)
    ax = AHEAD_X[seen.facing]
    az = AHEAD_Z[seen.facing]
    shift = 8 * (seen.y - seen.cache.y)
    side = batch.cache_side
    at, first = index * (2 * radius + 1) ** 2 * VIEW_LAYERS, index * side * side
    for right in range(-radius, radius + 1):
        x, z = seen.x - radius * ax - right * az, seen.z - radius * az + right * ax
        for _ in range(2 * radius + 1):
            word = columns[first + (x & side - 1) * side + (z & side - 1)] >> shift
            for up in range(VIEW_LAYERS):
                view[at + up] = word >> 8 * up
            at, x, z = at + VIEW_LAYERS, x + ax, z + az


@kernel
def _write_blueprint(batch: WorldBatch, index: int) -> None:
    w, goal, seen = batch.episodes[index].world, batch.episodes[index].goal, batch.episodes[index].seen
    radius, ax, az = batch.view_radius, AHEAD_X[seen.facing], AHEAD_Z[seen.facing]
    side = 2 * radius + 1
    first = index * side * side * VIEW_LAYERS
    for at in range(side * side * VIEW_LAYERS):
        batch.blueprint[first + at] = _NOT_PLANNED
    for place in range(goal.plan_count):
        cell = goal.plan[place]
        dx, dz, up = cell.x - seen.x, cell.z - seen.z, cell.y - seen.y + _BELOW
        right, ahead = dz * ax - dx * az + radius, dx * ax + dz * az + radius
        if 0 <= right < side and 0 <= ahead < side and 0 <= up < VIEW_LAYERS:
            state = w.tables.blocks[cell.block].first_state
            batch.blueprint[first + (right * side + ahead) * VIEW_LAYERS + up] = batch.vocab.blocks[state]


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
def _write_entities(batch: WorldBatch, index: int, sin: float, cos: float) -> None:
    w, count = batch.episodes[index].world, 0
    e, nearest = batch.episodes[index].body, w.scratch.nearest
    for place in range(w.header.entity_count):
        other = w.entities[place]
        dx, dy, dz = other.x - e.x, other.y - e.y, other.z - e.z
        squared, at = dx * dx + dy * dy + dz * dz, count
        if (
            other.id == 0
            or squared > SIGHT * SIGHT
            or (other.player and (other.id == e.id or other.health <= 0))
        ):
            continue
        while at > 0 and nearest[at - 1].priority > squared:
            nearest[at] = nearest[at - 1]
            at -= 1
        nearest[at].priority, nearest[at].node = squared, place
        count = min(count + 1, SEEN_ENTITIES)
    for at in range(SEEN_ENTITIES):
        row = batch.entities[index * SEEN_ENTITIES + at]
        if at < count:
            other = w.entities[nearest[at].node]
            dx, dz = (other.x - e.x) / SIGHT, (other.z - e.z) / SIGHT
            item = held_stack(w, other).item if other.player else other.stack.item
            row.kind, row.item = batch.vocab.entities[other.type], batch.vocab.items[item]
            row.right, row.ahead = _clamp(-dx * cos - dz * sin), _clamp(dz * cos - dx * sin)
            row.up = _clamp((other.y - e.y) / SIGHT)
            row.health = (
                _clamp(other.health / w.tables.entities[other.type].max_health) if other.living else 0
            )
        elif row.kind != _NO_ENTITY:
            clear(row)
            row.kind, row.item = _NO_ENTITY, batch.vocab.items[0]


@kernel
def _write_goal(batch: WorldBatch, index: int, sin: float, cos: float) -> None:
    episode, first = batch.episodes[index], index * (GOAL_FIELDS + batch.milestone_count)
    w, goal, row = episode.world, episode.goal, batch.goal
    if batch.has_target:
        e = episode.body
        dx, dy, dz = goal.target[0] + 0.5 - e.x, goal.target[1] - e.y, goal.target[2] + 0.5 - e.z
        distance = max(1e-9, math.sqrt(dx * dx + dy * dy + dz * dz))
        row[first], row[first + 1] = (-dx * cos - dz * sin) / distance, (dz * cos - dx * sin) / distance
        row[first + 2], row[first + 3] = dy / distance, _clamp(distance / _FAR_TARGET)
    row[first + 4] = _clamp(max(w.header.tick / batch.max_ticks, episode.progress.steps / batch.max_steps))
    if goal.reached != episode.seen.reached or not episode.seen.valid:
        episode.seen.reached = goal.reached
        for at in range(batch.milestone_count):
            reached = goal.reached >> batch.milestone_places[at] & 1 != 0
            row[first + GOAL_FIELDS + at] = reached
            batch.milestones[index * batch.milestone_count + at] = reached
    batch.success[index], batch.failure[index], batch.ticks[index] = goal.success, goal.failure, w.header.tick


@kernel
def observe(batch: WorldBatch, index: int) -> None:
    w, seen = batch.episodes[index].world, batch.episodes[index].seen
    e, row = batch.episodes[index].body, batch.self[index]
    place = math.floor(e.x), math.floor(e.y), math.floor(e.z), math.floor((e.yaw + 45) / 90) & 3
    moved = place != (seen.x, seen.y, seen.z, seen.facing)
    if moved or seen.cache.block_changes != w.header.block_changes or not seen.valid:
        seen.x, seen.y, seen.z, seen.facing = place
        _write_blocks(batch, index)
        if batch.has_blueprint:
            _write_blueprint(batch, index)
    find_crosshair_target(w, e, seen.aim)
    batch.aim[index] = batch.vocab.blocks[seen.aim.state]
    sin, cos = sin_cos(e.yaw)
    row.yaw_sin, row.yaw_cos = sin, cos
    _write_self(w, e, seen, row)
    _write_entities(batch, index, sin, cos)
    _write_goal(batch, index, sin, cos)
    write_mask(batch, index)
    seen.valid = True
