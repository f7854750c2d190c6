"""What is left to do when a block goes whose data is only in the notes, such as a sign or a jukebox."""

import contextlib

import numpy as np

from gymcraft.commands.arguments import items
from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.data.block_data import cells_of_notes, kind_of
from gymcraft.commands.data.entity_data import drop
from gymcraft.commands.data.nbt_values import elements_of
from gymcraft.commands.transactions import transaction
from gymcraft.formats import snbt
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import WorldFullError

_ITEM_KEYS = {"jukebox": "RecordItem", "lectern": "Book", "decorated_pot": "item", "campfire": "Items"}


def items_in_note(level: Level, key: str) -> list[items.ItemStack]:
    kind, text = level.side.notes["blocks"][key]
    held = snbt.parse(text or "{}").get(_ITEM_KEYS[kind]) if kind in _ITEM_KEYS else None
    return list(
        filter(None, (items.from_nbt(level.rules, each) for each in elements_of(held, dict) or [held]))
    )


def spill_note(console: ConsoleState, key: str) -> None:
    """Drops the items in a block's note, and removes the note."""
    x, y, z = map(int, key.split())
    for stack in items_in_note(console.level, key):
        drop(console, stack, (x + 0.5, y + 0.5, z + 0.5))
    del console.level.side.notes["blocks"][key]


class BrokenBlocks:
    """Kernels know nothing of the notes. This finds those whose block a player or an explosion has broken."""

    def __init__(self, console: ConsoleState) -> None:
        self._console = console
        self._block_changes = -1
        self._keys: list[str] = []
        self._indexes: Array = np.zeros((3, 0), int)  # of each note's block in `level.blocks`
        self._states: Array = np.zeros(0, int)  # as last seen

    def update(self) -> None:
        """In a full world the items stay in the note, until a later call finds room for them."""
        level = self._console.level
        notes = level.side.notes.get("blocks")
        if not notes or level.header.block_changes == self._block_changes:
            return
        if list(notes) != self._keys:
            self._keys, self._states = list(notes), np.full(len(notes), -1)
            self._indexes = np.clip(cells_of_notes(notes) - level.corner, 0, np.subtract(level.size, 1)).T
        states = level.blocks[tuple(self._indexes)]
        kinds = {state: kind_of(level.rules.block_of(state).name) for state in np.unique(states).tolist()}
        changed = np.flatnonzero(states != self._states).tolist()
        with contextlib.suppress(WorldFullError):
            for key, state in ((self._keys[at], int(states[at])) for at in changed):
                if notes[key][0] != kinds[state]:
                    self._spill(key)
            self._block_changes, self._states = level.header.block_changes, states

    def _spill(self, key: str) -> None:
        level = self._console.level
        count = len(items_in_note(level, key))
        if count and level.header.live_entities + count > level.header.limits.entities:
            raise WorldFullError(level.header.limits.entities, "entities")
        with transaction(level, texts=count):
            spill_note(self._console, key)
