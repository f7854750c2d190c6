"""Reverts temporary changes to a server, even after a crash."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.util.files import write_atomically

DataFolder = Callable[[], Path | None]  # gives the folder for the state of the world that is open now

_SWAP = re.compile(r"execute (in \S+) if block (\S+ \S+ \S+) ")


class Cleanup:
    """Keeps the pending cleanup commands in a file, one per line. For one user of a server at a time."""

    def __init__(self, commands: CommandRunner, data_folder: DataFolder) -> None:
        self._commands, self._data_folder = commands, data_folder
        self._file: Path | None = None
        self._pending: list[str] = []
        self._depth = 0

    def run_pending(self) -> None:
        """Runs what a crash or a lost connection has left. A block that is not loaded waits for later."""
        if self._depth:
            return
        if folder := self._data_folder():
            self._file = folder / "cleanup.txt"
            self._pending = self._file.read_text(encoding="utf-8").splitlines() if self._file.exists() else []
        self._depth += 1
        try:
            self._run([each for each in self._pending if self._is_loaded(each)])
        finally:
            self._depth -= 1

    @contextmanager
    def afterwards(self, commands: list[str]) -> Iterator[None]:
        """Runs `commands` on exit."""
        self.run_pending()
        if commands:
            self._set_pending(self._pending + commands)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            with suppress(UnreachableError, LostReplyError):  # they stay pending
                self._run(commands)

    def _is_loaded(self, command: str) -> bool:
        found = _SWAP.match(command)
        return not found or self._commands.passes(f"{found[1]} if loaded {found[2]}")

    def _run(self, commands: list[str]) -> None:
        for command in commands:
            self._commands.change(command)
        if commands:
            self._set_pending([each for each in self._pending if each not in commands])

    def _set_pending(self, pending: list[str]) -> None:
        self._pending = pending
        if self._file and pending:
            write_atomically(self._file, "\n".join(pending).encode(), private=True)
        elif self._file:
            self._file.unlink(missing_ok=True)
