"""Compares a chunk before a batch, after it and now, to find the cells that undo restores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gymcraft.assistant.undo import drift
from gymcraft.assistant.undo.drift import Block
from gymcraft.assistant.undo.history import Area
from gymcraft.assistant.undo.snapshots import ChunkPos
from gymcraft.formats import nbt
from gymcraft.formats.chunk import Chunk
from gymcraft.formats.cuts import AIR, Array, BlockState, Cell

PLUG = BlockState("minecraft:stone")  # takes the place of water for a moment, or the block would soak it up


@dataclass
class Patch:
    """The blocks to put back into one chunk."""

    chunk: ChunkPos
    data_version: int
    cells: Array  # rows of x, y and z in the world
    palette: list[BlockState]
    states: Array  # for each row, its place in the palette
    data: dict[Cell, dict[str, Any]]
    soaked: Array  # for each row, whether it needs the plug first
    left: int  # how many more somebody has changed since


class _View(NamedTuple):
    """A chunk at one moment. Cells count from the corner of its lowest section."""

    cells: Array
    data: dict[Cell, dict[str, Any]]


class _Moments:
    """Views of one chunk that share their palette and their height."""

    def __init__(self, chunk: ChunkPos, *snapshots: bytes) -> None:
        chunks = [Chunk(nbt.loads(each)) for each in snapshots]
        ys = [y for each in chunks for y in each.blocks] or [0]
        self.data_version, self._height = chunks[0].data_version, 16 * (max(ys) - min(ys) + 1)
        self.corner = 16 * chunk[0], 16 * min(ys), 16 * chunk[1]
        self._places = {AIR: 0}
        self.views = [self._view(each) for each in chunks]
        self.palette = list(self._places)

    def where(self, view: _View, test: Callable[[BlockState], bool]) -> Array:
        found: Array = np.array([test(state) for state in self.palette])[view.cells]
        return found

    def inside(self, areas: list[Area]) -> Array:
        columns, (x, _, z) = np.zeros((16, 1, 16), bool), self.corner
        for west, north, east, south in areas:
            columns[max(0, west - x) : max(0, east - x + 1), :, max(0, north - z) : max(0, south - z + 1)] = (
                True
            )
        return columns

    def drifted(self, was: _View, now: _View, among: Array) -> Array:
        """Each pair of states is judged once, and only cells with data one by one."""
        size, found = len(self.palette), np.zeros_like(among)
        pairs, places = np.unique(was.cells[among] * np.int64(size) + now.cells[among], return_inverse=True)
        plain = [Block(state, None) for state in self.palette]
        verdicts = [drift.has_drifted(plain[pair // size], plain[pair % size]) for pair in pairs.tolist()]
        found[among] = np.array(verdicts, bool)[places]
        for cell in was.data.keys() | now.data.keys():
            if among[cell]:
                blocks = (Block(self.palette[view.cells[cell]], view.data.get(cell)) for view in (was, now))
                found[cell] = drift.has_drifted(*blocks)
        return found

    def _view(self, chunk: Chunk) -> _View:
        cells, (x0, y0, z0) = np.zeros((16, self._height, 16), np.int32), self.corner
        for y, section in chunk.blocks.items():
            numbers = np.array([self._places.setdefault(each, len(self._places)) for each in section.palette])
            cells[:, 16 * y - y0 : 16 * y - y0 + 16] = numbers[section.cells]
        data = {
            (x & 15, y - y0, z & 15): {key: value for key, value in entity.items() if key != "keepPacked"}
            for (x, y, z), entity in chunk.block_entities.items()
            if 0 <= y - y0 < self._height and (x & ~15, z & ~15) == (x0, z0)
        }
        return _View(cells, data)


def differs(chunk: ChunkPos, areas: list[Area], before: bytes, after: bytes) -> bool:
    if before == after:
        return False
    moments = _Moments(chunk, before, after)
    return bool((_unlike(*moments.views) & moments.inside(areas)).any())


def patch_of(chunk: ChunkPos, areas: list[Area], *snapshots: bytes) -> Patch:
    """From the snapshots before, after and now."""
    moments = _Moments(chunk, *snapshots)
    before, after, now = moments.views
    changed, moved_on = _unlike(before, after) & moments.inside(areas), _unlike(after, now)
    wrong = _unlike(before, now)
    doubtful = changed & moved_on & wrong
    # Wheat that happened to grow during the batch, and has grown on, is no work of the batch's.
    natural = _grew(moments, doubtful)
    soaks = moments.where(before, lambda state: ("waterlogged", "false") in state.properties)
    plugged = (
        soaks & moments.where(after, _is_wet) & moments.where(now, PLUG.__eq__)
    )  # by an undo that failed
    free = changed & (~moved_on | plugged) | moments.drifted(after, now, doubtful) & ~natural
    chosen = wrong & (free | _settled(moments, changed))
    chosen |= wrong & _toppled(moments, chosen)
    # Data, even if it is empty, makes the game clear a container that it replaces, so nothing spills.
    x0, y0, z0 = moments.corner
    data = {
        (x + x0, y + y0, z + z0): before.data.get((x, y, z), {})
        for x, y, z in before.data.keys() | now.data.keys()
        if chosen[x, y, z]
    }
    return Patch(
        chunk,
        moments.data_version,
        (np.argwhere(chosen) + moments.corner).astype(np.int32),
        moments.palette,
        before.cells[chosen],
        data,
        (soaks & moments.where(now, _is_wet))[chosen],
        int((doubtful & ~chosen & ~natural & ~moments.drifted(before, now, doubtful)).sum()),
    )


def _unlike(first: _View, second: _View) -> Array:
    found: Array = first.cells != second.cells
    for cell in first.data.keys() | second.data.keys():
        # As bytes, NaN equals itself. The order of keys may differ, though.
        one, other = first.data.get(cell, {}), second.data.get(cell, {})
        found[cell] |= one != other and nbt.dumps(one) != nbt.dumps(other)
    return found


def _grew(moments: _Moments, among: Array) -> Array:
    before, after, _ = moments.views
    names = np.unique([state.name for state in moments.palette], return_inverse=True)[1]
    return moments.drifted(before, after, among & (names[before.cells] == names[after.cells]))


def _settled(moments: _Moments, changed: Array) -> Array:
    """Where sand fell later in a changed column: it has as much as it had, but in other cells."""
    _, after, now = moments.views
    loose = [moments.where(view, drift.falls) for view in moments.views]
    had, kept, has = (each.sum(1, keepdims=True) for each in loose)
    columns = changed.any(1, keepdims=True) & (has > 0) & ((has == kept) | (has == had))
    fell = loose[1] & moments.where(now, drift.is_gap) | loose[2] & moments.where(after, drift.is_gap)
    settled: Array = columns & fell
    return settled


def _toppled(moments: _Moments, chosen: Array) -> Array:
    """Sugar cane and the like that lost their floor to the batch, and broke after it."""
    before, after, now = moments.views
    broken = moments.where(after, drift.needs_floor) & moments.where(now, drift.is_gap)
    broken &= before.cells == after.cells
    found = chosen & moments.where(now, drift.is_gap)
    for y in np.flatnonzero(broken[:, 1:].any((0, 2))).tolist():
        found[:, y + 1] |= broken[:, y + 1] & found[:, y]
    return found


def _is_wet(state: BlockState) -> bool:
    return state.name == "minecraft:water" or ("waterlogged", "true") in state.properties
