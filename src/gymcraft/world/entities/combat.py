"""Combat: melee and ranged attacks, chasing a target, and the loot that dead mobs drop."""

import math

from gymcraft.jit.decorators import kernel, rare_entry
from gymcraft.jit.structs import clear
from gymcraft.world.entities.health import hurt, hurt_with_armor, knock_back, knockback_resistance_of
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.entities.lifecycle import (
    begin_action,
    distance_between,
    end_action,
    find_entity,
    look_at,
    remove_entity,
)
from gymcraft.world.entities.projectiles import shoot
from gymcraft.world.entities.shields import block_with_shield
from gymcraft.world.inventory.stacks import damage_item, held_stack
from gymcraft.world.pathfinding.navigation import has_arrived, tick_walking
from gymcraft.world.physics.explosions import explode
from gymcraft.world.physics.raycast import can_see
from gymcraft.world.state.entity_index import find_player
from gymcraft.world.state.records import (
    ATTACKING,
    DONE,
    NONE,
    SPARE_ENTITIES,
    STRENGTH,
    STUCK,
    TARGET_GONE,
    WEAKNESS,
    Entity,
    World,
)
from gymcraft.world.state.rng import next_float
from gymcraft.world.tables.schema import CREEPER, GOLEM, PLAYER, SKELETON, SPIDER, WARDEN

PLAYER_REACH = 3.0  # from the eyes to the nearest point of the target
MOB_REACH = 0.83  # between the two bounding boxes
GIVE_UP_TICKS = 600  # without lowering the target's health
CREEPER_FUSE = 30


@kernel
def distance_from_eyes(e: Entity, other: Entity) -> float:
    eyes, half = e.y + e.eye_height, other.width / 2
    dx, dz = max(0.0, abs(other.x - e.x) - half), max(0.0, abs(other.z - e.z) - half)
    dy = max(0.0, max(other.y - eyes, eyes - other.y - other.height))
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@rare_entry
def attack(w: World, e: Entity, victim: Entity) -> bool:
    """One melee attack. Returns whether the victim was in reach."""
    kind, dx, dz = w.tables.entities[e.type], victim.x - e.x, victim.z - e.z
    beside = max(abs(dx), abs(dz)) - (e.width + victim.width) / 2 < MOB_REACH
    near = beside and -victim.height < victim.y - e.y < e.height
    in_reach = near or (kind.mind == PLAYER and distance_from_eyes(e, victim) <= PLAYER_REACH)
    if not in_reach or not can_see(w, e, victim):
        return False
    look_at(e, victim.x, victim.y + victim.eye_height, victim.z)
    damage = kind.attack_damage + 3 * e.effect_levels[STRENGTH] - 4 * e.effect_levels[WEAKNESS]
    if e.inventory != NONE:
        damage += w.tables.items[held_stack(w, e).item].attack_damage
    if kind.mind == GOLEM:
        damage = damage / 2 + int(next_float(w) * damage)
    if not block_with_shield(w, victim, damage, dx, dz) and hurt_with_armor(w, victim, damage, e.id):
        knock_back(w, victim, 0.4 + kind.attack_knockback / 2, dx, dz)
        victim.vy += 0.4 * (1 - knockback_resistance_of(w, victim)) * (kind.mind == GOLEM)
        e.exhaustion += 0.1
        if e.inventory != NONE:
            weapon = held_stack(w, e)
            damage_item(w, weapon, w.tables.items[weapon.item].wear_per_hit)
    return True


@rare_entry
def start_fight(e: Entity, victim: Entity) -> None:
    begin_action(e, ATTACKING, victim.x, victim.y, victim.z)
    e.job.reach, e.job.progress, e.route.goes_on = (e.width + victim.width) / 2 + 0.4, victim.health, True
    e.mind.target = victim.id


@kernel
def _chase(w: World, e: Entity, victim: Entity) -> None:
    job, route = e.job, e.route
    moved = abs(victim.x - job.x) + abs(victim.y - job.y) + abs(victim.z - job.z)
    if w.header.tick - route.planned_at >= 10 and (moved > 0.5 or (route.length == 0 and not route.goes_on)):
        job.x, job.y, job.z = victim.x, victim.y, victim.z
        clear(route)
        route.goes_on = True
    if (route.length > 0 or route.goes_on) and not has_arrived(e) and tick_walking(w, e) != DONE:
        route.length, route.next, route.goes_on = 0, 0, False
        route.planned_at = w.header.tick + 20  # no path, so wait before searching again


