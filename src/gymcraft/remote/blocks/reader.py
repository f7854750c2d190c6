"""Reads blocks as they are now, in the way that costs the server least."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap, is_exact
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import vanilla_block
from gymcraft.remote.blocks.probing import BlockProber, loaded_part
from gymcraft.remote.errors import NotSavedError, TooManyBlocksError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.saved_world import SavedWorld
from gymcraft.remote.interfaces import CommandRunner, ReadPurpose
from gymcraft.remote.world.probes import OutOfProbesError, Probe
from gymcraft.util.errors import BadInputError

WITHOUT_A_SAVE = (8000, 20.0)  # the commands and seconds that one read may take where no save is possible
BARE_PALETTES_SINCE = 5023  # a data version
MAX_PROBED_CELLS = 300_000


class BulkReader(ABC):
    """Makes the game save blocks to its folder, and reads them there. The game stalls while it saves."""

    probe_limits: tuple[int, float]  # the commands and seconds beyond which a save is cheaper than probing

    def __init__(self) -> None:
        self._thread = threading.local()

    @abstractmethod
    def read(self, folder: GameFolder, dimension: str, cells: CellSet, purpose: ReadPurpose) -> BlockMap:
        """Raises `NotSavedError` or `BadInputError`."""

    @contextmanager
    def forbidden(self) -> Iterator[None]:
        """Blocks saves from this thread while the context is open. Used for guests' requests."""
        self._thread.is_forbidden = True
        try:
            yield
        finally:
            self._thread.is_forbidden = False

    def check_allowed(self) -> None:
        if getattr(self._thread, "is_forbidden", False):
            raise NotSavedError("that takes a save of the world, which only operators may cause")


class BlockReader:
    def __init__(self, commands: CommandRunner, folder: GameFolder | None, saver: BulkReader) -> None:
        self._commands, self._folder, self._saver = commands, folder, saver

    def read(
        self, dimension: str, cells: CellSet, purpose: ReadPurpose, guess: BlockMap | None, exact: CellSet
    ) -> BlockMap:
        """See `WorldReader.blocks`."""
        if not (cells := loaded_part(Probe(self._commands, dimension, limits=WITHOUT_A_SAVE), cells)):
            return BlockMap()
        guess = self._guess(dimension, cells, guess)
        problem = "without the world's folder, that is too large or too varied to be read"
        found = None
        if self._folder or purpose == "glance":
            found = self._probe(dimension, cells, guess, self._saver.probe_limits)
        if found and all(map(is_exact, found.states(exact))):
            return found
        if self._folder:
            try:
                return self._saver.read(self._folder, dimension, cells, purpose)
            except (NotSavedError, BadInputError) as error:
                problem = str(error)
        if not found and purpose != "glance":
            found = self._probe(dimension, cells, guess, WITHOUT_A_SAVE)
        if not found:
            raise TooManyBlocksError(problem)
        return found

    def _guess(self, dimension: str, cells: CellSet, given: BlockMap | None) -> BlockMap:
        guess = given.only(cells) if given else BlockMap()
        rest = cells - guess.where(lambda state: state != UNKNOWN, cells)
        if self._folder and rest and len(cells) <= MAX_PROBED_CELLS:
            with suppress(BadInputError):  # the dimension has no files yet
                dialect = self._commands.dialect
                saved = SavedWorld(self._folder, dimension, dialect).blocks(rest, dialect.data_version)
                guess.paste(saved, rest - saved.where(self._may_lack_properties, rest))
        return guess

    def _may_lack_properties(self, state: BlockState) -> bool:
        """From 26.3 a file omits a default state's properties, and the bare name would match any state."""
        if state.properties or self._commands.dialect.data_version < BARE_PALETTES_SINCE:
            return False
        block = vanilla_block(state.name)
        return block is None or bool(block.properties)

    def _probe(
        self, dimension: str, cells: CellSet, guess: BlockMap, limits: tuple[int, float]
    ) -> BlockMap | None:
        if len(cells) <= MAX_PROBED_CELLS:
            with suppress(OutOfProbesError):
                return BlockProber(Probe(self._commands, dimension, limits=limits)).read(cells, guess)
        return None
