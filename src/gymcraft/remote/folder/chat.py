"""Reads the game's chat from its log."""

from pathlib import Path

from gymcraft.remote.folder.log import LogTail, chat_in, presence_in
from gymcraft.remote.interfaces import ChatEvent


class LogChat:
    def __init__(self, log: Path) -> None:
        self._tail = LogTail(log)

    def read(self, pattern: str = "") -> list[ChatEvent]:
        events = (chat_in(line, pattern) or presence_in(line) for line in self._tail.read())
        return [event for event in events if event]
