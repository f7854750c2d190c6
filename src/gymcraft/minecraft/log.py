"""Follows logs/latest.log, and tells chat from all that only looks like it."""

import re
from pathlib import Path
from typing import NamedTuple

_LINE = re.compile(r"\[[^\]]*\] \[([^\]]*)/([A-Z]+)\](?: \[[^\]]*\])?: (.*)", re.DOTALL)
CHAT_PATTERN = r"<(?P<name>[^>]*)> (?P<text>.*)"


class Line(NamedTuple):
    thread: str  # empty, as the level is, for a line with no header
    level: str
    text: str


class Chat(NamedTuple):
    name: str  # as it is shown, so check it against the players who are online
    text: str


class LogTail:
    """Starts at the file's present end."""

    def __init__(self, path: Path) -> None:
        self._path, self._at = path, path.stat().st_size if path.exists() else 0

    def read(self) -> list[Line]:
        """The whole lines that have come since the last call."""
        data = self._path.read_bytes()[self._at :]
        data = data[: data.rfind(b"\n") + 1]
        self._at += len(data)
        texts = data.decode(errors="replace").split("\n")[:-1]
        return [Line(*found.groups()) if (found := _LINE.match(t)) else Line("", "", t) for t in texts]


def chat_in(line: Line, pattern: str = "") -> Chat | None:
    """`pattern` has the groups `name` and `text`, for a server whose plugin changes the chat's format."""
    found = re.fullmatch(pattern or CHAT_PATTERN, line.text.removeprefix("[Not Secure] "), re.DOTALL)
    return Chat(found["name"], found["text"]) if found and line.level == "INFO" else None
