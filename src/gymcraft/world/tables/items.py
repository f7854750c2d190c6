"""Builds the item, tool and recipe tables."""

from gymcraft.jit.structs import as_array
from gymcraft.rules import Rules
from gymcraft.rules.model import Block, Item
from gymcraft.world.state.records import SLOT_NAMES
from gymcraft.world.tables import rows as t
from gymcraft.world.tables.mobs import TEMPTED
from gymcraft.world.tables.potions import FOOD_EFFECTS

_DRINKS = {"potion": "glass_bottle", "milk_bucket": "bucket"}
_THROWN = {"splash_potion": "potion", "lingering_potion": "potion"}
_THROWN |= {name: name for name in ("snowball", "egg", "ender_pearl", "experience_bottle")}
_HELD = {"bow", "crossbow", "shield", "trident", "spyglass", "goat_horn", "brush"}
_FURNACES = {"smelting": t.FURNACE, "blasting": t.BLAST_FURNACE, "smoking": t.SMOKER}
_FACINGS = ("south", "west", "north", "east")  # by yaw
_FACES_AWAY = ("_door", "_stairs", "_gate", "_bed")  # face away from the player who places them


def add_items(tables: t.Tables, rules: Rules) -> None:
    tools = 0
    placed = {block.item: block for block in reversed(list(rules.blocks)) if block.item}
    for item in rules.items:
        row = tables.items[item.id]
        row.stack_size, row.durability, row.remainder = item.stack_size, item.durability, item.remainder
        row.worn_in = SLOT_NAMES.index(item.slot) if item.slot else 0
        row.loot_kind = 1 if item.name == "minecraft:shears" else 2 * item.name.endswith("_pickaxe")
        row.fuel_ticks, row.attack_damage = item.fuel_ticks, item.attack_damage
        row.armor, row.toughness, row.knockback_resistance = (
            item.armor,
            item.toughness,
            item.knockback_resistance,
        )
        row.wear_per_hit = item.tool.wear_per_hit if item.tool else 0
        row.tempts = sum(
            1 << bit for bit, mob in enumerate(TEMPTED) if item.id in rules.item_tag(f"{mob}_food")
        )
        _add_use(row, item, placed.get(item.id), rules)
        if item.tool or item.id == 0:
            row.tool, tools = tools, tools + 1
            row.wear_per_block = item.tool.wear_per_block if item.tool else 0
            for block in rules.blocks:
                tables.tools[row.tool].speed[block.id] = rules.dig_speed(item.id, block.id)
                tables.tools[row.tool].harvests[block.id] = rules.harvests(item.id, block.id)
    fuels = ([rules.items["stick"].id], *map(rules.item_tag, ("logs", "planks", "coals")))
    for rank, items in enumerate(fuels, 1):
        for each in items:
            tables.items[each].fuel_rank = rank if tables.items[each].fuel_ticks else 0


def _add_use(row: t.ItemRow, item: Item, block: Block | None, rules: Rules) -> None:
    name = item.name.removeprefix("minecraft:")
    if item.food:
        row.use, row.dose = t.EAT, FOOD_EFFECTS.get(name, t.EffectInstance())
        row.nutrition, row.saturation, row.eat_ticks, row.always_edible, row.leftover = item.food
    elif name in _DRINKS:
        row.use, row.eat_ticks, row.always_edible, row.leftover = (
            t.EAT,
            32,
            True,
            rules.items[_DRINKS[name]].id,
        )
    elif name in _THROWN:
        row.use, row.makes[0] = t.THROW, rules.entities[_THROWN[name]].id
    elif name in ("water_bucket", "lava_bucket"):
        row.use, row.makes[0] = t.POUR, rules.state_of(name.removesuffix("_bucket"))
    elif block:
        row.use = t.PLACE
        row.makes[:] = [_placed_state(block, turn, rules) for turn in range(4)]
    else:
        row.use = (
            t.HOLD if name in _HELD else {"bucket": t.SCOOP, "flint_and_steel": t.IGNITE}.get(name, t.NO_USE)
        )


def _placed_state(block: Block, turn: int, rules: Rules) -> int:
    facing = _FACINGS[turn if block.name.endswith(_FACES_AWAY) else turn ^ 2]
    turns = facing in dict(block.properties).get("facing", ())
    return rules.state_of(block.name, {"facing": facing} if turns else None)


def add_recipes(tables: t.Tables, rules: Rules) -> None:
    ingredients: dict[tuple[int, ...], int] = {(): 0}
    for recipe in rules.recipes:
        if recipe.kind in _FURNACES:
            for item in recipe.ingredients[0]:
                tables.items[item].cooked[_FURNACES[recipe.kind]] = recipe.result
        elif recipe.kind in ("shaped", "shapeless"):
            row = tables.recipes[tables.recipe_count]
            tables.recipe_count += 1
            row.result, row.count = recipe.result, recipe.amount
            row.filled = sum(map(bool, recipe.ingredients))
            if recipe.kind == "shaped":
                row.width, row.height = recipe.width, len(recipe.ingredients) // recipe.width
            for index, items in enumerate(recipe.ingredients):
                row.ingredients[index] = ingredients.setdefault(items, len(ingredients))
    bits = as_array(tables.ingredients)["bits"]
    for items, number in ingredients.items():
        for item in items or (0,):
            bits[number, item >> 3] |= 1 << (item & 7)
