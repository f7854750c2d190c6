"""Reverts temporary changes to a server, even after a crash."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gymcraft.remote.interfaces import CommandRunner
from gymcraft.util.files import write_atomically


class Cleanup:
    """Keeps the pending cleanup commands in a file, one per line. For one user of a server at a time."""

    def __init__(self, commands: CommandRunner, data_folder: Path | None) -> None:
        self._commands = commands
        self._file = data_folder / "cleanup.txt" if data_folder else None
        self._pending: list[str] = []
        self._depth = 0

    @contextmanager
    def afterwards(self, commands: list[str]) -> Iterator[None]:
        """Runs `commands` on exit. First runs any left pending by a crash or a lost connection."""
        if not self._depth:
            if self._file and self._file.exists():
                self._pending = self._file.read_text(encoding="utf-8").splitlines()
            self._run(self._pending)
        if commands:
            self._set_pending(self._pending + commands)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            self._run(commands)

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
