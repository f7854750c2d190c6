"""Places a block from an entity's inventory."""

from gymcraft.world.blocks import is_obstructed, joined, set_block
from gymcraft.world.compiling import entry, kernel
from gymcraft.world.entities import can_reach
from gymcraft.world.events import report
from gymcraft.world.grid import block_of, cell_index, flags_at
from gymcraft.world.stacks import fresh, pour, spend
from gymcraft.world.state import (
    DONE,
    MAIN_HAND,
    NO_ITEM,
    NONE,
    OBSTRUCTED,
    OCCUPIED,
    OUT_OF_REACH,
    OUTSIDE_WORLD,
    PLACED,
    Container,
    Entity,
    World,
)
from gymcraft.world.tables import REPLACEABLE


@kernel
def _take_in_hand(w: World, inventory: Container, item: int) -> bool:
    for slot in range(inventory.size if item != 0 else 0):
        if inventory.slots[slot].item == item:
            w.scratch.stack = inventory.slots[slot]
            inventory.slots[slot] = inventory.slots[MAIN_HAND]
            inventory.slots[MAIN_HAND] = w.scratch.stack
            return True
    return False


@entry
def place(w: World, e: Entity, state: int, x: int, y: int, z: int) -> int:
    """The item goes to the main hand first, even if the block then cannot be placed."""
    inventory = w.containers[e.inventory]
    if not _take_in_hand(w, inventory, block_of(w, state).item):
        return NO_ITEM
    if cell_index(w, x, y, z) == NONE:
        return OUTSIDE_WORLD if can_reach(e, x, y, z) else OUT_OF_REACH
    if not flags_at(w, x, y, z) & REPLACEABLE:
        return OCCUPIED
    if is_obstructed(w, joined(w, state, x, y, z), x, y, z):
        return OBSTRUCTED
    if not can_reach(e, x, y, z):
        return OUT_OF_REACH
    spend(inventory.slots[MAIN_HAND], 1)
    if block_of(w, state).leaves != 0:
        pour(fresh(w, block_of(w, state).leaves, 1), inventory.slots[MAIN_HAND], 1)
    set_block(w, x, y, z, state)
    report(w, PLACED, w.tables.states[state].block, e.id, 0)
    return DONE
