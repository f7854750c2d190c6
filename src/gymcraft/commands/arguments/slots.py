"""Slots by the game's names and numbers."""

from collections.abc import Iterable

from gymcraft.commands.arguments import items as stacks
from gymcraft.commands.arguments.items import ItemStack
from gymcraft.commands.data.block_data import block_data, set_block_data, slots_at
from gymcraft.commands.data.nbt_values import elements_of
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.formats import snbt
from gymcraft.util.geometry import Cell
from gymcraft.world.command_kernels import add_inventory
from gymcraft.world.entities.lifecycle import remove_entity
from gymcraft.world.inventory.player_slots import CURSOR, storage_indexes
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import containers_full
from gymcraft.world.state.records import GRID, MAIN_HAND, NONE, OFF_HAND, PLAYER_SLOTS, Container, Entity

HAND, OTHER_HAND, FEET, BODY = 98, 99, 100, 105
STORAGE = range(36)  # a task's agent has only the first 28
ARMOR = range(FEET, FEET + 4)
ARMOR_PARTS = dict(zip(("feet", "legs", "chest", "head"), ARMOR, strict=True))
INVENTORY = (*STORAGE, *ARMOR, OTHER_HAND)  # all of a player's slots
MENU = {500: GRID, 501: GRID + 1, 502: GRID + 3, 503: GRID + 4, 499: CURSOR}  # with their places

_EQUIPMENT = {HAND: MAIN_HAND, OTHER_HAND: OFF_HAND, **{number: 1 + number - FEET for number in ARMOR}}
_RANGES = {
    "container": (0, 54),
    "hotbar": (0, 9),
    "inventory": (9, 27),
    "enderchest": (200, 27),
    "villager": (300, 8),
    "horse": (500, 15),
    "player.crafting": (500, 4),
}
NAMES = {f"{name}.{at}": first + at for name, (first, count) in _RANGES.items() for at in range(count)}
NAMES |= {f"armor.{part}": number for part, number in ARMOR_PARTS.items()}
NAMES |= {"weapon": HAND, "weapon.mainhand": HAND, "weapon.offhand": OTHER_HAND, "armor.body": BODY}
NAMES |= {"contents": 0, "horse.saddle": 400, "horse.chest": 499, "player.cursor": 499}
_GROUPS = {f"{name}.*": tuple(range(first, first + count)) for name, (first, count) in _RANGES.items()}
_GROUPS |= {"weapon.*": (HAND, OTHER_HAND), "armor.*": (*ARMOR, BODY)}


class RemovedEntity(Entity):
    """A copy of an entity that has left the world. Its `inventory` may be another's by now."""

    equipment: Container


class EntitySlots:
    def __init__(self, level: Level, entity: Entity) -> None:
        self._level, self._entity = level, entity
        self._places = dict(_EQUIPMENT) if entity.living else {0: NONE} if entity.stack.item else {}
        if entity.player and level.rules.entities[entity.type].name == "minecraft:player":
            self._places |= {
                HAND: level.inventory_of(entity).hand,
                **dict(enumerate(storage_indexes(level, entity))),
            }
            if level.inventory_of(entity).size == PLAYER_SLOTS:
                self._places |= MENU

    def __contains__(self, number: int) -> bool:
        return number in self._places

    def __getitem__(self, number: int) -> ItemStack:
        level, entity, place = self._level, self._entity, self._places[number]
        if place == NONE:
            return stacks.load(level, entity.stack)
        if entity.inventory == NONE:
            return stacks.empty_stack(level.rules)
        inventory = entity.equipment if isinstance(entity, RemovedEntity) else level.inventory_of(entity)
        return stacks.load(level, inventory.slots[place])

    def __setitem__(self, number: int, stack: ItemStack) -> None:
        level, entity, place = self._level, self._entity, self._places[number]
        if place == NONE:
            entity.stack = stacks.to_record(level, stack)
            if not stack:
                remove_entity(level.world, entity)
        elif stack or entity.inventory != NONE:
            if not add_inventory(level.world, entity):
                raise containers_full(level.header)
            level.containers[entity.inventory].slots[place] = stacks.to_record(level, stack)


class BlockSlots:
    def __init__(self, level: Level, cell: Cell) -> None:
        self._level, self._cell, self.size = level, cell, slots_at(level, cell)
        self._data = block_data(level, cell) or {}
        entries = elements_of(self._data.get("Items"), dict)
        self._entries = {each["Slot"]: each for each in entries if isinstance(each.get("Slot"), int)}

    def __contains__(self, number: int) -> bool:
        return 0 <= number < self.size

    def __getitem__(self, number: int) -> ItemStack:
        return stacks.from_nbt(self._level.rules, self._entries.get(number))

    def __setitem__(self, number: int, stack: ItemStack) -> None:
        self._entries.pop(number, None)
        if stack:
            self._entries[number] = {"Slot": snbt.Byte(number), **stack.to_nbt()}
        items = [self._entries[slot] for slot in sorted(self._entries)]
        set_block_data(self._level, self._cell, self._data | {"Items": items})


Slots = EntitySlots | BlockSlots


def add_to_slots(slots: Slots, numbers: Iterable[int], stack: ItemStack) -> int:
    """Tops up equal stacks, then fills empty slots. Returns how many items found no room."""
    held, left = {number: slots[number] for number in numbers if number in slots}, stack.count
    equal = [number for number, each in held.items() if each and each.is_same_item(stack)]
    empty = [number for number, each in held.items() if not each]
    for number in equal + empty:
        if (moved := min(left, stack.item.stack_size - held[number].count)) > 0:
            slots[number], left = stack.with_count(held[number].count + moved), left - moved
    return left


@argument_type("slot")
def _slot(reader: ArgumentReader) -> int:
    if (name := reader.match("[^ ]*")) not in NAMES:
        raise reader.error(
            "Only single slots allowed, got '%s'" if name in _GROUPS else "Unknown slot '%s'", name
        )
    return NAMES[name]


def slots_named(name: str) -> tuple[int, ...]:
    """Empty for an unknown name."""
    return (NAMES[name],) if name in NAMES else _GROUPS.get(name, ())


@argument_type("slots")
def _slots(reader: ArgumentReader) -> tuple[int, ...]:
    if not (numbers := slots_named(name := reader.match("[^ ]*"))):
        raise reader.error("Unknown slot '%s'", name)
    return numbers
