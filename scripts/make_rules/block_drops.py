"""What blocks drop without enchantments: the item that places them, unless a rule here says otherwise."""

from collections.abc import Callable, Iterable

from gymcraft.rules.model import LootRoll

from .loot import Roll, some, to_drops, tries
from .names import Game

FACES = ("down", "up", "north", "south", "west", "east")
EXTRA_SEED_CHANCE = 4 / 7

NOTHING = """#air #ice *glass *glass_pane -tinted_glass *_coral *_coral*_fan infested_* suspicious_* *sculk*
    *_amethyst_bud budding_amethyst *spawner vault bedrock barrier light jigsaw structure_* *command_block
    end_portal_frame reinforced_deepslate cake chiseled_bookshelf bee_nest mushroom_stem turtle_egg frogspawn
    powder_snow"""

FIXED = {
    NOTHING: [],
    "stone": [some("cobblestone")],
    "deepslate": [some("cobbled_deepslate")],
    "grass_block podzol mycelium farmland dirt_path": [some("dirt")],
    "#nylium": [some("netherrack")],
    "gravel": [some("flint", chance=0.1).otherwise("gravel")],
    "clay": [some("clay_ball", 4)],
    "snow_block": [some("snowball", 4)],
    "snow": [some("snowball", layers).at(layers=layers) for layers in range(1, 9)],
    # Ores
    "#coal_ores": [some("coal")],
    "#iron_ores": [some("raw_iron")],
    "#copper_ores": [some("raw_copper", 2, 5)],
    "nether_gold_ore": [some("gold_nugget", 2, 6)],
    "#gold_ores": [some("raw_gold")],
    "#redstone_ores": [some("redstone", 4, 5)],
    "#lapis_ores": [some("lapis_lazuli", 4, 9)],
    "#diamond_ores": [some("diamond")],
    "#emerald_ores": [some("emerald")],
    "nether_quartz_ore": [some("quartz")],
    "gilded_blackstone": [some("gold_nugget", 2, 5, chance=0.1).otherwise("gilded_blackstone")],
    "amethyst_cluster": [some("amethyst_shard", 2), some("amethyst_shard", 2).only(pickaxe=True)],
    # Things that break into their parts
    "glowstone": [some("glowstone_dust", 2, 4)],
    "sea_lantern": [some("prismarine_crystals", 2, 3)],
    "bookshelf": [some("book", 3)],
    "ender_chest": [some("obsidian", 8)],
    "campfire": [some("charcoal", 2)],
    "soul_campfire": [some("soul_soil")],
    "composter": [some("composter"), some("bone_meal").at(level=8)],
    "decorated_pot": [some("decorated_pot").at(cracked=False), some("brick", 4).at(cracked=True)],
    "tnt": [some("tnt").at(unstable=False)],
    # Plants
    "melon": [some("melon_slice", 3, 7)],
    "brown_mushroom_block": [some("brown_mushroom", -6, 2)],
    "red_mushroom_block": [some("red_mushroom", -6, 2)],
    "chorus_plant": [some("chorus_fruit", 0, 1)],
    "kelp_plant": [some("kelp")],
    "bamboo_sapling": [some("bamboo")],
    "mangrove_propagule": [some("mangrove_propagule").at(age=4)],
    "#cave_vines": [some("glow_berries").at(berries=True)],
    "sweet_berry_bush": [some("sweet_berries", age - 1, age).at(age=age) for age in (2, 3)],
    "tall_seagrass": [some("seagrass", 2).only(shears=True)],
    "glow_lichen": [some("glow_lichen").at(**{face: True}).only(shears=True) for face in FACES],
}


def _ripening(seed: str, ripe_age: int, *harvest: Roll) -> list[Roll]:
    young = [some(seed).at(age=age) for age in range(ripe_age)]
    return young + [roll.at(age=ripe_age) for roll in harvest]


def _crop(seed: str, ripe_age: int, produce: str, *extras: Roll) -> list[Roll]:
    return _ripening(seed, ripe_age, some(produce), tries(seed, 3, EXTRA_SEED_CHANCE, plus=1), *extras)


