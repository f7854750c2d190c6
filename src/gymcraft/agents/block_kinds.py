"""What a block is to an agent that walks and digs: terrain, part of a building, a door, or no obstacle."""

from functools import cache

from gymcraft.rules import vanilla

_TERRAIN_TAGS = (
    "base_stone_overworld", "base_stone_nether", "dirt", "sand", "snow", "ice", "leaves", "nylium",
    "overworld_natural_logs", "badlands_terracotta",
)  # fmt: skip
_TERRAIN = (
    "gravel", "clay", "sandstone", "red_sandstone", "cactus", "bedrock", "barrier", "obsidian", "calcite",
    "cobbled_deepslate", "dripstone_block", "pointed_dripstone", "bamboo", "magma_block",
)  # fmt: skip
_FURNITURE = ("crafting_table", "furnace", "blast_furnace", "smoker", "stonecutter", "chest", "barrel")


@cache
def tagged(*tags: str) -> tuple[str, ...]:
    """The names of the blocks in these tags."""
    rules = vanilla()
    return tuple(rules.blocks[each].name for tag in tags for each in sorted(rules.block_tag(tag)))


def doors() -> tuple[str, ...]:
    """The doors and gates that a hand opens."""
    return tagged("wooden_doors", "fence_gates")


@cache
def has_collision(block: str) -> bool:
    known = vanilla().blocks.get(block)
    return known is None or any(known.shapes)


@cache
def is_built(block: str) -> bool:
    """Whether a solid block was put there by somebody, since terrain has none of its type."""
    if block not in vanilla().blocks or not has_collision(block):
        return False
    is_listed = block.removeprefix("minecraft:") in _TERRAIN or block.endswith("_ore")
    return not is_listed and block not in tagged(*_TERRAIN_TAGS)


@cache
def is_furniture(block: str) -> bool:
    """Whether a block is there to be used, so that no tunnel may go through it."""
    is_listed = block.removeprefix("minecraft:") in _FURNITURE
    return is_listed or block in tagged("beds", "doors", "fence_gates", "shulker_boxes")


@cache
def is_fence(block: str) -> bool:
    """Whether a block is too high to jump on."""
    return block in tagged("fences", "fence_gates", "walls")


@cache
def max_age(crop: str) -> int | None:
    known = vanilla().blocks.get(crop)
    ages = dict(known.properties).get("age") if known else None
    return int(ages[-1]) if ages else None
