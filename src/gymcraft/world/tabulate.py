"""Lays rules out as the tables that kernels read."""

import ctypes
import functools
import math
from collections.abc import Hashable
from pathlib import Path
from typing import TypeVar

from gymcraft._files import write_atomically
from gymcraft.rules import Rules, vanilla
from gymcraft.rules.model import Block, Drop
from gymcraft.world import tables as t
from gymcraft.world.cache import PACKAGE, cache_folder
from gymcraft.world.records import as_array
from gymcraft.world.state import SLOT_NAMES

_K = TypeVar("_K", bound=Hashable)

_ALWAYS_WET = {"water", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass"}
_EMPTY = {"air", "cave_air", "void_air", "water", "lava", "bubble_column"}
_DANGEROUS = {"lava", "fire", "soul_fire", "cactus", "magma_block", "campfire", "soul_campfire"}
_DANGEROUS |= {"sweet_berry_bush", "wither_rose", "powder_snow", "cobweb"}
_FALL_FACTORS = {"hay_block": 0.2, "honey_block": 0.2, "slime_block": 0.0}
_NEVER_JOINED = ("_leaves", "shulker_box", "pumpkin", "jack_o_lantern", "melon", "barrier")
_JOINS = {
    t.WOODEN_FENCE: t.WOODEN_FENCE | t.GATE,
    t.BRICK_FENCE: t.BRICK_FENCE | t.GATE,
    t.PANE: t.PANE | t.WALL,
    t.WALL: t.PANE | t.WALL | t.GATE,
}
DIRECTIONS = {"down": t.DOWN, "up": t.UP, "north": t.NORTH, "south": t.SOUTH, "west": t.WEST, "east": t.EAST}


@functools.cache
def vanilla_tables() -> t.Tables:
    """The unmodded game's tables, which all worlds share. Building them takes a second, hence the file."""
    sources = [*sorted(PACKAGE.glob("rules/*.*")), Path(__file__), Path(t.__file__)]
    folder = cache_folder("tables", (path.read_bytes() for path in sources))
    file = folder and folder / "vanilla.bin"
    if file and file.exists() and file.stat().st_size == ctypes.sizeof(t.Tables):
        return t.Tables.from_buffer_copy(file.read_bytes())
    tables = tabulate(vanilla())
    if file:
        write_atomically(file, bytes(tables))
    return tables


def tabulate(rules: Rules) -> t.Tables:
    tables = t.Tables(water=rules.state_of("water"), item_type=rules.entities["item"].id)
    for block in rules.blocks:
        _add_block(tables.blocks[block.id], block, rules)
    _add_states(tables, rules)
    _add_items(tables, rules)
    _add_recipes(tables, rules)
    _add_entities(tables, rules)
    return tables


def _number(numbers: dict[_K, int], key: _K) -> int:
    return numbers.setdefault(key, len(numbers))


def _short(name: str) -> str:
    return name.removeprefix("minecraft:")


def _add_block(row: t.BlockRow, block: Block, rules: Rules) -> None:
    name = _short(block.name)
    row.hardness, row.needs_tool, row.item = block.hardness, block.needs_tool, block.item
    row.friction, row.speed_factor, row.jump_factor = block.friction, block.speed_factor, block.jump_factor
    row.fall_factor = _FALL_FACTORS.get(name, 1.0)
    row.first_state = block.first_state
    row.leaves = rules.items["bucket"].id if name == "powder_snow" else 0
    row.melts = name == "ice"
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


def _add_states(tables: t.Tables, rules: Rules) -> None:
    shapes = {rules.shapes[0]: 0, rules.shapes[1]: 1}
    loot: dict[tuple[Drop, ...], int] = {(): 0}
    for state in range(rules.state_count):
        block, properties, row = rules.block_of(state), rules.properties_of(state), tables.states[state]
        row.block = block.id
        row.shape = _number(
            shapes, rules.shapes[block.shapes[(state - block.first_state) % len(block.shapes)]]
        )
        row.loot[0] = _number(loot, rules.drops_of(state))
        row.loot[1] = _number(loot, rules.drops_of(state, shears=True))
        row.loot[2] = _number(loot, rules.drops_of(state, pickaxe=True))
        row.other_half = _other_half(properties)
        tables.flags[state] = _flags(block, properties, row.shape, rules)
        if tables.flags[state] & (t.WATER | t.LAVA):
            level = int(properties.get("level", 0)) if _short(block.name) in _EMPTY else 0
            row.fluid_ninths = 8 - level if level < 8 else 8
    tables.states[t.BORDER] = t.StateRow(rules.blocks["barrier"].id, 1, other_half=t.NO_DIRECTION)
    tables.flags[t.BORDER] = t.SOLID | t.CUBE

    count = 0
    for boxes, number in shapes.items():
        tables.shapes[number] = t.Span(count, count + len(boxes))
        for box in boxes:
            tables.boxes[count] = t.Bounds(box[:3], box[3:])
            count += 1
    _add_loot(tables, loot)


def _flags(block: Block, properties: dict[str, str], shape: int, rules: Rules) -> int:
    name = _short(block.name)
    tests = {
        t.SOLID: shape != 0,
        t.CUBE: shape == 1,
        t.WATER: name in _ALWAYS_WET or properties.get("waterlogged") == "true",
        t.LAVA: name == "lava",
        t.CLIMBABLE: block.id in rules.block_tag("climbable"),
        t.REPLACEABLE: block.id in rules.block_tag("replaceable") and properties.get("layers", "1") == "1",
        t.DANGEROUS: name in _DANGEROUS and properties.get("lit") != "false",
        t.COBWEB: name == "cobweb",
        t.EMPTY: name in _EMPTY,
        t.BOUNCY: name == "slime_block",
    }
    return sum(flag for flag, holds in tests.items() if holds)


def _other_half(properties: dict[str, str]) -> int:
    if "part" in properties:
        return DIRECTIONS[properties["facing"]] ^ (properties["part"] == "head")
    return {"lower": t.UP, "upper": t.DOWN}.get(properties.get("half", ""), t.NO_DIRECTION)


def _add_loot(tables: t.Tables, loot: dict[tuple[Drop, ...], int]) -> None:
    count = 0
    for drops, number in loot.items():
        start = count
        for drop in drops:
            low = 0.0
            for index, (item, amount, chance) in enumerate(drop.outcomes):
                tables.outcomes[count] = t.OutcomeRow(low, low + chance, item, amount, index == 0)
                low += chance
                count += 1
        tables.loot[number] = t.Span(start, count)


def _add_items(tables: t.Tables, rules: Rules) -> None:
    tools = 0
    for item in rules.items:
        row = tables.items[item.id]
        row.stack_size, row.durability, row.remainder = item.stack_size, item.durability, item.remainder
        row.worn_in = SLOT_NAMES.index(item.slot) if item.slot else 0
        row.loot_kind = 1 if item.name == "minecraft:shears" else 2 * item.name.endswith("_pickaxe")
        if item.tool or item.id == 0:
            row.tool, tools = tools, tools + 1
            row.wear_per_block = item.tool.wear_per_block if item.tool else 0
            for block in rules.blocks:
                tables.tools[row.tool].speed[block.id] = rules.dig_speed(item.id, block.id)
                tables.tools[row.tool].harvests[block.id] = rules.harvests(item.id, block.id)


def _add_recipes(tables: t.Tables, rules: Rules) -> None:
    ingredients: dict[tuple[int, ...], int] = {(): 0}
    for recipe in rules.recipes:
        if recipe.kind in ("shaped", "shapeless"):
            row = tables.recipes[tables.recipe_count]
            tables.recipe_count += 1
            row.result, row.count = recipe.result, recipe.amount
            row.filled = sum(map(bool, recipe.ingredients))
            if recipe.kind == "shaped":
                row.width, row.height = recipe.width, len(recipe.ingredients) // recipe.width
            for index, items in enumerate(recipe.ingredients):
                row.ingredients[index] = _number(ingredients, items)
    bits = as_array(tables.ingredients)["bits"]
    for items, number in ingredients.items():
        for item in items or (0,):
            bits[number, item >> 3] |= 1 << (item & 7)


def _add_entities(tables: t.Tables, rules: Rules) -> None:
    for kind in rules.entities:
        row = tables.entities[kind.id]
        row.width, row.height, row.eye_height = kind.width, kind.height, kind.eye_height
        row.living, row.max_health = kind.living, kind.max_health
        row.step_height, row.follow_range = kind.step_height, max(kind.follow_range, 16)
        # A mob presses "forward" only as hard as its speed, so the attribute counts twice.
        row.speed = kind.speed if kind.name == "minecraft:player" else min(kind.speed**2, 0.15)
