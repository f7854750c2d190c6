"""The hotbar: a player's inventory by the game's slot numbers."""

from gymcraft.world.state.level import Level
from gymcraft.world.state.records import BACKPACK, IDLE, MAIN_HAND, PLAYER_SLOTS, SLOT_NAMES, Entity

HOTBAR = 9
# A player wears no saddle, so that slot holds the stack on the cursor, which is thus saved with the rest.
CURSOR = SLOT_NAMES.index("saddle")
_INDEXES = (MAIN_HAND, *range(BACKPACK, PLAYER_SLOTS))


def storage_indexes(level: Level, player: Entity) -> tuple[int, ...]:
    """For each of the game's slot numbers, its index in `Container.slots`. A task's agent has only 28."""
    return _INDEXES[: 1 + level.inventory_of(player).size - BACKPACK]


def selected_slot(level: Level, player: Entity) -> int:
    return _INDEXES.index(level.inventory_of(player).hand)


def select_slot(level: Level, player: Entity, slot: int) -> None:
    level.inventory_of(player).hand = _INDEXES[slot]
    player.job.kind = IDLE  # interrupts digging or eating
