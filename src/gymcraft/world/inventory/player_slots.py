"""The hotbar: a player's inventory by the game's slot numbers.

Kernels know only a main hand and a backpack. The selected slot is the main hand, and the backpack holds
the other slots in order.
"""

from gymcraft.world.state.level import Level
from gymcraft.world.state.records import BACKPACK, GRID, IDLE, MAIN_HAND, Entity, Stack

HOTBAR = 9


def selected_slot(level: Level, player: Entity) -> int:
    return int(level.side.notes.get("entities", {}).get(str(player.id), {}).get("slot", 0))


def storage_indexes(level: Level, player: Entity) -> list[int]:
    """For each of the game's slot numbers, its index in `Container.slots`."""
    indexes = list(range(BACKPACK, GRID))
    indexes.insert(selected_slot(level, player), MAIN_HAND)
    return indexes


def select_slot(level: Level, player: Entity, slot: int) -> None:
    stacks = _stacks(level, player)
    level.side.notes.setdefault("entities", {}).setdefault(str(player.id), {})["slot"] = slot
    _store(level, player, stacks)


def cycle_hotbar(level: Level, player: Entity) -> None:
    """Brings the next nine slots into the hotbar, which goes to the back of the three rows."""
    stacks = _stacks(level, player)
    _store(level, player, stacks[HOTBAR : 3 * HOTBAR] + stacks[:HOTBAR] + stacks[3 * HOTBAR :])


def _stacks(level: Level, player: Entity) -> list[Stack]:
    slots = level.containers[player.inventory].slots
    return [Stack.from_buffer_copy(slots[index]) for index in storage_indexes(level, player)]


def _store(level: Level, player: Entity, stacks: list[Stack]) -> None:
    for index, stack in zip(storage_indexes(level, player), stacks, strict=True):
        level.containers[player.inventory].slots[index] = stack
    player.job.kind = IDLE  # interrupts digging or eating
