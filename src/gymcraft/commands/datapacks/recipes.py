"""Reads a recipe file."""

from typing import Any

from gymcraft.commands.datapacks.json_fields import id_of, member, reject_keys, required, short_id, typed
from gymcraft.commands.errors import UnsupportedError
from gymcraft.rules import Registry
from gymcraft.rules.model import Item, Recipe, RecipeKind

_COOKING: dict[str, tuple[RecipeKind, int]] = {
    "smelting": ("smelting", 200),
    "blasting": ("blasting", 100),
    "smoking": ("smoking", 100),
}
_UNSUPPORTED = ("campfire_cooking", "smithing_", "crafting_special_", "crafting_decorated_pot")


def read_recipe(items: Registry[Item], data: Any) -> Recipe:
    kind = short_id(required(data, "type"))
    if kind.startswith(_UNSUPPORTED):
        raise UnsupportedError(f"recipes of the type {kind}")
    if kind not in (*_COOKING, "crafting_shaped", "crafting_shapeless", "stonecutting"):
        raise ValueError(f"Unknown recipe type: {kind}")
    result = items[_item(items, required(required(data, "result"), "id"))]
    reject_keys(data["result"], "components", "the result of a recipe")
    if not 1 <= (count := typed(data["result"].get("count", 1), int)) <= result.stack_size:
        raise ValueError(f"Item stack with stack size of {count} was not within 1 and {result.stack_size}")
    if kind == "crafting_shaped":
        cells, width = _pattern(items, data)
        return Recipe("shaped", cells, result.id, count, width)
    if kind == "crafting_shapeless":
        cells = tuple(_ingredient(items, each) for each in typed(required(data, "ingredients"), list))
        if not 1 <= len(cells) <= 9:
            raise ValueError(f"{'Too many' if cells else 'No'} ingredients for shapeless recipe")
        return Recipe("shapeless", cells, result.id, count)
    cells = (_ingredient(items, required(data, "ingredient")),)
    if kind == "stonecutting":
        return Recipe("stonecutting", cells, result.id, count)
    if count != 1:
        raise UnsupportedError("cooking that gives more than one item")
    furnace, ticks = _COOKING[kind]
    if data.get("cookingtime", ticks) != ticks:
        raise UnsupportedError(f"a cookingtime other than {ticks} for {kind}")
    return Recipe(furnace, cells, result.id, 1, ticks=ticks)


def _item(items: Registry[Item], name: Any) -> int:
    if not (item := member(items, name)):
        raise ValueError("Item must not be minecraft:air")
    return item


def _ingredient(items: Registry[Item], value: Any) -> tuple[int, ...]:
    ids: set[int] = set()
    for choice in value if isinstance(value, list) else [value]:
        if "tag" in typed(choice, dict):
            ids |= items.tags.get(id_of(choice["tag"]), frozenset())
        else:
            ids.add(_item(items, required(choice, "item")))
    if not ids - {0}:
        raise ValueError("Item array cannot be empty, at least one item must be defined")
    return tuple(sorted(ids - {0}))


def _pattern(items: Registry[Item], data: Any) -> tuple[tuple[tuple[int, ...], ...], int]:
    """The cells without empty outer rows and columns, and their width."""
    rows = [typed(row, str) for row in typed(required(data, "pattern"), list)]
    if len(rows) > 3 or any(len(row) > 3 for row in rows):
        raise ValueError(f"Invalid pattern: too many {'rows' if len(rows) > 3 else 'columns'}, 3 is maximum")
    if len(set(map(len, rows))) > 1:
        raise ValueError("Invalid pattern: each row must be the same width")
    key = {symbol: _ingredient(items, each) for symbol, each in typed(required(data, "key"), dict).items()}
    filled = {(x, y): symbol for y, row in enumerate(rows) for x, symbol in enumerate(row) if symbol != " "}
    if not filled:
        raise ValueError("Invalid pattern: empty pattern not allowed")
    if unknown := sorted(set(filled.values()) - key.keys()):
        raise ValueError(f"Pattern references symbol '{unknown[0]}' but it's not defined in the key")
    if unused := sorted(key.keys() - set(filled.values())):
        raise ValueError(f"Key defines symbols that aren't used in pattern: [{', '.join(unused)}]")
    xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*filled, strict=True))
    return tuple(key[filled[x, y]] if (x, y) in filled else () for y in ys for x in xs), len(xs)
