"""Player knowledge that is not in the game's tables: where blocks are found, and what to carry."""

from typing import NamedTuple


class Habitat(NamedTuple):
    height: int | None = None  # of the feet, in a tunnel that looks for it; None for the surface
    common: bool = False  # so common that watching it would fill the whole scan


def _named(*names: str) -> tuple[str, ...]:
    return tuple(f"minecraft:{name}" for name in names)


_SURFACE = Habitat()
# The heights are those of the generated worlds, which are shallower than the game's.
_HABITATS = {
    "grass_block": Habitat(common=True),
    "dirt": Habitat(common=True),
    "short_grass": _SURFACE,
    "fern": _SURFACE,
    "oak_leaves": Habitat(common=True),
    "birch_leaves": Habitat(common=True),
    "spruce_leaves": Habitat(common=True),
    "acacia_leaves": Habitat(common=True),
    "sand": _SURFACE,
    "oak_log": _SURFACE,
    "birch_log": _SURFACE,
    "spruce_log": _SURFACE,
    "acacia_log": _SURFACE,
    "stone": Habitat(40, common=True),
    "gravel": Habitat(40),
    "coal_ore": Habitat(40),
    "copper_ore": Habitat(40),
    "iron_ore": Habitat(42),
    "deepslate": Habitat(8, common=True),
    "deepslate_gold_ore": Habitat(8),
    "deepslate_lapis_ore": Habitat(8),
    "deepslate_redstone_ore": Habitat(1),
    "deepslate_diamond_ore": Habitat(1),
}

WATER, LAVA = FLUIDS = _named("water", "lava")
FILLERS = _named("dirt", "cobbled_deepslate", "cobblestone")  # to bridge and plug with, least useful first
FALLING_BLOCKS = _named("sand", "red_sand", "gravel")
UNSAFE_FOOD = _named("spider_eye", "pufferfish", "poisonous_potato", "chorus_fruit")
FARM_ANIMALS = _named("pig", "cow", "sheep", "chicken")
SKELETON, CREEPER = DANGEROUS_MOBS = _named("skeleton", "creeper")  # safer to wall out than to fight
TUNNEL_TOOL = "minecraft:stone_pickaxe"  # made of what a tunnel yields
SPARE_TOOLS = 2
SPARE_LOGS = 6  # for tables, handles and fuel underground


def habitat(block: str) -> Habitat | None:
    return _HABITATS.get(block.removeprefix("minecraft:"))


def is_common(block: str) -> bool:
    known = habitat(block)
    return known is not None and known.common
