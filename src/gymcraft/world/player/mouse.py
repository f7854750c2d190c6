"""The crosshair's target, and one tick of each click. Unlike the protocol's actions, none turns the head."""

import math

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.structs import Record, record
from gymcraft.util.geometry import Point
from gymcraft.world.blocks.breaking import start_digging
from gymcraft.world.blocks.containers import find_container
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.entities.combat import PLAYER_REACH, attack
from gymcraft.world.entities.lifecycle import BLOCK_REACH, can_reach, end_action, look_direction
from gymcraft.world.inventory.stacks import held_stack, insert_stack
from gymcraft.world.physics.collision import Box, bounding_box, shape_box
from gymcraft.world.physics.raycast import NO_HIT, RAY_END, eye_position, first_cell, next_cell, ray_box_hit
from gymcraft.world.player.bow import release_bow
from gymcraft.world.player.players import row_of
from gymcraft.world.player.use_item import use_in_air, use_on_face, use_on_mob
from gymcraft.world.state.entity_grid import MAX_WIDTH, next_row, rows_near
from gymcraft.world.state.entity_index import can_collide
from gymcraft.world.state.events import log_event
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import (
    BLOCKING,
    DIGGING,
    DONE,
    DRAWING,
    EATING,
    NONE,
    OFF_HAND,
    OPENED,
    REFUSED,
    Entity,
    World,
)
from gymcraft.world.tables.schema import (
    AIR,
    BED,
    BORDER,
    CHEST,
    DOWN,
    EAST,
    EMPTY,
    NO_MENU,
    NORTH,
    SHIELD,
    SOUTH,
    UP,
    WEST,
    EffectInstance,
)

USE_TICKS = 4  # between the clicks of a held button, as in the game
_MOB_DISTANCE = math.ceil(PLAYER_REACH + MAX_WIDTH / 2)  # to the centre of one that is in reach


@record
class CrosshairTarget(Record):
    """A mob, or else a block and its face, or neither."""

    mob: int  # an index into World.entities, or NONE
    state: int  # AIR without a block
    x: int
    y: int
    z: int
    side: int
    distance: float  # as a fraction of BLOCK_REACH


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
            box = shape_box(w, index, x, y, z)
        t = ray_box_hit(eyes, ray, box)
        if t < aim.distance:
            aim.distance = t
            aim.side = _face_at(box, eyes[0] + ray[0] * t, eyes[1] + ray[1] * t, eyes[2] + ray[2] * t)


@kernel
def _raycast_blocks(w: World, eyes: Point, ray: Point, aim: CrosshairTarget) -> None:
    at = first_cell(eyes, ray)
    while at.entry < RAY_END:
        state = state_at(w, at.x, at.y, at.z)
        if state != AIR and state != BORDER and not w.tables.flags[state] & EMPTY:
            aim.state, aim.x, aim.y, aim.z = state, at.x, at.y, at.z
            _hit_block(w, eyes, ray, aim)
            if aim.distance != NO_HIT:
                return
        at = next_cell(at, ray)


@entry_on_demand
def find_crosshair_target(w: World, e: Entity, aim: CrosshairTarget) -> None:
    (dx, dy, dz), eyes = look_direction(e), eye_position(e)
    ray = dx * BLOCK_REACH, dy * BLOCK_REACH, dz * BLOCK_REACH
    aim.mob, aim.distance = NONE, NO_HIT
    _raycast_blocks(w, eyes, ray, aim)
    rows = rows_near(w, row_of(w, e), _MOB_DISTANCE, w.grid.living)
    index = next_row(rows, 0)
    while index < w.header.entity_count:
        other = w.entities[index]
        near = max(abs(other.x - e.x), abs(other.z - e.z)) < PLAYER_REACH + other.width
        if near and can_collide(w, other) and other.id != e.id:
            t = ray_box_hit(eyes, ray, bounding_box(other, other.x, other.y, other.z))
            if t < aim.distance and t * BLOCK_REACH <= PLAYER_REACH:
                aim.mob, aim.distance = index, t
        index = next_row(rows, index + 1)
    if aim.mob != NONE:
        aim.state = AIR
    elif aim.distance == NO_HIT or not can_reach(e, aim.x, aim.y, aim.z):
        aim.state, aim.distance = AIR, NO_HIT


@entry_on_demand
def left_click(w: World, e: Entity, aim: CrosshairTarget) -> None:
    """Attacks a mob or digs. Digging continues for as long as the crosshair stays on the block."""
    job = e.job
    if aim.state != AIR and job.kind == DIGGING and (job.x, job.y, job.z) == (aim.x, aim.y, aim.z):
        return
    end_action(e, REFUSED)
    if aim.state != AIR:
        start_digging(w, e, aim.x, aim.y, aim.z)
    elif aim.mob != NONE:
        yaw, pitch = e.yaw, e.pitch
        attack(w, e, w.entities[aim.mob])
        e.yaw, e.pitch = yaw, pitch


@kernel
def _open(w: World, e: Entity, aim: CrosshairTarget) -> None:
    """There is no menu to move items in, so the player takes all that fits."""
    if block_of(w, aim.state).menu == CHEST and block_of(w, state_at(w, aim.x, aim.y + 1, aim.z)).opaque:
        return
    log_event(w, OPENED, w.tables.states[aim.state].block, e.id, 0)
    index = find_container(w, aim.x, aim.y, aim.z)
    for slot in range(w.containers[index].size if index != NONE else 0):
        insert_stack(w, w.containers[e.inventory], 0, w.containers[index].slots[slot])


@entry_on_demand
def right_click(w: World, e: Entity, aim: CrosshairTarget, effect: EffectInstance, is_held: bool) -> int:
    """Returns the outcome. `effect` is that of the potion or food in the hand.

    With `is_held`, a bow stays drawn and a shield raised until `release_use_button`.
    """
    stack, outcome = held_stack(w, e), REFUSED
    if aim.mob != NONE:
        yaw, pitch = e.yaw, e.pitch
        outcome = use_on_mob(w, e, stack, w.entities[aim.mob])
        e.yaw, e.pitch = yaw, pitch
    elif block_of(w, aim.state).menu != NO_MENU and not e.keys.sneak:
        _open(w, e, aim)
        return DONE
    elif aim.state != AIR:
        outcome = use_on_face(w, e, stack, aim.x, aim.y, aim.z, aim.side)
        if block_of(w, aim.state).kind == BED and not e.keys.sneak:
            return outcome
    inventory = w.containers[e.inventory]
    if outcome != DONE:
        outcome = use_in_air(w, e, inventory.hand, effect)
    if outcome != DONE and w.tables.items[inventory.slots[OFF_HAND].item].use == SHIELD:
        outcome = use_in_air(w, e, OFF_HAND, effect)
    if is_held and is_using_item(e):
        e.job.duration = 0
    return outcome


@entry_on_demand
def is_using_item(e: Entity) -> bool:
    return e.job.kind in (EATING, DRAWING, BLOCKING)


@entry_on_demand
def release_use_button(w: World, e: Entity) -> None:
    """Shoots a drawn bow, lowers a shield or stops eating."""
    if e.job.kind == DRAWING:
        release_bow(w, e)
    elif is_using_item(e):
        end_action(e, REFUSED)


def crosshair_target(level: Level, player: Entity) -> CrosshairTarget:
    find_crosshair_target(level.world, player, aim := CrosshairTarget())
    return aim
