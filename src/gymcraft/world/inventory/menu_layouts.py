"""Menu layouts: the slots of the inventory, crafting table, chest, furnace and stonecutter screens."""

import functools
from typing import NamedTuple

from gymcraft.rules import Rules
from gymcraft.rules.model import Recipe
from gymcraft.util.errors import GymCraftError
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.containers import container_at
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.state.records import GRID, NONE, SLOT_NAMES, Container
from gymcraft.world.tables.schema import CHEST_SLOTS, STORAGE

CHESTS = ("minecraft:chest", "minecraft:trapped_chest")
_CLOCKWISE = {"north": (1, 0), "east": (0, 1), "south": (-1, 0), "west": (0, -1)}
STONECUTTER = "minecraft:stonecutter"


class NoMenuError(GymCraftError):
    """A block's menu cannot be opened."""


class SlotLabel(NamedTuple):
    """How a slot is shown: its category, and its position in the game's window."""

    category: str
    x: int = 0
    y: int = 0


class SlotGroup(NamedTuple):
    """Slots of one container. Without a container it is the result of the crafting grid."""

    container: Container | None
    slots: tuple[int, ...]
    labels: tuple[SlotLabel, ...]


class MenuLayout(NamedTuple):
    type: str
    title: str
    parts: tuple[SlotGroup, ...]


def inventory_layout(inventory: Container) -> MenuLayout:
    parts = _crafting(inventory, 2, SlotLabel("menu/crafting/result", 154, 28), 98, 18)
    return MenuLayout("gymcraft:agent_inventory", "Agent Inventory", parts)


def block_layout(level: Level, inventory: Container, cell: Cell) -> MenuLayout:
    block = level.block_at(cell)
    if block.name == "minecraft:crafting_table":
        parts = _crafting(inventory, 3, SlotLabel("menu/crafting/result", 124, 35), 30, 17)
        return MenuLayout("minecraft:crafting", "Crafting", parts)
    if block.name in CHESTS:
        cells = chest_cells(level, cell)
        return _storage(level, inventory, cells, "Large Chest" if len(cells) == 2 else "Chest")
    if block.name == "minecraft:barrel":
        return _storage(level, inventory, [cell], block.title)
    if level.tables.blocks[block.id].keeps_items:
        return _storage(level, inventory, [cell], "Shulker Box")._replace(type="minecraft:shulker_box")
    if level.tables.blocks[block.id].container != STORAGE:
        labels = SlotLabel("menu", 56, 17), SlotLabel("menu", 56, 53), SlotLabel("menu", 116, 35)
        return MenuLayout(
            block.name,
            block.title,
            (_inventory(inventory), SlotGroup(_container(level, cell), (0, 1, 2), labels)),
        )
    if block.name == STONECUTTER:
        ingredient = SlotGroup(inventory, (GRID,), (SlotLabel("menu", 20, 33),))
        result = SlotGroup(None, (0,), (SlotLabel("menu", 143, 33),))
        return MenuLayout(block.name, block.title, (_inventory(inventory), ingredient, result))
    raise NoMenuError(f"{block.name} has no menu")


def is_covered_chest(level: Level, cell: Cell) -> bool:
    if level.block_at(cell).name not in CHESTS:
        return False
    lids = (level.tables.states[level.state_at((x, y + 1, z))].block for x, y, z in chest_cells(level, cell))
    return any(level.tables.blocks[block].opaque for block in lids)


def chest_cells(level: Level, cell: Cell) -> list[Cell]:
    """A block's cell, or both cells of a double chest, starting with the half that holds the top rows."""
    state = level.state_at(cell)
    properties = level.rules.properties_of(state)
    if properties.get("type") not in ("left", "right"):
        return [cell]
    is_left = properties["type"] == "left"
    dx, dz = (step if is_left else -step for step in _CLOCKWISE[properties["facing"]])
    other = (cell[0] + dx, cell[1], cell[2] + dz)
    wanted = {**properties, "type": "right" if is_left else "left"}
    if level.state_at(other) != level.rules.state_of(level.rules.block_of(state).name, wanted):
        return [cell]
    return [other, cell] if is_left else [cell, other]


def _inventory(inventory: Container) -> SlotGroup:
    return SlotGroup(inventory, tuple(range(inventory.size)), _inventory_labels(inventory.size))


@functools.cache
def _inventory_labels(size: int) -> tuple[SlotLabel, ...]:
    return tuple(map(SlotLabel, SLOT_NAMES + ("container",) * (size - len(SLOT_NAMES))))


def _crafting(
    inventory: Container, side: int, result: SlotLabel, left: int, top: int
) -> tuple[SlotGroup, ...]:
    cells = [(row, column) for row in range(side) for column in range(side)]
    labels = (
        SlotLabel(f"menu/crafting/input/{row + 1}{'abc'[column]}", left + 18 * column, top + 18 * row)
        for row, column in cells
    )
    grid = SlotGroup(inventory, tuple(GRID + 3 * row + column for row, column in cells), tuple(labels))
    return _inventory(inventory), SlotGroup(None, (0,), (result,)), grid


def _container(level: Level, cell: Cell) -> Container:
    index = container_at(level.world, *cell)
    if index == NONE:
        raise NoMenuError(str(WorldFullError(level.header.limits.containers, "containers")))
    container: Container = level.containers[index]
    return container


def _storage(level: Level, inventory: Container, cells: list[Cell], title: str) -> MenuLayout:
    parts = [_inventory(inventory)]
    for half, cell in enumerate(cells):
        slots = tuple(range(CHEST_SLOTS))
        labels = (SlotLabel("menu", 8 + 18 * (slot % 9), 18 + 18 * (slot // 9 + 3 * half)) for slot in slots)
        parts.append(SlotGroup(_container(level, cell), slots, tuple(labels)))
    return MenuLayout(f"minecraft:generic_9x{3 * len(cells)}", title, tuple(parts))


@functools.lru_cache(maxsize=256)
def stonecutter_recipes(rules: Rules, item: int) -> list[Recipe]:
    """In the order of the game's buttons, which is by the result's name."""
    cuts = [
        recipe for recipe in rules.recipes if recipe.kind == "stonecutting" and item in recipe.ingredients[0]
    ]
    return sorted(cuts, key=lambda recipe: rules.items[recipe.result].name)
