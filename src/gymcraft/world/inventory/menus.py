"""Container menus: opening and closing a player's menu, reading its slots, and moving items."""

import math
import struct
from typing import Any, NamedTuple

from gymcraft.rules.model import Recipe
from gymcraft.util.geometry import Cell
from gymcraft.world.entities.item_entities import give_back
from gymcraft.world.inventory.crafting import craft, find_recipe
from gymcraft.world.inventory.menu_layouts import (
    STONECUTTER,
    MenuLayout,
    NoMenuError,
    block_layout,
    chest_cells,
    inventory_layout,
    is_covered_chest,
    stonecutter_recipes,
)
from gymcraft.world.inventory.stacks import move_items
from gymcraft.world.state.events import log_event
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import DONE, GRID, NO_ITEM, NONE, OPENED, REFUSED, SLOTS, Entity

MENU_RANGE = 8.5  # from the eyes to the nearest point of the block

SlotContents = tuple[int, int, int, int]  # of a slot: the fields of a Stack
EMPTY: SlotContents = (0, 0, 0, 0)
_STACK = struct.Struct("hhhH")


class MoveResult(NamedTuple):
    outcome: int
    item: int = 0
    taken: int = 0  # from the source; more than `moved` when a craft leaves a surplus
    moved: int = 0


class Menu:
    """An open menu. Slot ids run through the slot groups of its layout in order."""

    def __init__(self, level: Level, player: Entity, saved: dict[str, Any]) -> None:
        """`saved` is its part of the side store: session, cell, and a stonecutter's choice."""
        self._level, self.saved, self.session = level, saved, saved["session"]
        self._player, self._inventory = player, level.inventory_of(player)
        self.cell: Cell | None = saved["cell"] and tuple(saved["cell"])
        self.layout: MenuLayout = (
            block_layout(level, self._inventory, self.cell)
            if self.cell
            else inventory_layout(self._inventory)
        )
        self.labels = [label for part in self.layout.parts for label in part.labels]
        self._slots = [(part.container, slot) for part in self.layout.parts for slot in part.slots]
        self._blocks, self._expired = self._current_blocks(), False
        self._checked_changes = level.header.block_changes

    def contents(self) -> list[SlotContents]:
        found: list[SlotContents] = []
        for container, slots, _ in self.layout.parts:
            stacks = list(_STACK.iter_unpack(bytes(container.slots))) if container else [self.result()]
            found += [stacks[slot] for slot in slots]
        return found

    def memory(self) -> bytes:
        """Bytes that change whenever the contents do, and are cheaper to get."""
        containers = [bytes(part.container) for part in self.layout.parts if part.container]
        return b"".join([*containers, bytes([self.choice + 1])])

    @property
    def has_buttons(self) -> bool:
        return self.layout.type == STONECUTTER

    def buttons(self) -> list[Recipe]:
        return stonecutter_recipes(self._level.rules, self._input()) if self.has_buttons else []

    @property
    def choice(self) -> int:
        """The button that was pressed last, or NONE."""
        choice: int = self.saved.get("choice", NONE)
        return choice

    def is_valid(self) -> bool:
        """Once false it stays false, even if the agent comes back or the same block is placed again."""
        self._expired = self._expired or not self._is_usable()
        return not self._expired

    def _is_usable(self) -> bool:
        agent = self._player
        if agent.health <= 0 or self.cell is None:
            return agent.health > 0
        if self._checked_changes != self._level.header.block_changes:
            if self._current_blocks() != self._blocks:
                return False
            self._checked_changes = self._level.header.block_changes
        eyes = (agent.x, agent.y + agent.eye_height, agent.z)
        gaps = (max(low - at, 0, at - low - 1) for low, at in zip(self.cell, eyes, strict=True))
        return math.hypot(*gaps) < MENU_RANGE

    def move(self, source_id: int, target_id: int, count: int) -> MoveResult:
        before = self._input()
        moved = self._move(source_id, target_id, count)
        if self._input() != before:
            self.saved.pop("choice", None)
        return moved

    def _input(self) -> int:
        return self._inventory.slots[GRID].item

    def _move(self, source_id: int, target_id: int, count: int) -> MoveResult:
        level = self._level
        (source, source_slot), (target, target_slot) = self._slots[source_id], self._slots[target_id]
        item, available = (
            (source.slots[source_slot].item, source.slots[source_slot].count) if source else self.result()[:2]
        )
        if item == 0:
            return MoveResult(NO_ITEM)
        if target is None:
            return MoveResult(REFUSED, item)
        if source is None:
            outcome, moved = craft(level.world, self._player, item, available, target, target_slot, count)
            return MoveResult(outcome, item, available if outcome == DONE else 0, moved)
        outcome, moved = move_items(level.world, source.slots[source_slot], target, target_slot, count)
        return MoveResult(outcome, item, moved, moved)

    def result(self) -> SlotContents:
        if self.has_buttons:
            cut = self.buttons()[self.choice] if self.choice != NONE else None
            return (cut.result, cut.amount, 0, 0) if cut else EMPTY
        index = find_recipe(self._level.world, self._inventory)
        if index == NONE:
            return EMPTY
        recipe = self._level.tables.recipes[index]
        return recipe.result, recipe.count, 0, 0

    def _current_blocks(self) -> list[tuple[Cell, int]]:
        level = self._level
        cells = chest_cells(level, self.cell) if self.cell else []
        return [(cell, level.block_at(cell).id) for cell in cells]


class Menus:
    """Keeps at most one menu open for a player, and its session in the side store."""

    def __init__(self, level: Level, player: Entity) -> None:
        self._level, self._player, self._state = level, player, level.player_state(player)
        self.open = Menu(level, player, self._state.menu) if self._state.menu else None

    def show(self, cell: Cell | None) -> Menu:
        """Opens a block's menu, or the player's own. If that fails, the open one stays."""
        level, state = self._level, self._state
        if cell and is_covered_chest(level, cell):
            raise NoMenuError("a block on top of the chest keeps it shut")
        menu = Menu(level, self._player, {"session": state.menus_opened + 1, "cell": cell and list(cell)})
        self.close()
        self.open, state.menu, state.menus_opened = menu, menu.saved, menu.session
        if cell:
            log_event(level.world, OPENED, level.block_at(cell).id, self._player.id, 0)
        return menu

    def close(self) -> None:
        """In a full world, what fits nowhere stays in the crafting grid."""
        for stack in self._level.inventory_of(self._player).slots[GRID:SLOTS]:
            if stack.item:
                give_back(self._level.world, self._player, stack)
        self.open = self._state.menu = None

    def close_if_invalid(self) -> None:
        if self.open and not self.open.is_valid():
            self.close()
