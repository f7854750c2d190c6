"""Builds the item, tool and recipe tables, and gives the status effects of potions and foods."""

from gymcraft.formats import snbt
from gymcraft.jit.structs import as_array
from gymcraft.rules import Rules
from gymcraft.rules.model import Block, Item
from gymcraft.world.state import records as s
from gymcraft.world.state.records import SLOT_NAMES
from gymcraft.world.tables import schema as t
from gymcraft.world.tables.mobs import TEMPTED

_DRINKS = {"potion": "glass_bottle", "milk_bucket": "bucket"}
_THROWN = {"splash_potion": "potion", "lingering_potion": "potion"}
_THROWN |= {name: name for name in ("snowball", "egg", "ender_pearl", "experience_bottle")}
_USES = dict.fromkeys(("crossbow", "trident", "spyglass", "goat_horn", "brush"), t.HOLD)
_USES |= {"bucket": t.SCOOP, "flint_and_steel": t.IGNITE, "bone_meal": t.FERTILIZE}
_USES |= {"bow": t.BOW, "shield": t.SHIELD}
_FURNACES = {"smelting": t.FURNACE, "blasting": t.BLAST_FURNACE, "smoking": t.SMOKER}
_FACINGS = ("south", "west", "north", "east")  # by yaw
_FACES_AWAY = ("_door", "_stairs", "_gate", "_bed")  # face away from the player who places them
# Effect, then ticks of the plain, the long and the strong potion; 0 where there is no such potion.
_POTIONS = {
    "swiftness": (s.SPEED, 3600, 9600, 1800),
    "slowness": (s.SLOWNESS, 1800, 4800, 400),
    "strength": (s.STRENGTH, 3600, 9600, 1800),
    "healing": (s.INSTANT_HEALTH, 1, 0, 1),
    "harming": (s.INSTANT_DAMAGE, 1, 0, 1),
    "leaping": (s.JUMP_BOOST, 3600, 9600, 1800),
    "regeneration": (s.REGENERATION, 900, 1800, 450),
    "turtle_master": (s.RESISTANCE, 400, 800, 400),
    "fire_resistance": (s.FIRE_RESISTANCE, 3600, 9600, 0),
    "water_breathing": (s.WATER_BREATHING, 3600, 9600, 0),
    "weakness": (s.WEAKNESS, 1800, 4800, 0),
    "poison": (s.POISON, 900, 1800, 432),
}
_LEVELS = {"turtle_master": (3, 4), "slowness": (1, 4)}  # of the plain and the strong potion, if not 1 and 2

FOOD_EFFECTS = {
    "golden_apple": t.EffectInstance(s.REGENERATION, 2, 100),
    "enchanted_golden_apple": t.EffectInstance(s.REGENERATION, 2, 400),
    "spider_eye": t.EffectInstance(s.POISON, 1, 100),
    "pufferfish": t.EffectInstance(s.POISON, 2, 1200),
}


def add_items(tables: t.Tables, rules: Rules) -> None:
    tools = 0
    placed = {block.item: block for block in reversed(list(rules.blocks)) if block.item}
    for item in rules.items:
        row = tables.items[item.id]
        row.stack_size, row.durability, row.remainder = item.stack_size, item.durability, item.remainder
        row.worn_in = SLOT_NAMES.index(item.slot) if item.slot else 0
        row.loot_kind = 1 if item.name == "minecraft:shears" else 2 * item.name.endswith("_pickaxe")
        row.fuel_ticks, row.attack_damage = item.fuel_ticks, item.attack_damage
        row.holds_items = item.name.endswith("shulker_box")
        row.is_arrow = item.id in rules.item_tag("arrows")
        row.armor = item.armor
        row.toughness = item.toughness
        row.knockback_resistance = item.knockback_resistance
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
        row.use, row.effect = t.EAT, FOOD_EFFECTS.get(name, t.EffectInstance())
        row.nutrition, row.saturation, row.eat_ticks, row.always_edible, row.leftover = item.food
        if block and block.id in rules.block_tag("crops"):  # carrots and potatoes are their own seeds
            row.makes[:] = [block.default_state] * 4
    elif name in _DRINKS:
        row.use = t.EAT
        row.eat_ticks = 32
        row.always_edible = True
        row.leftover = rules.items[_DRINKS[name]].id
    elif name in _THROWN:
        row.use, row.makes[0] = t.THROW, rules.entities[_THROWN[name]].id
    elif name in ("water_bucket", "lava_bucket"):
        row.use, row.makes[0] = t.POUR, rules.state_of(name.removesuffix("_bucket"))
    elif block:
        row.use = t.PLACE
        row.makes[:] = [_placed_state(block, turn, rules) for turn in range(4)]
    elif item.slot in ("feet", "legs", "chest", "head"):
        row.use = t.EQUIP
    else:
        row.use = t.TILL if name.endswith("_hoe") else _USES.get(name, t.NO_USE)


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


def potion_effect(components: str) -> t.EffectInstance:
    """What a stack's `potion_contents` gives. A potion that is not in the table gives nothing."""
    contents = snbt.parse(components or "{}").get("minecraft:potion_contents", "")
    name = str(contents.get("potion", "") if isinstance(contents, dict) else contents).removeprefix(
        "minecraft:"
    )
    base = name.removeprefix("long_").removeprefix("strong_")
    if base not in _POTIONS:
        return t.EffectInstance()
    effect, plain, long, strong = _POTIONS[base]
    is_strong = name.startswith("strong_")
    ticks = strong if is_strong else long if name.startswith("long_") else plain
    return t.EffectInstance(effect, _LEVELS.get(base, (1, 2))[is_strong] if ticks else 0, ticks)
