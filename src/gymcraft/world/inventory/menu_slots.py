"""The slots of a player's menus, in the game's order, and where a shift-click sends their items."""

from typing import NamedTuple

from gymcraft.jit.structs import clear
from gymcraft.world.inventory.menu_layouts import STONECUTTER, MenuLayout, stonecutter_recipes
from gymcraft.world.inventory.player_slots import HOTBAR, storage_indexes
from gymcraft.world.inventory.stacks import move_items
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import (
    FUEL,
    INPUT,
    MAIN_HAND,
    OFF_HAND,
    OUTPUT,
    REFUSED,
    Container,
    Entity,
    Stack,
)
from gymcraft.world.tables.schema import STORAGE

INVENTORY, CRAFTING = "minecraft:inventory", "minecraft:crafting"
_ARMOR = (4, 3, 2, 1)  # in `Container.slots`, from the head to the feet
_ROW_OF_MAIN = 84  # in pixels from the top of a window of the usual height


class Slot:
    """`x` and `y` are its place in the game's window. A crafting result has no container."""

    def __init__(self, level: Level, container: Container | None, index: int, x: int, y: int) -> None:
        self._level, self.container, self.index, self.x, self.y = level, container, index, x, y
        self.stack = container.slots[index] if container else Stack()

    def may_place(self, stack: Stack) -> bool:
        if self.container is None:
            return False
        return move_items(self._level.world, stack, self.container, self.index, 0)[0] != REFUSED

    def max_stack_size(self, stack: Stack) -> int:
        is_worn = self.container and not self.container.in_block and self.index in _ARMOR
        return 1 if is_worn else self._level.tables.items[stack.item].stack_size

    def insert(self, stack: Stack, count: int) -> int:
        """Moves as many of `count` items here as the slot takes, and returns how many."""
        if self.container is None or not stack.item:
            return 0
        return move_items(self._level.world, stack, self.container, self.index, count)[1]


class MenuSlots(NamedTuple):
    own: list[Slot]  # all that come before the player's main inventory
    main: list[Slot]
    hotbar: list[Slot]
    off_hand: list[Slot]  # only the inventory screen has it

    def all(self) -> list[Slot]:
        return [*self.own, *self.main, *self.hotbar, *self.off_hand]


def can_stack(a: Stack, b: Stack) -> bool:
    return (a.item, a.damage, a.components) == (b.item, b.damage, b.components)


def transfer(source: Stack, target: Stack, count: int) -> None:
    if count > 0:
        target.item, target.damage, target.components = source.item, source.damage, source.components
        target.count += count
        source.count -= count
        if source.count == 0:
            clear(source)


def menu_slots(level: Level, player: Entity, menu_type: str, layout: MenuLayout) -> MenuSlots:
    inventory = level.inventory_of(player)
    own = [
        Slot(level, part.container, index, label.x, label.y)
        for part in layout.parts[1:]
        for index, label in zip(part.slots, part.labels, strict=True)
    ]
    top, off_hand = _ROW_OF_MAIN, []
    if menu_type == INVENTORY:
        own += [Slot(level, inventory, index, 8, 8 + 18 * row) for row, index in enumerate(_ARMOR)]
        off_hand = [Slot(level, inventory, OFF_HAND, 77, 62)]
    elif menu_type.startswith("minecraft:generic"):
        top = own[-1].y + 31
    indexes = storage_indexes(level, player)
    main = [
        Slot(level, inventory, index, 8 + 18 * (place % 9), top + 18 * (place // 9))
        for place, index in enumerate(indexes[HOTBAR:])
    ]
    hotbar = [
        Slot(level, inventory, index, 8 + 18 * place, top + 58)
        for place, index in enumerate(indexes[:HOTBAR])
    ]
    return MenuSlots(own, main, hotbar, off_hand)


def quick_move_targets(level: Level, menu_type: str, slots: MenuSlots, source: Slot) -> list[list[Slot]]:
    """Lists of slots, of which the first that takes anything gets the items."""
    first = slots.own[0].container
    is_furnace = first is not None and first.kind != STORAGE
    is_chest = first is not None and first.in_block and not is_furnace
    carried_slots = slots.main + slots.hotbar
    if source in slots.own or source in slots.off_hand:
        is_result = source.container is None or (is_furnace and source.index == OUTPUT)
        return [carried_slots[::-1] if is_result or is_chest else carried_slots]
    item = level.tables.items[source.stack.item]
    other_rows = slots.hotbar if source in slots.main else slots.main
    if is_chest:
        return [slots.own]
    if menu_type == CRAFTING:
        return [slots.own[1:], other_rows]
    if menu_type == STONECUTTER and stonecutter_recipes(level.rules, source.stack.item):
        return [slots.own[:1]]
    if first and is_furnace and item.cooked[first.kind]:
        return [[slots.own[INPUT]]]
    if is_furnace and item.fuel_ticks:
        return [[slots.own[FUEL]]]
    if menu_type == INVENTORY and item.worn_in != MAIN_HAND:
        equipment = slots.own[-len(_ARMOR) :] + slots.off_hand
        return [
            [slot for slot in equipment if slot.index == item.worn_in and not slot.stack.item],
            other_rows,
        ]
    return [other_rows]
