"""Placing a block from an entity's inventory, and building an iron golem."""

from gymcraft.jit.decorators import entry, kernel
from gymcraft.world.blocks.containers import container_at
from gymcraft.world.blocks.farmland import has_soil
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at
from gymcraft.world.blocks.light import MAX_LIGHT, has_light
from gymcraft.world.blocks.set_block import connected_state, is_obstructed, set_block
from gymcraft.world.entities.item_entities import exchange_item
from gymcraft.world.entities.lifecycle import can_reach, spawn
from gymcraft.world.inventory.stacks import has_free_container, is_armor_slot, swap_with_hand
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import (
    DONE,
    NO_ITEM,
    NONE,
    OBSTRUCTED,
    OCCUPIED,
    OUT_OF_REACH,
    OUTSIDE_WORLD,
    PLACED,
    TOO_DARK,
    WORLD_FULL,
    WRONG_SOIL,
    Container,
    Entity,
    Stack,
    World,
)
from gymcraft.world.tables.schema import AIR, CROP, REPLACEABLE, STEP_X, STEP_Y, STEP_Z, UP

PLANTING_LIGHT = 8


@kernel
def _take_in_hand(w: World, inventory: Container, item: int) -> bool:
    for slot in range(inventory.size if item != 0 else 0):
        can_swap = inventory.slots[inventory.hand].item == 0 or not is_armor_slot(inventory, slot)
        if inventory.slots[slot].item == item and can_swap:
            swap_with_hand(w, inventory, slot)
            return True
    return False


@kernel
def _check_placement(w: World, state: int, x: int, y: int, z: int) -> int:
    if cell_index(w, x, y, z) == NONE:
        return OUTSIDE_WORLD
    if not flags_at(w, x, y, z) & REPLACEABLE:
        return OCCUPIED
    if not has_soil(w, state, x, y, z):
        return WRONG_SOIL
    if block_of(w, state).kind == CROP and not has_light(w, x, y, z, PLANTING_LIGHT, MAX_LIGHT):
        return TOO_DARK
    return OBSTRUCTED if is_obstructed(w, connected_state(w, state, x, y, z), x, y, z) else DONE


@kernel
def _try_spawn_golem(w: World, x: int, y: int, z: int) -> None:
    """Spawns an iron golem if this pumpkin tops a T of iron blocks with air in its corners."""
    iron = w.tables.ids.iron_block
    for dx in range(2):
        dz, matches = 1 - dx, True
        for cell in range(1, 9):  # three rows of three from the pumpkin down: middle, one side, the other
            down, side = cell // 3, (cell + 1) % 3 - 1
            wanted = iron if down == 1 or side == 0 else AIR
            matches &= state_at(w, x + side * dx, y - down, z + side * dz) == wanted
        if matches and spawn(w, w.tables.ids.iron_golem, x + 0.5, y - 1.95, z + 0.5) != NONE:
            for cell in range(9):
                side = cell % 3 - 1
                set_block(w, x + side * dx, y - cell // 3, z + side * dz, AIR)
            return


@kernel
def place_from_stack(w: World, e: Entity, stack: Stack, state: int, x: int, y: int, z: int) -> int:
    """Places one block of a stack, and the second half of a door, bed or tall plant."""
    outcome, row = _check_placement(w, state, x, y, z), w.tables.states[state]
    side = row.other_half if row.partner != 0 else UP
    ox, oy, oz = x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side]
    if outcome == DONE and row.partner != 0:
        outcome = _check_placement(w, row.partner, ox, oy, oz)
    if outcome != DONE:
        return outcome
    components = stack.components if block_of(w, state).keeps_items else 0
    if components != 0 and not has_free_container(w):
        return WORLD_FULL
    exchange_item(w, e, stack, block_of(w, state).leaves)
    set_block(w, x, y, z, row.persistent if row.persistent != 0 else state)
    if components != 0:  # a shulker box, which storage/shulker_boxes.py unpacks
        container = w.containers[container_at(w, x, y, z)]
        container.data, container.packed, w.header.shulker_boxes_changed = components, True, True
    if row.partner != 0:
        set_block(w, ox, oy, oz, row.partner)
    log_event(w, PLACED, row.block, e.id, cell_index(w, x, y, z))
    if row.block == w.tables.ids.carved_pumpkin or row.block == w.tables.ids.jack_o_lantern:
        _try_spawn_golem(w, x, y, z)
    return DONE


@entry
def place_block(w: World, e: Entity, state: int, x: int, y: int, z: int) -> int:
    """The item goes to the main hand first, even if the block then cannot be placed."""
    inventory = w.containers[e.inventory]
    if not _take_in_hand(w, inventory, block_of(w, state).item):
        return NO_ITEM
    if not can_reach(e, x, y, z):
        outcome = _check_placement(w, state, x, y, z)
        return OUT_OF_REACH if outcome == DONE or outcome == OUTSIDE_WORLD else outcome  # noqa: SIM109
    return place_from_stack(w, e, inventory.slots[inventory.hand], state, x, y, z)
