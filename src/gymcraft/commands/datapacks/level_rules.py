"""Reads recipe files, and gives a level rules and tables of its own with its packs' tags and recipes."""

from dataclasses import replace
from typing import Any

from gymcraft.commands.datapacks.json_fields import id_of, member, reject_keys, required, short_id, typed
from gymcraft.commands.datapacks.repository import LogFunction, Resources
from gymcraft.commands.datapacks.tags import load_tags
from gymcraft.commands.errors import UnsupportedError
from gymcraft.jit.structs import clear
from gymcraft.rules import Registry, Rules, vanilla
from gymcraft.rules.model import Item, Recipe, RecipeKind, ToolRule
from gymcraft.world.state.level import Level
from gymcraft.world.tables.blocks import LootOffsets, add_blocks, add_loot
from gymcraft.world.tables.items import add_items, add_recipes
from gymcraft.world.tables.mobs import add_mobs
from gymcraft.world.tables.schema import Tables

_COOKING: dict[str, tuple[RecipeKind, int]] = {
    "smelting": ("smelting", 200),
    "blasting": ("blasting", 100),
    "smoking": ("smoking", 100),
}
_UNSUPPORTED = ("campfire_cooking", "smithing_", "crafting_special_", "crafting_decorated_pot")
_CRAFTING = ("shaped", "shapeless")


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


def with_tags(level: Level, files: Resources, log: LogFunction) -> Rules:
    """The game's rules with the level's blocks and the packs' tags.

    The rules hold tools and recipes with their tags expanded, so a tag is recognized by its members.
    """
    game = vanilla()
    blocks = _tagged("block", level.rules.blocks, game.blocks, files, log)
    items = _tagged("item", game.items, game.items, files, log)
    changed = {old: new for name, old in game.items.tags.items() if (new := items.tags[name]) != old}
    recipes = []
    for recipe in game.recipes:
        cells = [changed.get(frozenset(ids), ids) if len(ids) > 1 else ids for ids in recipe.ingredients]
        if sum(map(bool, cells)) == sum(map(bool, recipe.ingredients)):  # an emptied tag fits nothing
            recipes.append(recipe._replace(ingredients=tuple(tuple(sorted(ids)) for ids in cells)))
    return Rules(
        blocks=blocks,
        items=Registry("item", (_with_tool_tags(item, blocks) for item in items), items.tags),
        entities=_tagged("entity_type", game.entities, game.entities, files, log),
        shapes=level.rules.shapes,
        recipes=tuple(recipes),
    )


def apply_rules(level: Level, tagged: Rules, added: dict[str, Recipe], log: LogFunction) -> None:
    """Rebuilds the level's rules and tables from `tagged` and the packs' recipes."""
    tables = Tables.from_buffer_copy(level.tables)
    own = list(tagged.recipes)
    for name, recipe in added.items():
        _remove_overridden(own, name, recipe, tagged, log)
    rules = replace(tagged, recipes=_ordered_recipes(tables, own, added, log))
    if _game_tags(rules) != _game_tags(level.rules):  # this takes a second
        loot: LootOffsets = {(): 0}
        clear(tables.items)
        add_blocks(tables, rules, loot)
        add_items(tables, rules)
        add_mobs(tables, rules, loot)
        add_loot(tables, loot)
    for part in (tables.recipes, tables.ingredients, *(row.cooked for row in tables.items)):
        clear(part)
    tables.recipe_count = 0
    add_recipes(tables, rules)
    level.set_rules(rules, tables)


def _tagged(
    kind: str, records: Registry[Any], game: Registry[Any], files: Resources, log: LogFunction
) -> Any:
    own = {tag: [game[each].name for each in sorted(ids)] for tag, ids in game.tags.items()}
    tags = load_tags(files, kind, records, own, log)
    numbered = {tag: frozenset(records[name].id for name in names) for tag, names in tags.items()}
    return Registry(kind.replace("_", " "), records, {**game.tags, **numbered})


def _with_tool_tags(item: Item, blocks: Registry[Any]) -> Item:
    if not item.tool:
        return item
    material, _, kind = item.name.removeprefix("minecraft:").rpartition("_")
    names = (
        f"mineable/{kind} incorrect_for_{material.replace('golden', 'gold')}_tool sword_efficient leaves wool"
    )
    tags = [f"minecraft:{name}" for name in names.split()]

    def retagged(rule: ToolRule) -> ToolRule:
        tag = next((tag for tag in tags if vanilla().blocks.tags.get(tag) == frozenset(rule.blocks)), None)
        return rule._replace(blocks=tuple(sorted(blocks.tags[tag]))) if tag else rule

    return item._replace(tool=item.tool._replace(rules=tuple(map(retagged, item.tool.rules))))


def _remove_overridden(own: list[Recipe], name: str, recipe: Recipe, rules: Rules, log: LogFunction) -> None:
    """Removes the vanilla recipe that a file overrides. Recipes have no ids here, but most are an item's."""
    if not name.startswith("minecraft:"):
        return
    item = rules.items.get(name)
    same_result = [each for each in own if each.result == (item.id if item else recipe.result)]
    usual = [each for each in same_result if each.kind in (*_CRAFTING, "smelting")]
    if item and len(usual) == 1:
        own.remove(usual[0])
    elif same_result:
        log(f"Adding recipe {name} beside the game's: {UnsupportedError('replacing this one')}", "WARN")


def _ordered_recipes(
    tables: Tables, own: list[Recipe], added: dict[str, Recipe], log: LogFunction
) -> tuple[Recipe, ...]:
    """Those that fit the tables, ordered so that the packs' win: crafting takes the first match, and a
    furnace the last.
    """
    grids, others = list[Recipe](), list[Recipe]()
    crafting = [each for each in own if each.kind in _CRAFTING]
    cells = {(), *(ids for each in crafting for ids in each.ingredients)}
    for name, recipe in added.items():
        if recipe.kind not in _CRAFTING:
            others.append(recipe)
        elif len(crafting) + len(grids) < len(tables.recipes) and len(cells) + 9 <= len(tables.ingredients):
            grids.append(recipe)
            cells.update(recipe.ingredients)
        else:
            log(f"Ignoring recipe {name}: {UnsupportedError('so many recipes or ingredients')}", "WARN")
    return (*grids, *own, *others)


def _game_tags(rules: Rules) -> list[frozenset[int]]:
    game = vanilla()
    pairs: Any = (game.blocks, rules.blocks), (game.items, rules.items), (game.entities, rules.entities)
    return [ours.tags[name] for theirs, ours in pairs for name in theirs.tags]
