"""Walking, sprinting, jumping, climbing, swimming and gravity: one tick of movement input, as in the game."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import is_zero
from gymcraft.world.blocks.get_block import flags_at
from gymcraft.world.physics.collision import bounding_box, flags_in, is_free
from gymcraft.world.physics.flat_ground import move_on_flat
from gymcraft.world.physics.movement import floor_under, move
from gymcraft.world.physics.trigonometry import sin_cos
from gymcraft.world.state.records import JUMP_BOOST, SLOWNESS, SPEED, Entity, World
from gymcraft.world.tables.schema import CLIMBABLE, LAVA, PLAIN_FRICTION, WATER

GRAVITY = 0.08
RESTING_VY = -GRAVITY * 0.98  # of an entity that stands on the ground
JUMP_SPEED = 0.42
KEY_STRENGTH = 0.98
WADING_DEPTH = 0.4  # in shallower fluid an entity jumps rather than swims
CROUCH_HEIGHT, CROUCH_EYES = 0.3, 0.35  # how much lower they are


@kernel
def in_fluid(e: Entity) -> bool:
    return e.water_depth > 0 or e.lava_depth > 0


@kernel
def is_climbing(w: World, e: Entity) -> bool:
    return (
        not e.on_the_flat and flags_at(w, math.floor(e.x), math.floor(e.y), math.floor(e.z)) & CLIMBABLE != 0
    )


@kernel
def _is_sprinting(e: Entity) -> bool:
    return e.keys.sprint and e.keys.forward >= 0.8 and not e.crouching and not in_fluid(e) and e.hunger < 14


@kernel
def acceleration(w: World, e: Entity) -> float:
    """The speed that a fully pressed key adds in this tick."""
    boost = 1.3 if _is_sprinting(e) else 1.0
    if in_fluid(e) or not e.on_ground:
        return 0.02 * boost
    boost *= (1 + 0.2 * e.effect_levels[SPEED]) * max(0.01, 1 - 0.15 * e.effect_levels[SLOWNESS])
    boost *= 1 + e.job.haste
    friction = floor_under(w, e).friction
    return w.tables.entities[e.type].speed * boost * 0.216 / (friction * friction * friction)


@kernel
def crouch(w: World, e: Entity) -> None:
    kind = w.tables.entities[e.type]
    e.height = kind.height
    e.crouching = e.keys.sneak or not is_free(w, bounding_box(e, e.x, e.y, e.z))
    e.height = kind.height - CROUCH_HEIGHT * e.crouching
    e.eye_height = kind.eye_height - CROUCH_EYES * e.crouching


@kernel
def _jump(w: World, e: Entity) -> None:
    depth = max(e.water_depth, e.lava_depth)
    if not e.keys.jump:
        e.jump_delay = 0
    elif depth > WADING_DEPTH or (depth > 0 and not e.on_ground):
        e.vy += 0.04
    elif e.on_ground and e.jump_delay == 0:
        e.vy = JUMP_SPEED * floor_under(w, e).jump_factor + 0.1 * e.effect_levels[JUMP_BOOST]
        e.exhaustion += 0.2 if _is_sprinting(e) else 0.05
        e.jump_delay = 10
        if _is_sprinting(e):
            sin, cos = sin_cos(e.yaw)
            e.vx, e.vz = e.vx - 0.2 * sin, e.vz + 0.2 * cos


@kernel
def _accelerate(w: World, e: Entity) -> None:
    pace = 0.3 if e.crouching else 1.0
    forward, left = e.keys.forward * (KEY_STRENGTH * pace), e.keys.left * (KEY_STRENGTH * pace)
    if e.keys.push_x != 0 or e.keys.push_z != 0:
        e.vx, e.vz = e.vx + e.keys.push_x * pace, e.vz + e.keys.push_z * pace
    elif forward != 0 or left != 0:
        scale = acceleration(w, e) / max(1.0, math.sqrt(forward * forward + left * left))
        sin, cos = sin_cos(e.yaw)
        e.vx += (left * cos - forward * sin) * scale
        e.vz += (forward * cos + left * sin) * scale


@kernel
def _swim(w: World, e: Entity, in_water: bool, start_y: float) -> None:
    drag = 0.8 if in_water else 0.5
    e.vx, e.vz = e.vx * drag, e.vz * drag
    if in_water:
        e.vy = e.vy * 0.8 - GRAVITY / 16
    elif e.lava_depth <= WADING_DEPTH:
        e.vy = e.vy * 0.8 - GRAVITY / 16 - GRAVITY / 4
    else:
        e.vy = e.vy * 0.5 - GRAVITY / 4
    if e.hit_wall:
        bank = bounding_box(e, e.x + e.vx, start_y + e.vy + 0.6, e.z + e.vz)
        if is_free(w, bank) and not flags_in(w, bank) & (WATER | LAVA):
            e.vy = 0.3


@kernel
def _zero_if_tiny(speed: float) -> float:
    return 0.0 if abs(speed) < 0.003 else speed


@kernel
def is_standing_still(e: Entity) -> bool:
    """On flat ground, `travel` would then change nothing."""
    moving = (e.vx != 0) | (e.vz != 0) | (e.vy != RESTING_VY) | (e.jump_delay != 0) | e.hit_wall
    return e.on_ground & (not e.crouching) & is_zero(e.keys) & (not moving)


@kernel
def travel(w: World, e: Entity) -> None:
    if e.keys.sneak or e.crouching:
        crouch(w, e)
    e.vx, e.vy, e.vz = _zero_if_tiny(e.vx), _zero_if_tiny(e.vy), _zero_if_tiny(e.vz)
    e.jump_delay = max(0, e.jump_delay - 1)
    _jump(w, e)
    _accelerate(w, e)
    if e.on_the_flat and e.vy == RESTING_VY and not e.crouching and move_on_flat(w, e):
        if _is_sprinting(e):
            e.exhaustion += 0.1 * math.sqrt(e.vx * e.vx + e.vz * e.vz)
        e.vx, e.vz = e.vx * (PLAIN_FRICTION * 0.91), e.vz * (PLAIN_FRICTION * 0.91)
        return

    swimming, in_water, start_y = in_fluid(e), e.water_depth > 0, e.y
    drag = floor_under(w, e).friction * 0.91 if e.on_ground else 0.91
    if not swimming and is_climbing(w, e):
        e.vx, e.vz = max(-0.15, min(e.vx, 0.15)), max(-0.15, min(e.vz, 0.15))
        e.vy = max(e.vy, 0.0 if e.keys.sneak else -0.15)
        e.fall_distance = 0.0
    move(w, e)
    if swimming or (e.on_ground and _is_sprinting(e)):
        e.exhaustion += (0.01 if swimming else 0.1) * math.sqrt(e.vx * e.vx + e.vz * e.vz)
    if (e.hit_wall or (e.keys.jump and not swimming)) and is_climbing(w, e):
        e.vy = 0.2
    if swimming:
        _swim(w, e, in_water, start_y)
    else:
        e.vx, e.vy, e.vz = e.vx * drag, (e.vy - GRAVITY) * 0.98, e.vz * drag
