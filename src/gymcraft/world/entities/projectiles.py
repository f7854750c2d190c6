"""Projectiles (arrows, pearls, potions), primed TNT, lightning, and items destroyed by fire or cactus."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.util.geometry import Point
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.blocks.set_block import set_block
from gymcraft.world.entities.health import give_effect, hurt, hurt_with_armor, knock_back
from gymcraft.world.entities.item_entities import LIFETIME, spawn_item
from gymcraft.world.entities.lifecycle import distance_between, find_entity, is_full, remove_entity, spawn
from gymcraft.world.entities.shields import block_with_shield
from gymcraft.world.physics.collision import Box, bounding_box, is_free
from gymcraft.world.physics.explosions import TNT_FUSE, explode
from gymcraft.world.physics.movement import move
from gymcraft.world.physics.raycast import NO_HIT, ray_box_hit, raycast
from gymcraft.world.state.entity_index import can_collide, entities_near, entity_index, find_player
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import NONE, SHOT, Entity, World
from gymcraft.world.state.rng import jitter, next_int
from gymcraft.world.tables.schema import AIR, CREEPER, FIRE, PRICKLY

BOLT_TICKS = 10  # lightning strikes in its first tick, and is only visual after that
ARROW_DAMAGE, MOB_ARROW_DAMAGE = 2.0, 2.2  # for each block per tick of speed
ARROW_LIFETIME = 1200  # once it has landed
DRAG, ARROW_GRAVITY = 0.99, 0.05


@kernel
def shoot(w: World, e: Entity, entity_type: int, vec: Point, speed: float, spread: float) -> int:
    """Launches a projectile from an entity's eyes. Returns its index, or NONE."""
    index = spawn(w, entity_type, e.x, e.y + e.eye_height - 0.1, e.z)
    if index != NONE:
        shot, length = w.entities[index], max(1e-4, math.sqrt(vec[0] ** 2 + vec[1] ** 2 + vec[2] ** 2))
        shot.vx = (vec[0] / length + jitter(w, 0.01 * spread)) * speed
        shot.vy = (vec[1] / length + jitter(w, 0.01 * spread)) * speed
        shot.vz = (vec[2] / length + jitter(w, 0.01 * spread)) * speed
        shot.mind.attacker = e.id
    return index


@kernel
def _teleport_thrower(w: World, pearl: Entity) -> None:
    """Teleports to the first position with enough room, searching back along the pearl's flight."""
    index = find_entity(w, pearl.mind.attacker)
    for attempt in range(20 if index != NONE else 0):
        e, back = w.entities[index], attempt // 2 * 0.1
        x, y, z = pearl.x - pearl.vx * back, pearl.y - pearl.vy * back, pearl.z - pearl.vz * back
        y -= attempt % 2 * e.height
        if is_free(w, bounding_box(e, x, y, z)):
            e.x, e.y, e.z, e.fall_distance = x, y, z, 0.0
            hurt(w, e, 5.0, 0)
            return


