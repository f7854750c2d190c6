"""Reads blocks as they are now, in the way that costs the server least."""

import time
from collections import Counter
from contextlib import suppress

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap, is_exact
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import vanilla_block
from gymcraft.remote.blocks.probing import BlockProber, loaded_part
from gymcraft.remote.errors import TooManyBlocksError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.saved_world import SavedWorld
from gymcraft.remote.folder.saver import NotSavedError, WorldSaver
from gymcraft.remote.interfaces import CommandRunner, ReadPurpose
from gymcraft.remote.world.probes import OutOfProbesError, Probe
from gymcraft.util.errors import BadInputError

# The command and time budgets of one read: before a save is cheaper, and where no save is possible.
BEFORE_A_SAVE, WITHOUT_A_SAVE = (600, 5.0), (8000, 20.0)
BARE_PALETTES_SINCE = 5023  # a data version
MAX_PROBED_CELLS = 300_000
MAX_WAIT_SECONDS = 60  # for the pause after a slow save, if a change needs the blocks


class BlockReader:
    def __init__(self, commands: CommandRunner, folder: GameFolder | None, saver: WorldSaver) -> None:
        self._commands, self._folder, self._saver = commands, folder, saver

    def read(
        self, dimension: str, cells: CellSet, purpose: ReadPurpose, guess: BlockMap | None, exact: CellSet
    ) -> BlockMap:
        """See `WorldReader.blocks`."""
        if not (cells := loaded_part(Probe(self._commands, dimension, limits=WITHOUT_A_SAVE), cells)):
            return BlockMap()
        guess = self._guess(dimension, cells, guess)
        problem = "with RCON alone, that is too large or too varied to be read"
        found = None
        if self._folder or purpose == "glance":
            found = self._probe(dimension, cells, guess, BEFORE_A_SAVE)
        if found and all(map(is_exact, found.states(exact))):
            return found
        if self._folder:
            try:
                return self._save_and_read(self._folder, dimension, cells, purpose)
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

    def _save_and_read(
        self, folder: GameFolder, dimension: str, cells: CellSet, purpose: ReadPurpose
    ) -> BlockMap:
        try:
            self._saver.save(even_if_slow=purpose == "result")
        except NotSavedError as error:
            if purpose == "glance" or error.seconds is None or error.seconds > MAX_WAIT_SECONDS:
                raise
            time.sleep(error.seconds)
            self._saver.save(even_if_slow=True)
        world = SavedWorld(folder, dimension, self._commands.dialect)
        blocks = world.blocks(cells, self._commands.dialect.data_version)
        if world.gaps:
            gaps = ", ".join(f"{count} {why}" for why, count in Counter(world.gaps.values()).items())
            raise BadInputError(f"the world's folder lacks chunks that the server has loaded ({gaps})")
        return blocks
