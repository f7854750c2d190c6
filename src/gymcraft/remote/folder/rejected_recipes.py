"""Finds in a server's log the recipes that it rejected when it last loaded its data."""

import functools
import gzip
import io
import re
import threading
import zlib
from contextlib import suppress
from pathlib import Path

from gymcraft.remote.folder.jars import file_stamp

MAX_ARCHIVES, MAX_ARCHIVE_BYTES = 30, 512 << 20  # read in search of the last load
MAX_REJECTED = 100_000

_CHUNK_BYTES, _MAX_LINE_BYTES, _START_BYTES, _MAX_REASON = 4 << 20, 4096, 256, 200
_CUES = (b"Parsing error loading", b"Couldn't parse data file", b"Loaded ", b"Reload", b"abling data pack")
_LINE = re.compile(r"\[[^\]]*\] \[[^\]]*/(ERROR|WARN|INFO)\](?: \[[^\]]*\]| \([^)]*\))?:? (.*)")
_REJECTION = re.compile(
    r"Parsing error loading (?:recipe|recipes?:) ?(?P<id>[\w.-]+:[\w./-]+)"
    r"|Couldn't parse data file '?(?P<file>[\w.-]+:[\w./-]+)'? from '?[\w.-]+:recipes?/[\w./-]+'?"
)
_LOADED = re.compile(r"Loaded \d+ recipes")
_RELOADING = re.compile(r"(?:\[[^\]:]+: )?(?:Reloading!|(?:En|Dis)abling data pack )")
_EXCEPTION = re.compile(r"(?:[a-z]\w*\.)+[\w$]*(?:Exception|Error): ")


class _Scan:
    """The game logs the errors of a load, and then how many recipes it has loaded."""

    def __init__(self) -> None:
        self.rejected: dict[str, str] = {}
        self.has_load = False
        self.offset, self.start = 0, b""
        self._is_complete = False

    def read(self, file: io.BufferedIOBase, max_bytes: float = float("inf")) -> None:
        """Goes on from where it stopped, up to the last whole line."""
        file.seek(self.offset)
        rest = b""
        while self.offset < max_bytes and (chunk := file.read(_CHUNK_BYTES)):
            data = rest + chunk
            end = data.rfind(b"\n") + 1 or (len(data) if len(data) > _CHUNK_BYTES else 0)
            for at in _lines_with_cues(data, end):
                line, _, after = data[at : at + _MAX_LINE_BYTES].decode(errors="replace").partition("\n")
                self._take(line, after.partition("\n")[0])
            self.offset, rest = self.offset + end, data[end:]

    def _take(self, line: str, next_line: str) -> None:
        if not (found := _LINE.match(line)):
            return
        level, text = found.groups()
        if level == "INFO" and _RELOADING.match(text):
            self.rejected, self.has_load, self._is_complete = {}, True, False
        elif level == "INFO" and _LOADED.match(text):
            self.rejected = {} if self._is_complete else self.rejected
            self.has_load = self._is_complete = True
        elif level != "INFO" and (rejection := _REJECTION.match(text)):
            if self._is_complete:
                self.rejected, self._is_complete = {}, False
            reason = text[rejection.end() :].strip(":\r ") or ("" if next_line.startswith("[") else next_line)
            if len(self.rejected) < MAX_REJECTED:
                name = rejection["id"] or rejection["file"]
                self.rejected[name] = _EXCEPTION.sub("", reason).strip()[:_MAX_REASON] or "see its log"
            self.has_load = True


_lock = threading.Lock()
_scans: dict[Path, _Scan] = {}  # of the last log that was asked for


def rejected_recipes(log: Path) -> dict[str, str]:
    """The reasons, by recipe id. Only what was logged since the last call is read."""
    with _lock:
        scan = _scans.pop(log, None) or _Scan()
        try:
            with log.open("rb") as file:
                start = file.read(_START_BYTES)
                if not start.startswith(scan.start) or file.seek(0, io.SEEK_END) < scan.offset:
                    scan = _Scan()
                scan.start = start
                scan.read(file)
        except OSError:
            return {}
        _scans.clear()
        _scans[log] = scan
        if scan.has_load or b"Starting minecraft server" in start:
            return dict(scan.rejected)
    # The log is also archived at midnight, so the last load may be in an older one.
    archives = sorted(map(file_stamp, log.parent.glob("????-??-??-*.log.gz")), key=lambda each: -each[1])
    loads = (each for stamp in archives[:MAX_ARCHIVES] if (each := _scan_archive(*stamp)).has_load)
    return dict(next(loads, _Scan()).rejected)


@functools.lru_cache(MAX_ARCHIVES)
def _scan_archive(path: Path, *_: int) -> _Scan:
    scan = _Scan()
    with suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
        scan.read(file, MAX_ARCHIVE_BYTES)
    return scan


def _lines_with_cues(data: bytes, end: int) -> list[int]:
    """Where they start. A plain search is many times quicker than matching each line."""
    starts = set()
    for cue in _CUES:
        at = data.find(cue, 0, end)
        while at >= 0:
            starts.add(data.rfind(b"\n", 0, at) + 1)
            line_end = data.find(b"\n", at, end)
            at = data.find(cue, line_end, end) if line_end >= 0 else -1
    return sorted(starts)
