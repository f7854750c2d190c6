"""Block states by name, and boxes of them, from any game version or mod."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gymcraft.formats import nbt
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array

VOID = -1  # a cell that a structure leaves as it is, or that a save does not hold
MAX_CELLS = 2**24
DATA_VERSION = 3955  # of 1.21.1, which is what we write

_ID = re.compile(r"(?:[a-z0-9_.-]{1,100}:)?[a-z0-9_./-]{1,200}")
_WORD = re.compile(r"[A-Za-z0-9_.+-]{1,100}")


class BlockState(NamedTuple):
    """Since 26.3 a file lists no properties for a block's default state."""

    name: str
    properties: tuple[tuple[str, str], ...] = ()  # in the order of their names

    def __str__(self) -> str:
        pairs = ",".join(f"{key}={value}" for key, value in self.properties)
        return f"{self.name}[{pairs}]" if pairs else self.name

    @classmethod
    def from_nbt(cls, entry: Any) -> "BlockState":
        """Reads an entry of a palette, in any of its four shapes."""
        if not isinstance(entry, dict):
            return cls(read_id(entry))
        name = read_id(entry.get("Name", entry.get("id", entry.get(""))))
        properties = nbt.field(entry, "Properties" if "Name" in entry else "properties", dict, {})
        for word in (*properties, *properties.values()):
            if not isinstance(word, str) or not _WORD.fullmatch(word):
                raise BadInputError(f"{name} has {word!r:.80} among its properties")
        return cls(name, tuple(sorted(properties.items())))

    def to_nbt(self) -> dict[str, Any]:
        return {"Name": self.name} | ({"Properties": dict(self.properties)} if self.properties else {})


AIR = BlockState("minecraft:air")


@dataclass(frozen=True, eq=False)
class BlockVolume:
    """A box of blocks out of a save or a structure file. Its cells count from its lowest corner."""

    palette: list[BlockState]
    cells: Array  # palette indices, or VOID; indexed x, y, z
    block_entities: dict[Cell, dict[str, Any]] = field(default_factory=dict)  # without x, y and z
    biomes: Array | None = None  # of a save: the name at the top of each column; indexed x, z

    @property
    def size(self) -> Cell:
        x, y, z = self.cells.shape
        return x, y, z

    def block_at(self, cell: Cell) -> BlockState | None:
        return None if self.cells[cell] == VOID else self.palette[self.cells[cell]]


def empty_cells(size: Cell) -> Array:
    if min(size) < 1 or size[0] * size[1] * size[2] > MAX_CELLS:
        raise BadInputError(f"a box has from 1 to {MAX_CELLS:,} cells, not {' x '.join(map(str, size))}")
    return np.full(size, VOID, np.int32)


def read_id(value: Any) -> str:
    """An id with its namespace. Nothing else gets through, since ids go on into commands and prompts."""
    if not isinstance(value, str) or not _ID.fullmatch(value):
        raise BadInputError(f"{value!r:.80} is not an id")
    return value if ":" in value else f"minecraft:{value}"
