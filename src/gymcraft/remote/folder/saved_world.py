"""The blocks in a game's region files, which a running server may be writing."""

import time

from gymcraft.formats.chunk import Chunk
from gymcraft.formats.save import Save
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import CellSet, ChunkPos, chunk_of
from gymcraft.remote.blocks.kinds import name_in_version
from gymcraft.remote.dialect import Dialect
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.world.geometry import format_position
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.geometry import Cell

_RETRY_SECONDS = 0.2
_MAX_RETRIES = 3


class SavedWorld:
    """One dimension. A chunk that cannot be used is noted in `gaps`, and left out."""

    def __init__(self, folder: GameFolder, dimension: str, dialect: Dialect | None) -> None:
        world = folder.world_of(dimension)
        if world == folder.world:
            self._save = Save(world, dimension, dialect.flavour == "paper" if dialect else None)
        else:
            self._save = Save.of_single_dimension(world)
        self._retries = _MAX_RETRIES
        self.gaps: dict[ChunkPos, str] = {}  # the reason for each

    def blocks(self, cells: CellSet, data_version: int | None = None) -> BlockMap:
        """With a data version, blocks have the names that it gives them."""

        def rename(name: str) -> str:
            return name_in_version(name, data_version) if data_version else name

        blocks = BlockMap()
        for position in sorted(cells.chunks()):
            if chunk := self._chunk(position):
                blocks.add_chunk(position, chunk, cells, rename)
        return blocks

    def chunk_at(self, cell: Cell) -> Chunk:
        x, z = chunk_of(cell)
        if not (chunk := self._chunk((x, z))):
            raise GymCraftError(f"{format_position(cell)} is in chunk {x}, {z}, which is {self.gaps[x, z]}")
        return chunk

    def _chunk(self, position: ChunkPos) -> Chunk | None:
        try:
            chunk = self._read_with_retry(position)
        except BadInputError:
            self.gaps[position] = "unreadable"
            return None
        if not (chunk and chunk.is_full):
            self.gaps[position] = "not fully generated" if chunk else "not generated"
            return None
        return chunk

    def _read_with_retry(self, position: ChunkPos) -> Chunk | None:
        try:
            return self._save.chunk(*position)
        except BadInputError:
            if not self._retries:
                raise
            self._retries -= 1
            time.sleep(_RETRY_SECONDS)  # it may have been half written
            return self._save.chunk(*position)
