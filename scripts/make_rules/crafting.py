"""Crafting recipes from minecraft-data, which lists each once for every kind of plank or not at all.

Its variants of one shape are merged again, and the choices that it lost are put back by rule.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from gymcraft.rules.model import Recipe

from .names import Names
from .source import Row, Source

# For these results, an ingredient in the family stands for all of it.
FAMILIES = {
    "*campfire fire_charge": "#coals",
    "soul_campfire soul_torch": "#soul_fire_base_blocks",
}
DYED = ("wool", "carpet", "bed")  # any other colour can be dyed


def make_all(data: Source, items: Names) -> Iterator[Recipe]:
    names = list(items.ids)
    for result in sorted(map(int, data.recipes)):
        variants = map(_recipe, data.recipes[str(result)])
        # Enlarging a map is code in the game, and keeps the map; the row for it would blank the map.
        for recipe in _merged(
            each for each in variants if (items.ids["filled_map"],) not in each.ingredients
        ):
            yield _widened(recipe, names[result], items)


def _recipe(row: Row) -> Recipe:
    result, amount = row["result"]["id"], row["result"]["count"]
    if "ingredients" in row:
        return Recipe("shapeless", tuple((item,) for item in row["ingredients"]), result, amount)
    cells = tuple((item,) if item else () for line in row["inShape"] for item in line)
    return Recipe("shaped", cells, result, amount, width=len(row["inShape"][0]))


def _merged(variants: Iterable[Recipe]) -> Iterator[Recipe]:
    by_outline = defaultdict(list)
    for recipe in variants:
        if recipe.kind == "shapeless":
            yield recipe
        else:
            by_outline[recipe.amount, recipe.width, tuple(map(bool, recipe.ingredients))].append(recipe)
    for alike in by_outline.values():
        cells = zip(*(recipe.ingredients for recipe in alike), strict=True)
        yield alike[0]._replace(ingredients=tuple(tuple(sorted(set().union(*cell))) for cell in cells))


def _widened(recipe: Recipe, result: str, items: Names) -> Recipe:
    cells = recipe.ingredients
    for family in map(items.pick_ids, _families(result, recipe, items)):
        cells = tuple(family if set(cell) & set(family) else cell for cell in cells)
    return recipe._replace(ingredients=cells)


def _families(result: str, recipe: Recipe, items: Names) -> Iterator[str]:
    yield from (family for results, family in FAMILIES.items() if result in items.pick(results))
    material, _, kind = result.rpartition("_")
    if kind == "planks":
        yield f"{{,stripped_}}{material}_{{log,wood,stem,hyphae,block}}"
    if kind in DYED and recipe.kind == "shapeless":
        yield f"$color_{kind} -{result}"
