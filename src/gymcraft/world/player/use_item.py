"""Using an item (right click) on a block, on a mob or in the air: doors, beds, tools, seeds, food, armour."""

import math

from gymcraft.jit.decorators import kernel, rare_entry
from gymcraft.world.blocks.bone_meal import fertilize
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at
from gymcraft.world.blocks.placing import place_from_stack
from gymcraft.world.blocks.set_block import is_obstructed, set_block
from gymcraft.world.entities.breeding import feed
from gymcraft.world.entities.combat import PLAYER_REACH, distance_from_eyes
from gymcraft.world.entities.health import heal
from gymcraft.world.entities.item_entities import drop_at_block, exchange_item
from gymcraft.world.entities.lifecycle import BLOCK_REACH, begin_action, is_full, look_at, look_direction
from gymcraft.world.entities.projectiles import shoot
from gymcraft.world.entities.shields import BLOCK_TICKS
from gymcraft.world.inventory.stacks import damage_item, shrink_stack, temp_stack
from gymcraft.world.physics.explosions import TNT_FUSE, prime_tnt
from gymcraft.world.physics.raycast import can_see, eye_position, has_line_of_sight
from gymcraft.world.player.bow import DRAW_TICKS, has_arrow
from gymcraft.world.player.sleeping import lie_down
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import (
    BLOCKING,
    DONE,
    DRAWING,
    EATING,
    NO_ARROW,
    NONE,
    NOT_READY,
    OBSTRUCTED,
    OUT_OF_REACH,
    REFUSED,
    SHEARED,
    TOO_DARK,
    TOO_YOUNG,
    WORLD_FULL,
    WRONG_SOIL,
    Entity,
    Stack,
    World,
)
from gymcraft.world.state.rng import next_float
from gymcraft.world.tables.schema import (
    AIR,
    BED,
    BOW,
    DOWN,
    EAT,
    EQUIP,
    FERTILIZE,
    IGNITE,
    NO_DIRECTION,
    PLACE,
    POUR,
    REPLACEABLE,
    SCOOP,
    SHIELD,
    SOLID,
    STEP_X,
    STEP_Y,
    STEP_Z,
    THROW,
    TILL,
    UP,
    EffectInstance,
)

INGOT_HEALING = 25.0


@kernel
def _lacks_room(w: World, stack: Stack) -> bool:
    """Whether the world is full, and using this item may make an entity."""
    item = w.tables.items[stack.item]
    spawns = item.use == THROW or item.use == IGNITE or stack.item == w.tables.ids.shears
    return is_full(w) and (spawns or (stack.count > 1 and (item.use == SCOOP or item.leftover != 0)))


@kernel
def _look_at_face(w: World, e: Entity, x: int, y: int, z: int) -> tuple[int, int]:
    """Turns to the face of a cell that is most squarely in view. Returns the outcome and that face."""
    ex, ey, ez = eye_position(e)
    outcome, found, best = OUT_OF_REACH, NO_DIRECTION, -math.inf
    for side in range(6):
        sx, sy, sz = STEP_X[side], STEP_Y[side], STEP_Z[side]
        face = x + 0.5 + 0.501 * sx, y + 0.5 + 0.501 * sy, z + 0.5 + 0.501 * sz
        dx, dy, dz = ex - face[0], ey - face[1], ez - face[2]
        facing = dx * sx + dy * sy + dz * sz
        if dx * dx + dy * dy + dz * dz <= BLOCK_REACH * BLOCK_REACH and facing > best:
            outcome = DONE if found != NO_DIRECTION else OBSTRUCTED
            if has_line_of_sight(w, (ex, ey, ez), face):
                outcome, found, best = DONE, side, facing
                look_at(e, face[0], face[1], face[2])
    return outcome, found


@kernel
def _toggle_door(w: World, x: int, y: int, z: int) -> bool:
    """Opens or closes a door, trapdoor or gate, unless an entity is in the way."""
    row = w.tables.states[state_at(w, x, y, z)]
    other_y = y + (STEP_Y[row.other_half] if row.other_half != NO_DIRECTION else 0)
    other = w.tables.states[state_at(w, x, other_y, z)]
    if other.block != row.block:
        other, other_y = row, y
    if is_obstructed(w, row.toggled, x, y, z) or is_obstructed(w, other.toggled, x, other_y, z):
        return False
    set_block(w, x, y, z, row.toggled)
    set_block(w, x, other_y, z, other.toggled)
    return True


