"""Counts the blocks of a box and finds the nearest of each kind."""

import contextlib
import itertools
import math
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from gymcraft.formats.block_volume import VOID
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap
from gymcraft.remote.blocks.cells import BoundingBox, chunk_of
from gymcraft.remote.blocks.kinds import vanilla_block
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.probes import OutOfProbesError, Probe
from gymcraft.rules import vanilla
from gymcraft.rules.ids import read_id_or_tag, short
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell, cell_of

MAX_CELLS = 129**3
MAX_WIDTH = 129
PROBED_RADIUS, SEARCHED_RADIUS = 1, 8  # by RCON: for every kind, and for given ones
MOST_PLACES = 8  # of a kind that was asked for

_BATCH = 200  # cells that are tested before they count as seen


def box_between(one: Cell, other: Cell) -> BoundingBox:
    box = BoundingBox.around(one, other)
    if max(box.size[0], box.size[2]) > MAX_WIDTH or box.volume > MAX_CELLS:
        raise BadInputError(f"a box is at most {MAX_WIDTH} blocks wide, and holds at most {MAX_CELLS:,}")
    return box


def _nearest_cells(box: BoundingBox, centre: Cell, radius: int) -> list[Cell]:
    """Those within a cube around the centre, the nearest first."""
    spans = (
        range(max(low, middle - radius), min(high, middle + radius) + 1)
        for low, high, middle in zip(box.low, box.high, centre, strict=True)
    )
    return sorted(map(cell_of, itertools.product(*spans)), key=lambda cell: math.dist(cell, centre))


class BlockCount(NamedTuple):
    name: str
    amount: int
    nearest: list[Cell]


class ScanResult(NamedTuple):
    finds: list[BlockCount]  # the commonest first
    cells: int  # that were looked at


def wanted_block(text: str) -> str:
    """An id or a #tag with its namespace, or a pattern with `*`."""
    text = text.strip().lower()
    if "*" in text and re.fullmatch(r"[a-z0-9_.:/*-]{1,100}", text):
        return text
    return read_id_or_tag(text)


def scan_map(
    blocks: BlockMap, box: BoundingBox, centre: Cell, wanted: Sequence[str], probe: Probe | None
) -> ScanResult:
    """With a probe, tags are the server's own."""
    volume = blocks.to_volume(box)
    names = sorted({state.name for state in volume.palette})
    x, y, z = (np.arange(low, high + 1) - middle for low, high, middle in zip(*box, centre, strict=True))
    order = np.argsort(x[:, None, None] ** 2 + y[:, None] ** 2 + z**2, axis=None, kind="stable")
    # VOID is -1, so it takes the last entry.
    kinds = np.array([names.index(state.name) for state in volume.palette] + [VOID], np.int32)
    kinds = kinds[volume.cells.ravel()[order]]
    finds = []
    for kind, name in enumerate(names):
        places = np.flatnonzero(kinds == kind)
        indexes = np.unravel_index(order[places[: MOST_PLACES if wanted else 1]], volume.size)
        nearest = list(map(cell_of, np.transpose(indexes) + box.low))
        if not wanted or any(_matches(name, nearest[0], each, probe) for each in wanted):
            finds.append(BlockCount(name, len(places), nearest))
    return ScanResult(sorted(finds, key=lambda find: -find.amount), int((kinds != VOID).sum()))


def scan_live(probe: Probe, box: BoundingBox, centre: Cell, wanted: Sequence[str]) -> ScanResult:
    """Works outwards from a loaded centre, until it has enough or its commands are used up."""
    for each in wanted:
        _check_testable(probe, centre, each)
    cells = _nearest_cells(box, centre, SEARCHED_RADIUS if wanted else PROBED_RADIUS)
    found: dict[str, list[Cell]] = {}
    seen, last = 0, "minecraft:air"
    with contextlib.suppress(OutOfProbesError):
        while cells and not (wanted and sum(map(len, found.values())) >= MOST_PLACES):
            passed = _misses(probe, cells[:_BATCH], wanted)
            seen, cells = seen + passed, cells[passed:]
            if passed == _BATCH or not cells:
                continue
            if (name := probe.name(cells[0], last)) != UNKNOWN.name:
                last = name
            elif not probe.is_loaded(cells[0]):
                cells = _loaded_part(probe, cells, centre)
                continue
            found.setdefault(name, []).append(cells.pop(0))
            seen += 1
    shown = MOST_PLACES if wanted else 1
    finds = [BlockCount(name, len(cells), cells[:shown]) for name, cells in found.items()]
    return ScanResult(sorted(finds, key=lambda find: -find.amount), seen)


def _check_testable(probe: Probe, cell: Cell, wanted: str) -> None:
    if "*" in wanted:
        raise BadInputError("a pattern with * needs a smaller radius, or a save in the server's folder")
    if not (reply := probe.ask(f"if block {format_position(cell)} {wanted}")).startswith("Test "):
        raise _untestable(wanted, reply)


def _misses(probe: Probe, cells: list[Cell], wanted: Sequence[str]) -> int:
    """How many leading cells hold none of the wanted blocks."""
    if not wanted:
        return 0
    names = [short(each) for each in wanted]
    tests = [f"unless block {format_position(cell)} {name}" for cell in cells for name in names]
    at = probe.first_failure(tests)
    return len(cells) if at is None else at // len(wanted)


def _loaded_part(probe: Probe, cells: list[Cell], centre: Cell) -> list[Cell]:
    """The first cell is not loaded. Either its chunk is not, or it lies past the world's top or bottom."""
    x, y, z = cells[0]
    if probe.is_loaded((x, centre[1], z)):
        return [cell for cell in cells if (cell[1] - y) * (y - centre[1]) < 0]
    return [cell for cell in cells if chunk_of(cell) != chunk_of(cells[0])]


def _matches(name: str, cell: Cell, wanted: str, probe: Probe | None) -> bool:
    if not wanted.startswith("#"):
        return fnmatchcase(name, wanted if ":" in wanted else f"*:{wanted}")
    reply = probe.ask(f"if block {format_position(cell)} {wanted}") if probe else ""
    if reply.startswith("Test "):
        return reply.startswith("Test passed")
    if "<--[HERE]" in reply:
        raise _untestable(wanted, reply)
    block = vanilla_block(name)  # it is not loaded, so the server cannot be asked
    return block is not None and block.id in vanilla().block_tag(wanted)


def _untestable(wanted: str, reply: str) -> BadInputError:
    return BadInputError(f"the server cannot test for {wanted}: {reply.partition('...')[0].strip():.100}")
