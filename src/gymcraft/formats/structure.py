"""Structure files: the `.nbt` that a structure block saves. Their entities are left out."""

import gzip
import struct
from pathlib import Path
from typing import Any

import numpy as np

from gymcraft.formats import nbt
from gymcraft.formats.block_volume import DATA_VERSION, VOID, BlockState, BlockVolume, empty_cells
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell

_RENAMED_KEYS = 5023  # the data version of 26.3
# A block without data is made by filling its numbers into this one's bytes, which is several times faster.
_BLOCK, _BLOCK_LAYOUT = nbt.encode({"pos": [0, 0, 0], "state": 0}), struct.Struct(">11s3i8six")


def read(path: Path) -> BlockVolume:
    try:
        return _to_volume(nbt.read(path))
    except OSError as error:
        raise BadInputError(f"cannot read the structure {path}: {error.strerror}") from None
    except BadInputError as error:
        raise BadInputError(f"cannot read the structure {path}: {error}") from None


def loads(data: bytes) -> BlockVolume:
    return _to_volume(nbt.loads(data))


def _to_volume(root: dict[str, Any]) -> BlockVolume:
    """Of several palettes, as a shipwreck has, the first is taken."""
    if not {"size", "blocks"} <= root.keys():
        raise BadInputError("this NBT is no structure; save the build with a structure block")
    cells = empty_cells(_cell(root, "size"))
    first = next(iter(nbt.field(root, "palettes", list, [])), None)
    palette = [BlockState.from_nbt(entry) for entry in nbt.field(root, "palette", list, first)]
    entities = {}
    for block in nbt.field(root, "blocks", list):
        cell, state = _cell(block, "pos"), nbt.field(block, "state", int)
        if not all(0 <= each < size for each, size in zip(cell, cells.shape, strict=True)):
            raise BadInputError(f"a block at {cell} lies outside the size {cells.shape}")
        if not 0 <= state < len(palette):
            raise BadInputError(f"the block at {cell} points past the palette")
        cells[cell] = state
        if "nbt" in block:
            entities[cell] = nbt.field(block, "nbt", dict)
    return BlockVolume(palette, cells, entities)


def dumps(volume: BlockVolume, data_version: int = DATA_VERSION) -> bytes:
    """Gzipped, as the game wants it. The game upgrades the blocks from `data_version`."""
    floors = volume.cells.transpose(1, 2, 0)  # which come first
    places, states = np.argwhere(floors != VOID).tolist(), floors[floors != VOID].tolist()
    blocks: list[object] = []
    for (y, z, x), state in zip(places, states, strict=True):
        if (x, y, z) in volume.block_entities:
            blocks.append({"pos": [x, y, z], "state": state, "nbt": volume.block_entities[x, y, z]})
        else:
            data = _BLOCK_LAYOUT.pack(_BLOCK.data[:11], x, y, z, _BLOCK.data[23:31], state)
            blocks.append(nbt.Encoded(_BLOCK.tag, data))
    palette = [_entry(state, data_version) for state in volume.palette]
    root = {"size": list(volume.size), "palette": palette, "blocks": blocks, "entities": []}
    return gzip.compress(nbt.dumps({**root, "DataVersion": data_version}), 6, mtime=0)


def _entry(state: BlockState, data_version: int) -> dict[str, Any]:
    """26.3 renamed the keys in regions. No structure file of its own was at hand, so it gets both names."""
    if data_version < _RENAMED_KEYS:
        return state.to_nbt()
    return state.to_nbt() | {"id": state.name, "properties": dict(state.properties)}


def _cell(compound: Any, key: str) -> Cell:
    values = nbt.field(compound, key, list)
    if len(values) != 3 or not all(isinstance(each, int) for each in values):
        raise BadInputError(f"{key} must be three whole numbers")
    return int(values[0]), int(values[1]), int(values[2])