CROPS = {
    "wheat": _crop("wheat_seeds", 7, "wheat"),
    "beetroots": _crop("beetroot_seeds", 3, "beetroot"),
    "carrots": _crop("carrot", 7, "carrot"),
    "potatoes": _crop("potato", 7, "potato", some("poisonous_potato", chance=0.02)),
    "nether_wart": _ripening("nether_wart", 3, some("nether_wart", 2, 4)),
    "cocoa": _ripening("cocoa_beans", 2, some("cocoa_beans", 3)),
    "pitcher_crop": [roll.at(half="lower") for roll in _ripening("pitcher_pod", 4, some("pitcher_plant"))],
}


def _sheared(with_shears: Roll, *without: Roll) -> list[Roll]:
    return [with_shears.only(shears=True), *(roll.only(shears=False) for roll in without)]


def _leaves(name: str) -> list[Roll]:
    tree = name.removesuffix("_leaves")
    rolls = [some("stick", 1, 2, chance=0.02)]
    if tree != "mangrove":
        sapling = tree if "azalea" in tree else f"{tree}_sapling"
        rolls.append(some(sapling, chance=0.025 if tree == "jungle" else 0.05))
    if tree.endswith("oak"):
        rolls.append(some("apple", chance=0.005))
    return _sheared(some(name), *rolls)


def _nether_vines(name: str) -> list[Roll]:
    vines = name.removesuffix("_plant")
    return _sheared(some(vines), some(vines, chance=0.33))


def _stem_seeds(name: str, age: int) -> Roll:
    return tries(name.removeprefix("attached_").replace("_stem", "_seeds"), 3, (age + 1) / 15)


def _counted_by(counter: str) -> Callable[[str], list[Roll]]:
    return lambda name: [some(name, count).at(**{counter: count}) for count in range(1, 5)]


_GRASS_SEEDS = some("wheat_seeds", chance=0.125)

BY_NAME: dict[str, Callable[[str], Iterable[Roll]]] = {
    "#slabs": lambda name: [
        some(name, 1 + (kind == "double")).at(type=kind) for kind in ("top", "bottom", "double")
    ],
    "#doors #tall_flowers": lambda name: [some(name).at(half="lower")],
    "#beds": lambda name: [some(name).at(part="head")],
    "#candles": _counted_by("candles"),
    "sea_pickle": _counted_by("pickles"),
    "pink_petals": _counted_by("flower_amount"),
    "#candle_cakes": lambda name: [some(name.removesuffix("_cake"))],
    "#coral_blocks": lambda name: [some(f"dead_{name}")],
    "potted_*azalea_bush": lambda name: [
        some("flower_pot"),
        some(name.removeprefix("potted_").removesuffix("_bush")),
    ],
    "potted_*": lambda name: [some("flower_pot"), some(name.removeprefix("potted_"))],
    "{melon,pumpkin}_stem": lambda name: [_stem_seeds(name, age).at(age=age) for age in range(8)],
    "attached_*_stem": lambda name: [_stem_seeds(name, 7)],
    # What shears change
    "#leaves": _leaves,
    "{weeping,twisting}_vines*": _nether_vines,
    "vine seagrass nether_sprouts hanging_roots small_dripleaf": lambda name: _sheared(some(name)),
    "short_grass fern": lambda name: _sheared(some(name), _GRASS_SEEDS),
    "tall_grass": lambda _: _sheared(some("short_grass", 2), _GRASS_SEEDS),
    "large_fern": lambda _: _sheared(some("fern", 2), _GRASS_SEEDS),
    "dead_bush": lambda name: _sheared(some(name), some("stick", 0, 2)),
    "cobweb": lambda name: _sheared(some(name), some("string")),
}


def make(name: str, item: str, game: Game) -> tuple[LootRoll, ...]:
    itself = [some(item)] if item in game.items.ids else []
    by_name = game.blocks.look_up(name, BY_NAME, None)
    rolls = by_name(name) if by_name else game.blocks.look_up(name, FIXED | CROPS, itself)
    return to_drops(rolls, game.items)
