"""Kernels for commands such as /summon, /tp, /damage and /fill. They are compiled on first use."""

from gymcraft.jit.decorators import entry_on_demand
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.farmland import WATER_RANGE
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.blocks.palette import put_state, state_in
from gymcraft.world.blocks.scheduled_ticks import UNSTABLE, schedule_if_unstable
from gymcraft.world.blocks.set_block import (
    connected_state,
    remove_block,
    set_block,
)
from gymcraft.world.blocks.ticking_sections import mark_ticking_in
from gymcraft.world.entities.health import give_effect, hurt, hurt_with_armor
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.inventory.stacks import new_container
from gymcraft.world.physics.movement import update_touching
from gymcraft.world.state.journal import note_blocks
from gymcraft.world.state.records import AGENT_SLOTS, NONE, Area, Entity, World
from gymcraft.world.state.rng import next_float
from gymcraft.world.tables.schema import (
    NEEDS_FLOOR,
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
    """Returns whether the entity now has an inventory."""
    if e.inventory == NONE:
        e.inventory = new_container(w, AGENT_SLOTS)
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


@entry_on_demand
def update_box(w: World, box: Area, joins_within: bool) -> None:
    """Runs block updates in and around a box that was filled: fences connect, fluids flow, sand falls."""
    w.header.block_changes += 1
    note_blocks(w, box.x - 1, box.y - 1, box.z - 1, box.size_x + 2, box.size_y + 2, box.size_z + 2)
    reach = WATER_RANGE  # farmland may have lost its water
    mark_ticking_in(
        w,
        box.x - reach,
        box.y - 1,
        box.z - reach,
        box.size_x + 2 * reach,
        box.size_y + 1,
        box.size_z + 2 * reach,
    )
    for x in range(box.x - 1, box.x + box.size_x + 1):
        for z in range(box.z - 1, box.z + box.size_z + 1):
            is_beside = not (0 <= x - box.x < box.size_x and 0 <= z - box.z < box.size_z)
            for y in range(box.y - 1, box.y + box.size_y + 1):
                index = cell_index(w, x, y, z)
                if index == NONE:
                    continue
                if joins_within or is_beside:
                    put_state(w, index, connected_state(w, state_in(w, index), x, y, z))
                is_on_top = (
                    not is_beside and y == box.y + box.size_y
                )  # as in the game, only there plants drop
                schedule_if_unstable(w, x, y, z, UNSTABLE if is_on_top else UNSTABLE & ~NEEDS_FLOOR)
