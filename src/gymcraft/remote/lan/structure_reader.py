"""Reads many blocks from a LAN world, which has no `save-all`: a structure block saves them to a file."""

import itertools
import secrets
from collections.abc import Iterator
from pathlib import Path

from gymcraft.formats import structure
from gymcraft.formats.block_volume import AIR, BlockState, read_id
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import BoundingBox, CellSet, offset, opposite
from gymcraft.remote.blocks.probing import is_filled_with
from gymcraft.remote.blocks.reader import BulkReader
from gymcraft.remote.errors import LostReplyError, NotSavedError, UnreachableError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.interfaces import ReadPurpose
from gymcraft.remote.lan.borrowed_block import borrowed_block
from gymcraft.remote.lan.runner import LanRunner
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import GymCraftError
from gymcraft.util.files import missing_folders, remove_folders

MAX_SIZE = 48  # of a structure block's box, and its largest offset
MAX_BOXES = 200  # in one read; each holds up the game for a moment

_SAVE_ACTION, _SAVE_MODE, _IGNORE_ENTITIES = 1, 0, 1
_STRUCTURE_VOID = BlockState("minecraft:structure_void")  # the one block that a structure file leaves out


class StructureReader(BulkReader):
    probe_limits = (60, 1.0)

    def __init__(self, commands: LanRunner) -> None:
        super().__init__()
        self._commands = commands
        self._name = f"read_{secrets.token_hex(4)}"  # used again, since the game keeps each one in memory

    def read(self, folder: GameFolder, dimension: str, cells: CellSet, purpose: ReadPurpose) -> BlockMap:
        self.check_allowed()
        blocks, parts = BlockMap(), list(itertools.islice(_split(cells), MAX_BOXES + 1))
        if len(parts) > MAX_BOXES:
            raise NotSavedError(f"that is more than {MAX_BOXES} structure blocks can save")
        try:
            for part in parts:
                if self._is_air(dimension, part):
                    blocks.fill(part, AIR)
                    continue
                with self._commands.lock:
                    blocks.paste(self._read_box(folder.world, dimension, part.bounds()), part)
        except (UnreachableError, LostReplyError):
            raise
        except GymCraftError as error:
            raise NotSavedError(str(error)) from None
        blocks.data_versions = dict.fromkeys(cells.chunks(), self._commands.dialect.data_version)
        return blocks

    def _is_air(self, dimension: str, cells: CellSet) -> bool:
        """Most of a world is, and a test costs far less than a save."""
        tests = [is_filled_with(box, "air") for box in cells.section_bounds()]
        return Probe(self._commands, dimension).first_failure(tests) is None

    def _read_box(self, world: Path, dimension: str, box: BoundingBox) -> BlockMap:
        commands, visit = self._commands, self._commands.visit()
        folder = world / "generated" / "gymcraft" / visit.dialect.generated_structures
        path = folder / f"{self._name}.nbt"
        new_folders, (x, low, z) = missing_folders(path), box.low
        heights = sorted(range(low + MAX_SIZE, low - MAX_SIZE, -4), key=lambda y: abs(y - box.high[1] - 4))
        spots = [(x, y, z) for y in heights]  # just above the box is the likeliest to be free
        try:
            with borrowed_block(commands, commands.cleanup, visit, "structure_block", dimension, spots) as (
                spot,
                filler,
            ):
                reply = visit.client.request(
                    "update_structure_block",
                    ("structure_block.",),
                    location=spot,
                    action=_SAVE_ACTION,
                    mode=_SAVE_MODE,
                    name=f"gymcraft:{self._name}",
                    **dict(
                        zip(
                            ("offset_x", "offset_y", "offset_z"), offset(box.low, opposite(spot)), strict=True
                        )
                    ),
                    **dict(zip(("size_x", "size_y", "size_z"), box.size, strict=True)),
                    **dict.fromkeys(("mirror", "rotation", "seed"), 0),
                    metadata="",
                    integrity=1.0,
                    flags=_IGNORE_ENTITIES,
                )
            if reply.key != "structure_block.save_success":
                raise GymCraftError(f"a structure block did not save the blocks: {reply.text:.200}")
            if not path.is_file():
                raise GymCraftError(f"the world that is open to LAN is not the one in {world}")
            volume = structure.read(path)
        finally:
            path.unlink(missing_ok=True)
            remove_folders(path, new_folders)
        blocks, cells = BlockMap.of_volume(volume, box.low), CellSet.of_boxes(box)
        blocks.fill(cells - blocks.cells, _STRUCTURE_VOID)
        if spot in cells:
            blocks.fill(
                CellSet.of([spot]), Probe(commands, dimension).block(spot, BlockState(read_id(filler)))
            )
        return blocks


def _split(cells: CellSet) -> Iterator[CellSet]:
    """Parts that each fit one structure block."""
    low, high = cells.bounds()
    starts = (range(first, last + 1, MAX_SIZE) for first, last in zip(low, high, strict=True))
    for x, y, z in itertools.product(*starts):
        box = BoundingBox((x, y, z), (x + MAX_SIZE - 1, y + MAX_SIZE - 1, z + MAX_SIZE - 1))
        if part := cells & CellSet.of_boxes(box):
            yield part
