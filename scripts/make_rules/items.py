"""Items: stack sizes, durability and food values from minecraft-data; tools, armour and fuels by rule."""

from typing import NamedTuple

from gymcraft.rules.model import EquipmentSlot, Food, Item, ToolProperties, ToolRule

from .names import Game, Names
from .source import Row, Source


class Tier(NamedTuple):
    speed: float
    damage: float
    axe_damage: float
    too_hard: str


TIERS = {
    "wooden": Tier(2.0, 0.0, 6.0, "#incorrect_for_wooden_tool"),
    "stone": Tier(4.0, 1.0, 8.0, "#incorrect_for_stone_tool"),
    "iron": Tier(6.0, 2.0, 8.0, "#incorrect_for_iron_tool"),
    "diamond": Tier(8.0, 3.0, 8.0, "#incorrect_for_diamond_tool"),
    "netherite": Tier(9.0, 4.0, 9.0, "#incorrect_for_netherite_tool"),
    "golden": Tier(12.0, 0.0, 6.0, "#incorrect_for_gold_tool"),
}
BASE_DAMAGE = {"sword": 3.0, "shovel": 1.5, "pickaxe": 1.0}  # the tier adds to it
OTHER_DAMAGE = {"trident": 8.0, "mace": 5.0}
AT_ONCE = 1e6  # a speed that breaks a block in one tick, even when swimming

PIECES = ("helmet", "chestplate", "leggings", "boots", "horse_armor")
ARMOR = {
    "leather": (1, 3, 2, 1, 3),
    "golden": (2, 5, 3, 1, 7),
    "chainmail": (2, 5, 4, 1),
    "iron": (2, 6, 5, 2, 5),
    "diamond": (3, 8, 6, 3, 11),
    "netherite": (3, 8, 6, 3),
    "turtle": (2,),
}
ARMOR_POINTS = {"wolf_armor": 11} | {
    f"{material}_{piece}": points
    for material in ARMOR
    for piece, points in zip(PIECES, ARMOR[material], strict=False)
}
_NETHERITE_ARMOR = "netherite_{helmet,chestplate,leggings,boots}"
TOUGHNESS = {"diamond_{helmet,chestplate,leggings,boots,horse_armor}": 2.0, _NETHERITE_ARMOR: 3.0}
KNOCKBACK_RESISTANCE = {_NETHERITE_ARMOR: 0.1}
SLOTS: dict[str, EquipmentSlot | None] = {
    "#head_armor #skulls carved_pumpkin": "head",
    "#chest_armor elytra": "chest",
    "#leg_armor": "legs",
    "#foot_armor": "feet",
    "shield": "offhand",
    "*_horse_armor wolf_armor #wool_carpets": "body",
    "saddle": "saddle",
}

REMAINDERS = {"{water,lava,milk}_bucket": "bucket", "honey_bottle dragon_breath": "glass_bottle"}
LEFTOVERS = {"*_stew *_soup": "bowl", "honey_bottle": "glass_bottle"}
EATING_TICKS = {"dried_kelp": 16, "honey_bottle": 40}
ALWAYS_EDIBLE = "*golden_apple chorus_fruit suspicious_stew honey_bottle"

FUEL_TICKS = {
    "#non_flammable_wood": 0,
    "lava_bucket": 20000,
    "coal_block": 16000,
    "dried_kelp_block": 4001,
    "blaze_rod": 2400,
    "#coals": 1600,
    "#boats": 1200,
    "#hanging_signs": 800,
    """#logs #bamboo_blocks #planks #wooden_{stairs,trapdoors,pressure_plates,fences} #fence_gates
    #banners bamboo_mosaic{,_stairs} mangrove_roots {crafting,cartography,fletching,smithing}_table
    {,trapped_}chest barrel *bookshelf lectern loom composter note_block jukebox daylight_detector ladder
    {,cross}bow fishing_rod""": 300,
    "wooden_* #wooden_doors #signs": 200,
    "#wooden_slabs bamboo_mosaic_slab": 150,
    "#wool #wooden_buttons #saplings stick bowl dead_bush": 100,
    "#wool_carpets": 67,
    "bamboo scaffolding": 50,
}


def make_all(data: Source, game: Game) -> list[Item]:
    foods = {row["name"]: _food(row, game.items) for row in data.foods}
    return [_item(row, foods.get(row["name"]), game) for row in data.items]


def _item(row: Row, food: Food | None, game: Game) -> Item:
    name, look_up = row["name"], game.items.look_up
    return Item(
        id=row["id"],
        name=f"minecraft:{name}",
        title=row["displayName"],
        stack_size=row["stackSize"],
        durability=row.get("maxDurability", 0),
        remainder=game.items.ids[look_up(name, REMAINDERS, "air")],
        tool=_tool(name, game.blocks),
        food=food,
        slot=look_up(name, SLOTS, None),
        fuel_ticks=look_up(name, FUEL_TICKS, 0),
        attack_damage=_attack_damage(name),
        armor=float(ARMOR_POINTS.get(name, 0)),
        toughness=look_up(name, TOUGHNESS, 0.0),
        knockback_resistance=look_up(name, KNOCKBACK_RESISTANCE, 0.0),
    )


def _food(row: Row, items: Names) -> Food:
    name = row["name"]
    return Food(
        nutrition=row["foodPoints"],
        saturation=float(row["saturation"]),
        ticks=EATING_TICKS.get(name, 32),
        always_edible=name in items.pick(ALWAYS_EDIBLE),
        leftover=items.ids[items.look_up(name, LEFTOVERS, "air")],
    )


def _tool(name: str, blocks: Names) -> ToolProperties | None:
    def rule(pattern: str, speed: float | None, harvests: bool | None = None) -> ToolRule:
        return ToolRule(blocks.pick_ids(pattern), speed, harvests)

    material, _, kind = name.partition("_")
    if kind in ("pickaxe", "axe", "shovel", "hoe"):
        tier = TIERS[material]
        rules: tuple[ToolRule, ...] = (
            rule(tier.too_hard, None, False),
            rule(f"#mineable/{kind}", tier.speed, True),
        )
        return ToolProperties(rules, wear_per_block=1, wear_per_hit=2)
    cobweb = rule("cobweb", 15.0, True)
    if kind == "sword":
        rules = (cobweb, rule("bamboo{,_sapling}", AT_ONCE), rule("#sword_efficient", 1.5))
        return ToolProperties(rules, wear_per_block=2, wear_per_hit=1)
    if name == "shears":
        rules = (cobweb, rule("#leaves", 15.0), rule("#wool", 5.0), rule("vine glow_lichen", 2.0))
        return ToolProperties(rules, wear_per_block=1, wear_per_hit=0)
    return ToolProperties((), wear_per_block=2, wear_per_hit=1) if name in OTHER_DAMAGE else None


def _attack_damage(name: str) -> float:
    material, _, kind = name.partition("_")
    if kind == "axe":
        return TIERS[material].axe_damage
    if kind in BASE_DAMAGE:
        return BASE_DAMAGE[kind] + TIERS[material].damage
    return OTHER_DAMAGE.get(name, 0.0)
