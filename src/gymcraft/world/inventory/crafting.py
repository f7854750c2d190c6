"""Crafting: matches a crafting grid against the shaped and shapeless recipes, and crafts the result."""

from gymcraft.jit.decorators import entry, kernel
from gymcraft.world.entities.item_entities import exchange_item, give_or_drop
from gymcraft.world.entities.lifecycle import is_full
from gymcraft.world.inventory.stacks import check_slot, room_in, transfer_items
from gymcraft.world.state.records import DONE, GRID, NO_SPACE, NONE, WORLD_FULL, Container, Entity, World
from gymcraft.world.tables.schema import RecipeRow


@kernel
def ingredient_accepts(w: World, ingredient: int, item: int) -> bool:
    return w.tables.ingredients[ingredient].bits[item >> 3] >> (item & 7) & 1 != 0


@kernel
def _matches_shaped(w: World, recipe: RecipeRow, inventory: Container, corner: int) -> bool:
    straight = mirrored = True
    for row in range(recipe.height):
        for column in range(recipe.width):
            item = inventory.slots[corner + 3 * row + column].item
            straight &= ingredient_accepts(w, recipe.ingredients[row * recipe.width + column], item)
            mirrored &= ingredient_accepts(w, recipe.ingredients[(row + 1) * recipe.width - 1 - column], item)
        if not (straight or mirrored):
            return False
    return True


@kernel
def _matches_shapeless(w: World, recipe: RecipeRow, inventory: Container) -> bool:
    """Assigns each item to a different ingredient. Ingredients may overlap, so it tracks all subsets."""
    matched, sets = w.scratch.matched, 1 << recipe.filled  # by bit mask: the subsets matched so far
    for used in range(sets):
        matched[used] = used == 0
    for slot in range(GRID, GRID + 9):
        item = inventory.slots[slot].item
        for used in range(sets - 1 if item != 0 else -1, -1, -1):
            if matched[used]:
                matched[used] = False
                for index in range(recipe.filled):
                    if not used >> index & 1 and ingredient_accepts(w, recipe.ingredients[index], item):
                        matched[used | 1 << index] = True
    return matched[sets - 1]


@entry
def find_recipe(w: World, inventory: Container) -> int:
    """The row of the recipe that the grid matches, or NONE."""
    filled, top, left, bottom, right = 0, 3, 3, 0, 0
    for cell in range(9):
        if inventory.slots[GRID + cell].item != 0:
            filled += 1
            top, bottom = min(top, cell // 3), max(bottom, cell // 3 + 1)
            left, right = min(left, cell % 3), max(right, cell % 3 + 1)
    for index in range(w.tables.recipe_count if filled else 0):
        recipe = w.tables.recipes[index]
        if recipe.filled != filled:
            continue
        if recipe.width == 0:
            if _matches_shapeless(w, recipe, inventory):
                return index
        elif recipe.width == right - left and recipe.height == bottom - top:  # noqa: SIM102
            if _matches_shaped(w, recipe, inventory, GRID + 3 * top + left):
                return index
    return NONE


@kernel
def _consume_grid(w: World, e: Entity) -> None:
    for slot in range(GRID, GRID + 9):
        stack = w.containers[e.inventory].slots[slot]
        exchange_item(w, e, stack, w.tables.items[stack.item].remainder)


@entry
def craft(
    w: World, e: Entity, item: int, amount: int, target: Container, slot: int, count: int
) -> tuple[int, int]:
    """Turns one of each item in the grid into a result, of which up to `count` go into a slot.

    The rest go to the inventory. Returns the outcome and how many went into the slot.
    """
    result = w.scratch.result
    result.item, result.count = item, amount
    outcome = check_slot(w, target, slot, result)
    if outcome != DONE or is_full(w):  # the surplus may have to be dropped
        return WORLD_FULL if outcome == DONE else outcome, 0
    count = min(count, result.count, room_in(w, target, slot, result))
    if count == 0:
        return NO_SPACE, 0
    if slot < GRID:  # before a remainder can take its place
        transfer_items(result, target.slots[slot], count)
    _consume_grid(w, e)
    if slot >= GRID:
        transfer_items(result, target.slots[slot], min(count, room_in(w, target, slot, result)))
    give_or_drop(w, e, result)
    return DONE, count
