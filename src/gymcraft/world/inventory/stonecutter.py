"""Stonecutter recipes for an input item."""

import functools

from gymcraft.rules import Rules
from gymcraft.rules.model import Recipe

MENU_TYPE = "minecraft:stonecutter"


@functools.lru_cache(maxsize=256)
def recipes_for(rules: Rules, item: int) -> list[Recipe]:
    """In the order of the game's buttons, which is by the result's name."""
    cuts = [
        recipe for recipe in rules.recipes if recipe.kind == "stonecutting" and item in recipe.ingredients[0]
    ]
    return sorted(cuts, key=lambda recipe: rules.items[recipe.result].name)
