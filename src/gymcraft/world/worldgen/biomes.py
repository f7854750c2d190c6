"""Biome definitions (soil, plants and trees), climates, and the distribution of ores."""

from typing import NamedTuple

from gymcraft.world.worldgen.blueprints import Blueprint, LegendEntry

# Crowns, which go on trunks of several heights. On level ground a player fits under each.
_ROUND = """
    .***.  ****.  .....  .....
    *****  *****  .**..  ..*..
    **|**  **|**  .*|*.  .***.
    *****  *****  .***.  ..*..
    ****.  .***.  .....  .....
"""
_POINTED = """
    .***.  .....  ..*..  .....  .....  .....
    *****  ..*..  .***.  ..*..  ..*..  .....
    **|**  .*|*.  **|**  .*|*.  .***.  ..*..
    *****  ..*..  .***.  ..*..  ..*..  .....
    .***.  .....  ..*..  .....  .....  .....
"""
_FLAT = """
    .......  ..***..  .......
    .......  .*****.  ...*...
    .......  *******  ..***..
    ...|...  ***|***  .*****.
    .......  *******  ..***..
    .......  .*****.  ...*...
    .......  ..***..  .......
"""

WOODS = ("oak", "birch", "spruce", "acacia")


def _tree(wood: str, crown: str, bare_logs: int) -> Blueprint:
    rows = crown.strip().splitlines()
    side = "." * (len(rows) // 2)
    lines = []
    for index, row in enumerate(rows):
        root, log = ("d", "|") if index == len(side) else (".", ".")
        lines.append(f"{side}{root}{side} " + f"{side}{log}{side} " * bare_logs + row)
    leaves = LegendEntry(f"{wood}_leaves[distance=1]", yields=True)
    return Blueprint("\n".join(lines), {"d": "dirt", "|": f"{wood}_log", "*": leaves})


OAKS = (_tree("oak", _ROUND, 2), _tree("oak", _ROUND, 3), _tree("oak", _ROUND, 3))
BIRCHES = (_tree("birch", _ROUND, 3), _tree("birch", _ROUND, 4))
SPRUCES = (_tree("spruce", _POINTED, 2), _tree("spruce", _POINTED, 3))
ACACIAS = (_tree("acacia", _FLAT, 3), _tree("acacia", _FLAT, 4))
CACTI = (Blueprint("c c", {"c": "cactus"}, 0), Blueprint("c c c", {"c": "cactus"}, 0))


class Biome(NamedTuple):
    soil: tuple[str, str, str]  # the top block, the two under it, and the two under those
    cover: dict[str, int]  # plants and snow, with how many of 256 columns have each
    tree_chance: float = 0.0
    trees: tuple[Blueprint, ...] = ()


class Vein(NamedTuple):
    block: str
    deep_block: str  # what it is in deepslate
    amount: float  # veins per 64 x 64 columns
    low: int
    high: int
    blocks: int = 0  # the mean size of an ore vein
    radius: float = 0.0  # of a pocket of rock, dirt or gravel
    peaked: bool = False  # most lie midway between low and high


_TURF = ("grass_block", "dirt", "stone")
_SNOWY = ("grass_block[snowy=true]", "dirt", "stone")
_SAND = ("sand", "sand", "sandstone")
_FLOWERS = ("poppy", "dandelion", "allium", "red_tulip", "white_tulip", "cornflower", "lily_of_the_valley")

BIOME_KINDS = {
    "plains": Biome(_TURF, {"short_grass": 40, "dandelion": 3, "poppy": 3, "oxeye_daisy": 2}, 0.04, OAKS),
    "forest": Biome(_TURF, {"short_grass": 16, "poppy": 2}, 0.9, (*OAKS, BIRCHES[0])),
    "birch_forest": Biome(_TURF, {"short_grass": 16, "lily_of_the_valley": 2}, 0.8, BIRCHES),
    "flower_forest": Biome(_TURF, dict.fromkeys(_FLOWERS, 7), 0.35, OAKS + BIRCHES),
    "taiga": Biome(_TURF, {"fern": 24, "short_grass": 8, "brown_mushroom": 1}, 0.8, SPRUCES),
    "snowy_taiga": Biome(_SNOWY, {"snow": 256}, 0.6, SPRUCES),
    "snowy_plains": Biome(_SNOWY, {"snow": 256}, 0.04, SPRUCES),
    "savanna": Biome(_TURF, {"short_grass": 70}, 0.14, ACACIAS),
    "desert": Biome(_SAND, {"dead_bush": 3}, 0.14, CACTI),
    "stony_peaks": Biome(("stone", "stone", "stone"), {}),
    "beach": Biome(_SAND, {}),
    "river": Biome(("sand", "dirt", "stone"), {}),
}

# From cold to hot, and in each row from dry to wet.
CLIMATES = (
    ("snowy_plains", "snowy_plains", "snowy_taiga", "snowy_taiga"),
    ("plains", "taiga", "taiga", "taiga"),
    ("plains", "plains", "forest", "birch_forest"),
    ("plains", "plains", "forest", "flower_forest"),
    ("savanna", "savanna", "plains", "forest"),
    ("desert", "desert", "desert", "savanna"),
)

HERDS = ("cow", "pig", "sheep", "chicken")


def _ore(name: str, amount: float, low: int, high: int, blocks: int, peaked: bool = False) -> Vein:
    return Vein(f"{name}_ore", f"deepslate_{name}_ore", amount, low, high, blocks, peaked=peaked)


def _pocket(name: str, deep_name: str, amount: float, low: int, high: int, radius: float) -> Vein:
    return Vein(name, deep_name, amount, low, high, radius=radius)


# Veins replace only plain stone and deepslate, so the earlier ones win.
VEINS = (
    _ore("diamond", 75, -11, 13, 5, peaked=True),
    _ore("redstone", 70, -12, 14, 6, peaked=True),
    _ore("lapis", 40, -2, 36, 5, peaked=True),
    _ore("gold", 55, -6, 34, 6, peaked=True),
    _ore("iron", 330, -6, 82, 6),
    _ore("iron", 130, 24, 64, 7, peaked=True),
    _ore("copper", 120, 22, 68, 9, peaked=True),
    _ore("coal", 310, 14, 82, 11),
    _pocket("gravel", "gravel", 22, -4, 50, 2.8),
    _pocket("dirt", "deepslate", 18, 22, 64, 2.8),
    _pocket("granite", "tuff", 18, -4, 72, 4.0),
    _pocket("diorite", "deepslate", 14, 18, 72, 4.0),
    _pocket("andesite", "tuff", 18, -4, 80, 4.0),
)
