"""The boxes that the game's crosshair hits on blocks that have no collision shape."""

import re

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.kinds import vanilla_block
from gymcraft.rules.ids import short
from gymcraft.rules.model import ShapeBox
from gymcraft.util.geometry import Cell

_FLOWERS = r"dandelion|poppy|blue_orchid|allium|azure_bluet|\w+_tulip|oxeye_daisy|(corn|torch)flower"
_FLOWERS += r"|lily_of_the_valley|wither_rose"
# The width and the height, in sixteenths, of those that stand in the middle of their cell.
_STANDING = {
    _FLOWERS: (6, 10),
    r"short_grass|fern|dead_bush|(crimson|warped)_roots": (12, 13),
    r"\w+_sapling|seagrass": (12, 12),
    r"(red|brown)_mushroom": (6, 6),
    r"\w+_fungus": (8, 9),
    r"sugar_cane|tall_seagrass": (12, 16),
    r"tall_grass|large_fern|sunflower|lilac|rose_bush|peony|cobweb|kelp_plant": (16, 16),
    r"(soul_|redstone_)?torch": (4, 10),
    r"\w+_pressure_plate": (14, 1),
    r"pink_petals": (16, 3),
    r"(?!.*(wall|hanging)_)\w+_(sign|banner)": (8, 16),
}
# The width, the bottom, the top and the depth of those that hang on a wall.
_ON_A_WALL = {
    r"\w*wall_torch": (5, 3, 13, 5),
    r"\w+_wall_sign": (16, 4.5, 12.5, 2),
    r"\w+_wall_banner": (16, 0, 12.5, 2),
}
_CROP_GROWTH = {"wheat": 2, "beetroots": 2, "carrots": 1, "potatoes": 1}  # sixteenths for each age


def outline_of(state: BlockState, cell: Cell) -> ShapeBox | None:
    """None if it is not known."""
    block, properties = vanilla_block(state.name), dict(state.properties)
    name = short(block.name) if block else ""
    if name in _CROP_GROWTH and "age" in properties:
        return 0, 0, 0, 1, (2 + _CROP_GROWTH[name] * int(properties["age"])) / 16, 1
    if name.endswith("rail") and "shape" in properties:
        return 0, 0, 0, 1, 0.5 if properties["shape"].startswith("ascending") else 0.125, 1
    for pattern, (width, height) in _STANDING.items():
        if re.fullmatch(pattern, name):
            dx, dz = _random_offset(cell) if pattern == _FLOWERS else (0, 0)
            low, high = 0.5 - width / 32, 0.5 + width / 32
            return low + dx, 0, low + dz, high + dx, height / 16, high + dz
    for pattern, sizes in _ON_A_WALL.items():
        if re.fullmatch(pattern, name) and "facing" in properties:
            return _on_a_wall(properties["facing"], *(each / 16 for each in sizes))
    return None


def _on_a_wall(facing: str, width: float, bottom: float, top: float, depth: float) -> ShapeBox:
    left, right = 0.5 - width / 2, 0.5 + width / 2
    near, far = (1 - depth, 1.0) if facing in ("north", "west") else (0.0, depth)
    if facing in ("north", "south"):
        return left, bottom, near, right, top, far
    return near, bottom, left, far, top, right


def _random_offset(cell: Cell) -> tuple[float, float]:
    """The game shifts a flower by a hash of its x and z, of which only these low bits count."""
    x_part = (cell[0] * 3129871 + 2**31) % 2**32 - 2**31
    seed = x_part ^ cell[2] * 116129781
    seed = (seed * seed * 42317861 + seed * 11) >> 16
    return (seed & 15) / 30 - 0.25, (seed >> 8 & 15) / 30 - 0.25
