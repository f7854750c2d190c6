"""Messages to one player, queued while the player or the server is offline."""

import threading
from collections import deque
from contextlib import suppress

from gymcraft.assistant.in_game.online_players import OnlinePlayer, OnlinePlayers
from gymcraft.remote.errors import LostReplyError
from gymcraft.remote.game import RemoteGame
from gymcraft.remote.tellraw import messages_of
from gymcraft.util.errors import GymCraftError

_MAX_WAITING = 200  # message parts; beyond this the oldest are dropped
_PART_BYTES = 1170  # of a part's command, so that one RCON packet carries it
_TRIES = 3  # for a part that may not have been delivered


class Outbox:
    """Matches the player by UUID too, so someone who takes over their name gets none of their messages."""

    def __init__(self, game: RemoteGame, player: OnlinePlayer, online: OnlinePlayers) -> None:
        self._game, self._player, self._online, self._lock = game, player, online, threading.Lock()
        self._waiting: deque[tuple[str, str, str]] = deque(maxlen=_MAX_WAITING)
        self._lost_replies = 0

    def say(self, text: str, colour: str = "gray", suggestion: str = "") -> None:
        """A click on the text puts the `suggestion` into the player's chat box."""
        if text.strip():
            parts = messages_of(self._player.name, f"[AI] {text.strip()}", colour, _PART_BYTES)
            with self._lock:  # in parts, so that a fault midway neither repeats the start nor drops the end
                self._waiting.extend((part, colour, suggestion) for part in parts)
            self.send()

    def send(self) -> None:
        with self._lock, suppress(GymCraftError):
            while self._waiting and self._player in self._online:
                while self._waiting and self._send_first():
                    pass

    def _send_first(self) -> bool:
        """Returns False if delivery is uncertain. A server that is stopping must not use up the retries."""
        try:
            self._game.commands.tell(self._player.name, *self._waiting[0])
        except LostReplyError:  # unlike a command, a message is better sent twice than lost
            self._online.expire()
            self._lost_replies += 1
            if self._lost_replies < _TRIES:
                return False
        except GymCraftError:
            self._online.expire()
            raise
        self._waiting.popleft()
        self._lost_replies = 0
        return True