@kernel
def _use_in_cell(w: World, e: Entity, stack: Stack, x: int, y: int, z: int) -> bool:
    ids, item, state = w.tables.ids, w.tables.items[stack.item], state_at(w, x, y, z)
    if cell_index(w, x, y, z) == NONE:
        return False
    if item.use == SCOOP and (state == w.tables.water or state == ids.lava):
        set_block(w, x, y, z, AIR)
        exchange_item(w, e, stack, ids.lava_bucket if state == ids.lava else ids.water_bucket)
    elif item.use == POUR and w.tables.flags[state] & REPLACEABLE:
        set_block(w, x, y, z, item.makes[0])
        exchange_item(w, e, stack, ids.bucket)
    elif item.use == IGNITE and state == ids.tnt:
        prime_tnt(w, x, y, z, TNT_FUSE)
        damage_item(w, stack, 1)
    elif item.use == IGNITE and state == AIR and flags_at(w, x, y - 1, z) & SOLID:
        set_block(w, x, y, z, ids.fire)
        damage_item(w, stack, 1)
    else:
        return False
    return True


@kernel
def _place(w: World, e: Entity, stack: Stack, x: int, y: int, z: int, side: int) -> int:
    """In the cell itself, else in front of its face. Seeds and saplings go on top, whatever the face."""
    state = w.tables.items[stack.item].makes[math.floor(e.yaw / 90 + 0.5) & 3]
    side = UP if block_of(w, state).needs_soil else side
    outcome = place_from_stack(w, e, stack, state, x, y, z)
    if outcome != DONE and outcome != TOO_DARK:
        outcome = place_from_stack(w, e, stack, state, x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side])
    return outcome if outcome in (DONE, WRONG_SOIL, TOO_DARK) else REFUSED


@kernel
def _till(w: World, hoe: Stack, x: int, y: int, z: int, side: int) -> int:
    tilled = block_of(w, state_at(w, x, y, z)).tilled
    if tilled == 0 or side == DOWN or state_at(w, x, y + 1, z) != AIR:
        return REFUSED
    set_block(w, x, y, z, tilled)
    damage_item(w, hoe, 1)
    return DONE


@kernel
def use_on_face(w: World, e: Entity, stack: Stack, x: int, y: int, z: int, side: int) -> int:
    block, item = block_of(w, state_at(w, x, y, z)), w.tables.items[stack.item]
    if block.opens:
        return DONE if _toggle_door(w, x, y, z) else REFUSED
    if block.kind == BED and not e.keys.sneak:
        return lie_down(w, e, x, y, z)
    if _lacks_room(w, stack):
        return WORLD_FULL
    if item.use == PLACE or (item.use == EAT and item.makes[0] != 0):
        return _place(w, e, stack, x, y, z, side)
    if item.use == TILL:
        return _till(w, stack, x, y, z, side)
    if item.use == FERTILIZE and fertilize(w, x, y, z):
        shrink_stack(stack, 1)
        return DONE
    for out in range(2):  # in the cell itself, else in front of its face
        if _use_in_cell(w, e, stack, x + out * STEP_X[side], y + out * STEP_Y[side], z + out * STEP_Z[side]):
            return DONE
    return REFUSED


@rare_entry
def use_on_block(w: World, e: Entity, stack: Stack, x: int, y: int, z: int) -> int:
    outcome, side = _look_at_face(w, e, x, y, z)
    return use_on_face(w, e, stack, x, y, z, side) if outcome == DONE else outcome


@rare_entry
def use_on_mob(w: World, e: Entity, stack: Stack, mob: Entity) -> int:
    ids = w.tables.ids
    if distance_from_eyes(e, mob) > PLAYER_REACH:
        return OUT_OF_REACH
    if not can_see(w, e, mob):
        return OBSTRUCTED
    if _lacks_room(w, stack):
        return WORLD_FULL
    look_at(e, mob.x, mob.y + mob.height / 2, mob.z)
    is_hurt = mob.health < w.tables.entities[mob.type].max_health
    if (mob.type, stack.item) == (ids.iron_golem, ids.iron_ingot) and is_hurt:
        heal(w, mob, INGOT_HEALING)
        shrink_stack(stack, 1)
    elif w.tables.items[stack.item].tempts & w.tables.entities[mob.type].appetite and not mob.player:
        if not feed(w, mob, e):
            return NOT_READY
        shrink_stack(stack, 1)
    elif mob.mind.is_baby and (stack.item == ids.bucket or stack.item == ids.shears):
        return TOO_YOUNG
    elif (mob.type, stack.item) == (ids.cow, ids.bucket):
        exchange_item(w, e, stack, ids.milk_bucket)
    elif (mob.type, stack.item) == (ids.sheep, ids.shears) and not mob.mind.sheared:
        mob.mind.sheared = True
        wool = temp_stack(w, ids.white_wool, 1 + int(next_float(w) * 3))
        drop_at_block(w, wool, math.floor(mob.x), math.floor(mob.y + 0.5), math.floor(mob.z))
        damage_item(w, stack, 1)
        log_event(w, SHEARED, mob.type, e.id, mob.id)
    else:
        return REFUSED
    return DONE


