"""Saves a running server's world to disk. The server stalls while it saves."""

import re
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.reader import BulkReader
from gymcraft.remote.errors import NotSavedError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.log import last_lines
from gymcraft.remote.folder.saved_world import SavedWorld
from gymcraft.remote.interfaces import CommandRunner, ReadPurpose
from gymcraft.util.errors import BadInputError
from gymcraft.util.files import write_atomically

SLOW_SECONDS = 2.0
MAX_WAIT_SECONDS = 60  # for the pause after a slow save, if a change needs the blocks
PAUSE_FACTOR = 20  # after a slow save, the next one waits this many times as long as it took

_AUTOSAVE = re.compile(r"(?:System chat: )?(?:\[[^\]]*: )?Automatic saving is now (enabled|disabled)\]?")


class WorldSaver(BulkReader):
    """The pause after a slow save is kept in `data_folder`, so that it holds for other processes too."""

    probe_limits = (600, 5.0)

    def __init__(self, commands: CommandRunner, folder: GameFolder | None, data_folder: Path | None) -> None:
        super().__init__()
        self._commands, self._folder = commands, folder
        self._pause_file = data_folder / "next-save.txt" if data_folder else None
        self._next_save = 0.0

    def read(self, folder: GameFolder, dimension: str, cells: CellSet, purpose: ReadPurpose) -> BlockMap:
        try:
            self.save(even_if_slow=purpose == "result")
        except NotSavedError as error:
            if purpose == "glance" or error.seconds is None or error.seconds > MAX_WAIT_SECONDS:
                raise
            time.sleep(error.seconds)
            self.save(even_if_slow=True)
        world = SavedWorld(folder, dimension, self._commands.dialect)
        blocks = world.blocks(cells, self._commands.dialect.data_version)
        if world.gaps:
            gaps = ", ".join(f"{count} {why}" for why, count in Counter(world.gaps.values()).items())
            raise BadInputError(f"the world's folder lacks chunks that the server has loaded ({gaps})")
        return blocks

    def save(self, *, even_if_slow: bool = False) -> None:
        """`even_if_slow` is for the save that completes a change which has been made already."""
        with self._commands.lock:
            self.check_allowed()
            if self._is_saving_off():
                raise NotSavedError("saving is turned off on the server, as it is during a backup")
            if (seconds := self._pause_left()) > 0 and not even_if_slow:
                raise NotSavedError(
                    f"the server saves slowly, so the next save waits {seconds:.0f} s", seconds
                )
            began = time.monotonic()
            try:
                reply = self._commands.change("save-all flush")
            finally:
                self._note_duration(time.monotonic() - began)
            if "Saved the game" not in reply:
                raise NotSavedError(f"the server did not save ({reply!r:.150}); see its log")

    def _is_saving_off(self) -> bool:
        """A save would override `save-off`. No command asks for that state, but the log tells of it."""
        for line in reversed(last_lines(self._folder.log) if self._folder else []):
            if found := _AUTOSAVE.fullmatch(line.text):
                return found[1] == "disabled"
        return False

    def _pause_left(self) -> float:
        with suppress(OSError, ValueError):
            if self._pause_file:
                self._next_save = max(self._next_save, float(self._pause_file.read_bytes()))
        return self._next_save - time.time()

    def _note_duration(self, seconds: float) -> None:
        if seconds > SLOW_SECONDS:
            self._next_save = time.time() + PAUSE_FACTOR * seconds
            with suppress(OSError):  # this process keeps the pause all the same
                if self._pause_file:
                    write_atomically(self._pause_file, f"{self._next_save:.1f}".encode())
