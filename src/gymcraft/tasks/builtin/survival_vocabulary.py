"""What Survival-v0 observes and can do. A trained policy depends on every entry and on their order."""

_MEATS = ("beef", "porkchop", "mutton", "chicken")
_COOKED = tuple(f"cooked_{meat}" for meat in _MEATS)
_ARMOR = ("iron_helmet", "iron_chestplate", "iron_leggings", "iron_boots")
_TOOLS = (
    "wooden_pickaxe", "stone_pickaxe", "iron_pickaxe", "diamond_pickaxe", "stone_axe", "stone_sword",
    "iron_sword",
)  # fmt: skip
_USABLE = (
    "#planks", "dirt", "cobblestone", "cobbled_deepslate", "crafting_table", "furnace", "torch", "#beds",
    "#saplings", "wooden_hoe", "wheat_seeds", "wheat", "bone_meal", "shears", "bucket", "water_bucket",
    "lava_bucket", "milk_bucket", "bow", "shield", *_ARMOR, "bread", *_COOKED, *_MEATS, "food",
)  # fmt: skip
_MATERIALS = (
    "#logs", "stick", "coal", "charcoal", "raw_iron", "iron_ingot", "raw_gold", "gold_ingot", "diamond",
    "obsidian", "#wool", "bone", "string", "flint", "feather", "arrow",
)  # fmt: skip
_CRAFTED = (
    "#planks", "stick", "crafting_table", "furnace", "torch", *_TOOLS, "wooden_hoe", "shears", "bucket",
    "shield", *_ARMOR, "bread", "bone_meal", "#beds", "bow", "arrow",
)  # fmt: skip
_SMELTED = ("charcoal", "iron_ingot", "gold_ingot", *_COOKED)

VOCABULARY = {
    "blocks": (
        "#logs", "#leaves", "#planks", "crafting_table", "furnace", "cobblestone", "cobbled_deepslate",
        "#coal_ores", "#iron_ores", "#gold_ores", "#diamond_ores", "obsidian", "#base_stone_overworld",
        "#dirt", "#sand", "gravel", "farmland", "wheat[age=7]", "wheat", "#saplings", "short_grass", "fern",
        "plants", "torch", "wall_torch", "#beds", "water", "lava", "bedrock", "barrier",
    ),
    "items": (*_MATERIALS, *_TOOLS, *_USABLE),
    "entities": (
        "item", "cow", "pig", "sheep", "chicken", "zombie", "skeleton", "creeper", "spider", "arrow",
    ),
    "recipes": (*(f"craft {item}" for item in _CRAFTED), *(f"smelt {item}" for item in _SMELTED)),
    "usable": _USABLE,
}  # fmt: skip
