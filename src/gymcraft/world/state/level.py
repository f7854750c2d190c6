"""`Level`, the Python object that owns one world: the memory that kernels work on, and the side store."""

import ctypes
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gymcraft.jit.structs import lazy_zeros
from gymcraft.rules import Rules, vanilla
from gymcraft.rules.model import Block
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.state import records as s
from gymcraft.world.tables.blocks import MODDED_NOTE, with_modded
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.items import potion_effect
from gymcraft.world.tables.schema import AIR, EffectInstance, Tables

Blocks = np.ndarray[Any, np.dtype[np.uint16]]

MAX_TEXTS = 0xFFFF
KEPT_MESSAGES = 16
# The UUID of an entity other than the agent is this prefix and its id in hex, so that it is deterministic.
UUID_START = "00000000-0000-4000-8000-0000"


@dataclass
class SideStore:
    """State that does not fit a fixed-size record, as plain data."""

    texts: list[str] = field(default_factory=lambda: [""])  # records hold indexes into it; 0 is no text
    chat: list[list[Any]] = field(default_factory=list)  # tick, sender, text
    menu: dict[str, Any] | None = None  # the open menu
    menus_opened: int = 0
    watched_blocks: list[int] = field(default_factory=list)
    destination: list[float] | None = None  # of the last walk: x, y, z and the stop distance
    walk_cut_short: bool = False
    notes: dict[str, Any] = field(default_factory=dict)  # scores, tags and the like, as JSON data by topic

    def add_chat(self, tick: int, sender: str, text: str) -> None:
        self.chat.append([tick, sender, text])
        del self.chat[:-KEPT_MESSAGES]

    def number_of(self, text: str) -> int:
        if text not in self.texts:
            if len(self.texts) > MAX_TEXTS:
                raise BadInputError(f"a world holds at most {MAX_TEXTS} different pieces of NBT")
            self.texts.append(text)
        return self.texts.index(text)


class Level:
    def __init__(
        self, corner: Cell, size: Cell, blocks: Blocks | None = None, scratch: s.Scratch | None = None
    ) -> None:
        """In a batch, each level gets a slice of one shared block array, and they share `scratch`."""
        self.rules, self.tables = vanilla(), vanilla_tables()
        self.corner, self.size = corner, size
        blocks = np.zeros(math.prod(size), np.uint16) if blocks is None else blocks
        self.blocks = blocks.reshape(size[0], size[2], size[1]).transpose(0, 2, 1)  # indexed x, y, z
        self.entities = lazy_zeros(s.Entity * s.MAX_ENTITIES)
        self.containers = lazy_zeros(s.Container * s.MAX_CONTAINERS)
        self.events = (s.Event * s.MAX_EVENTS)()
        self._scratch = s.Scratch() if scratch is None else scratch
        parts: tuple[Any, ...] = (self.entities, self.containers, self.events, self.tables, self._scratch)
        self.world = s.World(self.blocks.ctypes.data, *map(ctypes.addressof, parts))
        self.world.header.area = s.Area(*corner, *size)
        self.header = self.world.header
        self.agent: s.Entity = self.entities[s.AGENT]
        self.side = SideStore()

    def set_rules(self, rules: Rules, tables: Tables) -> None:
        """Switches to other rules, which must keep the ids of the blocks, items and entities in use.

        The level's modded blocks are added to them.
        """
        names = self.side.notes.get(MODDED_NOTE)
        self.rules, self.tables = with_modded(rules, tuple(names)) if names else rules, tables
        self.world.tables = ctypes.addressof(tables)  # type: ignore[assignment]

    @property
    def inventory(self) -> s.Container:
        inventory: s.Container = self.containers[self.agent.inventory]
        return inventory

    def state_at(self, cell: Cell) -> int:
        index = tuple(value - low for value, low in zip(cell, self.corner, strict=True))
        inside = all(0 <= value < size for value, size in zip(index, self.size, strict=True))
        return int(self.blocks[index]) if inside else AIR

    def block_at(self, cell: Cell) -> Block:
        return self.rules.block_of(self.state_at(cell))

    def block_containers(self) -> list[s.Container]:
        """Those of chests and furnaces, without the inventories of entities."""
        return [each for each in self.containers[: self.header.container_count] if each.in_block]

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
