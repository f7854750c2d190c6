"""The crosshair target: the block or mob that a player is looking at, within reach."""

import math

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.structs import Record, record
from gymcraft.util.geometry import Point
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.entities.combat import PLAYER_REACH
from gymcraft.world.entities.lifecycle import BLOCK_REACH, can_reach, look_direction
from gymcraft.world.physics.collision import Box, bounding_box
from gymcraft.world.physics.raycast import NO_HIT, eye_position, next_cell, ray_box_hit
from gymcraft.world.state.records import NONE, Entity, World
from gymcraft.world.tables.rows import AIR, BORDER, DOWN, EAST, EMPTY, NORTH, SOUTH, UP, WEST


@record
class CrosshairTarget(Record):
    """A mob, or else a block and its face, or neither."""

    mob: int  # an index into World.entities, or NONE
    state: int  # AIR without a block
    x: int
    y: int
    z: int
    side: int
    share: float  # the distance, as a fraction of BLOCK_REACH


@kernel
def _face_at(box: Box, x: float, y: float, z: float) -> int:
    """The face of a box that a point lies on."""
    side, gap = DOWN, abs(y - box.y0)
    for other, apart in (
        (UP, y - box.y1), (NORTH, z - box.z0), (SOUTH, z - box.z1), (WEST, x - box.x0), (EAST, x - box.x1)
    ):  # fmt: skip
        if abs(apart) < gap:
            side, gap = other, abs(apart)
    return side


@kernel
def _hit_block(w: World, eyes: Point, ray: Point, aim: CrosshairTarget) -> None:
    """A block with no collision shape, such as a flower, gets a small box to aim at."""
    x, y, z = aim.x, aim.y, aim.z
    shape = w.tables.shapes[w.tables.states[aim.state].shape]
    for index in range(shape.start, max(shape.stop, shape.start + 1)):
        box = Box(x + 0.25, y + 0.0, z + 0.25, x + 0.75, y + 0.5, z + 0.75)
        if index < shape.stop:
            low, high = w.tables.boxes[index].low, w.tables.boxes[index].high
            box = Box(x + low[0], y + low[1], z + low[2], x + high[0], y + high[1], z + high[2])
        t = ray_box_hit(eyes, ray, box)
        if t < aim.share:
            aim.share = t
            aim.side = _face_at(box, eyes[0] + ray[0] * t, eyes[1] + ray[1] * t, eyes[2] + ray[2] * t)


@kernel
def _raycast_blocks(w: World, eyes: Point, ray: Point, aim: CrosshairTarget) -> None:
    x, y, z = math.floor(eyes[0]), math.floor(eyes[1]), math.floor(eyes[2])
    travelled = 0.0
    while aim.share == NO_HIT and travelled < NO_HIT:
        state = state_at(w, x, y, z)
        if state != AIR and state != BORDER and not w.tables.flags[state] & EMPTY:
            aim.state, aim.x, aim.y, aim.z = state, x, y, z
            _hit_block(w, eyes, ray, aim)
        travelled, x, y, z = next_cell(eyes, ray, x, y, z)


@entry_on_demand
def find_crosshair_target(w: World, e: Entity, aim: CrosshairTarget) -> None:
    (dx, dy, dz), eyes = look_direction(e), eye_position(e)
    ray = dx * BLOCK_REACH, dy * BLOCK_REACH, dz * BLOCK_REACH
    aim.mob, aim.share = NONE, NO_HIT
    _raycast_blocks(w, eyes, ray, aim)
    for index in range(w.header.entity_count):
        other = w.entities[index]
        near = max(abs(other.x - e.x), abs(other.z - e.z)) < PLAYER_REACH + other.width
        if near and other.living and other.health > 0 and other.id != e.id:
            t = ray_box_hit(eyes, ray, bounding_box(other, other.x, other.y, other.z))
            if t < aim.share and t * BLOCK_REACH <= PLAYER_REACH:
                aim.mob, aim.share = index, t
    if aim.mob != NONE:
        aim.state = AIR
    elif aim.share == NO_HIT or not can_reach(e, aim.x, aim.y, aim.z):
        aim.state, aim.share = AIR, NO_HIT
