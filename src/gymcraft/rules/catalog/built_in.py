"""The built-in vanilla recipes and tags, used when no game jar is found."""

import functools
from collections import Counter

from gymcraft.rules import vanilla
from gymcraft.rules.catalog.model import SourceContents, TagFile
from gymcraft.rules.catalog.parsing import CatalogRecipe, letter_grid
from gymcraft.rules.catalog.recipes import add_recipe
from gymcraft.rules.catalog.stacks import RecipeStack

VERSION = "1.21.1"

_KINDS = {
    "shaped": "crafting_shaped",
    "shapeless": "crafting_shapeless",
    "campfire": "campfire_cooking",
    "smithing": "smithing_transform",
}
_NAMED = ("shaped", "shapeless", "smelting")


@functools.cache
def built_in() -> SourceContents:
    """vanilla.json has no recipe ids, and its tags are expanded. Both are inferred, as in the sandbox."""
    rules = vanilla()
    items = rules.items
    contents = SourceContents(english={item.name: item.title for item in items if item.id})
    for name, ids in items.tags.items():
        contents.tags.append(TagFile("#" + name, False, [items[each].name for each in sorted(ids)], [], []))
    tags = {items.tags[name]: "#" + name for name in sorted(items.tags, key=len, reverse=True)}
    counts = Counter(each.result for each in rules.recipes if each.kind in _NAMED)

    def stack(ids: tuple[int, ...]) -> RecipeStack:
        tag = tags.get(frozenset(ids)) if len(ids) > 1 else None
        return RecipeStack((tag,) if tag else tuple(items[each].name for each in ids))

    for each in rules.recipes:
        cells = [stack(ids) if ids else None for ids in each.ingredients]
        grid, inputs = "", [cell for cell in cells if cell]
        if each.kind == "shaped":
            grid, inputs = letter_grid(
                [cells[at : at + each.width] for at in range(0, len(cells), each.width)]
            )
        elif each.kind == "smithing":
            roles = ("template", "base", "addition")
            inputs = [cell._replace(role=role) for cell, role in zip(inputs, roles, strict=True)]
        result = items[each.result].name
        facts = [f"{each.ticks} ticks"] if each.ticks else []
        recipe = CatalogRecipe(
            _KINDS.get(each.kind, each.kind), inputs, [RecipeStack((result,), each.amount)], [], grid, facts
        )
        add_recipe(contents, result if each.kind in _NAMED and counts[each.result] == 1 else "", recipe)
    return contents
