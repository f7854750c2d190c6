"""A server's player's open menu, with the game's rules for clicks."""

import enum

from gymcraft.jit.structs import clear
from gymcraft.rules.model import Recipe
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.furnaces import COOK_TICKS
from gymcraft.world.entities.item_entities import give_back, throw_item
from gymcraft.world.inventory.crafting import craft
from gymcraft.world.inventory.menu_layouts import NoMenuError, is_covered_chest
from gymcraft.world.inventory.menu_slots import (
    INVENTORY,
    Slot,
    can_stack,
    menu_slots,
    quick_move_targets,
    transfer,
)
from gymcraft.world.inventory.menus import Menu
from gymcraft.world.inventory.player_slots import CURSOR, HOTBAR, storage_indexes
from gymcraft.world.state import records as s
from gymcraft.world.state.events import log_event
from gymcraft.world.state.level import Level
from gymcraft.world.tables.schema import FURNACE, STORAGE

OUTSIDE = -999  # the slot of a click beside the window
OFF_HAND_BUTTON = 40

_START_DRAG, _ADD_SLOT, _END_DRAG = range(3)
_DRAG_EVENLY, _DRAG_ONE_EACH, _DRAG_CLONES = range(3)


class ClickType(enum.IntEnum):
    PICKUP = 0
    QUICK_MOVE = 1
    SWAP = 2
    CLONE = 3
    THROW = 4
    QUICK_CRAFT = 5
    PICKUP_ALL = 6


