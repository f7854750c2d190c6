"""`Level`, the Python object that owns one world: the memory that kernels work on, and the side store."""

import ctypes
import math
from typing import Any

import numpy as np

from gymcraft.jit.structs import as_array
from gymcraft.rules import Rules, vanilla
from gymcraft.rules.model import Block
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.state import records as s
from gymcraft.world.state.limits import SERVER_LIMITS, WorldFullError
from gymcraft.world.state.memory import LevelMemory, own_memory
from gymcraft.world.state.side_store import PlayerState, SideStore
from gymcraft.world.tables.blocks import MODDED_NOTE, with_modded
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.items import potion_effect
from gymcraft.world.tables.schema import AIR, EffectInstance, Tables

Blocks = np.ndarray[Any, np.dtype[np.uint16]]

MAX_TEXTS = 0xFFFF
_TEXTS_PER_SWEEP = 1024

# The UUID of an entity other than an agent is this prefix and its id in hex, so that it is deterministic.
UUID_START = "00000000-0000-4000-8000-0000"

_ON_BY_DEFAULT = (
    "mob_griefing", "tile_drops", "mob_loot", "fall_damage", "fire_damage", "drowning_damage",
    "natural_regeneration", "fire_tick", "water_source_conversion", "pvp",
)  # fmt: skip


def world_rules(**chosen: bool) -> s.WorldRules:
    switches = dict.fromkeys(_ON_BY_DEFAULT, True) | chosen
    return s.WorldRules(**switches, random_tick_speed=3, sleeping_percentage=100)


