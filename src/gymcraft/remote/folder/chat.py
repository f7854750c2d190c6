"""Hears the game's chat in its log."""

from pathlib import Path

from gymcraft.remote.folder.log import LogTail, chat_in, leaver_in
from gymcraft.remote.interfaces import ChatMessage, PlayerLeft


class LogChat:
    def __init__(self, log: Path) -> None:
        self._tail = LogTail(log)

    def read(self, pattern: str = "") -> list[ChatMessage | PlayerLeft]:
        events: list[ChatMessage | PlayerLeft] = []
        for line in self._tail.read():
            if message := chat_in(line, pattern):
                events.append(message)
            elif name := leaver_in(line):
                events.append(PlayerLeft(name))
        return events
