"""Kernels for commands such as /summon, /tp, /damage and /fill. They are compiled on first use."""

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.get_block import cell_index, flags_at
from gymcraft.world.blocks.set_block import (
    FALL_TICKS,
    FIRE_TICKS,
    LAVA_TICKS,
    WATER_TICKS,
    connected_state,
    remove_block,
    schedule_tick,
    set_block,
)
from gymcraft.world.entities.health import give_effect, hurt, hurt_with_armor
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.inventory.stacks import new_container
from gymcraft.world.physics.movement import update_touching
from gymcraft.world.state.records import GRID, MAX_UPDATES, NONE, Area, Entity, World
from gymcraft.world.state.rng import next_float
from gymcraft.world.tables.schema import (
    FALLS,
    FIRE,
    LAVA,
    NEEDS_FLOOR,
    SOLID,
    STEP_X,
    STEP_Y,
    STEP_Z,
    UP,
    WATER,
    EffectInstance,
)


@entry_on_demand
def random_float(w: World) -> float:
    return next_float(w)


@entry_on_demand
def summon(w: World, entity_type: int, x: float, y: float, z: float) -> int:
    """Returns the new entity's index, or NONE if the world is full."""
    return spawn(w, entity_type, x, y, z)


@entry_on_demand
def add_inventory(w: World, e: Entity) -> bool:
    """Returns whether the entity now has an inventory. Reuses containers left by dead mobs."""
    for index in range(w.header.container_count if e.inventory == NONE else 0):
        is_owned = w.containers[index].in_block
        for entity_index in range(w.header.entity_count):
            is_owned |= w.entities[entity_index].id != 0 and w.entities[entity_index].inventory == index
        if not is_owned:
            clear(w.containers[index])
    if e.inventory == NONE:
        e.inventory = new_container(w, GRID)
    return e.inventory != NONE


@entry_on_demand
def teleport(w: World, e: Entity, x: float, y: float, z: float) -> None:
    e.x, e.y, e.z, e.vy, e.fall_distance, e.on_ground = x, y, z, 0.0, 0.0, False
    clear(e.job)
    clear(e.route)
    clear(e.footprint)
    update_touching(w, e)


@entry_on_demand
def damage_entity(w: World, e: Entity, damage: float, attacker: int, through_armor: bool) -> bool:
    """Returns whether it counts as a new hit."""
    return hurt(w, e, damage, attacker) if through_armor else hurt_with_armor(w, e, damage, attacker)


@entry_on_demand
def apply_effect(w: World, e: Entity, effect: EffectInstance) -> None:
    give_effect(w, e, effect, 1.0)


@entry_on_demand
def put_block(w: World, x: int, y: int, z: int, state: int) -> None:
    set_block(w, x, y, z, state)


@entry_on_demand
def break_block(w: World, x: int, y: int, z: int, drops: bool) -> None:
    loot = remove_block(w, x, y, z, 0)
    drop_loot(w, loot if drops else 0, x, y, z)


@kernel
def _tick_delay(w: World, x: int, y: int, z: int, flags: int) -> int:
    """The ticks until a block should flow, fall or burn out; 0 if it is stable."""
    if flags & (FALLS | NEEDS_FLOOR):
        return 0 if flags_at(w, x, y - 1, z) & (SOLID | flags & NEEDS_FLOOR) else FALL_TICKS
    if flags & FIRE:
        return FIRE_TICKS
    can_flow = w.tables.states[w.blocks[cell_index(w, x, y, z)]].fluid_ninths < 8
    for side in range(6):
        beside = flags_at(w, x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side])
        can_flow |= beside & (SOLID | flags & (WATER | LAVA)) == 0 and (
            side != UP or beside & (WATER | LAVA) != 0
        )
    return (LAVA_TICKS if flags & LAVA else WATER_TICKS) * can_flow


@entry_on_demand
def update_box(w: World, box: Area, joins_within: bool) -> None:
    """Runs block updates in and around a box that was filled: fences connect, fluids flow, sand falls."""
    w.header.block_changes += 1
    for x in range(box.x - 1, box.x + box.size_x + 1):
        for z in range(box.z - 1, box.z + box.size_z + 1):
            is_beside = not (0 <= x - box.x < box.size_x and 0 <= z - box.z < box.size_z)
            for y in range(box.y - 1, box.y + box.size_y + 1):
                index = cell_index(w, x, y, z)
                if index == NONE:
                    continue
                if joins_within or is_beside:
                    w.blocks[index] = connected_state(w, w.blocks[index], x, y, z)
                flags = w.tables.flags[w.blocks[index]] & (WATER | LAVA | FALLS | FIRE | NEEDS_FLOOR)
                flags &= ~NEEDS_FLOOR if is_beside or y < box.y + box.size_y else flags  # as in the game
                if flags != 0 and w.header.update_count < MAX_UPDATES:
                    wait = _tick_delay(w, x, y, z, flags)
                    if wait > 0:
                        schedule_tick(w, x, y, z, wait)
