"""Adds what grows, what it grows on and the shapes of trees to the block tables."""

import math

from gymcraft.rules import Rules
from gymcraft.rules.ids import short
from gymcraft.rules.model import Block
from gymcraft.world.tables import schema as t

CROPS = ("wheat", "carrots", "potatoes", "beetroots")
_ROUND = (1, 1, 2, 2)
# The trunk's least and greatest height, and the crown's radii from the top down.
TREES = {
    "oak": (4, 6, _ROUND),
    "birch": (5, 7, _ROUND),
    "jungle": (4, 12, _ROUND),
    "spruce": (7, 9, (0, 1, 0, 1, 2, 1, 2)),
    "acacia": (5, 7, (2, 3)),
    "cherry": (6, 7, (2, 3, 3, 2)),
}
_KINDS = dict.fromkeys(CROPS, t.CROP) | {"farmland": t.FARMLAND, "grass_block": t.GRASS_BLOCK}
_AGE_PROPERTIES = {t.CROP: "age", t.SAPLING: "stage", t.FARMLAND: "moisture", t.LEAVES: "distance"}
_TILLED = dict.fromkeys(("grass_block", "dirt", "dirt_path"), "farmland")
_TILLED |= dict.fromkeys(("coarse_dirt", "rooted_dirt"), "dirt")


def add_plants(tables: t.Tables, rules: Rules) -> None:
    for block in rules.blocks:
        row = tables.blocks[block.id]
        row.kind = _kind(block, rules) or row.kind
        _add_soil(row, block, rules)
        if row.kind in _AGE_PROPERTIES:
            _add_ages(tables, block, rules)
    for number, (wood, (least, most, radii)) in enumerate(TREES.items(), 1):
        tables.blocks[rules.blocks[f"{wood}_sapling"].id].tree = number
        log, leaves = rules.state_of(f"{wood}_log"), rules.state_of(f"{wood}_leaves", {"distance": "1"})
        tables.trees[number] = t.TreeRow(log, leaves, least, most, len(radii), radii)


def _kind(block: Block, rules: Rules) -> int:
    if block.name.startswith("minecraft:") and block.properties:
        if block.name.endswith("_sapling"):
            return t.SAPLING
        if block.name.endswith("_leaves"):
            return t.LEAVES
    return t.LOG if block.id in rules.block_tag("logs") else _KINDS.get(short(block.name), t.PLAIN)


def _add_soil(row: t.BlockRow, block: Block, rules: Rules) -> None:
    row.soil = row.needs_soil = 0  # a data pack's tags rebuild the rows
    if row.kind == t.FARMLAND:
        row.soil = t.CROP_SOIL | t.TREE_SOIL
    elif block.id in rules.block_tag("dirt"):
        row.soil = t.TREE_SOIL
    if row.kind == t.SAPLING:
        row.needs_soil = t.TREE_SOIL
    elif row.kind == t.CROP or block.id in rules.block_tag("crops"):
        row.needs_soil = t.CROP_SOIL
    row.keeps_farmland = block.id in rules.block_tag("maintains_farmland")
    if tilled := _TILLED.get(short(block.name)):
        row.tilled = rules.state_of(tilled)


def _add_ages(tables: t.Tables, block: Block, rules: Rules) -> None:
    row, values = tables.blocks[block.id], dict(block.properties)
    key, sizes = _AGE_PROPERTIES[row.kind], [len(each) for each in values.values()]
    row.max_age, row.age_stride = int(values[key][-1]), math.prod(sizes[list(values).index(key) + 1 :])
    for state in range(block.first_state, block.first_state + math.prod(sizes)):
        properties, state_row = rules.properties_of(state), tables.states[state]
        state_row.age = int(properties[key])
        if properties.get("persistent") == "false":
            state_row.persistent = rules.state_of(block.name, properties | {"persistent": "true"})
        if row.kind == t.LEAVES:
            state_row.ticks_randomly = state_row.age == row.max_age and state_row.persistent != 0
        else:
            state_row.ticks_randomly = row.kind != t.CROP or state_row.age < row.max_age