@kernel
def _use_bucket(w: World, e: Entity, stack: Stack) -> bool:
    """Along the look direction, fills at the first source or empties before the first solid block."""
    (x, y, z), (dx, dy, dz) = eye_position(e), look_direction(e)
    scoops = w.tables.items[stack.item].use == SCOOP
    for _ in range(int(BLOCK_REACH * 20)):
        ahead = flags_at(w, math.floor(x + dx / 20), math.floor(y + dy / 20), math.floor(z + dz / 20))
        at_wall = ahead & SOLID != 0
        if (scoops or at_wall) and _use_in_cell(w, e, stack, math.floor(x), math.floor(y), math.floor(z)):
            return True
        if at_wall:
            break
        x, y, z = x + dx / 20, y + dy / 20, z + dz / 20
    return False


@kernel
def _equip(w: World, e: Entity, slot: int) -> int:
    """Swaps a piece of armour with the one that is worn."""
    slots = w.containers[e.inventory].slots
    worn_in = w.tables.items[slots[slot].item].worn_in
    if slot == worn_in:
        return REFUSED
    w.scratch.stack = slots[slot]
    slots[slot] = slots[worn_in]
    slots[worn_in] = w.scratch.stack
    return DONE


@kernel
def _start_using(w: World, e: Entity, kind: int, slot: int, duration: int) -> int:
    begin_action(e, kind, 0.0, 0.0, 0.0)
    e.job.slot, e.job.target, e.job.duration = slot, w.containers[e.inventory].slots[slot].item, duration
    return DONE


@rare_entry
def use_in_air(w: World, e: Entity, slot: int, effect: EffectInstance) -> int:
    """Eats, throws, wears, draws, raises or pours an item. `effect` is that of the potion or food.

    A bow shoots once it is drawn, and a shield is lowered after two seconds: see `LongAction.duration`.
    """
    stack = w.containers[e.inventory].slots[slot]
    item = w.tables.items[stack.item]
    if _lacks_room(w, stack):
        return WORLD_FULL
    if item.use == EAT and (item.always_edible or e.hunger > 0 or not w.header.settings.hunger):
        e.dose = effect
        return _start_using(w, e, EATING, slot, 0)
    if item.use == BOW:
        return _start_using(w, e, DRAWING, slot, DRAW_TICKS) if has_arrow(w, e) else NO_ARROW
    if item.use == SHIELD:
        return _start_using(w, e, BLOCKING, slot, BLOCK_TICKS)
    if item.use == EQUIP:
        return _equip(w, e, slot)
    if item.use == THROW:
        dx, dy, dz = look_direction(e)
        lobbed = item.makes[0] == w.tables.ids.potion
        index = shoot(w, e, item.makes[0], (dx, dy + 0.34 * lobbed, dz), 0.5 if lobbed else 1.5, 1.0)
        if index != NONE:
            w.entities[index].dose = effect
            shrink_stack(stack, 1)
            return DONE
    return DONE if (item.use == SCOOP or item.use == POUR) and _use_bucket(w, e, stack) else REFUSED


@rare_entry
def use_facing(w: World, e: Entity, slot: int, mob: Entity) -> int:
    """Raises a shield against a mob, or draws a bow that follows it. The mob may be out of reach."""
    item = w.tables.items[w.containers[e.inventory].slots[slot].item]
    if item.use == BOW and not can_see(w, e, mob):
        return OBSTRUCTED
    look_at(e, mob.x, mob.y + mob.eye_height, mob.z)
    outcome = use_in_air(w, e, slot, item.effect)
    if outcome == DONE:
        e.job.victim = mob.id
    return outcome
