"""Mob AI: choosing targets, fleeing, following food or a partner, wandering and despawning."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.light import has_daylight
from gymcraft.world.entities.breeding import court, grow_up
from gymcraft.world.entities.combat import start_fight
from gymcraft.world.entities.item_entities import drop_at_block
from gymcraft.world.entities.lifecycle import (
    distance_between,
    end_action,
    find_entity,
    is_full,
    remove_entity,
)
from gymcraft.world.inventory.stacks import held_stack, temp_stack
from gymcraft.world.pathfinding.navigation import start_walking
from gymcraft.world.physics.raycast import can_see
from gymcraft.world.player.players import distance_to_players, is_in_play
from gymcraft.world.state.caches import THINK_TICKS
from gymcraft.world.state.entity_grid import ALL_ROWS, next_row
from gymcraft.world.state.entity_index import entities_near, entity_index
from gymcraft.world.state.records import ATTACKING, IDLE, NONE, TOO_FAR, Entity, World
from gymcraft.world.state.rng import jitter, next_float
from gymcraft.world.tables.schema import (
    CREEPER,
    GOLEM,
    PASSIVE,
    PLAYER,
    SPIDER,
    VILLAGER,
    WARDEN,
    ZOMBIE,
    EntityRow,
)

ACTIVE_RANGE = 32  # further from every player, mobs do not wander, and monsters may despawn
TEMPT_RANGE = 10.0
STROLL_SPEED = 0.045  # the acceleration of a wandering mob
WARDEN_ANGER = 24  # AI updates with a target nearby until a warden attacks


@kernel
def _targets(mind: int, other: EntityRow) -> bool:
    if mind == WARDEN:
        return other.mind != WARDEN
    if mind == GOLEM:
        return other.monster and other.mind != CREEPER
    if mind == VILLAGER:  # a villager's "target" is what it flees from
        return other.mind == ZOMBIE
    return (
        other.mind == PLAYER
        or (other.mind == GOLEM and mind != CREEPER)
        or (other.mind, mind) == (VILLAGER, ZOMBIE)
    )


@kernel
def _nearest_target(w: World, e: Entity, mind: int, within: float) -> int:
    is_monster = mind not in (WARDEN, GOLEM, VILLAGER)
    rows = w.grid.prey if w.grid.is_valid and is_monster else ALL_ROWS
    at, stop = entities_near(w, e.x, within)
    found, at = NONE, next_row(rows, at)
    while at < stop:
        index = entity_index(w, at)
        other = w.entities[index]
        is_target = _targets(mind, w.tables.entities[other.type]) and other.id != e.id
        if is_target and other.living and other.health > 0 and not other.invulnerable:
            distance = distance_between(e, other)
            if distance < within and (mind == WARDEN or can_see(w, e, other)):
                found, within = index, distance
        at = next_row(rows, at + 1)
    return found


@kernel
def _hostile_ai(w: World, e: Entity, kind: EntityRow) -> None:
    mind = e.mind
    foe = find_entity(w, mind.attacker) if mind.provoked else NONE
    if foe != NONE and (mind.attacker != mind.target or e.job.kind != ATTACKING) and w.entities[foe].living:
        # A golem that was built never turns on a player.
        if kind.mind != GOLEM or w.tables.entities[w.entities[foe].type].mind != PLAYER:
            start_fight(e, w.entities[foe])
    elif e.job.kind == ATTACKING:
        foe = find_entity(w, mind.target)
        if foe != NONE and distance_between(e, w.entities[foe]) > kind.follow_range:
            end_action(e, TOO_FAR)
    elif kind.mind != SPIDER or not has_daylight(w, math.floor(e.x), math.floor(e.y + 0.5), math.floor(e.z)):
        foe = _nearest_target(w, e, kind.mind, kind.follow_range)
        mind.timer = min(mind.timer + 1, WARDEN_ANGER) if kind.mind == WARDEN and foe != NONE else 0
        if foe != NONE and (kind.mind != WARDEN or mind.timer == WARDEN_ANGER):
            start_fight(e, w.entities[foe])
    if e.job.kind != ATTACKING:
        mind.target = 0


@kernel
def _walk_by(w: World, e: Entity, dx: float, dz: float, haste: float) -> None:
    start_walking(w, e, e.x + dx, e.y, e.z + dz, 1.0)
    e.job.haste = haste * (e.job.kind != IDLE)


@kernel
def _nearest_feeder(w: World, e: Entity, kind: EntityRow) -> int:
    """The nearest player in range who holds this animal's food, as an entity index, or NONE."""
    found, within = NONE, TEMPT_RANGE
    for number in range(w.header.player_count):
        index = w.header.players[number].entity
        if (
            is_in_play(w, number)
            and w.tables.items[held_stack(w, w.entities[index]).item].tempts & kind.appetite
        ):
            distance = distance_between(e, w.entities[index])
            if distance < within:
                found, within = index, distance
    return found


