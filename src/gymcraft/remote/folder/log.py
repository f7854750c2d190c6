"""Follows logs/latest.log, and tells real chat from lines that only look like it."""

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
from gymcraft.util.text import ENCODINGS, detect_encoding

CHAT_PATTERN = r"<(?P<name>.+?)> (?P<text>.*)"
MAX_READ_BYTES = 4 << 20  # in one call; the rest comes with the next
MAX_LINE_BYTES = 64 << 10  # the rest of a line is dropped

# On Windows, Java 17 writes the log in the system's code page.
_CODE_PAGE = locale.getencoding()
LOG_ENCODINGS = ("utf-8", _CODE_PAGE) if _CODE_PAGE.startswith("cp") and _CODE_PAGE != "cp1252" else ENCODINGS
_FINGERPRINT_BYTES = 512
_MAX_CHAT = 1000  # characters: 256 and the sender's titles
# No part can skip a closing bracket, so a header inside a message is never taken for the line's own.
_LINE = re.compile(
    r"""
    \[(?P<time>[^\]]{0,40}\d:\d\d:\d\d[.,\d]*)
    (?:\]\ ?\[|\ )                                     # "[time] [thread/INFO]", or "[time INFO]"
    (?:(?P<thread>[^\]]*)/)?(?P<level>[A-Z]{4,7})\ ?\]
    (?:\ \[(?P<forge>[^\]]*)\]:|\ \((?P<fabric>[^)]*)\):?|:)?
    (?:\ |$)(?P<text>.*)
    """,
    re.DOTALL | re.VERBOSE,
)
_ANSI = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")
_CHAT_THREAD = re.compile(r"|Server thread|Async Chat Thread - #\d+|(?:Folia )?Region Scheduler Thread #\d+")
_CHAT_LOGGER = re.compile(r"|Minecraft|.*(?:Minecraft|Dedicated)Server.*")
# The game's own messages about a player, whose name can be <Steve> if online-mode is off.
_PLAYER_EVENT = re.compile(
    r"(?:joined|left) the game$|lost connection: |issued server command: |has made the advancement "
)
_JOINED = re.compile(r"(\S+?)\[\S*\] logged in with entity id ")
_RESTARTED = re.compile(r"Starting minecraft server version |Stopping server$")
_LEFT = re.compile(r"(\S+) lost connection: ")
# Text before the name which shows that the line only quotes somebody.
_QUOTING = re.compile(r"^(?:\* |\[(?:Rcon|Server|@)[\]:]|System chat: )|issued server command: ")


class LogLine(NamedTuple):
    thread: str  # empty if the header does not name it
    level: str  # empty for a line with no header
    text: str
    logger: str = ""  # only mod loaders name it
    time: str = ""  # as the header has it, which may be with a date


class LogTail:
    """Starts at the file's present end. It holds no handle, which on Windows would block the rotation."""

    def __init__(self, path: Path) -> None:
        self._path, self._inode, self._offset = path, 0, 0
        self._fingerprint = b""  # the bytes before `_offset`, which identify the file, even in an archive
        self._partial_line = b""
        with suppress(OSError), path.open("rb") as file:
            status = os.fstat(file.fileno())
            self._inode, self._offset = status.st_ino, status.st_size
            file.seek(start := max(0, self._offset - _FINGERPRINT_BYTES))
            self._fingerprint = file.read(self._offset - start)
        self._is_mid_line = self._fingerprint[-1:] not in (b"", b"\n")  # skip the rest of a line

    def read(self) -> list[LogLine]:
        """The whole lines that have come since the last call."""
        lines: list[LogLine] = []
        with suppress(OSError), self._path.open("rb") as file:
            inode, data = os.fstat(file.fileno()).st_ino, self._rest_of(file)
            rest = self._archived() if data is None or inode != self._inode else None
            self._inode = inode
            if data is None or rest is not None:
                lines = self._consume(rest or b"")
                self._offset, self._fingerprint, self._partial_line, self._is_mid_line = 0, b"", b"", False
                data = self._rest_of(file)
            lines += self._consume(data or b"")
        return lines

    def _rest_of(self, file: io.BufferedIOBase) -> bytes | None:
        """The unread bytes, or None if this is not the file that was being read."""
        file.seek(self._offset - len(self._fingerprint))
        return file.read(MAX_READ_BYTES) if file.read(len(self._fingerprint)) == self._fingerprint else None

    def _archived(self) -> bytes | None:
        """What was logged between the last call and the rotation. The game renames first, then gzips."""
        with suppress(OSError):
            archives = self._path.parent.glob("????-??-??-*.log*") if self._fingerprint else ()
            for path in sorted(archives, key=lambda path: (-path.stat().st_mtime, path.name))[:4]:
                with suppress(OSError, EOFError, zlib.error), _open_archive(path) as file:
                    if (rest := self._rest_of(file)) is not None:
                        return rest
        return None

    def _consume(self, data: bytes) -> list[LogLine]:
        self._offset, self._fingerprint = (
            self._offset + len(data),
            (self._fingerprint + data[-_FINGERPRINT_BYTES:])[-_FINGERPRINT_BYTES:],
        )
        *whole, partial_line = (self._partial_line + data).split(b"\n")
        self._partial_line = partial_line[:MAX_LINE_BYTES]
        if whole and self._is_mid_line:
            whole, self._is_mid_line = whole[1:], False
        return [_decode_line(raw) for raw in whole]