@kernel
def _hit_with_arrow(w: World, arrow: Entity, victim: Entity) -> bool:
    """Returns whether the arrow is used up. It bounces off a shield, and off whatever it cannot hurt."""
    shooter = arrow.mind.attacker
    base = ARROW_DAMAGE if find_player(w, shooter) != NONE else MOB_ARROW_DAMAGE
    damage = math.ceil(base * math.sqrt(arrow.vx**2 + arrow.vy**2 + arrow.vz**2))
    if arrow.critical:
        damage += next_int(w, 0, damage // 2 + 1)
    if block_with_shield(w, victim, damage, arrow.vx, arrow.vz):
        return False
    health = victim.health
    if hurt_with_armor(w, victim, damage, shooter):
        knock_back(w, victim, 0.4, arrow.vx, arrow.vz)
    if victim.health <= 0 and victim.id != shooter:
        log_event(w, SHOT, victim.type, shooter, victim.id)
    return victim.health < health


@kernel
def _drop_arrow(w: World, arrow: Entity) -> None:
    """A player's arrow becomes a dropped item, a little before the place that it hit."""
    if arrow.stack.item != 0 and not is_full(w):
        back = 0.3 / max(0.3, math.sqrt(arrow.vx**2 + arrow.vy**2 + arrow.vz**2))
        x, y, z = arrow.x - arrow.vx * back, arrow.y - arrow.vy * back, arrow.z - arrow.vz * back
        w.entities[spawn_item(w, arrow.stack, 1, x, y, z)].age = LIFETIME - ARROW_LIFETIME


@kernel
def _on_hit(w: World, shot: Entity, victim: int) -> None:
    ids = w.tables.ids
    if shot.type == ids.ender_pearl:
        _teleport_thrower(w, shot)
    elif shot.type == ids.potion:
        for index in range(w.header.entity_count):
            e = w.entities[index]
            if e.living and (index == victim or distance_between(e, shot) < 4):
                give_effect(w, e, shot.dose, 1.0 if index == victim else 1 - distance_between(e, shot) / 4)
    elif shot.type == ids.arrow:
        if victim == NONE or not _hit_with_arrow(w, shot, w.entities[victim]):
            _drop_arrow(w, shot)
    elif victim != NONE:
        knock_back(w, w.entities[victim], 0.4, shot.vx, shot.vz)
    remove_entity(w, shot)


@kernel
def _tick_projectile(w: World, shot: Entity) -> None:
    start, vec = (shot.x, shot.y, shot.z), (shot.vx, shot.vy, shot.vz)
    t, victim = raycast(w, start, vec), NONE
    for at in range(*entities_near(w, shot.x, abs(shot.vx) + 0.3)):
        index = entity_index(w, at)
        e = w.entities[index]
        if can_collide(w, e) and (e.id != shot.mind.attacker or shot.age > 5):
            x0, y0, z0, x1, y1, z1 = bounding_box(e, e.x, e.y, e.z)
            reached = ray_box_hit(start, vec, Box(x0 - 0.3, y0 - 0.3, z0 - 0.3, x1 + 0.3, y1 + 0.3, z1 + 0.3))
            if reached < t:
                t, victim = reached, index
    shot.x, shot.y, shot.z = shot.x + vec[0] * t, shot.y + vec[1] * t, shot.z + vec[2] * t
    if t < NO_HIT:
        _on_hit(w, shot, victim)
    else:
        heavy = shot.type == w.tables.ids.arrow or shot.type == w.tables.ids.potion
        gravity = ARROW_GRAVITY if heavy else 0.03
        shot.vx, shot.vy, shot.vz = vec[0] * DRAG, vec[1] * DRAG - gravity, vec[2] * DRAG


@kernel
def _strike_lightning(w: World, bolt: Entity) -> None:
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.living and max(abs(e.x - bolt.x), abs(e.z - bolt.z)) < 3 + e.width / 2 and -4 < e.y - bolt.y < 9:
            hurt_with_armor(w, e, 5.0, 0)
            e.fire_ticks, e.mind.charged = max(e.fire_ticks, 160), w.tables.entities[e.type].mind == CREEPER
    x, y, z = math.floor(bolt.x), math.floor(bolt.y), math.floor(bolt.z)
    if state_at(w, x, y, z) == AIR:
        set_block(w, x, y, z, w.tables.ids.fire)


@kernel
def tick_non_living(w: World, e: Entity) -> None:
    if e.type == w.tables.item_type:
        if e.lava_depth > 0 or e.touching & (FIRE | PRICKLY):
            remove_entity(w, e)
    elif e.type == w.tables.ids.lightning_bolt:
        if e.age == 0:
            _strike_lightning(w, e)
        elif e.age >= BOLT_TICKS:
            remove_entity(w, e)
    elif e.type == w.tables.ids.primed_tnt:
        e.vy -= 0.04
        move(w, e)
        drag = 0.7 * 0.98 if e.on_ground else 0.98
        e.vx, e.vy, e.vz = e.vx * drag, e.vy * 0.98, e.vz * drag
        if e.age >= TNT_FUSE:
            explode(w, e, 4.0)
    elif e.mind.attacker != 0:
        _tick_projectile(w, e)
