"""Builds the block, block state and loot tables, and makes room in them for modded blocks."""

import functools
import math
from dataclasses import replace

from gymcraft.formats.block_volume import read_id
from gymcraft.rules import Registry, Rules
from gymcraft.rules.ids import short
from gymcraft.rules.model import Block, LootRoll
from gymcraft.util.errors import BadInputError
from gymcraft.world.tables import schema as t
from gymcraft.world.tables.plants import add_plants

LootOffsets = dict[tuple[LootRoll, ...], int]  # the row of each list of rolls, which blocks and mobs share

_ALWAYS_WATER = {"water", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass"}
_EMPTY = {"air", "cave_air", "void_air", "water", "lava", "bubble_column"}
_DANGEROUS = {"lava", "fire", "soul_fire", "cactus", "magma_block", "campfire", "soul_campfire"}
_DANGEROUS |= {"sweet_berry_bush", "wither_rose", "powder_snow", "cobweb"}
_FALL_FACTORS = {"hay_block": 0.2, "honey_block": 0.2, "slime_block": 0.0}
_AFFECTS_ENTITIES = t.WATER | t.LAVA | t.CLIMBABLE | t.COBWEB | t.BOUNCY | t.FIRE | t.PRICKLY
_NEVER_JOINED = ("_leaves", "shulker_box", "pumpkin", "jack_o_lantern", "melon", "barrier")
_JOINS = {
    t.WOODEN_FENCE: t.WOODEN_FENCE | t.GATE,
    t.BRICK_FENCE: t.BRICK_FENCE | t.GATE,
    t.PANE: t.PANE | t.WALL,
    t.WALL: t.PANE | t.WALL | t.GATE,
}
DIRECTIONS = {"down": t.DOWN, "up": t.UP, "north": t.NORTH, "south": t.SOUTH, "west": t.WEST, "east": t.EAST}
_FALLING = {"sand", "red_sand", "gravel", "suspicious_sand", "suspicious_gravel", "dragon_egg"}
_ON_FLOOR_ENDS = ("_carpet", "_pressure_plate", "rail", "_sapling", "_mushroom", "_door")
_ON_FLOOR = {"torch", "soul_torch", "redstone_torch", "redstone_wire", "snow", "cactus", "sugar_cane"}
_ON_FLOOR |= {"short_grass", "tall_grass", "fern", "large_fern", "dead_bush", "sweet_berry_bush"}
_CONTAINERS = {"furnace": t.FURNACE, "blast_furnace": t.BLAST_FURNACE, "smoker": t.SMOKER}
_MENUS = {"crafting_table": t.WORKSTATION, "stonecutter": t.WORKSTATION, "barrel": t.BOX}
_MENUS |= dict.fromkeys(_CONTAINERS, t.BOX) | {
    "chest": t.CHEST,
    "trapped_chest": t.CHEST,
    "shulker_box": t.BOX,
}

# The slots of each type of block entity that holds items.
CONTAINER_SLOTS = dict.fromkeys(("chest", "trapped_chest", "barrel", "shulker_box"), t.CHEST_SLOTS)
CONTAINER_SLOTS |= dict.fromkeys(_CONTAINERS, 3) | dict.fromkeys(("dispenser", "dropper", "crafter"), 9)
CONTAINER_SLOTS |= {"hopper": 5, "brewing_stand": 5, "chiseled_bookshelf": 6}
MODDED_NOTE = "foreign_blocks"  # the side store's list of modded blocks' ids, in the order of their states


def container_type(block: str) -> str:
    """The type of a block's block entity, if that is one of CONTAINER_SLOTS."""
    return "shulker_box" if block.endswith("shulker_box") else short(block)


def add_blocks(tables: t.Tables, rules: Rules, loot: LootOffsets) -> None:
    for block in rules.blocks:
        _add_block(tables.blocks[block.id], block, rules)
    _add_states(tables, rules, loot)
    add_plants(tables, rules)


def _add_block(row: t.BlockRow, block: Block, rules: Rules) -> None:
    name = short(block.name)
    row.hardness, row.item = block.hardness, block.item
    row.friction, row.speed_factor, row.jump_factor = block.friction, block.speed_factor, block.jump_factor
    row.fall_factor = _FALL_FACTORS.get(name, 1.0)
    row.cushion = 0.5 * name.endswith("_bed")
    row.first_state = block.first_state
    row.leaves = rules.items["bucket"].id if name == "powder_snow" else 0
    row.blast_resistance = block.blast_resistance
    row.opaque = block.opacity == 15 and set(block.shapes) == {1}
    row.opens = name.endswith(("door", "_fence_gate")) and not name.startswith("iron_")
    kind = container_type(block.name)
    row.container, row.menu = _CONTAINERS.get(kind, t.STORAGE), _MENUS.get(kind, t.NO_MENU)
    row.slots, row.keeps_items = CONTAINER_SLOTS.get(kind, 0), kind == "shulker_box"
    row.melts = name == "ice"
    row.kind = t.BED if name.endswith("_bed") else t.PLAIN
    row.family = _family(block, rules)
    row.joins = _JOINS[row.family] | t.FULL_BLOCK if row.family in _JOINS else 0
    for index, (key, values) in enumerate(block.properties):
        if row.joins and key in DIRECTIONS and key != "up":
            row.side_values = len(values)
            row.side_strides[DIRECTIONS[key]] = math.prod(len(v) for _, v in block.properties[index + 1 :])


def _family(block: Block, rules: Rules) -> int:
    if block.name.endswith("_fence"):
        return t.BRICK_FENCE if "nether_brick" in block.name else t.WOODEN_FENCE
    if block.name.endswith(("_pane", "iron_bars")):
        return t.PANE
    if block.id in rules.block_tag("walls"):
        return t.WALL
    if block.name.endswith("_fence_gate"):
        return t.GATE
    return t.FULL_BLOCK if set(block.shapes) == {1} and not block.name.endswith(_NEVER_JOINED) else 0


def _add_states(tables: t.Tables, rules: Rules, loot: LootOffsets) -> None:
    shapes = {rules.shapes[0]: 0, rules.shapes[1]: 1}
    for state in range(rules.state_count):
        block, properties, row = rules.block_of(state), rules.properties_of(state), tables.states[state]
        row.block = block.id
        offset = state - block.first_state
        row.shape = shapes.setdefault(rules.shapes[block.shapes[offset % len(block.shapes)]], len(shapes))
        row.light = block.light[offset % len(block.light)]
        for kind in range(len(row.loot)):
            row.loot[kind] = loot.setdefault(
                rules.drops_of(state, shears=kind == 1, pickaxe=kind == 2), len(loot)
            )
        if switch := next((key for key in ("open", "lit") if key in properties), None):
            flipped = {switch: "false" if properties[switch] == "true" else "true"}
            row.toggled = rules.state_of(block.name, properties | flipped)
        if properties.get("half") == "lower":
            row.partner = rules.state_of(block.name, properties | {"half": "upper"})
        elif properties.get("part") == "foot":
            row.partner = rules.state_of(block.name, properties | {"part": "head"})
        row.other_half = _other_half(properties)
        tables.flags[state] = _flags(block, properties, row.shape, rules)
        if tables.flags[state] & (t.WATER | t.LAVA):
            level = int(properties.get("level", 0)) if short(block.name) in _EMPTY else 0
            row.fluid_ninths = 8 - level if level < 8 else 8
    tables.states[t.BORDER] = t.StateRow(rules.blocks["barrier"].id, 1, other_half=t.NO_DIRECTION)
    tables.flags[t.BORDER] = t.SOLID | t.CUBE | t.SHADE

    count = 0
    for boxes, number in shapes.items():
        tables.shapes[number] = t.RowRange(count, count + len(boxes))
        for box in boxes:
            tables.boxes[count] = t.Bounds(box[:3], box[3:])
            count += 1


def _flags(block: Block, properties: dict[str, str], shape: int, rules: Rules) -> int:
    name = short(block.name)
    tests = {
        t.SOLID: shape != 0,
        t.CUBE: shape == 1,
        t.WATER: name in _ALWAYS_WATER or properties.get("waterlogged") == "true",
        t.LAVA: name == "lava",
        t.CLIMBABLE: block.id in rules.block_tag("climbable"),
        t.REPLACEABLE: block.id in rules.block_tag("replaceable") and properties.get("layers", "1") == "1",
        t.DANGEROUS: name in _DANGEROUS and properties.get("lit") != "false",
        t.COBWEB: name == "cobweb",
        t.EMPTY: name in _EMPTY,
        t.BOUNCY: name == "slime_block",
        t.FALLS: name in _FALLING or name.endswith(("_concrete_powder", "anvil")),
        t.NEEDS_FLOOR: _needs_floor(block, rules),
        t.FIRE: name in ("fire", "soul_fire"),
        t.PRICKLY: name == "cactus",
        t.SHADE: block.opacity > 0,
    }
    flags = sum(flag for flag, holds in tests.items() if holds)
    is_plain = (block.friction, block.speed_factor) == (t.PLAIN_FRICTION, 1) and shape in (0, 1)
    return flags if is_plain and not flags & _AFFECTS_ENTITIES else flags | t.SPECIAL


def _needs_floor(block: Block, rules: Rules) -> bool:
    name = short(block.name)
    is_plant = any(block.id in rules.block_tag(tag) for tag in ("small_flowers", "tall_flowers", "crops"))
    return is_plant or name in _ON_FLOOR or (name.endswith(_ON_FLOOR_ENDS) and not name.startswith("potted_"))


def _other_half(properties: dict[str, str]) -> int:
    if "part" in properties:
        return DIRECTIONS[properties["facing"]] ^ (properties["part"] == "head")
    return {"lower": t.UP, "upper": t.DOWN}.get(properties.get("half", ""), t.NO_DIRECTION)


def add_loot(tables: t.Tables, loot: LootOffsets) -> None:
    count = 0
    for drops, number in loot.items():
        start = count
        for drop in drops:
            low = 0.0
            for index, (item, amount, chance) in enumerate(drop.outcomes):
                tables.outcomes[count] = t.LootOutcomeRow(low, low + chance, item, amount, index == 0)
                low += chance
                count += 1
        tables.loot[number] = t.RowRange(start, count)


@functools.lru_cache(maxsize=32)
def with_modded(rules: Rules, names: tuple[str, ...]) -> Rules:
    """The same rules, with one more block and state for each name that they lack.

    Modded blocks, and those of later versions, keep their ids and behave as plain solid blocks.
    """
    blocks, stone = list(rules.blocks), rules.blocks["stone"]
    new = [name for name in dict.fromkeys(map(read_id, names)) if name not in rules.blocks]
    if not new:
        return rules
    if len(blocks) + len(new) > t.MAX_BLOCKS:
        raise BadInputError(
            f"a world has room for {t.MAX_BLOCKS - len(blocks)} more kinds of unknown block, not {len(new)}"
        )
    for state, name in enumerate(new, rules.state_count):
        title = name.partition(":")[2].replace("_", " ").title()
        plain: Block = stone._replace(needs_tool=False, item=0, drops=())
        blocks.append(
            plain._replace(id=len(blocks), name=name, title=title, first_state=state, default_state=state)
        )
    return replace(rules, blocks=Registry("block", blocks, rules.blocks.tags))


def with_placeholders(rules: Rules) -> Rules:
    """Rules filled up with placeholder blocks, so that their tables serve any modded blocks added later."""
    return with_modded(rules, tuple(f"gymcraft:spare_{at}" for at in range(len(rules.blocks), t.MAX_BLOCKS)))
