"""Saves and restores blocks on a running game, with its folder or by commands alone."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from gymcraft.formats.block_volume import AIR, BlockState
from gymcraft.remote.blocks import set_commands, structure_blocks, template_files
from gymcraft.remote.blocks.block_map import BlockMap, MemoryCopy, is_exact
from gymcraft.remote.blocks.cells import BoundingBox, CellSet, ChunkPos
from gymcraft.remote.blocks.cleanup import Cleanup
from gymcraft.remote.blocks.kinds import is_fragile, is_part_of_tree, is_wet
from gymcraft.remote.blocks.probing import loaded_chunks
from gymcraft.remote.blocks.structure_blocks import PLACED
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import GymCraftError

# Briefly takes a cell's place, so that a container is emptied without spilling while what hangs on it stays,
# and so that a block which replaces water is not waterlogged.
PLACEHOLDER = BlockState("minecraft:stone")

_STRICT_SINCE = 4325  # the data version of 1.21.5, whose `strict` places blocks with no updates
_LOADING_SECONDS = 30


class LiveBlockStore:
    """See `BlockStore`."""

    def __init__(self, commands: CommandRunner, folder: GameFolder | None, cleanup: Cleanup) -> None:
        self._commands, self._folder, self._cleanup = commands, folder, cleanup

    def save(self, dimension: str, blocks: BlockMap, cells: CellSet) -> None:
        needs_copy = blocks.where(lambda state: not is_exact(state), cells)
        if not self._writable_world():
            needs_copy |= set_commands.cells_unfit_for_commands(blocks, cells)
        self._cleanup.run_pending()
        blocks.copies = structure_blocks.copy_cells(self._commands, self._cleanup, dimension, needs_copy)

    def lost(self, dimension: str, blocks: BlockMap) -> CellSet:
        exists = partial(structure_blocks.exists, self._commands, dimension)
        return CellSet.of_boxes(*(copy.box for copy in blocks.copies if not exists(copy)))

    def restore(self, dimension: str, blocks: BlockMap, cells: CellSet, now: BlockMap) -> None:
        copies = [each for each in blocks.copies if each.box.low in cells]
        copied = CellSet.of_boxes(*(each.box for each in copies))
        fragile = blocks.where(is_fragile, cells - copied)
        # Without updates, the leaves around a tree would not notice that it is back, and would decay.
        is_strict = self._has_strict and self._writable_world()
        trees = blocks.where(is_part_of_tree, cells - copied - fragile) if is_strict else CellSet()
        self._clear(dimension, blocks, cells, now)
        self._place(dimension, blocks, cells - copied - fragile - trees)
        self._place(dimension, blocks, trees, strict=False)
        for copy in copies:
            self._place_template(dimension, copy)
        self._place(dimension, blocks, fragile)  # last, when their support is there

    @contextmanager
    def loaded(self, dimension: str, chunks: set[ChunkPos]) -> Iterator[None]:
        def probe() -> Probe:
            return Probe(self._commands, dimension, limits=(3 * len(chunks) + 10, _LOADING_SECONDS))

        start, absent = f"execute in {dimension} run forceload", chunks - loaded_chunks(probe(), chunks)
        columns = [f"{16 * x} {16 * z}" for x, z in sorted(absent)]
        unmarked = [
            each for each in columns if "is not marked" in self._commands.query(f"{start} query {each}")
        ]
        with self._cleanup.afterwards([f"{start} remove {each}" for each in unmarked]):
            for column in unmarked:
                self._commands.change(f"{start} add {column}")
            deadline = time.monotonic() + _LOADING_SECONDS
            while absent := absent - loaded_chunks(probe(), absent):
                if time.monotonic() > deadline:
                    raise GymCraftError(f"the server did not load {len(absent)} chunk(s) in {dimension}")
                time.sleep(0.25)
            yield

    def _clear(self, dimension: str, blocks: BlockMap, cells: CellSet, now: BlockMap) -> None:
        """Takes away what would drop as an item if it, or its support, were simply replaced."""
        cleared = BlockMap(data_versions=now.data_versions)
        # A bed drops from its head and a door from its lower half, so those go first.
        fragile = now.where(is_fragile, cells)
        cleared.fill(now.where(lambda state: ("part", "foot") not in state.properties, fragile), AIR)
        would_waterlog = blocks.where(lambda state: ("waterlogged", "false") in state.properties, cells)
        self._place(dimension, cleared, cleared.cells)
        blocked = BlockMap(data_versions=now.data_versions)
        blocked.fill(now.with_data(cells - fragile) | now.where(is_wet, would_waterlog), PLACEHOLDER)
        if self._writable_world():  # a template empties a container only if its own block has data
            blocked.data = {cell: {} for cell in now.with_data(cells - fragile)}
        self._place(dimension, blocked, blocked.cells)

    def _place(self, dimension: str, blocks: BlockMap, cells: CellSet, strict: bool = True) -> None:
        """Failures are found later, by reading the blocks again."""
        if not (world := self._writable_world()):
            for command in set_commands.commands_for(blocks, cells):
                self._commands.change(f"execute in {dimension} run {command}")
            return
        for piece in template_files.split_into_templates(blocks, cells):
            with template_files.template_file(world, self._commands.dialect, blocks, piece) as name:
                self._place_template(dimension, MemoryCopy(name, piece.bounds()), strict)

    def _place_template(self, dimension: str, template: MemoryCopy, strict: bool = True) -> None:
        name, box = template
        command = f"execute in {dimension} run place template {name} {format_position(box.low)}"
        if strict and self._has_strict:
            command += " none none 1 0 strict"
        if "is not loaded" in (reply := self._commands.change(command, PLACED)):
            # The game wants every chunk of the box, and one block past it.
            with self.loaded(dimension, set(BoundingBox(box.low, box.inflated(1).high).chunks())):
                reply = self._commands.change(command, PLACED)
        if PLACED not in reply:
            raise GymCraftError(f"the server did not place the saved blocks ({reply.strip():.200})")

    @property
    def _has_strict(self) -> bool:
        return self._commands.dialect.data_version >= _STRICT_SINCE

    def _writable_world(self) -> Path | None:
        if self._folder and os.access(world := self._folder.world, os.W_OK):
            return world
        return None
