"""Writes a world's observation and info into the batch's arrays."""

import math

from gymcraft.arrays.kernels.action_masks import write_mask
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
from gymcraft.world.physics.trigonometry import sin_cos
from gymcraft.world.player.crosshair import find_crosshair_target
from gymcraft.world.state.records import AGENT, MAIN_HAND, NONE, Entity, World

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
    row.x, row.z = (
        _clamp(2 * (e.x - area.x) / area.size_x - 1),
        _clamp(2 * (e.z - area.z) / area.size_z - 1),
    )
    row.y = _clamp(2 * (e.y - area.y) / area.size_y - 1)
    row.day_sin, row.day_cos = sin_cos(w.header.day_time * (360 / DAY_TICKS))
    row.aim_distance, row.aim_on_mob, row.dug = seen.aim.share, seen.aim.mob != NONE, dig_progress(w, e)
    held = w.containers[e.inventory].slots[MAIN_HAND]
    row.wear = _clamp(held.damage / max(1, w.tables.items[held.item].durability))


@kernel
def _write_entities(batch: WorldBatch, index: int, sin: float, cos: float) -> None:
    w, count = batch.episodes[index].world, 0
    e, nearest = w.entities[AGENT], w.scratch.nearest
    for place in range(AGENT + 1, w.header.entity_count):
        other = w.entities[place]
        dx, dy, dz = other.x - e.x, other.y - e.y, other.z - e.z
        squared, at = dx * dx + dy * dy + dz * dz, count
        if other.id == 0 or squared > SIGHT * SIGHT:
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
            row.kind, row.item = batch.lexicon.entities[other.type], batch.lexicon.items[other.stack.item]
            row.right, row.ahead = _clamp(-dx * cos - dz * sin), _clamp(dz * cos - dx * sin)
            row.up = _clamp((other.y - e.y) / SIGHT)
            row.health = (
                _clamp(other.health / w.tables.entities[other.type].max_health) if other.living else 0
            )
        elif row.kind != _NO_ENTITY:
            clear(row)
            row.kind, row.item = _NO_ENTITY, batch.lexicon.items[0]


@kernel
def _write_goal(batch: WorldBatch, index: int, sin: float, cos: float) -> None:
    episode, first = batch.episodes[index], index * (GOAL_FIELDS + batch.milestone_count)
    w, goal, row = episode.world, episode.goal, batch.goal
    if batch.has_target:
        e = w.entities[AGENT]
        dx, dy, dz = goal.target[0] + 0.5 - e.x, goal.target[1] - e.y, goal.target[2] + 0.5 - e.z
        distance = max(1e-9, math.sqrt(dx * dx + dy * dy + dz * dz))
        row[first], row[first + 1] = (-dx * cos - dz * sin) / distance, (dz * cos - dx * sin) / distance
        row[first + 2], row[first + 3] = dy / distance, _clamp(distance / _FAR_TARGET)
    row[first + 4] = _clamp(max(w.header.tick / batch.max_ticks, episode.progress.steps / batch.max_steps))
    if goal.reached != episode.seen.reached or not episode.seen.valid:
        episode.seen.reached = goal.reached
        for at in range(batch.milestone_count):
            reached = goal.reached >> batch.milestone_places[at] & 1 != 0
            row[first + GOAL_FIELDS + at], batch.milestones[index * batch.milestone_count + at] = (
                reached,
                reached,
            )
    batch.success[index], batch.failure[index], batch.ticks[index] = goal.success, goal.failure, w.header.tick


@kernel
def observe(batch: WorldBatch, index: int) -> None:
    w, seen = batch.episodes[index].world, batch.episodes[index].seen
    e, row = w.entities[AGENT], batch.self[index]
    place = math.floor(e.x), math.floor(e.y), math.floor(e.z), math.floor((e.yaw + 45) / 90) & 3
    moved = place != (seen.x, seen.y, seen.z, seen.facing)
    if moved or seen.kept.block_changes != w.header.block_changes or not seen.valid:
        seen.x, seen.y, seen.z, seen.facing = place
        write_blocks(batch, index)
        if batch.has_blueprint:
            write_blueprint(batch, index)
    find_crosshair_target(w, e, seen.aim)
    batch.aim[index] = batch.lexicon.blocks[seen.aim.state]
    sin, cos = sin_cos(e.yaw)
    row.yaw_sin, row.yaw_cos = sin, cos
    _write_self(w, e, seen, row)
    _write_entities(batch, index, sin, cos)
    _write_goal(batch, index, sin, cos)
    write_mask(batch, index)
    seen.valid = True
