"""The blocks at some positions of one dimension, at one moment."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gymcraft.formats.block_volume import AIR, VOID, BlockState, BlockVolume, empty_cells
from gymcraft.formats.chunk import Chunk
from gymcraft.remote.blocks.cells import (
    SECTION,
    BoundingBox,
    CellSet,
    ChunkPos,
    chunk_of,
    index_in_section,
    move_sections,
    offset,
    section_of,
)
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array, Compound

# Stands for the properties of a block that was probed, where they could not be found out.
UNKNOWN_PROPERTIES = (("state", "unknown"),)
UNKNOWN = BlockState("gymcraft:unknown", UNKNOWN_PROPERTIES)

# All maps share one palette, as the game's chunks do in memory, so that their numbers can be compared.
_PALETTE: list[BlockState] = []
_NUMBERS: dict[BlockState, int] = {}
_PALETTE_LOCK = threading.Lock()
_EMPTY_SECTION = np.broadcast_to(np.int32(VOID), SECTION)


def is_exact(state: BlockState) -> bool:
    return state.properties != UNKNOWN_PROPERTIES


def describe_state(state: BlockState) -> str:
    if state == UNKNOWN:
        return "unknown block"
    return str(state) if is_exact(state) else state.name


def _number_of(state: BlockState) -> int:
    with _PALETTE_LOCK:
        if state not in _NUMBERS:
            _NUMBERS[state] = len(_PALETTE)
            _PALETTE.append(state)
        return _NUMBERS[state]


def _unpack_section(palette: Sequence[BlockState | None], places: Array) -> Array:
    """Converts a section from its own palette to the shared one."""
    numbers = np.array([VOID if each is None else _number_of(each) for each in palette], np.int32)
    return np.broadcast_to(numbers[places if len(palette) > 1 else 0], SECTION)


def _part_in_box(section: Cell, part: tuple[slice, ...], low: Cell) -> tuple[slice, ...]:
    """The same part of a section, as an index into a box that starts at `low`."""
    shifts = (16 * at - start for at, start in zip(section, low, strict=True))
    return tuple(slice(a.start + by, a.stop + by) for a, by in zip(part, shifts, strict=True))


class MemoryCopy(NamedTuple):
    """A box that a structure block has copied into the server's memory."""

    name: str
    box: BoundingBox


