"""Classifies blocks, for any version and as far as possible for mods."""

import functools
import re
from collections import Counter
from typing import Any, NamedTuple

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import UNKNOWN_PROPERTIES
from gymcraft.rules import vanilla
from gymcraft.rules.ids import full
from gymcraft.rules.model import Block
from gymcraft.util.errors import BadInputError

# Blocks that our table of 1.21.1 lacks, and one of the same shape that it has.
_SIMILAR = {
    r"grass|bush|firefly_bush|\w+_dry_grass": "short_grass",
    r"leaf_litter|wildflowers": "pink_petals",
    r"\w+_eyeblossom|cactus_flower|golden_dandelion": "poppy",
    r"pale_hanging_moss": "cave_vines",
    r"resin_clump": "glow_lichen",
    r"iron_chain|\w*copper_chain": "chain",
    r"\w*copper_(lantern|chest)": r"\1",
    r"copper_((?:wall_)?torch)": r"\1",
    r"\w*copper_bars": "iron_bars",
    r"(\w*)pale_(oak_\w+|moss_block)": r"\1\2",
    r"resin_(brick\w+)": r"\1",
}
# The old name, the data version that renamed it, and the new name.
_RENAMED = (
    ("minecraft:grass", 3698, "minecraft:short_grass"),
    ("minecraft:chain", 4554, "minecraft:iron_chain"),
)

_AIRS = ("minecraft:air", "minecraft:cave_air", "minecraft:void_air")
_WATER_PLANTS = ("minecraft:kelp", "minecraft:kelp_plant", "minecraft:seagrass", "minecraft:tall_seagrass")
_HARMFUL = re.compile(
    r"""minecraft:(?:lava|(?:soul_)?(?:camp)?fire|magma_block|cactus|powder_snow|sweet_berry_bush|wither_rose
    |pointed_dripstone|lava_cauldron)""",
    re.VERBOSE,
)
_FALLING = re.compile(
    r"minecraft:(?:(?:red_|suspicious_)?(?:sand|gravel)|\w+_concrete_powder|(?:\w+_)?anvil|dragon_egg)"
)
_FRAGILE = re.compile(
    r""".*[:_](?:door|bed|torch|rail|carpet|plate|wire|repeater|comparator|sign|banner|button|lantern|ladder
    |scaffolding|cactus|bamboo|cake|cocoa|bell|lily_pad|sapling|crop|candle|pickle|cluster|bud)""",
    re.VERBOSE,
)
_STURDY = ("minecraft:sea_lantern", "minecraft:jack_o_lantern", "minecraft:cobweb", "minecraft:powder_snow")
_PLANT = re.compile(
    r""".*[:_](?:grass|seagrass|fern|bush|kelp|kelp_plant|vines?|vines_plant|lichen|roots|sprouts|fungus|mushroom
    |sugar_cane|cactus|bamboo|lily_pad|dripleaf|dripleaf_stem|azalea|blossom|petals|litter|moss|moss_carpet|coral
    |coral_fan|coral_wall_fan|pickle|vein|\w*flowers?|dandelion|poppy|orchid|allium|bluet|tulip|daisy|valley|lilac
    |peony|eyeblossom|propagule|cocoa)""",
    re.VERBOSE,
)
_TERRAIN = re.compile(
    r"""\w+:(?:\w+_(?:ore|leaves|nylium|coral_block|mushroom_block|wart_block)
    |(?!stripped)\w+_(?:log|stem)|(?:infested_)?(?:stone|deepslate)|granite|diorite|andesite|tuff|calcite
    |(?:smooth_)?basalt|blackstone|(?:lime|end_|red_sand|sand|glow)stone|netherrack|bedrock|magma_block
    |(?:pointed_)?dripstone(?:_block)?|(?:coarse_|rooted_)?dirt|grass_block|podzol|mycelium|mud|clay|gravel
    |(?:red_|soul_)?sand|soul_soil|(?:pale_)?moss_block|(?:powder_)?snow|snow_block|(?:packed_|blue_)?ice
    |(?:(?:white|orange|yellow|brown|red|light_gray)_)?terracotta|sculk|shroomlight|chorus_plant
    |muddy_mangrove_roots|water|lava|bubble_column|(?:soul_)?fire|(?:cave_|void_)?air)""",
    re.VERBOSE,
)
_FLAMMABLE = re.compile(
    r""".*[:_](?:(?:oak|spruce|birch|jungle|acacia|mangrove|cherry|bamboo)_\w+|planks|log|wood|leaves|wool
    |carpet|bookshelf|lectern|hay_block|tnt|coal_block|scaffolding|beehive|bee_nest|composter|chest|barrel
    |crafting_table|bed|banner|target|dried_kelp_block)""",
    re.VERBOSE,
)


class BlockLoot(NamedTuple):
    """What a block drops when it breaks by itself."""

    certain: Counter[str]
    possible: Counter[str]  # the most of each item, those that are certain included


@functools.cache
def vanilla_block(name: str) -> Block | None:
    """The block in our table, or one like it."""
    if block := vanilla().blocks.get(name):
        return block
    for pattern, similar in _SIMILAR.items():
        if found := re.fullmatch(f"minecraft:(?:{pattern})", name):
            return vanilla().blocks.get(found.expand(similar))
    return None


def name_in_version(name: str, data_version: int) -> str:
    for old, since, new in _RENAMED:
        if name in (old, new):
            return new if data_version >= since else old
    return name


