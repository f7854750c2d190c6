"""logs/latest.log, with vanilla's lines and its rotation."""

import contextlib
import gzip
import itertools
import re
import threading
from datetime import date, datetime
from pathlib import Path

from gymcraft.util.files import make_folders, write_atomically

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f]")


class ServerLog:
    """The file is opened for each line, so that it may be read, moved or deleted at any time."""

    def __init__(self, folder: Path) -> None:
        self._file, self._lock = folder / "latest.log", threading.Lock()
        make_folders(folder)
        if self._file.exists():
            self._rotate(date.fromtimestamp(self._file.stat().st_mtime))
        self._day = date.today()

    def write(self, text: str, level: str = "INFO", thread: str = "Server thread") -> None:
        # A message may have many lines, but none may look like the start of another log entry.
        text = _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text).replace("\n[", "\n\t[")
        with self._lock, contextlib.suppress(OSError):  # a full disk does not stop the game
            now = datetime.now()
            if now.date() != self._day:
                self._rotate(self._day)
                self._day = now.date()
            if not self._file.exists():
                make_folders(self._file.parent)
                write_atomically(self._file, b"")
            with self._file.open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"[{now:%H:%M:%S}] [{thread}/{level}]: {text}\n")

    def _rotate(self, day: date) -> None:
        names = (self._file.with_name(f"{day}-{number}.log.gz") for number in itertools.count(1))
        # On Windows a reader's open handle blocks this, and logging continues in the same file.
        with contextlib.suppress(OSError):
            archive = next(name for name in names if not name.exists())
            write_atomically(archive, gzip.compress(self._file.read_bytes(), 6))
            self._file.unlink()
