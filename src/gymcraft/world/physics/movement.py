"""Entity movement: collisions, stepping up, sneaking at edges, landing and fall damage."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.farmland import trample
from gymcraft.world.blocks.get_block import block_of, flags_at, flags_between, state_at
from gymcraft.world.entities.health import hurt
from gymcraft.world.physics.collision import (
    EPSILON,
    NO_OBSTACLE,
    Box,
    bounding_box,
    clip_movement,
    highest_obstacle,
    is_free,
    swept_box,
)
from gymcraft.world.state.entity_index import can_collide, entities_near, entity_index
from gymcraft.world.state.records import JUMP_BOOST, Entity, World
from gymcraft.world.tables.schema import AIR, BOUNCY, COBWEB, FARMLAND, LAVA, WATER, BlockRow

SAFE_FALL = 3.0
MAX_PUSHED = 24  # by one entity in a tick, so that a crowd in one spot stays cheap


@kernel
def floor_under(w: World, e: Entity) -> BlockRow:
    """The block whose friction counts."""
    if e.on_the_flat:
        return w.tables.blocks[AIR]  # has the default friction, like flat ground
    return block_of(w, state_at(w, math.floor(e.x), math.floor(e.y - 0.500001), math.floor(e.z)))


@kernel
def update_touching(w: World, e: Entity) -> None:
    """Updates the flags of the blocks that an entity is in, and its depth in water and lava."""
    half, feet = e.width / 2 - 0.001, e.y + 0.001
    x0, y0, z0 = math.floor(e.x - half), math.floor(feet), math.floor(e.z - half)
    x1, y1, z1 = math.ceil(e.x + half), math.ceil(e.y + e.height - 0.001), math.ceil(e.z + half)
    e.water_depth, e.lava_depth, e.touching = 0.0, 0.0, flags_between(w, x0, y0, z0, x1, y1, z1)
    for x in range(x0, x1 if e.touching & (WATER | LAVA) else x0):
        for z in range(z0, z1):
            for y in range(y0, y1):
                flags = flags_at(w, x, y, z)
                if flags & WATER:
                    e.water_depth = max(e.water_depth, _fluid_height(w, x, y, z) - feet)
                elif flags & LAVA:
                    e.lava_depth = max(e.lava_depth, _fluid_height(w, x, y, z) - feet)


@kernel
def _fluid_height(w: World, x: int, y: int, z: int) -> float:
    if flags_at(w, x, y + 1, z) & (WATER | LAVA):
        return y + 1.0
    return y + w.tables.states[state_at(w, x, y, z)].fluid_ninths / 9


@kernel
def _has_footing(w: World, e: Entity, dx: float, dz: float) -> bool:
    x0, _, z0, x1, _, z1 = bounding_box(e, e.x + dx, e.y, e.z + dz)
    return not is_free(w, Box(x0, e.y - w.tables.entities[e.type].step_height - 1e-5, z0, x1, e.y, z1))


@kernel
def _step_back(distance: float) -> float:
    return 0.0 if abs(distance) <= 0.05 else distance - math.copysign(0.05, distance)


@kernel
def _back_off_from_edge(w: World, e: Entity, dx: float, dz: float) -> tuple[float, float]:
    while dx != 0 and not _has_footing(w, e, dx, 0.0):
        dx = _step_back(dx)
    while dz != 0 and not _has_footing(w, e, 0.0, dz):
        dz = _step_back(dz)
    while dx != 0 and dz != 0 and not _has_footing(w, e, dx, dz):
        dx, dz = _step_back(dx), _step_back(dz)
    return dx, dz


@kernel
def collide(w: World, e: Entity, dx: float, dy: float, dz: float) -> tuple[float, float, float]:
    body = bounding_box(e, e.x, e.y, e.z)
    if highest_obstacle(w, swept_box(body, dx, dy, dz)) == NO_OBSTACLE:
        return dx, dy, dz
    mx, my, mz = clip_movement(w.scratch, body, dx, dy, dz)
    landed = dy < 0 and my != dy
    if (mx == dx and mz == dz) or not (landed or e.on_ground):
        return mx, my, mz

    # Try each ledge within the step height, the lowest first.
    base = e.y + my if landed else e.y
    limit = w.tables.entities[e.type].step_height
    body = bounding_box(e, e.x, base, e.z)
    highest_obstacle(w, swept_box(body, dx, limit, dz))
    rise = 0.0
    while True:
        tried, rise = rise, math.inf
        for index in range(w.scratch.box_count):
            ledge = w.scratch.boxes[index].high[1] - base
            if tried + EPSILON < ledge < rise:
                rise = ledge
        if rise > limit + EPSILON:
            return mx, my, mz
        sx, sy, sz = clip_movement(w.scratch, body, dx, rise, dz)
        if sx * sx + sz * sz > mx * mx + mz * mz:
            return sx, base - e.y + sy, sz


@kernel
def land_with_fall_damage(w: World, e: Entity) -> None:
    e.y = math.floor(e.y * 4096 + 0.5) / 4096  # so that rounding never leaves feet in the cell below
    floor = state_at(w, math.floor(e.x), math.floor(e.y - 0.2), math.floor(e.z))
    bounces = w.tables.flags[floor] & BOUNCY != 0 and not e.keys.sneak
    e.vy = -e.vy * (1.0 if e.living else 0.8) if bounces else 0.0
    block = block_of(w, floor)
    too_far = e.fall_distance * (1 - block.cushion) - SAFE_FALL - e.effect_levels[JUMP_BOOST]
    damage = math.ceil(too_far * block.fall_factor)
    is_spared = w.tables.entities[e.type].fall_immune or (e.player != 0 and not w.header.settings.fall_damage)
    if e.living and damage > 0 and not is_spared:
        hurt(w, e, damage, 0)
    if e.fall_distance > 0.5 and block.kind == FARMLAND:
        trample(w, e, math.floor(e.x), math.floor(e.y - 0.2), math.floor(e.z))
    e.fall_distance = 0.0


@kernel
def move(w: World, e: Entity) -> None:
    """Moves an entity by its velocity, as far as blocks let it."""
    dx, dy, dz, e.on_the_flat = e.vx, e.vy, e.vz, False
    if e.touching & COBWEB:
        dx, dy, dz = dx * 0.25, dy * 0.05, dz * 0.25
        e.vx, e.vy, e.vz, e.fall_distance = 0.0, 0.0, 0.0, 0.0
    if e.keys.sneak and e.on_ground and dy <= 0:
        dx, dz = _back_off_from_edge(w, e, dx, dz)
    mx, my, mz = collide(w, e, dx, dy, dz)
    e.x, e.y, e.z = e.x + mx, e.y + my, e.z + mz
    e.hit_wall = mx != dx or mz != dz
    e.on_ground = dy < 0 and my != dy

    update_touching(w, e)
    if e.water_depth > 0:
        e.fall_distance = 0.0
    if e.on_ground:
        land_with_fall_damage(w, e)
    elif my != dy:
        e.vy = 0.0
    elif my < 0:
        e.fall_distance -= my
    drag = floor_under(w, e).speed_factor
    e.vx = e.vx * drag if mx == dx else 0.0
    e.vz = e.vz * drag if mz == dz else 0.0


@kernel
def push_entities(w: World, index: int) -> None:
    """Pushes an entity apart from the earlier ones that it overlaps."""
    e = w.entities[index]
    entities, x, half, pushed = w.entities, e.x, e.width / 2, 0
    start, stop = entities_near(w, x, half)
    for at in range(start, stop):
        if entity_index(w, at) == index or pushed == MAX_PUSHED:
            return
        other = entities[entity_index(w, at)]
        if abs(other.x - x) >= half + other.width / 2:  # nearly always
            continue
        dx, dz = other.x - x, other.z - e.z
        apart = max(abs(dx), abs(dz))
        overlaps = apart < (e.width + other.width) / 2 and -other.height < other.y - e.y < e.height
        if overlaps and can_collide(w, other) and can_collide(w, e):
            pushed += 1
            push = 0.1 / math.sqrt(apart) * min(1.0, 1 / math.sqrt(apart)) if apart >= 0.01 else 0.0
            e.vx, e.vz = e.vx - dx * push, e.vz - dz * push
            other.vx, other.vz = other.vx + dx * push, other.vz + dz * push
