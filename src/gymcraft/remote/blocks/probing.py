"""Reads blocks by commands alone, so with no save of the world.

A guess, such as the last save, is tested box by box, with many boxes in one command. A box that fails is
halved until its parts are uniform, which `execute if blocks` tells by comparing a box with itself, shifted.
"""

from collections.abc import Iterator

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap, is_exact
from gymcraft.remote.blocks.cells import (
    EAST,
    SOUTH,
    UP,
    BoundingBox,
    CellSet,
    ChunkPos,
    neighbours,
    offset,
    opposite,
)
from gymcraft.remote.blocks.kinds import is_built, vanilla_block
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.probes import OutOfProbesError, Probe
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell

_BOXES_PER_COMMAND = 10  # at best
_HEIGHT_LIMIT = 2032  # of any dimension
_TRIED_FIRST = 3  # states, each in a command of its own


def loaded_chunks(probe: Probe, chunks: set[ChunkPos]) -> set[ChunkPos]:
    left, loaded = sorted(chunks), set[ChunkPos]()
    tests = [_is_loaded((16 * x, 64, 16 * z)) for x, z in left]
    while (at := probe.first_failure(tests)) is not None:
        loaded.update(left[:at])
        at += 1
        while at < len(tests) and not probe.holds(tests[at]):  # unloaded chunks come in rows
            at += 1
        loaded.update(left[at : at + 1])
        left, tests = left[at + 1 :], tests[at + 1 :]
    loaded.update(left)
    return loaded


def loaded_part(probe: Probe, cells: CellSet) -> CellSet:
    """The cells that are in loaded chunks and within the world's height."""
    if not (loaded := loaded_chunks(probe, cells.chunks())):
        return CellSet()
    (west, low, north), (east, high, south) = cells.bounds()
    x, z = (16 * each for each in min(loaded))
    low, high = _last_height(probe, x, z, min(low, 64)), _last_height(probe, x, z, max(high, 64))
    return cells.in_chunks(loaded) & CellSet.of_boxes(BoundingBox((west, low, north), (east, high, south)))


def world_height(probe: Probe, x: int, z: int) -> tuple[int, int]:
    """The lowest and the highest y of the dimension, found at a column that is loaded."""
    return _last_height(probe, x, z, -_HEIGHT_LIMIT), _last_height(probe, x, z, _HEIGHT_LIMIT)


def _last_height(probe: Probe, x: int, z: int, wanted: int) -> int:
    """The y that is nearest to `wanted` and inside the world. Every dimension has y 64."""
    inside, outside = 64, wanted
    if wanted == 64 or probe.holds(_is_loaded((x, wanted, z))):
        return wanted
    while abs(outside - inside) > 1:
        middle = (inside + outside) // 2
        inside, outside = (middle, outside) if probe.holds(_is_loaded((x, middle, z))) else (inside, middle)
    return inside


def _is_loaded(cell: Cell) -> str:
    """A test that passes for any block."""
    return _blocks_match(cell, cell, cell)


def _blocks_match(start: Cell, end: Cell, destination: Cell) -> str:
    return f"if blocks {format_position(start)} {format_position(end)} {format_position(destination)} all"


