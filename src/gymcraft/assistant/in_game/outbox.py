"""Messages to one player. They wait while the player or the server is away."""

import threading
from collections import deque
from contextlib import suppress

from gymcraft._errors import GymCraftError
from gymcraft.minecraft.rcon import LostReplyError
from gymcraft.minecraft.server import Server

_MAX_WAITING = 200


class Outbox:
    def __init__(self, server: Server, player: str) -> None:
        self._server, self._player, self._lock = server, player, threading.Lock()
        self._waiting: deque[tuple[str, str]] = deque(maxlen=_MAX_WAITING)

    def say(self, text: str, colour: str = "gray") -> None:
        if text.strip():
            self._waiting.append((f"[AI] {text.strip()}", colour))
            self.send()

    def send(self) -> None:
        with self._lock, suppress(GymCraftError):
            if self._waiting and self._player in self._server.players():
                while self._waiting:
                    with suppress(LostReplyError):  # it may have arrived, and nothing is sent twice
                        self._server.tell(self._player, *self._waiting[0])
                    self._waiting.popleft()

    def __len__(self) -> int:
        return len(self._waiting)
