"""Gives back what was borrowed from a server, also after a crash."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gymcraft.remote.interfaces import CommandRunner
from gymcraft.util.files import write_atomically


class Cleanup:
    """The commands that are due wait in a file, a line each. For one user of a server at a time."""

    def __init__(self, commands: CommandRunner, data_folder: Path | None) -> None:
        self._commands = commands
        self._file = data_folder / "cleanup.txt" if data_folder else None
        self._due: list[str] = []
        self._depth = 0

    @contextmanager
    def afterwards(self, commands: list[str]) -> Iterator[None]:
        """What an earlier process or a lost connection has left due is run first."""
        if not self._depth:
            if self._file and self._file.exists():
                self._due = self._file.read_text(encoding="utf-8").splitlines()
            self._run(self._due)
        if commands:
            self._note(self._due + commands)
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
            self._note([each for each in self._due if each not in commands])

    def _note(self, due: list[str]) -> None:
        self._due = due
        if self._file and due:
            write_atomically(self._file, "\n".join(due).encode(), private=True)
        elif self._file:
            self._file.unlink(missing_ok=True)
