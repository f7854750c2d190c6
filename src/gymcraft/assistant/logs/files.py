"""Finds a game's logs and crash reports, and reads one of any size in bounded memory."""

import codecs
import gzip
import io
import re
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from gymcraft.assistant.safety.paths import files_in, split_relative_path
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.jars import list_folder
from gymcraft.remote.folder.log import LOG_ENCODINGS
from gymcraft.util.errors import BadInputError
from gymcraft.util.text import detect_encoding

BLOCK = 1 << 20  # characters
MAX_BLOCKS = 2048  # of one file, since a small archive can unpack to any size

_KEPT_BLOCKS = 8
_DAY = 24 * 3600
_ARCHIVE = re.compile(r"\d{4}-\d\d-\d\d-\d+\.log(?:\.gz)?")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:_(\d\d)\.(\d\d)\.(\d\d))?")
_UNDECODED = re.compile("[\udc80-\udcff]")  # what surrogateescape makes of an invalid byte
_ANSI = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class LogFile(NamedTuple):
    path: Path
    name: str  # relative to the game's folder
    kind: Literal["latest", "archive", "report", "other"]
    written: float  # seconds since the epoch

    @property
    def label(self) -> str:
        seconds = max(0.0, time.time() - self.written)
        units = (("days", _DAY), ("hours", 3600), ("minutes", 60))
        age = next((f"{seconds // size:.0f} {unit}" for unit, size in units if seconds >= 2 * size), None)
        return f"{self.name} ({age or f'{seconds:.0f} seconds'} ago)"


class Excerpt(NamedTuple):
    """Blocks of whole lines, in the file's order."""

    blocks: list[str]
    note: str  # what is missing, if anything is


def log_files(folder: GameFolder) -> list[LogFile]:
    """Newest first. A link among them is left out, but `logs` itself may be one, as on many hosts."""
    found = [
        (path, f"{place}/{path.relative_to(home).as_posix()}")
        for place in ("logs", "crash-reports")
        for home in [(folder.root / place).resolve()]
        for path in files_in(home)
        if re.search(r"\.(?:log|txt)(?:\.gz)?$", path.name)
    ]
    for path in list_folder(folder.root):
        if re.fullmatch(r"hs_err_pid\d+\.log", path.name) and path.is_file() and not path.is_symlink():
            found.append((path, path.name))
    files = []
    for path, name in found:
        with suppress(OSError):  # the server has just rotated it
            files.append(LogFile(path, name, _kind_of(name), _written(path)))
    return sorted(files, key=lambda file: (file.written, len(file.name), file.name), reverse=True)


def find_file(files: list[LogFile], name: str) -> LogFile:
    """By its path or its name, or the newest that has `name` in its path."""
    wanted = "/".join(split_relative_path(name)).lower()
    exact = [file for file in files if wanted in (file.name.lower(), file.path.name.lower())]
    if matches := exact or [file for file in files if wanted in file.name.lower()]:
        return matches[0]
    newest = ", ".join(file.name for file in files[:8])
    raise BadInputError(f"there is no log or crash report {name!r}; the newest are {newest}")


def read_start(file: LogFile) -> Excerpt:
    """The first block, which in a crash report has all that matters."""
    blocks = _blocks(file.path)
    try:
        first = next(blocks, "")
        return Excerpt([first], f"Only the start of {file.name} was read." if next(blocks, "") else "")
    except _DamagedError as error:
        return Excerpt([], f"{file.name} {error}.")


def read_newest(file: LogFile, is_wanted: Callable[[str], bool], last: int = 0) -> Excerpt:
    """Goes through the whole file, and keeps the newest blocks that are wanted and the `last` ones."""
    wanted: deque[tuple[int, str]] = deque(maxlen=_KEPT_BLOCKS)
    ending: deque[tuple[int, str]] = deque(maxlen=last)
    count, wanted_count, note = 0, 0, ""
    try:
        for count, block in enumerate(_blocks(file.path), 1):
            ending.append((count, block))
            if is_wanted(block):
                wanted.append((count, block))
                wanted_count += 1
    except _DamagedError as error:
        note = f"{file.name} {error}."
    kept = dict(sorted([*wanted, *ending]))
    if not note and (wanted_count > len(wanted) or (last and count > len(kept))):
        note = f"{file.name} is long, so lines and counts are from its newest parts."
    return Excerpt(list(kept.values()), note)


class _DamagedError(Exception):
    """Its message completes a sentence that begins with the file's name."""


def _blocks(path: Path) -> Iterator[str]:
    """Each ends before a line's header if it can, so that a stack trace stays whole."""
    rest, problem = "", f"is over the limit of {MAX_BLOCKS * BLOCK >> 30} GiB, and the rest was not read"
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as raw:
            is_wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            encoding, errors = ("utf-16", "replace") if is_wide else ("utf-8-sig", "surrogateescape")
            file = io.TextIOWrapper(raw, encoding, errors, newline="\n")
            for _ in range(MAX_BLOCKS * 16):  # in parts, so that little is lost before a damaged place
                if not (part := file.read(BLOCK // 16)):
                    problem = ""
                    break
                rest += part
                if len(rest) >= BLOCK:
                    end = rest.rfind("\n[", BLOCK // 2) + 1 or rest.rfind("\n") + 1
                    yield _repaired(rest[: end or BLOCK])
                    rest = rest[end:] if end else _skip_line(file)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        problem = "is damaged, and could not be read to its end"
    except OSError as error:
        problem = f"cannot be read: {error.strerror or error}"
    if rest:
        yield _repaired(rest)
    if problem:
        raise _DamagedError(problem)


def _skip_line(file: io.TextIOWrapper) -> str:
    """Drops the rest of an endless line, which must not pass for a line of its own."""
    for _ in range(MAX_BLOCKS):
        if not (part := file.readline(BLOCK)) or part.endswith("\n"):
            break
    return ""


def _repaired(block: str) -> str:
    """Decodes the lines that are not UTF-8, as Java 17 writes them on Windows, and drops colours."""
    if not block.isascii() and _UNDECODED.search(block):
        lines = block.split("\n")
        raw = {
            at: line.encode(errors="surrogateescape")
            for at, line in enumerate(lines)
            if not line.isascii() and _UNDECODED.search(line)
        }
        encoding = detect_encoding(b"\n".join(raw.values())[:8192].rsplit(b"\n", 1)[0], LOG_ENCODINGS)
        for at, line in raw.items():
            lines[at] = line.decode(encoding, "replace")
        block = "\n".join(lines)
    return _ANSI.sub("", block) if "\x1b" in block else block


def _kind_of(name: str) -> Literal["latest", "archive", "report", "other"]:
    if not name.startswith("logs/"):
        return "report"
    if name == "logs/latest.log":
        return "latest"
    return "archive" if _ARCHIVE.fullmatch(name.removeprefix("logs/")) else "other"


def _written(path: Path) -> float:
    """Copying a file changes its time, and then the date in its name is nearer the truth."""
    modified = path.stat().st_mtime
    with suppress(ValueError, OverflowError, OSError):
        if found := _DATE.search(path.name):
            year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
            named = datetime(year, month, day, hour, minute, second).timestamp()
            if not found[4]:  # an archive has only the day
                return min(modified, named + _DAY)
            if abs(modified - named) > _DAY:  # the server may be in another time zone
                return named
    return modified
