"""Saves a running server's world to disk. The server stalls while it saves."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.log import last_lines
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.util.errors import GymCraftError
from gymcraft.util.files import write_atomically

SLOW_SECONDS = 2.0
PAUSE_FACTOR = 20  # after a slow save, the next one waits this many times as long as it took

_AUTOSAVE = re.compile(r"(?:System chat: )?(?:\[[^\]]*: )?Automatic saving is now (enabled|disabled)\]?")


class NotSavedError(GymCraftError):
    """`seconds` is how long the pause after a slow save still lasts, if that is the reason."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class WorldSaver:
    """The pause after a slow save is kept in `data_folder`, so that it holds for other processes too."""

    def __init__(self, commands: CommandRunner, folder: GameFolder | None, data_folder: Path | None) -> None:
        self._commands, self._folder = commands, folder
        self._pause_file = data_folder / "next-save.txt" if data_folder else None
        self._next_save = 0.0
        self._thread = threading.local()

    @contextmanager
    def forbidden(self) -> Iterator[None]:
        """Blocks saves from this thread while the context is open. Used for guests' requests."""
        self._thread.is_forbidden = True
        try:
            yield
        finally:
            self._thread.is_forbidden = False

    def save(self, *, even_if_slow: bool = False) -> None:
        """`even_if_slow` is for the save that completes a change which has been made already."""
        with self._commands.lock:
            if getattr(self._thread, "is_forbidden", False):
                raise NotSavedError("that takes a save of the world, which only operators may cause")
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