@kernel
def _passive_ai(w: World, e: Entity, kind: EntityRow) -> None:
    e.mind.timer = 10 if e.mind.provoked else max(0, e.mind.timer - 1)
    zombie = _nearest_target(w, e, VILLAGER, 8.0) if kind.mind == VILLAGER else NONE
    is_courting = e.mind.in_love and court(w, e, THINK_TICKS)
    feeder = NONE if is_courting else _nearest_feeder(w, e, kind)
    if zombie != NONE:
        scale = 8 / max(0.1, distance_between(e, w.entities[zombie]))
        _walk_by(w, e, (e.x - w.entities[zombie].x) * scale, (e.z - w.entities[zombie].z) * scale, -0.4)
    elif e.mind.timer > 0 and (e.job.kind == IDLE or e.mind.provoked):
        _walk_by(w, e, jitter(w, 5.0), jitter(w, 5.0), min(0.6, 0.1 / max(kind.speed, 0.01) - 1))
    elif feeder != NONE and e.mind.timer == 0:
        start_walking(w, e, w.entities[feeder].x, w.entities[feeder].y, w.entities[feeder].z, 2.5)
    if e.mind.is_baby:
        grow_up(w, e)
    elif e.type == w.tables.ids.chicken and next_float(w) < THINK_TICKS / 9000 and not is_full(w):
        drop_at_block(
            w, temp_stack(w, w.tables.ids.egg, 1), math.floor(e.x), math.floor(e.y + 0.1), math.floor(e.z)
        )
    e.mind.sheared = e.mind.sheared and next_float(w) > THINK_TICKS / 2000  # the wool grows back


@kernel
def tick_mob_ai(w: World, e: Entity) -> None:
    kind = w.tables.entities[e.type]
    if e.water_depth > 0 and e.water_depth > min(0.4, e.eye_height / 2) and not kind.breathes_water:
        e.keys.jump = True
    if kind.mind == SPIDER and e.hit_wall:
        e.vy, e.fall_distance = 0.2, 0.0
    elif e.type == w.tables.ids.chicken and e.vy < 0 and not e.on_ground:
        e.vy *= 0.6
    if kind.mind == PLAYER or ((e.age + e.id) % THINK_TICKS != 0 and not e.mind.provoked):
        return
    if kind.mind == PASSIVE or kind.mind == VILLAGER:
        _passive_ai(w, e, kind)
    else:
        _hostile_ai(w, e, kind)
    e.mind.provoked = False
    distance = distance_to_players(w, e.x, e.y, e.z)
    is_far = distance > ACTIVE_RANGE
    if e.job.kind == IDLE and not is_far and next_float(w) < THINK_TICKS / 120:
        _walk_by(w, e, jitter(w, 8.0), jitter(w, 8.0), min(0.0, STROLL_SPEED / max(kind.speed, 0.01) - 1))
    if (
        e.mind.wild
        and ACTIVE_RANGE < distance < math.inf
        and e.age > 600
        and next_float(w) < THINK_TICKS / 800
    ):
        remove_entity(w, e)
