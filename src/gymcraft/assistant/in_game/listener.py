"""Follows the log, and hands what players say after the prefix to their attendants."""

import logging
import threading
import time
import unicodedata
from dataclasses import dataclass
from typing import Self

from gymcraft._errors import GymCraftError
from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.in_game.attendant import Attendant
from gymcraft.remote.interfaces import PlayerLeft

_GLANCE = 0.1  # seconds between looks at the log
_RETRY = 1.0  # and between tries, while the server or a player is away
_PATIENCE = 300.0  # how long a request waits for its player to come back
_MAX_HELD = 1000

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Heard:
    name: str
    text: str
    time: float
    is_held: bool = False  # the server has been away since, or the player has left


class Listener:
    """Hears what is said from its making until `close`."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant, self._settings = assistant, assistant.settings
        if not assistant.game.open_chat:
            raise GymCraftError("the game's chat needs the server's folder; start with --server DIR")
        self._chat = assistant.game.open_chat()
        self._heard: list[_Heard] = []
        self._attendants: dict[tuple[str, str], Attendant] = {}
        self._closing, self._problem = threading.Event(), ""
        self._thread = threading.Thread(target=self._listen, name="gymcraft-chat", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        for attendant in self._attendants.values():
            attendant.line.stop()
        for attendant in self._attendants.values():
            attendant.line.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _listen(self) -> None:
        pause = retry_at = 0.0
        while not self._closing.wait(pause):
            try:
                self._read()
                self._hand_over()
                if time.monotonic() >= retry_at:  # a reply for one who left must not slow the others' chat
                    retry_at = time.monotonic() + _RETRY
                    for attendant in self._attendants.values():
                        attendant.outbox.send()
                self._problem = ""
            except Exception as error:  # the chat must outlive a restart, and a file that is being edited
                for heard in self._heard:
                    heard.is_held = True
                if str(error) != self._problem:
                    _log.warning(
                        "the chat is waiting: %s", error, exc_info=not isinstance(error, GymCraftError)
                    )
                self._problem = str(error)
            pause = _RETRY if self._problem or any(each.is_held for each in self._heard) else _GLANCE

    def _read(self) -> None:
        self._settings = self._assistant.settings
        game = self._settings.game
        for event in self._chat.read(game.chat_pattern):
            if isinstance(event, PlayerLeft):
                for heard in self._heard:
                    heard.is_held |= heard.name == event.name
            elif (text := _after(game.prefix, event.text)) is not None:
                if len(self._heard) < _MAX_HELD:
                    self._heard.append(_Heard(event.name, text, time.monotonic()))
                else:
                    _log.warning("ignored a request of %.40r, since %d are waiting", event.name, _MAX_HELD)

    def _hand_over(self) -> None:
        if not (due := list(self._heard)):
            return
        online = self._assistant.game.world.players()
        self._read()  # to learn who has left meanwhile, as all do when the server stops
        for heard in due:
            if uuid := online.get(heard.name):
                if (heard.name, uuid) not in self._attendants:
                    self._attendants[heard.name, uuid] = Attendant(self._assistant, heard.name, uuid)
                self._attendants[heard.name, uuid].hear(heard.text, self._settings)
            elif heard.is_held and time.monotonic() < heard.time + _PATIENCE:
                continue
            else:
                _log.warning("ignored a request of %.40r, which is no online player's name", heard.name)
            self._heard.remove(heard)


def _after(prefix: str, text: str) -> str | None:
    """The prefix may be in any letter case or full width, but is no part of a longer name: @aiden."""
    text = text.strip()
    start, rest = text[: len(prefix)], text[len(prefix) :]
    is_whole = not (
        prefix[-1].isascii() and prefix[-1].isalnum() and rest[:1].isascii() and rest[:1].isalnum()
    )
    if is_whole and _plain(start) == _plain(prefix):
        return rest.lstrip(" :,：，\u3000").strip()
    return None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