class Level:
    def __init__(
        self,
        corner: Cell,
        size: Cell,
        limits: s.Limits = SERVER_LIMITS,
        palette_ids: Array | None = None,
        memory: LevelMemory | None = None,
    ) -> None:
        """A level of a batch gets its `palette_ids` and its other `memory` from `batch_memory`."""
        self.rules, self.tables = vanilla(), vanilla_tables()
        self.corner, self.size = corner, size
        self.world, tables, self._states, self._scratch = memory or own_memory(math.prod(size), limits)
        self._palette_ids = palette_ids
        self.entities, self.containers = tables.entities, tables.containers
        self.events, self.updates = tables.events, tables.updates
        self.update_hash_table = np.ndarray((2, limits.updates), np.int32, tables.update_hash_table)
        self.journal: s.Journal | None = None
        self.journal_readers = 0
        self._set_pointers()
        self.header = self.world.header
        self.header.area, self.header.limits = s.Area(*corner, *size), limits
        self.header.settings = world_rules()
        self.side = SideStore()
        self._index_texts()

    def _set_pointers(self) -> None:
        world: Any = self.world
        for name in ("entities", "containers", "events", "updates", "tables"):
            setattr(world, name, ctypes.addressof(getattr(self, name)))
        world.update_buckets, world.update_links = (row.ctypes.data for row in self.update_hash_table)
        world.blocks, world.scratch = self._states.ctypes.data, ctypes.addressof(self._scratch)
        world.palette_ids = (self._states if self._palette_ids is None else self._palette_ids).ctypes.data
        world.has_palette_ids = self._palette_ids is not None

    @property
    def blocks(self) -> Blocks:
        """The states, indexed by x, y and z. Those of a paletted world are a read-only copy."""
        states = self._states
        if self.world.is_paletted:
            states = as_array(self.world.palette.entries)["state"][self._palette_ids]
            states.flags.writeable = False
        return states.reshape(self.size[0], self.size[2], self.size[1]).transpose(0, 2, 1)

    def set_rules(self, rules: Rules, tables: Tables) -> None:
        """Switches to other rules, which must keep the ids of the blocks, items and entities in use.

        The level's modded blocks are added to them.
        """
        names = self.side.notes.get(MODDED_NOTE)
        self.rules, self.tables = with_modded(rules, tuple(names)) if names else rules, tables
        self.world.tables = ctypes.addressof(tables)  # type: ignore[assignment]

    def body(self, player: int = 0) -> s.Entity:
        """The entity of a row of `header.players`."""
        body: s.Entity = self.entities[self.header.players[player].entity]
        return body

    def bodies(self) -> list[s.Entity]:
        """Those of all players."""
        players = self.header.players[: self.header.player_count]
        return [self.entities[each.entity] for each in players if each.used]

    def player_of(self, body: s.Entity) -> s.Player:
        return self.header.players[body.player - 1]

    def player_state(self, body: s.Entity) -> PlayerState:
        return self.side.players[body.player - 1]

    def inventory_of(self, entity: s.Entity) -> s.Container:
        inventory: s.Container = self.containers[entity.inventory]
        return inventory

    def held_by(self, entity: s.Entity) -> s.Stack:
        inventory = self.inventory_of(entity)
        return inventory.slots[inventory.hand]

    def entity_rows(self) -> Array:
        """A NumPy view of the entities, including the gaps, whose id is 0."""
        return as_array(self.entities)[: self.header.entity_count]

    def container_rows(self) -> Array:
        return as_array(self.containers)[: self.header.container_count]

    def table_rows(self) -> dict[str, Array]:
        """The rows in use of each table that is part of the world's state."""
        updates = as_array(self.updates)[: self.header.update_count]
        return {"entities": self.entity_rows(), "containers": self.container_rows(), "updates": updates}

    def text_index(self, text: str) -> int:
        """Adds a text to `side.texts` if it is new. Store the index at once, or its place may be reused."""
        self._update_text_index()
        if text not in self._text_indexes:
            if not self._free_texts:
                self._make_room_for_texts()
            index = self._free_texts.pop()
            self.side.texts[index], self._text_indexes[text] = text, index
        return self._text_indexes[text]

    def room_for_texts(self) -> int:
        """At least this many new texts fit."""
        self._update_text_index()
        return len(self._free_texts) + MAX_TEXTS + 1 - len(self.side.texts)

    def _update_text_index(self) -> None:
        """Other code may replace `side.texts` or append to it, but never changes an entry."""
        if self._indexed_texts is not self.side.texts or self._indexed_count != len(self.side.texts):
            self._index_texts()

    def _index_texts(self) -> None:
        texts = self.side.texts
        self._indexed_texts, self._indexed_count = texts, len(texts)
        self._text_indexes = {texts[index]: index for index in reversed(range(len(texts)))}
        self._free_texts = [index for index in range(len(texts) - 1, 0, -1) if not texts[index]]

    def _make_room_for_texts(self) -> None:
        texts = self.side.texts
        if len(texts) < _TEXTS_PER_SWEEP:
            self._free_texts, self._indexed_count = [len(texts)], len(texts) + 1
            texts.append("")
            return
        if self._forget_unused_texts() < _TEXTS_PER_SWEEP // 2:
            texts += [""] * min(_TEXTS_PER_SWEEP, MAX_TEXTS + 1 - len(texts))
        self._index_texts()
        if not self._free_texts:
            raise WorldFullError(MAX_TEXTS, "different sets of item components and container data at a time")

    def _forget_unused_texts(self) -> int:
        """Returns how many places it has freed."""
        texts, entities, containers = self.side.texts, self.entity_rows(), self.container_rows()
        is_unused = np.arange(len(texts)) > 0
        for indexes in (
            entities["stack"]["components"],
            containers["slots"]["components"],
            containers["data"],
        ):
            is_unused[indexes] = False
        for index in np.flatnonzero(is_unused).tolist():
            texts[index] = ""
        return int(is_unused.sum())

    def state_at(self, cell: Cell) -> int:
        index = tuple(value - low for value, low in zip(cell, self.corner, strict=True))
        inside = all(0 <= value < size for value, size in zip(index, self.size, strict=True))
        return int(self.blocks[index]) if inside else AIR

    def block_at(self, cell: Cell) -> Block:
        return self.rules.block_of(self.state_at(cell))

    def block_containers(self) -> list[s.Container]:
        """Those of chests and furnaces, without the inventories of entities."""
        return [
            self.containers[index] for index in np.flatnonzero(self.container_rows()["in_block"]).tolist()
        ]

    def cells_of(self, block: str) -> list[Cell]:
        """Where a block is in its default state, ordered by x, then z, then y."""
        columns = self.blocks.transpose(0, 2, 1)
        x, z, y = np.unravel_index(np.flatnonzero(columns == self.rules.state_of(block)), columns.shape)
        cx, cy, cz = self.corner
        return list(zip((x + cx).tolist(), (y + cy).tolist(), (z + cz).tolist(), strict=True))

    def effect_of(self, stack: s.Stack) -> EffectInstance:
        """The status effect that a food or a potion gives."""
        item = self.tables.items[stack.item]
        return item.effect if item.nutrition else potion_effect(self.side.texts[stack.components])