def first_lines(path: Path) -> list[LogLine]:
    """The lines of the first MiB, where a server logs its software and version."""
    with suppress(OSError), path.open("rb") as file:
        return [_decode_line(raw) for raw in file.read(1 << 20).split(b"\n")[:-1]]
    return []


def last_lines(path: Path) -> list[LogLine]:
    with suppress(OSError), path.open("rb") as file:
        file.seek(start := max(0, path.stat().st_size - (1 << 20)))
        return [_decode_line(raw) for raw in file.read(1 << 20).split(b"\n")[start > 0 : -1]]
    return []


def parse_line(text: str) -> LogLine:
    text = text.rstrip("\r")
    if not (found := _LINE.match(text)):
        return LogLine("", "", text)
    logger = found["forge"] or found["fabric"] or ""
    return LogLine(found["thread"] or "", found["level"], found["text"], logger, found["time"])


def chat_in(line: LogLine, pattern: str = "") -> PlayerChat | None:
    """`pattern` has the groups `name` and `text`, for a server whose plugin changes the chat's format."""
    text = line.text.removeprefix("[Not Secure] ")
    if line.level != "INFO" or len(text) > _MAX_CHAT or text.endswith("<--[HERE]"):
        return None
    is_vanilla_chat = _CHAT_THREAD.fullmatch(line.thread) and _CHAT_LOGGER.fullmatch(line.logger)
    form = re.compile(pattern or CHAT_PATTERN, re.DOTALL)
    if not (pattern or is_vanilla_chat) or not (found := form.fullmatch(text)) or not found["name"]:
        return None
    if _QUOTING.search(text[: found.start("text")]) or _PLAYER_EVENT.match(found["text"] or ""):
        return None
    # A greedy pattern can skip the true sender, to a name inside their message.
    shorter = (form.fullmatch(text, 0, end) for end in range(found.start("text")))
    if any(each and each.span("name") != found.span("name") for each in shorter):
        return None
    return PlayerChat(found["name"], found["text"] or "")


def presence_in(line: LogLine) -> PlayerJoined | PlayerLeft | ServerRestarted | None:
    """Detects joins, leaves and restarts from lines that have real names and that plugins do not reword."""
    if line.level != "INFO":
        return None
    if found := _JOINED.match(line.text):
        return PlayerJoined(found[1])
    if found := _LEFT.match(line.text):
        return PlayerLeft(found[1])
    return ServerRestarted() if _RESTARTED.match(line.text) else None


def _open_archive(archive: Path) -> io.BufferedIOBase:
    return gzip.open(archive) if archive.suffix == ".gz" else archive.open("rb")


def _decode_line(raw: bytes) -> LogLine:
    raw = _ANSI.sub(b"", raw[:MAX_LINE_BYTES])
    return parse_line(raw.decode(detect_encoding(raw, LOG_ENCODINGS), "replace").removeprefix("\ufeff"))