class BlockProber:
    """For one read of cells that are loaded. Raises `OutOfProbesError` when that takes too many commands."""

    def __init__(self, probe: Probe) -> None:
        self._probe, self._blocks = probe, BlockMap()
        self._recent: list[BlockState] = []  # the last one found comes first

    def read(self, cells: CellSet, guess: BlockMap) -> BlockMap:
        guessed = guess.where(lambda state: state != UNKNOWN, cells)
        boxes = self._boxes_of(guess, guessed)
        self._recent = [state for state, _ in guess.states(guessed).most_common(20)]
        tests = [is_filled_with(box, _as_test(state)) for box, state in boxes]
        wrong, start = [], 0
        while (at := self._probe.first_failure(tests[start:])) is not None:
            wrong.append(boxes[start + at][0])
            start += at + 1
        self._blocks.paste(guess, guessed - CellSet.of_boxes(*wrong))
        for box in (*wrong, *(cells - guessed).boxes()):
            self._explore(box, self._identify(box.low))
        self._read_data(cells)
        self._blocks.data_versions = dict.fromkeys(cells.chunks(), self._probe.commands.dialect.data_version)
        return self._blocks

    def _boxes_of(self, guess: BlockMap, cells: CellSet) -> list[tuple[BoundingBox, BlockState]]:
        boxes = []
        for state, part in guess.by_state(cells):
            boxes += [(box, state) for box in part.boxes()]
            if len(boxes) > _BOXES_PER_COMMAND * self._probe.commands_left:
                raise OutOfProbesError("there are too many blocks to test them by commands")
        return boxes

    def _explore(self, box: BoundingBox, first: BlockState) -> None:
        """`first` is the state at its lowest corner."""
        if box.volume == 1 or self._probe.holds(*_is_uniform(box)):
            self._blocks.fill(CellSet.of_boxes(box), first)
        else:
            self._split(box, first)

    def _split(self, box: BoundingBox, first: BlockState) -> None:
        lower, upper = _halves(box)
        self._explore(lower, first)
        likely = next(self._likely(upper.low))
        if likely != UNKNOWN and self._probe.holds(is_filled_with(upper, _as_test(likely))):
            self._blocks.fill(CellSet.of_boxes(upper), likely)
        elif upper.volume == 1:
            self._explore(upper, self._identify(upper.low, ruled_out=likely))
        elif (found := self._identify(upper.low)) == likely != UNKNOWN:
            self._split(upper, found)
        else:
            self._explore(upper, found)

    def _likely(self, cell: Cell) -> Iterator[BlockState]:
        """Likely states: those beside the cell, then above and below it, and then the most recently found."""
        yield from filter(None, (self._blocks[each] for each in reversed(neighbours(cell))))
        yield from self._recent

    def _identify(self, cell: Cell, ruled_out: BlockState = UNKNOWN) -> BlockState:
        choices = {_as_test(each): each for each in self._likely(cell) if each not in (UNKNOWN, ruled_out)}
        tests, pattern = list(choices), f"block {format_position(cell)} {{}}"
        likeliest, others = tests[:_TRIED_FIRST], tests[_TRIED_FIRST:]
        passed = self._probe.first(pattern, likeliest) or self._probe.which(pattern, others)
        state = choices[passed] if passed else self._probe.block(cell)
        self._recent = [state, *(each for each in self._recent if each != state)]
        return state

    def _read_data(self, cells: CellSet) -> None:
        blocks, has_data = self._blocks, dict[str, bool]()
        blocks.data = {}
        for state, part in blocks.by_state(cells):
            if not is_built(state) and vanilla_block(state.name):
                continue
            if state.name not in has_data and state != UNKNOWN:
                has_data[state.name] = self._probe.has_data(part.first())
            for cell in part if has_data.get(state.name, True) else ():
                if data := self._probe.block_data(cell):
                    blocks.data[cell] = {key: data[key] for key in data if key not in ("x", "y", "z")}


def _halves(box: BoundingBox) -> tuple[BoundingBox, BoundingBox]:
    """Terrain and buildings lie in layers, so a box is first cut into those."""
    x, y, z = box.size
    axis = 1 if y > 1 else 0 if x >= z else 2
    high, low = list(box.high), list(box.low)
    low[axis] += box.size[axis] // 2
    high[axis] = low[axis] - 1
    return BoundingBox(box.low, (high[0], high[1], high[2])), BoundingBox((low[0], low[1], low[2]), box.high)


def is_filled_with(box: BoundingBox, block: str) -> str:
    """The clauses that pass if the box holds nothing else."""
    if box.volume <= 3:
        return " ".join(f"if block {format_position(cell)} {block}" for cell in box.cells())
    return " ".join([f"if block {format_position(box.low)} {block}", *_is_uniform(box)])


def _is_uniform(box: BoundingBox) -> list[str]:
    tests = []
    for step, length in zip((EAST, UP, SOUTH), box.size, strict=True):
        if length > 1:
            tests.append(_blocks_match(box.low, offset(box.high, opposite(step)), offset(box.low, step)))
    return tests


def _as_test(state: BlockState) -> str:
    return short(str(state) if is_exact(state) else state.name)
