"""The packets of chunks and their changes, made once for all clients and a limited number in each tick."""

import functools
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from gymcraft.commands.data.block_data import cells_of_notes
from gymcraft.formats.java.server_packets import packet
from gymcraft.sandbox._java import block_entities
from gymcraft.sandbox._java.chunk_encoding import block_fields, block_updates, client_state, light_fields
from gymcraft.sandbox._java.chunk_grid import ChunkGrid, ChunkPos, Columns
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.state.records import NONE

if TYPE_CHECKING:
    from gymcraft.sandbox._java.server import JavaServer

# The limits of one tick are counts and not times, so that they are the same on every machine.
_ENCODING_BUDGET = 12  # in chunks
_LIGHT_COST = 6  # of a chunk's first light, in chunks
_BLOCK_ENTITIES_PER_COST = 100
_UPDATE_BUDGET = 4096  # in blocks; further changed chunks are sent whole, later
_CHUNK_UPDATE_COST, _BLOCK_ENTITY_UPDATE_COST = 32, 8  # in blocks
_MAX_UPDATE_COST = 1024  # of one chunk


class ChunkMap:
    def __init__(self, server: "JavaServer") -> None:
        self._level = server.level
        self.updates: dict[ChunkPos, bytes] = {}  # this tick's packets, for the clients that have the chunk
        self.replaced: set[ChunkPos] = set()  # those that changed too much for that in this tick
        self._packets: dict[ChunkPos, bytes] = {}
        self._notes: dict[str, list[str]] = {}  # the data of signs and the like, as last seen
        self._budget = 0
        self._has_begun = False

    @functools.cached_property
    def grid(self) -> ChunkGrid:
        return ChunkGrid(self._level)

    def update(self, changes: list[tuple[Cell, Cell]]) -> None:
        self.updates, self.replaced, self._budget = {}, set(), _ENCODING_BUDGET
        noted = self._changed_notes()
        boxes = [*changes, *noted] if self._has_begun else []  # at first, the grid is a fresh copy
        self._has_begun = True
        room = _UPDATE_BUDGET
        for chunk, cells in self._changed_chunks(boxes).items():
            room -= self._update_blocks(chunk, cells, min(room, _MAX_UPDATE_COST))
        for chunk, sections in self.grid.relight_next().items():
            fields = light_fields(self.grid.light(chunk), sections)
            self._add_update(chunk, packet("update_light", chunkX=chunk[0], chunkZ=chunk[1], **fields))

    def chunk_packet(self, chunk: ChunkPos, *, is_urgent: bool) -> bytes | None:
        """None if it has to wait for another tick."""
        if chunk in self._packets:
            return self._packets[chunk]
        if self._budget <= 0 and not is_urgent:
            return None
        grid = self.grid
        states = grid.states(chunk)
        entities = block_entities.chunk_entries(self._level, grid.corner_of(chunk), states)
        self._budget -= 1 + _LIGHT_COST * grid.needs_light(chunk) + len(entities) // _BLOCK_ENTITIES_PER_COST
        fields = block_fields(states, grid.biomes(chunk)) | light_fields(grid.light(chunk))
        data = packet("map_chunk", x=chunk[0], z=chunk[1], blockEntities=entities, **fields)
        if chunk in grid.chunks:  # the others are without number
            self._packets[chunk] = data
        return data

    def block_packets(self, cell: Cell) -> bytes:
        """Tells a client what is in any cell now."""
        x, y, z = cell
        if y not in self.grid.heights:
            return b""
        west, north, east, south = self.grid.inside
        is_inside = west <= x < east and north <= z < south
        state = client_state(self._level.state_at(cell)) if is_inside else self.grid.barrier
        data = block_entities.data_packet(self._level, cell, state)
        return packet("block_change", location=cell, type=state) + data

    def _changed_notes(self) -> list[tuple[Cell, Cell]]:
        """The journal does not have changes of a block's data."""
        before, now = self._notes, self._level.side.notes.get("blocks", {})
        if before == now:
            return []
        self._notes = dict(now)
        keys = [key for key in before | now if before.get(key) != now.get(key)]
        return [((x, y, z), (1, 1, 1)) for x, y, z in cells_of_notes(keys).tolist()]

    def _changed_chunks(self, boxes: list[tuple[Cell, Cell]]) -> dict[ChunkPos, list[Cell]]:
        """Each with the cells that were noted singly.

        Those are sent even if they are as before, since a client may have seen what was there in between.
        """
        chunks: dict[ChunkPos, list[Cell]] = defaultdict(list)
        inside, heights = self.grid.inside, self.grid.heights
        for (x, y, z), size in boxes:
            if size != (1, 1, 1):
                for chunk in Columns(x, z, x + size[0], z + size[2]).intersection(inside).chunks():
                    chunks.setdefault(chunk, [])
            elif inside.west <= x < inside.east and inside.north <= z < inside.south and y in heights:
                chunks[x >> 4, z >> 4].append((x, y, z))
        return chunks

    def _update_blocks(self, chunk: ChunkPos, cells: list[Cell], max_cost: int) -> int:
        """Returns the cost of the packets that it has made."""
        is_changed, corner = self.grid.read_changes(chunk), self.grid.corner_of(chunk)
        for x, y, z in cells:
            is_changed[y - corner[1], z & 15, x & 15] = True
        if not is_changed.any():
            return 0
        states = self.grid.states(chunk)
        has_entity = block_entities.type_numbers()[states[is_changed]] != NONE
        cost = _CHUNK_UPDATE_COST + len(has_entity) + _BLOCK_ENTITY_UPDATE_COST * int(has_entity.sum())
        if cost > max_cost:
            self._packets.pop(chunk, None)
            self.replaced.add(chunk)
            return 0
        self._add_update(chunk, block_updates(corner, states, is_changed))
        if has_entity.any():
            self._add_update(chunk, self._data_packets(corner, states, np.argwhere(is_changed)[has_entity]))
        return cost

    def _data_packets(self, corner: Cell, states: Array, indexes: Array) -> bytes:
        west, bottom, north = corner
        return b"".join(
            block_entities.data_packet(self._level, (west + x, bottom + y, north + z), states[y, z, x])
            for y, z, x in indexes.tolist()
        )

    def _add_update(self, chunk: ChunkPos, packets: bytes) -> None:
        self._packets.pop(chunk, None)
        self.updates[chunk] = self.updates.get(chunk, b"") + packets
