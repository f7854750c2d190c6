"""Crafting and smelting straight from the inventory, at a table or furnace in reach, like the recipe book."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.containers import container_at, find_container
from gymcraft.world.blocks.furnaces import COOK_TICKS
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.entities.item_entities import exchange_item, give_or_drop
from gymcraft.world.entities.lifecycle import BLOCK_REACH, can_reach
from gymcraft.world.inventory.crafting import ingredient_accepts
from gymcraft.world.inventory.stacks import room_in, temp_stack, transfer_items
from gymcraft.world.state.records import FUEL, INPUT, NONE, Container, Entity, World
from gymcraft.world.tables.schema import FURNACE, STORAGE, RecipeRow


@kernel
def needs_table(recipe: RecipeRow) -> bool:
    return recipe.filled > 4 or recipe.width > 2 or recipe.height > 2


@kernel
def has_ingredients(w: World, inventory: Container, recipe: RecipeRow) -> bool:
    """If true, `scratch.allotted` holds how many items to take from each slot."""
    allotted = w.scratch.allotted
    clear(allotted)
    for cell in range(9):
        ingredient, slot = recipe.ingredients[cell], 0
        while ingredient != 0:
            if slot == inventory.size:
                return False
            stack = inventory.slots[slot]
            if stack.count > allotted[slot] and ingredient_accepts(w, ingredient, stack.item):
                allotted[slot] += 1
                break
            slot += 1
    return True


@kernel
def craft_allotted(w: World, e: Entity, recipe: RecipeRow) -> None:
    """Call it only after `has_ingredients` returned true."""
    inventory = w.containers[e.inventory]
    for slot in range(inventory.size):
        for _ in range(w.scratch.allotted[slot]):
            exchange_item(w, e, inventory.slots[slot], w.tables.items[inventory.slots[slot].item].remainder)
    give_or_drop(w, e, temp_stack(w, recipe.result, recipe.count))


@kernel
def _reach_range(middle: float) -> tuple[int, int]:
    """The cells along one axis that may be in reach."""
    return math.ceil(middle - BLOCK_REACH - 0.5), math.floor(middle + BLOCK_REACH - 0.5) + 1


@kernel
def has_table(w: World, e: Entity) -> bool:
    for x in range(*_reach_range(e.x)):
        for z in range(*_reach_range(e.z)):
            for y in range(*_reach_range(e.y + e.eye_height)):
                if state_at(w, x, y, z) == w.tables.ids.crafting_table and can_reach(e, x, y, z):
                    return True
    return False


@kernel
def _fuel_for(w: World, inventory: Container, raw_slot: int, furnace: Container) -> tuple[int, int]:
    """The slot and the amount of fuel that one more item needs. The slot is NONE if there is too little."""
    speed, fuel = 1 if furnace.kind == FURNACE else 2, furnace.slots[FUEL]
    needed = (furnace.slots[INPUT].count + 1) * COOK_TICKS - fuel.count * w.tables.items[fuel.item].fuel_ticks
    needed -= (furnace.cook_ticks + max(0, furnace.burn_ticks - 1)) * speed
    found, amount, best = raw_slot if needed <= 0 else NONE, 0, 0
    for slot in range(inventory.size if needed > 0 else 0):
        stack = inventory.slots[slot]
        item = w.tables.items[stack.item]
        if item.fuel_rank > best:
            count = math.ceil(needed / item.fuel_ticks)
            if count <= min(stack.count - (slot == raw_slot), room_in(w, furnace, FUEL, stack)):
                found, amount, best = slot, count, item.fuel_rank
    return found, amount


@kernel
def _load_furnace(w: World, e: Entity, raw_slot: int, x: int, y: int, z: int, commit: bool) -> bool:
    inventory, index = w.containers[e.inventory], find_container(w, x, y, z)
    raw, kind = inventory.slots[raw_slot], block_of(w, state_at(w, x, y, z)).container
    furnace = w.scratch.unopened if index == NONE else w.containers[index]
    furnace.in_block, furnace.kind = True, kind
    fuel_slot, amount = _fuel_for(w, inventory, raw_slot, furnace)
    if (
        fuel_slot == NONE
        or w.tables.items[raw.item].cooked[kind] == 0
        or room_in(w, furnace, INPUT, raw) == 0
    ):
        return False
    index = container_at(w, x, y, z) if commit else NONE
    if index != NONE:
        transfer_items(inventory.slots[fuel_slot], w.containers[index].slots[FUEL], amount)
        transfer_items(raw, w.containers[index].slots[INPUT], 1)
    return True


@kernel
def smelt(w: World, e: Entity, raw_slot: int, commit: bool) -> bool:
    """Puts one item, with enough fuel for it, into a furnace in reach. Returns whether that can be done."""
    for x in range(*_reach_range(e.x)):
        for z in range(*_reach_range(e.z)):
            for y in range(*_reach_range(e.y + e.eye_height)):
                is_furnace = block_of(w, state_at(w, x, y, z)).container != STORAGE
                if is_furnace and can_reach(e, x, y, z) and _load_furnace(w, e, raw_slot, x, y, z, commit):
                    return True
    return False
