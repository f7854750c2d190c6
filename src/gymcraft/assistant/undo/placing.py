"""Puts blocks into a running server: as structure files, by `place template`."""

import time
import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gymcraft._errors import GymCraftError
from gymcraft._files import missing_folders, remove_folders, write_atomically
from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.comparing import PLUG, Patch
from gymcraft.assistant.undo.history import BlockStep, History
from gymcraft.assistant.undo.reach import chunks_of
from gymcraft.formats import structure
from gymcraft.formats.cuts import MAX_CELLS, Array, BlockState, Cell, Cut, empty_cells

_MOST_BLOCKS = 65_536  # in one file, which the server places within one tick
_WIDEST = 224  # so that a file needs at most 256 chunks
_LOADING_SECONDS = 30


class _Piece(NamedTuple):
    corner: Cell
    cut: Cut
    data_version: int


class Placer:
    def __init__(self, job: Job, history: History, step: BlockStep) -> None:
        self._job, self._history, self._step = job, history, step

    def place(self, patches: list[Patch]) -> None:
        plugs = [
            replace(each, cells=each.cells[each.soaked], palette=[PLUG], states=0 * each.states[each.soaked],
                    data={cell: {} for cell in each.data})
            for each in patches
        ]  # fmt: skip
        for piece in (piece for layer in (plugs, patches) for piece in _pieces(layer)):
            if self._job.stop.is_set():
                raise GymCraftError("it was stopped")
            self._load(piece)
            self._place(piece)

    def let_go(self) -> None:
        """Takes off the marks that undo has set, and no others."""
        for x, z in self._step.forced:
            self._change(f"forceload remove {16 * x} {16 * z}")
        if self._step.forced:
            self._step.forced = []
            self._history.note(self._step)

    def _load(self, piece: _Piece) -> None:
        (west, _, north), (width, _, depth) = piece.corner, piece.cut.size
        wanted = [
            (x, z)
            for x, z in sorted(
                chunks_of((west, north, west + width, north + depth))
            )  # the game asks one past
            if "Test passed" not in self._query(f"if loaded {16 * x} 0 {16 * z}")
            and "is not marked" in self._query(f"run forceload query {16 * x} {16 * z}")
        ]
        if wanted:
            self._step.forced += wanted
            self._history.note(self._step)  # first, since a mark outlasts a crash
        for x, z in wanted:
            self._change(f"forceload add {16 * x} {16 * z}")

    def _place(self, piece: _Piece) -> None:
        game, name = self._job.game, f"undo_{uuid.uuid4().hex}"  # the server remembers a name's blocks
        world = game.need_folder("undo of blocks").world
        path = world / "generated" / "gymcraft" / game.dialect.generated_structures / f"{name}.nbt"
        new_folders, deadline = missing_folders(path), time.monotonic() + _LOADING_SECONDS
        command = "place template gymcraft:{} {} {} {}".format(name, *piece.corner)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, structure.dumps(piece.cut, piece.data_version))
            while "is not loaded" in (reply := self._change(command)):
                if time.monotonic() > deadline or self._job.stop.wait(0.25):
                    break
                self._load(piece)
        finally:
            path.unlink(missing_ok=True)
            remove_folders(path, new_folders)
        if "Loaded template" not in reply:
            raise GymCraftError(f"the server did not place the saved blocks ({reply.strip():.200})")

    def _query(self, rest: str) -> str:
        return self._job.game.commands.query(f"execute in {self._step.dimension} {rest}")

    def _change(self, command: str) -> str:
        line = f"execute in {self._step.dimension} run {command}"
        reply = self._job.game.commands.change(line)
        self._job.audit(line, reply)
        return reply


def _pieces(patches: list[Patch]) -> Iterator[_Piece]:
    """Chunks that touch go into one file, or a torch could come before its wall and fall off."""
    waiting = {each.chunk: each for each in patches if len(each.cells)}
    while waiting:
        group = [waiting.pop(min(waiting))]
        for member in group:  # which grows meanwhile
            x, z = member.chunk
            for beside in ((x - 1, z), (x + 1, z), (x, z - 1), (x, z + 1)):
                if beside in waiting and waiting[beside].data_version == member.data_version:
                    group.append(waiting.pop(beside))
        places: dict[BlockState, int] = {}
        states = [
            np.array([places.setdefault(state, len(places)) for state in each.palette], np.int32)[each.states]
            for each in group
        ]
        data = {cell: entity for each in group for cell, entity in each.data.items()}
        for cells, numbers in _parts(np.concatenate([each.cells for each in group]), np.concatenate(states)):
            yield _piece(cells, numbers, list(places), data, group[0].data_version)


def _parts(cells: Array, states: Array) -> Iterator[tuple[Array, Array]]:
    """Halves what is too large for one file."""
    low = cells.min(0)
    size = cells.max(0) - low + 1
    if len(cells) <= _MOST_BLOCKS and max(size[0], size[2]) <= _WIDEST and size.prod() <= MAX_CELLS // 4:
        yield cells, states
        return
    axis = 0 if size[0] >= size[2] else 2  # never between floors, so doors and plants stay whole
    is_first = cells[:, axis] < low[axis] + size[axis] // 2
    for half in (is_first, ~is_first):
        yield from _parts(cells[half], states[half])


def _piece(
    cells: Array,
    states: Array,
    palette: list[BlockState],
    data: dict[Cell, dict[str, Any]],
    data_version: int,
) -> _Piece:
    x0, y0, z0 = cells.min(0).tolist()
    inside = cells - (x0, y0, z0)
    used, places = np.unique(states, return_inverse=True)
    grid = empty_cells(tuple((inside.max(0) + 1).tolist()))
    grid[tuple(inside.T)] = places
    moved = {(x - x0, y - y0, z - z0): entity for (x, y, z), entity in data.items()}
    return _Piece((x0, y0, z0), Cut([palette[each] for each in used.tolist()], grid, moved), data_version)
