"""Caches who is online and their display names. The server is asked only when they may have changed."""

import math
import threading
import time
from collections.abc import Collection
from typing import NamedTuple

from gymcraft.remote.interfaces import PlayerChat, WorldReader

_MAX_AGE = 60.0  # seconds; teams change, and a line of the log can be missed


class OnlinePlayer(NamedTuple):
    name: str
    uuid: str


class OnlinePlayers:
    """Thread-safe."""

    def __init__(self, world: WorldReader) -> None:
        self._world, self._lock = world, threading.RLock()
        self._display_names: dict[OnlinePlayer, str] = {}
        self._looked_for: set[str] = set()  # unknown senders, for whom the server has been asked already
        self._expiry = -math.inf

    def __contains__(self, player: OnlinePlayer) -> bool:
        return player in self._current()

    def expire(self) -> None:
        with self._lock:
            self._expiry = -math.inf

    def remove(self, name: str) -> None:
        with self._lock:
            self._display_names = {
                player: shown for player, shown in self._display_names.items() if player.name != name
            }

    def update_for(self, messages: Collection[PlayerChat], operators: Collection[OnlinePlayer]) -> None:
        """Asks the server if an operator may have spoken, or somebody whose team seems to have changed."""
        with self._lock:
            if time.monotonic() >= self._expiry:
                self._looked_for = set()
            elif any(self._is_in_doubt(message, operators) for message in messages):
                self.expire()
            self._current()
            self._looked_for |= {message.name for message in messages if not self.senders(message)}

    def senders(self, message: PlayerChat) -> dict[OnlinePlayer, str]:
        """Each player who can have sent it, with what they would have said.

        A sender has exactly their display name, or their bare name, since Paper's chat shows no team.
        """
        if message.uuid:
            return {OnlinePlayer(message.name, message.uuid): message.text}
        readings = {each.name: each.text for each in message.readings()}
        return {
            player: readings[name]
            for player, shown in self._display_names.items()
            for name in (player.name, shown)
            if name in readings
        }

    def _is_in_doubt(self, message: PlayerChat, operators: Collection[OnlinePlayer]) -> bool:
        if message.uuid:
            return OnlinePlayer(message.name, message.uuid) not in self._display_names
        if senders := self.senders(message):
            return any(each.uuid == operator.uuid for each in senders for operator in operators)
        if message.name in self._looked_for:
            return False
        longest = message.readings()[-1].name
        return any(each.name in longest for each in (*operators, *self._display_names))

    def _current(self) -> dict[OnlinePlayer, str]:
        with self._lock:
            if time.monotonic() >= self._expiry:
                online = self._world.players()
                shown = self._world.display_names() if online else {}
                self._display_names = {
                    OnlinePlayer(name, uuid): shown.get(uuid, name) for name, uuid in online.items()
                }
                self._expiry = time.monotonic() + _MAX_AGE
            return self._display_names