@kernel
def _special_attack(w: World, e: Entity, victim: Entity, ai: int) -> bool:
    """Fuse, bow, sonic boom, leap or climb. Returns whether it replaces melee and chasing this tick."""
    distance, dx, dz = distance_between(e, victim), victim.x - e.x, victim.z - e.z
    if ai == CREEPER:
        fuse_lit = distance < (7 if e.mind.timer > 0 else 3) and can_see(w, e, victim)
        e.mind.timer = max(0, e.mind.timer + (1 if fuse_lit else -1))
        if e.mind.timer >= CREEPER_FUSE:
            explode(w, e, 6.0 if e.mind.charged else 3.0)
        return fuse_lit
    if ai == SKELETON and distance < 15 and can_see(w, e, victim):
        if e.mind.cooldown == 0:
            aim = victim.y + victim.height / 3 - (e.y + e.eye_height - 0.1)
            rise = aim + 0.2 * math.sqrt(dx * dx + dz * dz)
            look_at(e, victim.x, victim.y + victim.eye_height, victim.z)
            shoot(w, e, w.tables.ids.arrow, (dx, rise, dz), 1.6, 6.0)
            e.mind.cooldown = 60
        return True
    if ai == WARDEN and distance < 15 and e.mind.cooldown == 0 and e.job.since_blow >= 200:
        hurt(w, victim, 10.0, e.id)  # the sonic boom ignores armour and walls
        e.mind.cooldown = 40
    elif ai == SPIDER and 2 < distance < 4 and e.on_ground and next_float(w) < 0.1:
        e.vx, e.vy, e.vz = 0.4 * dx / distance, 0.4, 0.4 * dz / distance
    elif ai == SPIDER and victim.y > e.y + e.height and dx * dx + dz * dz < 25:
        look_at(e, victim.x, victim.y, victim.z)
        e.keys.forward = 1.0  # walking into the wall climbs it
        return True
    return False


@kernel
def tick_fight(w: World, e: Entity) -> None:
    job, index, ai = e.job, find_entity(w, e.mind.target), w.tables.entities[e.type].mind
    if index != NONE and w.entities[index].player and w.entities[index].invulnerable and not e.player:
        index = NONE  # mobs forget a player who has gone into creative or spectator mode
    if index != NONE and w.entities[index].health > 0 and not _special_attack(w, e, w.entities[index], ai):
        if e.mind.cooldown == 0 and ai != CREEPER and attack(w, e, w.entities[index]):
            e.mind.cooldown = 18 if ai == WARDEN else 20
            job.since_blow = 0
        _chase(w, e, w.entities[index])
    if e.id == 0:  # it blew itself up
        return
    job.strokes, job.since_blow = job.strokes + 1, job.since_blow + 1
    if index == NONE or w.entities[index].health <= 0:
        e.mind.target = 0
        end_action(e, TARGET_GONE if index == NONE else DONE)
    elif w.entities[index].health < job.progress:
        job.progress, job.strokes = w.entities[index].health, 0
    elif job.strokes >= GIVE_UP_TICKS:
        end_action(e, STUCK)


@kernel
def drop_loot_and_remove(w: World, e: Entity) -> None:
    """In a world that is more than full, the dead mob waits until there is room for its loot."""
    header, killer = w.header, find_player(w, e.mind.attacker)
    if header.settings.mob_loot and header.live_entities >= header.limits.entities + SPARE_ENTITIES // 2:
        return
    by_player = killer != NONE and w.tables.entities[w.entities[killer].type].mind == PLAYER
    loot = w.tables.entities[e.type].loot[(e.fire_ticks > 0) + 2 * by_player + 4 * e.mind.sheared]
    has_loot = header.settings.mob_loot and not e.mind.is_baby
    x, y, z = math.floor(e.x), math.floor(e.y + 0.1), math.floor(e.z)
    for number in range(header.player_count):
        body = w.entities[header.players[number].entity]
        if header.players[number].used and body.mind.target == e.id and body.job.kind != ATTACKING:
            body.mind.target = 0
    remove_entity(w, e)
    drop_loot(w, loot if has_loot else 0, x, y, z)
