"""Recipes of furnaces, campfires, the stonecutter and the smithing table. minecraft-data has none."""

from collections.abc import Iterator

from gymcraft.rules.model import Recipe, RecipeKind

from .names import LISTS, Names

# Each result, and what it is cooked from.
FOODS = {
    **{f"cooked_{raw}": raw for raw in ("beef", "chicken", "cod", "mutton", "porkchop", "rabbit", "salmon")},
    "baked_potato": "potato",
    "dried_kelp": "kelp",
}
_GEAR = "{sword,pickaxe,axe,shovel,hoe,helmet,chestplate,leggings,boots,horse_armor}"
METALS = {
    **{f"{metal}_ingot": f"#{metal}_ores raw_{metal}" for metal in ("iron", "copper", "gold")},
    **{mineral: f"#{mineral}_ores" for mineral in ("coal", "diamond", "emerald", "redstone")},
    "lapis_lazuli": "#lapis_ores",
    "quartz": "nether_quartz_ore",
    "netherite_scrap": "ancient_debris",
    "iron_nugget": f"{{iron,chainmail}}_{_GEAR}",
    "gold_nugget": f"golden_{_GEAR}",
}
_CRACKING = "stone_bricks nether_bricks polished_blackstone_bricks deepslate_bricks deepslate_tiles"
FURNACE_ONLY = {
    **{f"{color}_glazed_terracotta": f"{color}_terracotta" for color in LISTS["$color"].split(",")},
    **{f"cracked_{bricks}": bricks for bricks in _CRACKING.split()},
    **{f"smooth_{stone}": stone for stone in ("stone", "sandstone", "red_sandstone", "basalt")},
    "smooth_quartz": "quartz_block",
    "stone": "cobblestone",
    "deepslate": "cobbled_deepslate",
    "glass": "#smelts_to_glass",
    "charcoal": "#logs_that_burn",
    "brick": "clay_ball",
    "terracotta": "clay",
    "nether_brick": "netherrack",
    "sponge": "wet_sponge",
    "green_dye": "cactus",
    "lime_dye": "sea_pickle",
    "popped_chorus_fruit": "chorus_fruit",
}
COOKING: dict[RecipeKind, tuple[int, dict[str, str]]] = {
    "smelting": (200, FOODS | METALS | FURNACE_ONLY),
    "blasting": (100, METALS),
    "smoking": (100, FOODS),
    "campfire": (600, FOODS),
}

# A stonecutter makes a stone's slab, stairs and wall, the stones listed here, and all it makes of those.
CUTS_INTO = {
    "stone": "stone_bricks",
    "stone_bricks": "chiseled_stone_bricks",
    **{stone: f"polished_{stone}" for stone in ("granite", "diorite", "andesite", "basalt", "blackstone")},
    **{stone: f"{{cut,chiseled}}_{stone}" for stone in ("sandstone", "red_sandstone")},
    "polished_blackstone": "polished_blackstone_bricks chiseled_polished_blackstone",
    "cobbled_deepslate": "{polished,chiseled}_deepslate",
    "polished_deepslate": "deepslate_bricks",
    "deepslate_bricks": "deepslate_tiles",
    "tuff": "{polished,chiseled}_tuff",
    "polished_tuff": "tuff_bricks",
    "tuff_bricks": "chiseled_tuff_bricks",
    "nether_bricks": "chiseled_nether_bricks",
    "end_stone": "end_stone_bricks",
    "purpur_block": "purpur_pillar",
    "quartz_block": "quartz_{pillar,bricks} chiseled_quartz_block",
}
_COPPERS = [wax + age for wax in ("", "waxed_") for age in ("", "exposed_", "weathered_", "oxidized_")]
CUTS_INTO |= {f"{kind}cut_copper": f"{kind}chiseled_copper" for kind in _COPPERS}
_COPPER_BLOCKS = {f"{kind}copper" + "_block" * (kind in ("", "waxed_")): kind for kind in _COPPERS}
CUTS_INTO |= {block: f"{kind}{{cut_copper,copper_grate}}" for block, kind in _COPPER_BLOCKS.items()}
STONES = "* -bamboo* -brick -nether_brick -quartz"  # all that have a slab of their name, but for these


def make_all(items: Names) -> Iterator[Recipe]:
    for kind, (ticks, results) in COOKING.items():
        for result, raw in results.items():
            yield Recipe(kind, (items.pick_ids(raw),), items.ids[result], 1, ticks=ticks)
    for stone in items.in_order(STONES):
        # The game lists a stone's recipes by the name of their results.
        for result, amount in sorted(_cuts(stone, items)):
            yield Recipe("stonecutting", ((items.ids[stone],),), items.ids[result], amount)
    for gear in items.in_order(f"netherite_{_GEAR}"):
        parts = (
            "netherite_upgrade_smithing_template",
            gear.replace("netherite", "diamond"),
            "netherite_ingot",
        )
        yield Recipe("smithing", tuple(map(items.pick_ids, parts)), items.ids[gear], 1)


def _cuts(stone: str, items: Names) -> Iterator[tuple[str, int]]:
    stem = stone.removesuffix("_block").removesuffix("s")
    for form, amount in (("slab", 2), ("stairs", 1), ("wall", 1)):
        if f"{stem}_{form}" in items.ids:
            yield f"{stem}_{form}", amount
    pieces = 4 if stone in _COPPER_BLOCKS else 1
    for finer in items.pick(CUTS_INTO.get(stone, "")):
        yield finer, pieces
        yield from ((result, amount * pieces) for result, amount in _cuts(finer, items))