class ContainerMenu:
    """The menu of a block, or without a cell the inventory screen. Use it on the world's thread."""

    def __init__(self, level: Level, player: s.Entity, cell: Cell | None) -> None:
        if cell and is_covered_chest(level, cell):
            raise NoMenuError("a block on top of the chest keeps it shut")
        self._level, self._player, self._inventory = level, player, level.inventory_of(player)
        self._menu = Menu(level, player, {"session": 0, "cell": cell})
        self.cell, self.carried = cell, self._inventory.slots[CURSOR]
        self.type = self._menu.layout.type if cell else INVENTORY
        self.title = self._menu.layout.title if cell else "Inventory"
        self._groups = menu_slots(level, player, self.type, self._menu.layout)
        self._slots = self._groups.all()
        parts = self._menu.layout.parts
        self._block_containers = [
            each.container for each in parts if each.container and each.container.in_block
        ]
        self._container_cells = self._current_container_cells()
        self._dragged: list[Slot] | None = None
        self._drag_type = _DRAG_EVENLY
        self._chosen_for = self._burn_ticks = self._burn_duration = 0
        self._return_items()  # the crafting grids of all menus are the same slots
        if cell:
            log_event(level.world, s.OPENED, level.block_at(cell).id, player.id, 0)

    @property
    def slots(self) -> list[Slot]:
        self._update_result()
        return self._slots

    @property
    def data(self) -> list[int]:
        """A furnace's lit time and duration and its cooking progress and time, or a stonecutter's choice."""
        if self._menu.has_buttons:
            self._update_result()
            return [self._menu.choice]
        if not self._block_containers or (furnace := self._block_containers[0]).kind == STORAGE:
            return []
        speed = 1 if furnace.kind == FURNACE else 2
        if furnace.burn_ticks > self._burn_ticks:  # the world does not keep which fuel is burning
            next_fuel = self._level.tables.items[furnace.slots[s.FUEL].item].fuel_ticks // speed
            self._burn_duration = max(furnace.burn_ticks, next_fuel)
        self._burn_ticks = furnace.burn_ticks
        # As in a new furnace of the game, the time comes with the input. mineflayer misses it at the opening.
        cook_time = COOK_TICKS // speed if furnace.slots[s.INPUT].item else 0
        return [furnace.burn_ticks, self._burn_duration, furnace.cook_ticks, cook_time]

    def memory(self) -> bytes:
        """Bytes that change whenever the slots, the data or the selected slot do, and are cheaper to get."""
        return self._menu.memory()

    def buttons(self) -> list[Recipe]:
        return self._menu.buttons()

    def click_button(self, index: int) -> None:
        if 0 <= index < len(self.buttons()):
            self._menu.saved["choice"], self._chosen_for = index, self._inventory.slots[s.GRID].item

    def still_valid(self) -> bool:
        if self.cell is None:
            return self._player.health > 0
        return self._menu.is_valid() and self._current_container_cells() == self._container_cells

    def close(self) -> None:
        """The items on the cursor and in the crafting grid go back to the inventory."""
        self._dragged = None
        if self._player.health > 0:
            self._return_items()

    def clicked(self, number: int, button: int, click_type: ClickType) -> None:
        """A click that the game's client would not send does nothing."""
        if not self.still_valid() or self._level.player_of(self._player).mode == s.SPECTATOR:
            return
        slot = self.slots[number] if 0 <= number < len(self._slots) else None
        if click_type == ClickType.QUICK_CRAFT:
            self._drag(slot, button & 3, button >> 2 & 3)
        elif self._dragged is not None:
            self._dragged = None
        elif slot:
            self._click_slot(slot, button, click_type)
        elif number == OUTSIDE and click_type <= ClickType.QUICK_MOVE and button in (0, 1):
            self._throw(self.carried, 1 if button else self.carried.count)

    def _click_slot(self, slot: Slot, button: int, click_type: ClickType) -> None:
        match click_type:
            case ClickType.PICKUP if button in (0, 1):
                self._pick_up(slot, is_right_click=button == 1)
            case ClickType.QUICK_MOVE if button in (0, 1):
                self._quick_move(slot)
            case ClickType.SWAP if 0 <= button < HOTBAR:
                self._swap(slot, self._inventory.slots[storage_indexes(self._level, self._player)[button]])
            case ClickType.SWAP if button == OFF_HAND_BUTTON:
                self._swap(slot, self._inventory.slots[s.OFF_HAND])
            case ClickType.CLONE if self._is_creative() and not self.carried.item and slot.stack.item:
                transfer(_copy(slot.stack), self.carried, 1)
                self.carried.count = self._stack_size(self.carried)
            case ClickType.THROW if not self.carried.item and slot.container:
                self._throw(slot.stack, slot.stack.count if button else 1)
            case ClickType.THROW if not self.carried.item and slot.stack.item:
                self._take(slot, self.carried, slot.stack.count)
                self._throw(self.carried, self.carried.count)
            case ClickType.PICKUP_ALL if self.carried.item and not slot.stack.item:
                self._pick_up_all(self._slots[::-1] if button else self._slots)

    def _pick_up(self, slot: Slot, is_right_click: bool) -> None:
        stack, carried = slot.stack, self.carried
        if not carried.item:
            self._take(slot, carried, (stack.count + 1) // 2 if is_right_click else stack.count)
        elif not slot.may_place(carried):
            if can_stack(stack, carried) and stack.count + carried.count <= self._stack_size(carried):
                self._take(slot, carried, stack.count)
        elif not stack.item or can_stack(stack, carried):
            slot.insert(carried, 1 if is_right_click else carried.count)
        elif carried.count <= slot.max_stack_size(carried):
            _exchange(stack, carried)

    def _quick_move(self, slot: Slot) -> None:
        """A result is crafted again and again, while there are ingredients and room."""
        item = slot.stack.item
        while item and slot.stack.item == item:
            choices = quick_move_targets(self._level, self.type, self._groups, slot)
            if slot.container:
                if not any(_move_to(slot.stack, targets) for targets in choices):
                    return
            elif not self._craft_into(slot, choices[0]):
                return

    def _craft_into(self, result: Slot, targets: list[Slot]) -> bool:
        if not any(_has_room(target, result.stack) for target in targets):
            return False
        crafted = s.Stack()
        self._take(result, crafted, result.stack.count)
        has_moved = _move_to(crafted, targets)
        self._throw(crafted, crafted.count)
        return has_moved

    def _swap(self, slot: Slot, other: s.Stack) -> None:
        if not other.item:
            self._take(slot, other, slot.stack.count)
        elif slot.may_place(other) and other.count <= slot.max_stack_size(other):
            _exchange(slot.stack, other)
        elif slot.may_place(other):  # a stack of pumpkins goes to the head
            transfer(slot.stack, displaced := s.Stack(), slot.stack.count)
            slot.insert(other, other.count)
            if displaced.item:
                give_back(self._level.world, self._player, displaced)

    def _pick_up_all(self, slots: list[Slot]) -> None:
        """Takes from the stacks that are not full first."""
        carried, limit = self.carried, self._stack_size(self.carried)
        matching = [slot for slot in slots if slot.container and can_stack(slot.stack, carried)]
        for slot in sorted(matching, key=lambda slot: slot.stack.count == limit):
            if slot.may_place(carried) or slot.stack.count + carried.count <= limit:
                transfer(slot.stack, carried, min(slot.stack.count, limit - carried.count))

    def _drag(self, slot: Slot | None, stage: int, drag_type: int) -> None:
        dragged, self._dragged = self._dragged, None
        if not self.carried.item:
            return
        if stage == _START_DRAG and dragged is None:
            if drag_type < _DRAG_CLONES or (drag_type == _DRAG_CLONES and self._is_creative()):
                self._dragged, self._drag_type = [], drag_type
        elif stage == _ADD_SLOT and dragged is not None:
            has_enough = self._drag_type == _DRAG_CLONES or self.carried.count > len(dragged)
            if slot and slot not in dragged and has_enough and _accepts(slot, self.carried):
                dragged.append(slot)
            self._dragged = dragged
        elif stage == _END_DRAG and dragged:
            self._spread(dragged)

    def _spread(self, slots: list[Slot]) -> None:
        if self._drag_type == _DRAG_CLONES:
            for slot in slots:
                clones = _copy(self.carried)
                clones.count = self._stack_size(clones)
                slot.insert(clones, clones.count)
        elif len(slots) == 1:
            self._pick_up(slots[0], is_right_click=self._drag_type == _DRAG_ONE_EACH)
        else:
            share = self.carried.count // len(slots) if self._drag_type == _DRAG_EVENLY else 1
            for slot in slots:
                slot.insert(self.carried, share)

    def _take(self, slot: Slot, target: s.Stack, count: int) -> None:
        """A result is crafted, and then taken whole."""
        if slot.container or not slot.stack.item:
            transfer(slot.stack, target, count)
            return
        output, result = s.Container(in_block=True, size=1), slot.stack
        craft(self._level.world, self._player, result.item, result.count, output, 0, result.count)
        crafted = output.slots[0]
        if crafted.item and target.item and not can_stack(target, crafted):  # a bucket has gone there
            give_back(self._level.world, self._player, crafted)
        else:
            transfer(crafted, target, crafted.count)
        self._update_result()

    def _throw(self, stack: s.Stack, count: int) -> None:
        if stack.item:
            throw_item(self._level.world, self._player, stack, count)

    def _return_items(self) -> None:
        for stack in (self.carried, *self._inventory.slots[s.GRID : s.SLOTS]):
            if stack.item:
                give_back(self._level.world, self._player, stack)

    def _update_result(self) -> None:
        if self._inventory.slots[s.GRID].item != self._chosen_for:
            self._menu.saved.pop("choice", None)
        for slot in self._groups.own[:2]:
            if slot.container is None:
                slot.stack.item, slot.stack.count, _, _ = self._menu.result()

    def _current_container_cells(self) -> list[tuple[bool, int, int, int]]:
        """A block that is broken and put back within a tick has given up its container."""
        return [(each.in_block, each.x, each.y, each.z) for each in self._block_containers]

    def _is_creative(self) -> bool:
        return self._level.player_of(self._player).mode == s.CREATIVE

    def _stack_size(self, stack: s.Stack) -> int:
        return self._level.tables.items[stack.item].stack_size


def _copy(stack: s.Stack) -> s.Stack:
    return s.Stack.from_buffer_copy(stack)


def _exchange(a: s.Stack, b: s.Stack) -> None:
    for target, source in ((a, _copy(b)), (b, _copy(a))):
        clear(target)
        transfer(source, target, source.count)


def _accepts(slot: Slot, stack: s.Stack) -> bool:
    return slot.may_place(stack) and (not slot.stack.item or can_stack(slot.stack, stack))


def _has_room(slot: Slot, stack: s.Stack) -> bool:
    return _accepts(slot, stack) and slot.stack.count < slot.max_stack_size(stack)


def _move_to(stack: s.Stack, targets: list[Slot]) -> bool:
    """Tops up equal stacks, and then fills an empty slot. Returns whether anything moved."""
    before = stack.count
    for target in sorted(targets, key=lambda slot: not slot.stack.item):
        target.insert(stack, stack.count)
    return stack.count < before
