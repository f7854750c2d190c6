"""Follows the log, and hands what players say after the prefix to their attendants."""

import logging
import threading
import time
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.in_game.accounts import check_accounts
from gymcraft.assistant.in_game.chat_lock import ChatLock
from gymcraft.assistant.in_game.online_players import OnlinePlayer, OnlinePlayers
from gymcraft.assistant.in_game.player_session import PlayerSession
from gymcraft.assistant.phrases import language_of, phrase
from gymcraft.remote.interfaces import ChatSource, PlayerChat, PlayerJoined, PlayerLeft, ServerRestarted
from gymcraft.util.errors import GymCraftError

_GLANCE = 0.1  # seconds between looks at the log
_RETRY = 1.0  # and between tries, while the server or a player is away
_PATIENCE = 300.0  # how long a request waits for its player to come back
_MAX_HELD = 1000

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Heard:
    message: PlayerChat
    time: float
    is_held: bool = False  # the server has been away since, or the player has left


class Listener:
    """Hears what is said from its making until `close`, except while another assistant does."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant, self._settings = assistant, assistant.settings
        if not assistant.game.open_chat:
            raise GymCraftError("the game's chat needs the server's folder; start with --server DIR")
        self._open_chat, self._folder = assistant.game.open_chat, assistant.game.need_folder("the chat")
        self._lock = ChatLock(self._folder.root)
        self._chat: ChatSource | None = None  # while it has the lock
        self._lock_problem = ""  # the name of a phrase
        self._online = OnlinePlayers(assistant.game.world)
        self._heard: list[_Heard] = []
        self._attendants: dict[OnlinePlayer, PlayerSession] = {}
        self._closing, self._problem = threading.Event(), ""
        self._take_lock()
        if not self._lock_problem and (problem := self.why_not(self._language)):
            _log.warning("%s", problem)
        self._thread = threading.Thread(target=self._listen, name="gymcraft-chat", daemon=True)
        self._thread.start()

    def why_not(self, language: str) -> str:
        """Why requests in the chat are not served, or nothing if they are."""
        problem = self._lock_problem
        with suppress(GymCraftError):  # a broken file or a dead server is reported elsewhere
            problem = problem or check_accounts(self._assistant.game, self._assistant.settings.safety).problem
        return phrase(problem, language) if problem else ""

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._lock.release()
        for attendant in self._attendants.values():
            attendant.line.stop()
        for attendant in self._attendants.values():
            attendant.line.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _language(self) -> str:
        """Of the terminal."""
        return language_of("", self._settings)

    def _listen(self) -> None:
        pause = retry_at = 0.0
        while not self._closing.wait(pause):
            try:
                self._take_lock()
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

    def _take_lock(self) -> None:
        try:
            problem = "" if self._lock.acquire() else "another_assistant"
        except OSError:
            problem = "cannot_lock"
        if problem:
            self._chat = None
        elif not self._chat:
            self._chat = self._open_chat()  # what was said until now was the other assistant's
            self._note(ServerRestarted())  # anybody may have come or gone meanwhile
        if problem != self._lock_problem:
            _log.warning("%s", phrase(problem or "listening_now", self._language))
        self._lock_problem = problem

    def _read(self) -> None:
        self._settings = self._assistant.settings
        game = self._settings.game
        for event in self._chat.read(game.chat_pattern) if self._chat else ():
            if not isinstance(event, PlayerChat):
                self._note(event)
            elif any(_after(game.prefix, each.text) is not None for each in event.readings()):
                if len(self._heard) < _MAX_HELD:
                    self._heard.append(_Heard(event, time.monotonic()))
                else:
                    _log.warning("ignored a request of %.40r, since %d are waiting", event.name, _MAX_HELD)

    def _note(self, event: PlayerJoined | PlayerLeft | ServerRestarted) -> None:
        if isinstance(event, PlayerLeft):
            self._online.remove(event.name)
            for heard in self._heard:
                heard.is_held |= event.name in heard.message.readings()[-1].name
        else:
            self._online.expire()
        for player, attendant in self._attendants.items():
            if event == PlayerJoined(player.name):
                attendant.begin_visit()
            elif event in (PlayerLeft(player.name), ServerRestarted()):
                attendant.end_visit()

    def _hand_over(self) -> None:
        if not (due := list(self._heard)):
            return
        operators = [OnlinePlayer(each.name, each.uuid) for each in self._folder.operators()]
        self._online.update_for([each.message for each in due], operators)
        self._read()  # to learn who has left meanwhile, as all do when the server stops
        for heard in due:
            if senders := self._online.senders(heard.message):
                self._deliver(senders)
            elif heard.is_held and time.monotonic() < heard.time + _PATIENCE:
                continue
            else:
                name = heard.message.name
                _log.warning("ignored a request of %.40r, which is no online player's name", name)
            self._heard.remove(heard)

    def _deliver(self, senders: dict[OnlinePlayer, str]) -> None:
        if len(senders) > 1:
            names = " or ".join(each.name for each in senders)
            _log.warning("ignored a request of %s, whose names in the chat cannot be told apart", names)
        for player, said in senders.items():
            if (text := _after(self._settings.game.prefix, said)) is None:
                continue
            if player not in self._attendants:
                self._attendants[player] = PlayerSession(self._assistant, player, self._online)
            if len(senders) > 1:
                self._attendants[player].hear_ambiguous(self._settings)
            else:
                self._attendants[player].hear(text, self._settings)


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
