"""Follows logs/latest.log, and tells chat from all that only looks like it."""

import gzip
import io
import locale
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gymcraft.remote.interfaces import PlayerChat, PlayerJoined, PlayerLeft, ServerRestarted
from gymcraft.util.files import ENCODINGS, detect_encoding

CHAT_PATTERN = r"<(?P<name>.+?)> (?P<text>.*)"
MAX_READ_BYTES = 4 << 20  # in one call; the rest comes with the next
MAX_LINE_BYTES = 64 << 10  # the rest of a line is dropped

# On Windows, Java 17 writes the log in the system's code page.
_CODE_PAGE = locale.getencoding()
_ENCODINGS = ("utf-8", _CODE_PAGE) if _CODE_PAGE.startswith("cp") and _CODE_PAGE != "cp1252" else ENCODINGS
_MARK_BYTES = 512
_MAX_CHAT = 1000  # characters: 256 and the sender's titles
_LINE = re.compile(r"\[[^\]]*\d:\d\d:\d\d[.,\d]*\] \[([^\]]*)/([A-Z]+)\](?: \[([^\]]*)\])?: (.*)", re.DOTALL)
_ANSI = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")
_CHAT_THREAD = re.compile(r"Server thread|Async Chat Thread - #\d+")
# What the game says of a player, whose name can be <Steve> where online-mode is off.
_NEWS = re.compile(
    r"(?:joined|left) the game$|lost connection: |issued server command: |has made the advancement "
)
_JOINED = re.compile(r"(\S+?)\[\S*\] logged in with entity id ")
_RESTARTED = re.compile(r"Starting minecraft server version |Stopping server$")
_LEFT = re.compile(r"(\S+) lost connection: ")
# What shows, before a name, that the line only repeats somebody's words.
_QUOTING = re.compile(r"^(?:\* |\[(?:Rcon|Server|@)[\]:]|System chat: )|issued server command: ")


class LogLine(NamedTuple):
    thread: str  # empty, as the level is, for a line with no header
    level: str
    text: str
    logger: str = ""  # only Forge and NeoForge name it


class LogTail:
    """Starts at the file's present end. It holds no handle, which on Windows would block the rotation."""

    def __init__(self, path: Path) -> None:
        self._path, self._inode, self._at = path, 0, 0
        self._mark = b""  # the bytes before `_at`, by which the file is known again, also in an archive
        self._begun = b""
        with suppress(OSError), path.open("rb") as file:
            status = os.fstat(file.fileno())
            self._inode, self._at = status.st_ino, status.st_size
            file.seek(start := max(0, self._at - _MARK_BYTES))
            self._mark = file.read(self._at - start)
        self._is_midway = self._mark[-1:] not in (b"", b"\n")  # a line's tail must not pass for a line

    def read(self) -> list[LogLine]:
        """The whole lines that have come since the last call."""
        lines: list[LogLine] = []
        with suppress(OSError), self._path.open("rb") as file:
            inode, data = os.fstat(file.fileno()).st_ino, self._rest_of(file)
            rest = self._archived() if data is None or inode != self._inode else None
            self._inode = inode
            if data is None or rest is not None:
                lines = self._take(rest or b"")
                self._at, self._mark, self._begun, self._is_midway = 0, b"", b"", False
                data = self._rest_of(file)
            lines += self._take(data or b"")
        return lines

    def _rest_of(self, file: io.BufferedIOBase) -> bytes | None:
        """None if this is another file than was read so far."""
        file.seek(self._at - len(self._mark))
        return file.read(MAX_READ_BYTES) if file.read(len(self._mark)) == self._mark else None

    def _archived(self) -> bytes | None:
        """What came between the last call and the rotation. The game renames first, and packs later."""
        with suppress(OSError):
            archives = self._path.parent.glob("????-??-??-*.log*") if self._mark else ()
            for path in sorted(archives, key=lambda path: (-path.stat().st_mtime, path.name))[:4]:
                with suppress(OSError, EOFError, zlib.error), _opened(path) as file:
                    if (rest := self._rest_of(file)) is not None:
                        return rest
        return None

    def _take(self, data: bytes) -> list[LogLine]:
        self._at, self._mark = self._at + len(data), (self._mark + data[-_MARK_BYTES:])[-_MARK_BYTES:]
        *whole, begun = (self._begun + data).split(b"\n")
        self._begun = begun[:MAX_LINE_BYTES]
        if whole and self._is_midway:
            whole, self._is_midway = whole[1:], False
        return [_line(raw) for raw in whole]


def first_lines(path: Path) -> list[LogLine]:
    """Those in the first mebibyte, where a server says what it is."""
    with suppress(OSError), path.open("rb") as file:
        return [_line(raw) for raw in file.read(1 << 20).split(b"\n")[:-1]]
    return []


def last_lines(path: Path) -> list[LogLine]:
    with suppress(OSError), path.open("rb") as file:
        file.seek(start := max(0, path.stat().st_size - (1 << 20)))
        return [_line(raw) for raw in file.read(1 << 20).split(b"\n")[start > 0 : -1]]
    return []


def chat_in(line: LogLine, pattern: str = "") -> PlayerChat | None:
    """`pattern` has the groups `name` and `text`, for a server whose plugin changes the chat's format."""
    text = line.text.removeprefix("[Not Secure] ")
    if line.level != "INFO" or len(text) > _MAX_CHAT or text.endswith("<--[HERE]"):
        return None
    is_the_games = _CHAT_THREAD.fullmatch(line.thread) and (
        not line.logger or "MinecraftServer" in line.logger
    )
    form = re.compile(pattern or CHAT_PATTERN, re.DOTALL)
    if not (pattern or is_the_games) or not (found := form.fullmatch(text)) or not found["name"]:
        return None
    if _QUOTING.search(text[: found.start("text")]) or _NEWS.match(found["text"] or ""):
        return None
    # A greedy pattern can skip the true sender, to a name inside their message.
    shorter = (form.fullmatch(text, 0, end) for end in range(found.start("text")))
    if any(each and each.span("name") != found.span("name") for each in shorter):
        return None
    return PlayerChat(found["name"], found["text"] or "")


def presence_in(line: LogLine) -> PlayerJoined | PlayerLeft | ServerRestarted | None:
    """By the lines that have a player's real name, and that plugins do not reword."""
    if line.level != "INFO":
        return None
    if found := _JOINED.match(line.text):
        return PlayerJoined(found[1])
    if found := _LEFT.match(line.text):
        return PlayerLeft(found[1])
    return ServerRestarted() if _RESTARTED.match(line.text) else None


def _opened(archive: Path) -> io.BufferedIOBase:
    return gzip.open(archive) if archive.suffix == ".gz" else archive.open("rb")


def _line(raw: bytes) -> LogLine:
    raw = _ANSI.sub(b"", raw[:MAX_LINE_BYTES])
    text = raw.decode(detect_encoding(raw, _ENCODINGS), "replace").removeprefix("\ufeff").rstrip("\r")
    found = _LINE.match(text)
    return LogLine(found[1], found[2], found[4], found[3] or "") if found else LogLine("", "", text)