@dataclass
class BlockMap:
    """The arrays are never changed in place, so copies of a map share them."""

    sections: dict[Cell, Array] = field(default_factory=dict)  # numbers of states, or VOID
    data: dict[Cell, Compound] = field(default_factory=dict)
    data_versions: dict[ChunkPos, int] = field(default_factory=dict)
    copies: list[MemoryCopy] = field(default_factory=list)  # of blocks that could not be restored otherwise

    @classmethod
    def of_volume(cls, volume: BlockVolume, low: Cell) -> "BlockMap":
        blocks = cls(data={offset(cell, low): data for cell, data in volume.block_entities.items()})
        numbers = np.array([*map(_number_of, volume.palette), VOID], np.int32)[volume.cells]  # VOID is -1
        for section, part in BoundingBox(low, offset(low, offset(volume.size, (-1, -1, -1)))).sections():
            blocks.sections[section] = np.full(SECTION, VOID, np.int32)
            blocks.sections[section][part] = numbers[_part_in_box(section, part, low)]
        return blocks

    def __getitem__(self, cell: Cell) -> BlockState | None:
        number = self._section(section_of(cell))[index_in_section(cell)]
        return None if number == VOID else _PALETTE[number]

    @property
    def cells(self) -> CellSet:
        return CellSet((section, numbers != VOID) for section, numbers in self.sections.items())

    def copy(self) -> "BlockMap":
        return BlockMap(dict(self.sections), dict(self.data), dict(self.data_versions), self.copies)

    def only(self, cells: CellSet) -> "BlockMap":
        part = BlockMap(copies=self.copies)
        part.paste(self, cells)
        return part

    def moved(self, by: Cell) -> "BlockMap":
        data = {offset(cell, by): each for cell, each in self.data.items()}
        return BlockMap(move_sections(self.sections, by, VOID), data)

    def fill(self, cells: CellSet, state: BlockState) -> None:
        number = np.int32(_number_of(state))
        for section, mask in cells.masks.items():
            self._write(section, mask, np.broadcast_to(number, SECTION))
        self.data = {cell: data for cell, data in self.data.items() if cell not in cells}

    def paste(self, other: "BlockMap", cells: CellSet) -> None:
        for section, mask in cells.masks.items():
            self._write(section, mask, other._section(section))
        self.data = {cell: data for cell, data in self.data.items() if cell not in cells}
        self.data |= {cell: data for cell, data in other.data.items() if cell in cells}
        chunks = cells.chunks()
        self.data_versions |= {at: version for at, version in other.data_versions.items() if at in chunks}

    def add_chunk(
        self, position: ChunkPos, chunk: Chunk, cells: CellSet, rename: Callable[[str], str]
    ) -> None:
        """Adds those cells that lie in the chunk. Above and below its sections there is air."""
        for (x, y, z), mask in cells.in_chunks({position}).masks.items():
            palette, places = chunk.blocks[y] if y in chunk.blocks else ([AIR], np.zeros(1, int))
            renamed = [each._replace(name=rename(each.name)) for each in palette]
            self._write((x, y, z), mask, _unpack_section(renamed, places))
        for cell, data in chunk.block_entities.items():
            if cell in cells and chunk_of(cell) == position:
                self.data[cell] = {key: value for key, value in data.items() if key != "keepPacked"}
        self.data_versions[position] = chunk.data_version

    def where(self, test: Callable[[BlockState], object], among: CellSet) -> CellSet:
        passes = {number: bool(test(_PALETTE[number])) for number in self._counts(among)}
        table = np.zeros(len(_PALETTE) + 1, bool)  # VOID is -1, so it takes the last entry
        table[list(passes)] = list(passes.values())
        return CellSet((at, mask & table[self._section(at)]) for at, mask in among.masks.items())

    def states(self, among: CellSet) -> Counter[BlockState]:
        return Counter({_PALETTE[number]: count for number, count in self._counts(among).items()})

    def by_state(self, among: CellSet) -> Iterator[tuple[BlockState, CellSet]]:
        """Section by section, from the bottom up, so a state may come more than once."""
        for section in sorted(among.masks, key=lambda each: each[1]):
            numbers, mask = self._section(section), among.masks[section]
            for number in np.unique(numbers[mask & (numbers != VOID)]).tolist():
                yield _PALETTE[number], CellSet([(section, mask & (numbers == number))])

    def with_data(self, among: CellSet) -> CellSet:
        return CellSet.of(cell for cell in self.data if cell in among)

    def other_states(self, other: "BlockMap", among: CellSet) -> CellSet:
        """Where both maps have a block, and the states differ."""
        masks = []
        for section, mask in among.masks.items():
            ours, theirs = self._section(section), other._section(section)
            masks.append((section, mask & (ours != theirs) & (ours != VOID) & (theirs != VOID)))
        return CellSet(masks)

    def differences(self, other: "BlockMap", among: CellSet) -> CellSet:
        """Where both maps have a block, and the states or the data differ."""
        other_data = (
            cell
            for cell in self.data.keys() | other.data.keys()
            if cell in among and self[cell] and other[cell]
            if comparable(self.data.get(cell, {})) != comparable(other.data.get(cell, {}))
        )
        return self.other_states(other, among) | CellSet.of(other_data)

    def to_volume(self, box: BoundingBox) -> BlockVolume:
        numbers = empty_cells(box.size)
        for section, part in box.sections():
            numbers[_part_in_box(section, part, box.low)] = self._section(section)[part]
        used = np.flatnonzero(np.bincount(numbers[numbers != VOID])).tolist()
        places = np.full(len(_PALETTE) + 1, VOID, np.int32)
        places[used] = np.arange(len(used))
        inside, (x0, y0, z0) = CellSet.of_boxes(box), box.low
        data = {
            (x - x0, y - y0, z - z0): each for (x, y, z), each in self.data.items() if (x, y, z) in inside
        }
        return BlockVolume([_PALETTE[number] for number in used], places[numbers], data)

    def palette_of(self, section: Cell) -> tuple[list[BlockState | None], Array]:
        """A section in file form: its palette, with None for no block, and each cell's index into it."""
        numbers = self.sections[section]
        used = np.flatnonzero(np.bincount(numbers.ravel() + 1)) - 1
        palette = [None if number == VOID else _PALETTE[number] for number in used.tolist()]
        return palette, np.searchsorted(used, numbers)

    def set_section(self, section: Cell, palette: list[BlockState | None], places: Array) -> None:
        self.sections[section] = _unpack_section(palette, places)

    def _section(self, section: Cell) -> Array:
        return self.sections.get(section, _EMPTY_SECTION)

    def _write(self, section: Cell, mask: Array, numbers: Array) -> None:
        self.sections[section] = numbers if mask.all() else np.where(mask, numbers, self._section(section))

    def _counts(self, among: CellSet) -> Counter[int]:
        counts = Counter[int]()
        for section, mask in among.masks.items():
            found = np.bincount(self._section(section)[mask] + 1)[1:]
            counts.update({number: int(found[number]) for number in np.flatnonzero(found).tolist()})
        return counts


def comparable(data: Any) -> Any:
    """Data that is equal whether a command printed it or a file held it, in any version's spelling."""
    if isinstance(data, dict):
        return {"count" if key == "Count" else key: comparable(value) for key, value in data.items()}
    if isinstance(data, list):
        return [comparable(each) for each in data]
    return f"{data:.6g}" if isinstance(data, float) else data  # as text, NaN equals itself
