"""The height of the ground in an area."""

import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import BoundingBox
from gymcraft.remote.blocks.kinds import is_air, is_lava, is_passable, is_plant, is_wet
from gymcraft.remote.world.probes import Probe
from gymcraft.util.types import Array

_TREE = re.compile(r".*_(leaves|log|stem|mushroom_block|wart_block)|.*:(bee_nest|shroomlight)")


class HeightMap(NamedTuple):
    """The arrays are indexed x, z from the box's corner. They have NaN where a column has no such block."""

    ground: Array  # the y of the top solid block, without trees and plants
    fluid: Array  # of the top water or lava above the ground
    top: Array  # of the top block of any kind
    surface: Counter[str]  # how many columns have each block as their ground


def height_map_of(blocks: BlockMap, box: BoundingBox, *, has_roof: bool) -> HeightMap:
    """With `has_roof`, the ground is the top solid block that has room above it."""
    volume = blocks.to_volume(box)

    def mask(*passes: bool) -> Array:
        return np.array([*passes, False])[volume.cells]  # a cell that was not read is -1

    is_ground = mask(*map(_is_ground, volume.palette))
    if has_roof:
        is_ground[:, :-1] &= ~is_ground[:, 1:]
        is_ground[:, -1] = False
    ground = _top_of(is_ground)
    fluid = _top_of(mask(*(is_wet(each) or is_lava(each) for each in volume.palette)))
    top = _top_of(mask(*(not is_air(each) for each in volume.palette)))
    xs, zs = np.nonzero(~np.isnan(ground))
    indexes = volume.cells[xs, ground[xs, zs].astype(int), zs].tolist()
    surface = Counter(volume.palette[index].name for index in indexes)
    fluid[fluid <= ground] = math.nan
    return HeightMap(ground + box.low[1], fluid + box.low[1], top + box.low[1], surface)


def height_above(probe: Probe, x: int, z: int, bottom: int, heightmap: str) -> float:
    """The first free y by one of the game's heightmaps, or NaN. `bottom` is the dimension's lowest y.

    No command prints a height, but `if blocks` on the column up to it reports a block count.
    """
    test = f"if blocks ~ {bottom} ~ ~ ~ ~ ~ {bottom} ~ all"
    found = re.match(
        r"Test passed\D+(\d+)", probe.ask(f"positioned {x} 0 {z} positioned over {heightmap} {test}")
    )
    return bottom + int(found[1]) - 1 if found else math.nan


def _is_ground(state: BlockState) -> bool:
    return not (is_passable(state) or is_plant(state) or _TREE.fullmatch(state.name))


def _top_of(mask: Array) -> Array:
    return np.where(mask.any(axis=1), mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1), math.nan)