def parse_state(text: str) -> BlockState:
    """The state that a command's block argument gives, as far as our table can tell. NBT is left out."""
    name, _, pairs = text.partition("{")[0].removesuffix("]").partition("[")
    given = (each.partition("=") for each in pairs.replace(" ", "").split(",") if each)
    if not (block := vanilla_block(name := full(name))):
        return BlockState(name, UNKNOWN_PROPERTIES)
    properties = vanilla().properties_of(block.default_state) | {key: value for key, _, value in given}
    return BlockState(name, tuple(sorted(properties.items())))


def is_air(state: BlockState) -> bool:
    return state.name in _AIRS


def is_lava(state: BlockState) -> bool:
    return state.name == "minecraft:lava"


def is_water(state: BlockState) -> bool:
    return state.name in ("minecraft:water", "minecraft:bubble_column")


def is_wet(state: BlockState) -> bool:
    return is_water(state) or state.name in _WATER_PLANTS or ("waterlogged", "true") in state.properties


def is_flowing(state: BlockState) -> bool:
    """Water or lava that is not a source."""
    return (is_water(state) or is_lava(state)) and dict(state.properties).get("level", "0") != "0"


def is_fire(state: BlockState) -> bool:
    return state.name in ("minecraft:fire", "minecraft:soul_fire")


def is_gap(state: BlockState) -> bool:
    """Air, or what spreads into it: water, flowing lava, fire and snow."""
    if is_lava(state):
        return is_flowing(state)
    return is_air(state) or is_water(state) or is_fire(state) or state.name == "minecraft:snow"


def is_passable(state: BlockState) -> bool:
    """A body does not collide with it."""
    block = vanilla_block(state.name)
    return is_gap(state) or (block is not None and not any(block.shapes))


def is_full_cube(state: BlockState) -> bool:
    """Whether it is a full cube in every state, and solid enough to hold a torch."""
    block = vanilla_block(state.name)
    if block is None or is_leaves(state):
        return False
    return all(list(vanilla().shapes[each]) == [(0, 0, 0, 1, 1, 1)] for each in set(block.shapes))


def is_thin(state: BlockState) -> bool:
    """A plant, a torch or the like."""
    return is_passable(state) and not (
        is_gap(state) or is_lava(state) or state.name == "minecraft:powder_snow"
    )


def is_log(state: BlockState) -> bool:
    """Whether it keeps leaves from decaying."""
    return state.name.endswith(("_log", "_wood", "_hyphae", "crimson_stem", "warped_stem"))


def is_leaves(state: BlockState) -> bool:
    return state.name.endswith("_leaves")


def decays(state: BlockState) -> bool:
    """Leaves that need a log, unlike those that a player has placed."""
    return is_leaves(state) and ("persistent", "true") not in state.properties


def is_part_of_tree(state: BlockState) -> bool:
    return is_log(state) or is_leaves(state)


def is_farmland(state: BlockState) -> bool:
    return state.name == "minecraft:farmland"


def is_harmful(state: BlockState) -> bool:
    """Whether it hurts an entity that stands in it or on it."""
    return bool(_HARMFUL.fullmatch(state.name))


def falls(state: BlockState) -> bool:
    return bool(_FALLING.fullmatch(state.name))


def is_fragile(state: BlockState) -> bool:
    """Whether it breaks when it loses its support or its other half."""
    if state.name in _STURDY:
        return False
    return is_thin(state) or is_plant(state) or bool(_FRAGILE.fullmatch(state.name))


def is_plant(state: BlockState) -> bool:
    """Whether it is a plant that grows wild."""
    return bool(_PLANT.fullmatch(state.name)) and "potted_" not in state.name


def is_built(state: BlockState) -> bool:
    """Neither terrain nor a wild plant, so somebody may have put it there."""
    if ("persistent", "true") in state.properties or state.name.endswith(("melon_stem", "pumpkin_stem")):
        return True
    return not (_TERRAIN.fullmatch(state.name) or is_plant(state))


def is_flammable(state: BlockState) -> bool:
    """Whether it can spread a fire, unlike a tuft of grass."""
    return bool(_FLAMMABLE.fullmatch(state.name))


@functools.cache
def loot_of(state: BlockState) -> BlockLoot:
    """A block that our table lacks is taken to drop itself."""
    rules, loot = vanilla(), BlockLoot(Counter(), Counter())
    try:
        drops = rules.drops_of(rules.state_of(name_in_version(state.name, 3955), dict(state.properties)))
    except BadInputError:
        own = Counter([] if is_plant(state) else [state.name])
        return BlockLoot(own, Counter([state.name]))
    for drop in drops:
        amounts = [(rules.items[each.item].name, each.amount) for each in drop.outcomes]
        for item in dict(amounts):
            loot.possible[item] += max(amount for other, amount in amounts if other == item)
        if len(dict(amounts)) == 1 and sum(each.chance for each in drop.outcomes) > 0.999:
            loot.certain[amounts[0][0]] += min(amount for _, amount in amounts)
    return BlockLoot(+loot.certain, +loot.possible)


def items_in(data: Any, is_listed: bool = False) -> Counter[str]:
    """The stacks anywhere in a block entity's data, by their ids."""
    items = Counter[str]()
    if isinstance(data, dict):
        count = data.get("count", data.get("Count", 1 if is_listed else None))
        if isinstance(data.get("id"), str) and isinstance(count, int):
            return +Counter({data["id"]: int(count)})
        for key, value in data.items():
            items += items_in(value, key in ("Items", "item", "RecordItem", "Book"))
    elif isinstance(data, list):
        for value in data:
            items += items_in(value, is_listed)
    return items


def may_hold_items(state: BlockState, data: dict[str, Any]) -> bool:
    """A mod can keep items, fluids or energy in any form, so all its data counts."""
    return bool(items_in(data)) or (not state.name.startswith("minecraft:") and bool(data.keys() - {"id"}))
