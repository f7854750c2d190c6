"""What creative mode changes about using an item."""

import contextlib
from collections.abc import Iterator

from gymcraft.world.state.level import Level
from gymcraft.world.state.records import CREATIVE, Entity, Stack


@contextlib.contextmanager
def keeping_item_in_creative(level: Level, player: Entity) -> Iterator[None]:
    """In creative mode, the held item is neither used up nor worn."""
    before, inventory = Stack.from_buffer_copy(level.held_by(player)), level.inventory_of(player)
    yield
    if level.player_of(player).mode == CREATIVE and before.item:
        inventory.slots[inventory.hand] = before
