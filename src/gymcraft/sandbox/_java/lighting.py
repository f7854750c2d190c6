"""Sky light and block light by the game's rules, for clients. The simulation has a cheaper estimate."""

import functools
import itertools

import numpy as np

from gymcraft.jit.structs import as_array
from gymcraft.rules import vanilla
from gymcraft.rules.model import ShapeBox
from gymcraft.util.types import Array
from gymcraft.world.blocks.light import MAX_LIGHT
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.schema import WATER

REACH = MAX_LIGHT - 1  # how far sideways a block can affect the light

# Light enters these blocks, but not through a face that they cover, alone or with the neighbour.
_SHAPED = (
    "_slab", "_stairs", ":snow", ":farmland", ":dirt_path", ":daylight_detector", ":enchanting_table",
    ":end_portal_frame", ":lectern", ":stonecutter", "sculk_sensor", ":sculk_shrieker", ":piston_head",
)  # fmt: skip
# A state's corners are 8 bits, numbered by y, z, x. By axis: the low face's, and the shift to the other.
_FACES = ((0x0F, 4), (0x33, 2), (0x55, 1))


def compute_light(states: Array) -> Array:
    """The light of whole columns, indexed y, z, x. The result lacks a margin of REACH on all four sides."""
    properties = np.take(light_properties(), states).ravel()
    low, corners = properties.astype(np.uint8), (properties >> 8).astype(np.uint8)
    opacity, emitted = (low & 15).view(np.int8), (low >> 4).view(np.int8)
    height, depth, width = states.shape
    layer = depth * width
    # Steps in the flat arrays wrap around at the sides, but no light gets from there through the margin.
    walls = {
        step: ((corners[:-step] >> shift | corners[step:]) & face == face).view(np.int8) * np.int8(MAX_LIGHT)
        for step, (face, shift) in zip((layer, width, 1), _FACES, strict=True)
    }
    stops_sky = opacity != 0
    stops_sky[:-layer] |= walls[layer] != 0
    tops = np.arange(1, height + 1, dtype=np.int16)[:, None]
    is_open = tops > (stops_sky.reshape(height, layer) * tops).max(0)
    sky = is_open.ravel().view(np.int8) * np.int8(MAX_LIGHT)
    loss = opacity + (opacity == 0)
    for light in (sky, emitted):
        _spread(light, loss, walls, layer)
    both: Array = (sky.view(np.uint8) << 4 | emitted.view(np.uint8)).reshape(states.shape)
    return both[:, REACH:-REACH, REACH:-REACH]


def _spread(light: Array, loss: Array, walls: dict[int, Array], layer: int) -> None:
    """Each round carries the light at least one block further in every direction."""
    lit_layers = np.flatnonzero(light.reshape(-1, layer).max(1))
    if not len(lit_layers):
        return
    start = max(0, lit_layers[0] - REACH) * layer
    stop = min(len(light), (lit_layers[-1] + 1 + REACH) * layer)
    moves = []
    for step, wall in walls.items():
        near, far = slice(start, stop - step), slice(start + step, stop)
        moves.append((light[near], light[far], loss[far] + wall[near]))
        moves.append((light[far], light[near], loss[near] + wall[near]))
    arriving = np.empty(stop - start, np.int8)
    for _ in range(REACH):
        before = light[start:stop].copy()
        for source, target, cost in moves:
            np.maximum(target, np.subtract(source, cost, out=arriving[: len(cost)]), out=target)
        if np.array_equal(before, light[start:stop]):
            break


@functools.cache
def light_properties() -> Array:
    """For each state, from the low bits up: 4 of opacity, 4 of emitted light, and 8 of filled corners."""
    rules, tables = vanilla(), vanilla_tables()
    rows = as_array(tables.states)[: rules.state_count]
    is_wet = as_array(tables.flags)[: rules.state_count] & WATER != 0
    # A block's opacity is that of its default state, which for corals is the waterlogged one.
    dry_opacity = [0 if is_wet[block.default_state] else block.opacity for block in rules.blocks]
    opacity = np.maximum(np.array(dry_opacity)[rows["block"]], is_wet)
    corners = np.zeros(rules.state_count, int)
    for block in rules.blocks:
        if block.name.endswith(_SHAPED):
            filled = [_filled_corners(rules.shapes[shape]) for shape in block.shapes]
            corners[rows["block"] == block.id] = filled
    corners[rows["block"] == rules.blocks["snow"].id] |= _FACES[0][0]  # one layer has no collision shape
    opacity[corners == 0xFF] = MAX_LIGHT
    properties: Array = (corners << 8 | rows["light"] << 4 | opacity).astype(np.uint16)
    return properties


@functools.cache
def _filled_corners(boxes: tuple[ShapeBox, ...]) -> int:
    return sum(
        1 << bit
        for bit, (y, z, x) in enumerate(itertools.product((0, 1), repeat=3))
        if any(x0 <= x <= x1 and y0 <= y <= y1 and z0 <= z <= z1 for x0, y0, z0, x1, y1, z1 in boxes)
    )
