"""Crafting, in the agent's own grid or at a table."""

import math
from collections import Counter

from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.planning.costs import Resources, costs
from gymcraft.agents.planning.recipe_index import CRAFTING_TABLE, Crafting
from gymcraft.agents.skills.menus import SlotMove, check_inventory, moves_to_slot, open_own_menu, slot_action
from gymcraft.agents.skills.placing import open_station
from gymcraft.rules.ids import short

Missing = Counter[tuple[str, ...]]  # by the items that would do


def craft(body: Body, item: str, count: int = 1) -> Skill[None]:
    """Makes at least `count` more of an item or a `#tag` from the inventory, or says what is missing."""
    if not (
        recipes := [each for member in body.recipes.members(item) for each in body.recipes.craftings(member)]
    ):
        raise SkillError(f"no crafting recipe makes {short(item)}")
    held = (yield from check_inventory(body)).counts

    def times(recipe: Crafting) -> int:
        return math.ceil(count / recipe.amount)

    possible = (each for each in recipes if not _allocate(each, times(each), held)[1])
    if recipe := next(possible, None):
        yield from follow_recipe(body, recipe, times(recipe))
    elif shares := _share_among(recipes, count, held):
        for recipe, repeats in shares:
            yield from follow_recipe(body, recipe, repeats)
    else:
        recipe = _easiest(body, item, recipes)
        yield from follow_recipe(body, recipe, times(recipe))


def _share_among(recipes: list[Crafting], count: int, held: Counter[str]) -> list[tuple[Crafting, int]]:
    """How often to follow each recipe, as for planks from two kinds of log. Empty if that makes too few."""
    left, shares = held.copy(), []
    for recipe in recipes:
        fillings, _ = _allocate(recipe, math.ceil(count / recipe.amount), left)
        if fillings:
            shares.append((recipe, fillings.total()))
            left -= Counter(item for items in fillings.elements() for item in items)
            count -= recipe.amount * fillings.total()
        if count <= 0:
            return shares
    return []


def _easiest(body: Body, item: str, recipes: list[Crafting]) -> Crafting:
    """The recipe whose ingredients take the least effort to get, so that an error names those."""
    resources = Resources(frozenset(body.inventory.counts), may_search=True, unsupported=True)
    sources = costs(body.recipes, item, resources).best_sources(body.recipes.members(item))
    return next((each for each in sources if isinstance(each, Crafting)), recipes[0])


def follow_recipe(body: Body, recipe: Crafting, times: int) -> Skill[None]:
    held = (yield from check_inventory(body)).counts
    fillings, missing = _allocate(recipe, times, held)
    if recipe.width > max(2, body.inventory.grid_width) and not _has_table(body):
        missing[CRAFTING_TABLE,] += 1
    if missing:
        lacks = ", ".join(f"{count} {_any_of(body, choices)}" for choices, count in missing.items())
        raise SkillError(f"cannot craft {short(recipe.item)}: missing {lacks}")
    for items, left in fillings.items():
        # At most a stack in each cell and of the result. Recipes that leave a bucket are crafted singly.
        limit = min(
            max(1, body.recipes.stack_size(recipe.item) // recipe.amount),
            *map(body.recipes.stack_size, items),
        )
        limit = 1 if any(body.rules.items[item].remainder for item in items) else limit
        for start in range(0, left, limit):
            yield from _open_grid(body, recipe.width)
            yield from _fill_and_take(body, recipe, items, min(limit, left - start))


def _allocate(recipe: Crafting, times: int, held: Counter[str]) -> tuple[Counter[tuple[str, ...]], Missing]:
    """How often to fill the grid with which items, and what is missing for that."""
    left = held.copy()
    fillings: Counter[tuple[str, ...]] = Counter()
    missing: Missing = Counter()
    for _ in range(times):
        chosen = {}
        for ingredient in sorted(recipe.grid, key=lambda each: len(each.choices)):  # most constrained first
            if item := next((item for item in ingredient.choices if left[item]), None):
                chosen[ingredient] = item
                left[item] -= 1
            else:
                missing[ingredient.choices] += 1
        if not missing:
            fillings[tuple(map(chosen.__getitem__, recipe.grid))] += 1
    return fillings, missing


def _any_of(body: Body, choices: tuple[str, ...]) -> str:
    if len(choices) == 1:
        return short(choices[0])
    ids = {body.rules.items[each].id for each in choices}
    tag = next((name for name, members in body.rules.items.tags.items() if members == ids), None)
    return f"#{short(tag)}" if tag else f"{short(choices[0])} (or the like)"


def _has_table(body: Body) -> bool:
    return bool(body.memory.find([CRAFTING_TABLE]) or body.inventory.counts[CRAFTING_TABLE])


def _open_grid(body: Body, width: int) -> Skill[None]:
    if body.inventory.grid_width >= max(width, 2) and not body.inventory.grid_in_use:
        return
    if width <= 2:
        yield from body.do(open_own_menu())
        return
    yield from open_station(body, CRAFTING_TABLE)


def _fill_and_take(body: Body, recipe: Crafting, items: tuple[str, ...], times: int) -> Skill[None]:
    inventory = body.inventory
    if inventory.grid_width < recipe.width:
        raise SkillError(f"cannot craft {short(recipe.item)}: the open menu has no grid for it")
    left = {slot.slot_id: slot.item.count for slot in inventory.own}
    moves: list[SlotMove] = []
    for ingredient, item in zip(recipe.grid, items, strict=True):
        moves += moves_to_slot(
            inventory, left, item, times, inventory.grid_slot(ingredient.row, ingredient.column)
        )
    room = body.recipes.stack_size(recipe.item) - recipe.amount * times
    slots = [slot for slot in inventory.storage() if slot.item.item_id == recipe.item and not slot.item.nbt]
    slots = [slot for slot in slots if left[slot.slot_id] <= room]
    if not (slots := slots or [slot for slot in inventory.storage() if not left[slot.slot_id]]):
        raise SkillError(f"cannot craft {short(recipe.item)}: the inventory is full")
    moves.append(SlotMove(inventory.result_slot, slots[0].slot_id, recipe.amount, times))
    failure = yield from body.attempt(slot_action(inventory, moves))
    if body.inventory.grid_in_use:  # a new menu gives back what the old one's grid held
        yield from body.do(open_own_menu())
    if failure:
        raise SkillError(f"cannot craft {short(recipe.item)}: {failure.description}")
