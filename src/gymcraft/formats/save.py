"""Reads blocks out of a world's folder, and never writes to it."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from gymcraft.formats import region
from gymcraft.formats.block_volume import AIR, BlockState, BlockVolume, empty_cells, read_id
from gymcraft.formats.chunk import Chunk
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell

MAX_CHUNKS = 1089  # that one box may touch: 512 blocks a side

# Before 26.1: the game's own folder, and the suffix of the world that Paper and Spigot keep it in.
_OLD_FOLDERS = {
    "minecraft:overworld": ("", ""),
    "minecraft:the_nether": ("DIM-1", "_nether"),
    "minecraft:the_end": ("DIM1", "_the_end"),
}
_AIRS = ("minecraft:air", "minecraft:cave_air", "minecraft:void_air")


class Save:
    """One dimension of a world. The folder is the one with level.dat, or a bare folder of region files.

    `is_bukkit` says whether Paper or Spigot runs it now, if that is known.
    """

    def __init__(
        self, folder: Path, dimension: str = "minecraft:overworld", is_bukkit: bool | None = None
    ) -> None:
        self.regions = _find_regions(folder, read_id(dimension.strip().lower()), is_bukkit)

    @classmethod
    def of_single_dimension(cls, folder: Path) -> "Save":
        """One of Paper's extra worlds, whose regions lie where those of its kind of dimension would."""
        kinds = (folder / inner / "region" for inner, _ in _OLD_FOLDERS.values())
        return cls(next((each for each in kinds if any(each.glob("r.*.*.mca"))), folder))

    def chunk(self, x: int, z: int) -> Chunk | None:
        """The chunk as it is on disk now, or None if it was never saved."""
        if (data := region.read_chunk(self.regions, x, z)) is None:
            return None
        try:
            return Chunk(data)
        except BadInputError as error:
            raise BadInputError(f"cannot read chunk {x}, {z} in {self.regions}: {error}") from None

    def read_box(self, start: Cell, end: Cell) -> BlockVolume:
        """The box between two corners. Absent and unfinished chunks are VOID in it."""
        low, high = np.minimum(start, end).tolist(), np.maximum(start, end).tolist()
        cells = empty_cells((high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1))
        xs, ys, zs = (range(low[axis] >> 4, (high[axis] >> 4) + 1) for axis in range(3))
        if len(xs) * len(zs) > MAX_CHUNKS:
            raise BadInputError(f"a box may touch at most {MAX_CHUNKS} chunks, not {len(xs) * len(zs)}")
        palette: dict[BlockState, int] = {AIR: 0}
        entities: dict[Cell, dict[str, Any]] = {}
        biomes = np.full((cells.shape[0], cells.shape[2]), None, object)
        for x, z in itertools.product(xs, zs):
            if (chunk := self.chunk(x, z)) is None or not chunk.is_full:
                continue
            (to_x, from_x), (to_z, from_z) = _overlap(x, low[0], high[0]), _overlap(z, low[2], high[2])
            cells[to_x, :, to_z] = palette[AIR]
            for y in sorted(y for y in chunk.blocks if y in ys):
                (to_y, from_y), blocks = _overlap(y, low[1], high[1]), chunk.blocks[y]
                numbers = np.array([palette.setdefault(state, len(palette)) for state in blocks.palette])
                inside = blocks.cells[from_x, from_y, from_z]
                cells[to_x, to_y, to_z] = numbers[inside]
                if y in chunk.biomes:
                    names, squares = chunk.biomes[y]
                    top = np.array(names, object)[squares[:, -1]].repeat(4, 0).repeat(4, 1)[from_x, from_z]
                    filled = np.array([state.name not in _AIRS for state in blocks.palette])[inside].any(1)
                    columns = biomes[to_x, to_z]
                    np.copyto(columns, top, where=filled | ~columns.astype(bool))
            for cell, entity in chunk.block_entities.items():
                if all(low[axis] <= cell[axis] <= high[axis] for axis in range(3)):
                    entities[cell[0] - low[0], cell[1] - low[1], cell[2] - low[2]] = entity
        return BlockVolume(list(palette), cells, entities, biomes)


def _overlap(section: int, low: int, high: int) -> tuple[slice, slice]:
    """What a section and a box share along an axis: counted in the box, and in the section."""
    start, stop = max(low, 16 * section), min(high + 1, 16 * section + 16)
    return slice(start - low, stop - low), slice(start - 16 * section, stop - 16 * section)


def _find_regions(folder: Path, dimension: str, is_bukkit: bool | None) -> Path:
    if not folder.is_dir():
        hint = "; unzip it first" if folder.suffix.lower() == ".zip" else ""
        raise BadInputError(f"{folder} is not a folder{hint}")
    parts = dimension.replace(":", "/").split("/")
    if {"", ".", ".."} & set(parts):
        raise BadInputError(f"{dimension!r} is not a dimension")
    choices = [folder.joinpath("dimensions", *parts, "region")]
    if dimension in _OLD_FOLDERS:
        inner, suffix = _OLD_FOLDERS[dimension]
        whole = folder.resolve()
        # A world that has moved to Paper, or away from it, may keep a stale folder of the other kind.
        if suffix and is_bukkit is not False:
            choices.append(whole.parent / (whole.name + suffix) / inner / "region")
        choices.append(folder / inner / "region")
        if not suffix:
            choices.append(folder)
    for choice in choices:
        if any(choice.glob("r.*.*.mca")):
            return choice
    if (folder / "db").is_dir():
        raise BadInputError(f"{folder} is a world of Bedrock Edition; only Java Edition's can be read")
    raise BadInputError(f"{folder} has no region files of {dimension}; name the folder that holds level.dat")
