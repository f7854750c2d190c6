"""Follows the game's chat, and passes prefixed chat messages to each player's session."""

import logging
import threading
import time
import unicodedata
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.in_game.access import check_accounts, operators
from gymcraft.assistant.in_game.chat_lock import ChatLock
from gymcraft.assistant.in_game.online_players import OnlinePlayer, OnlinePlayers
from gymcraft.assistant.in_game.player_session import PlayerSession
from gymcraft.assistant.translations import describe_error, language_of, phrase
from gymcraft.remote.interfaces import ChatSource, PlayerChat, PlayerJoined, PlayerLeft, ServerRestarted
from gymcraft.util.errors import GymCraftError

_POLL_SECONDS = 0.1  # seconds between reads of the log
_RETRY_SECONDS = 1.0  # seconds between retries while the server or a player is offline
_HOLD_SECONDS = 300.0  # seconds that a request waits for its player to come back
_MAX_HELD = 1000

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _PendingMessage:
    message: PlayerChat
    time: float
    is_held: bool = False  # the server went down or the player left after it was sent


class Listener:
    """Listens to chat from construction until `close`, except while another assistant holds the lock."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant, self._settings = assistant, assistant.settings
        if not assistant.game.open_chat:
            raise GymCraftError("the game's chat needs the server's folder; start with --server DIR")
        self._open_chat, folder = assistant.game.open_chat, assistant.game.folder
        self._lock = ChatLock(folder.root if folder else assistant.folder)
        self._spoken: deque[str] = deque()
        self._has_warned_of_lan = False
        self._chat: ChatSource | None = None  # while it has the lock
        self._lock_problem = ""  # a phrase key
        self._online = OnlinePlayers(assistant.game.world)
        self._pending: list[_PendingMessage] = []
        self._sessions: dict[OnlinePlayer, PlayerSession] = {}
        self._closing, self._problem = threading.Event(), ""
        self._take_lock()
        if not self._lock_problem and (problem := self.inactive_reason(self._language)):
            _log.warning("%s", problem)
        self._thread = threading.Thread(target=self._listen, name="gymcraft-chat", daemon=True)
        self._thread.start()

    def inactive_reason(self, language: str) -> str:
        """Why chat requests are not being served, or "" if they are."""
        problem = self._lock_problem
        with suppress(GymCraftError):  # a broken file or a dead server is reported elsewhere
            problem = problem or check_accounts(self._assistant.game, self._assistant.settings.safety).problem
        return phrase(problem, language) if problem else ""

    def hear_host(self, text: str) -> bool:
        """Takes speech as a chat message of the host. False unless it listens to a single-player world."""
        is_heard = bool(self._chat and self._assistant.game.world.host())
        if is_heard:
            self._spoken.append(text)
        return is_heard

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._lock.release()
        for session in self._sessions.values():
            session.queue.stop()
        for session in self._sessions.values():
            session.queue.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _language(self) -> str:
        """The language of terminal messages."""
        return language_of("", self._settings)

    def _listen(self) -> None:
        pause = retry_at = 0.0
        while not self._closing.wait(pause):
            try:
                self._take_lock()
                self._read()
                self._dispatch()
                self._deliver_speech()
                if time.monotonic() >= retry_at:  # a reply for one who left must not slow the others' chat
                    retry_at = time.monotonic() + _RETRY_SECONDS
                    for session in self._sessions.values():
                        session.outbox.send()
                self._problem = ""
            except Exception as error:  # the chat must outlive a restart, and a file that is being edited
                for pending in self._pending:
                    pending.is_held = True
                if str(error) != self._problem:
                    problem, is_known = (
                        describe_error(error, self._language),
                        isinstance(error, GymCraftError),
                    )
                    _log.warning("the chat is waiting: %s", problem, exc_info=not is_known)
                self._problem = str(error)
            is_waiting = self._problem or any(each.is_held for each in self._pending)
            pause = _RETRY_SECONDS if is_waiting else _POLL_SECONDS

    def _take_lock(self) -> None:
        try:
            problem = "" if self._lock.acquire() else "another_assistant"
        except OSError:
            problem = "cannot_lock"
        if problem:
            self._chat = None
        elif not self._chat:
            self._chat = self._open_chat()  # what was said until now was the other assistant's
            self._handle_event(ServerRestarted())  # anybody may have come or gone meanwhile
        if problem != self._lock_problem:
            _log.warning("%s", phrase(problem or "listening_now", self._language))
        self._lock_problem = problem

    def _read(self) -> None:
        self._settings = self._assistant.settings
        game = self._settings.game
        for event in self._chat.read(game.chat_pattern) if self._chat else ():
            if not isinstance(event, PlayerChat):
                self._handle_event(event)
                if event == ServerRestarted():
                    self._greet_host()
            elif any(_strip_prefix(game.prefix, each.text) is not None for each in event.readings()):
                if len(self._pending) < _MAX_HELD:
                    self._pending.append(_PendingMessage(event, time.monotonic()))
                else:
                    _log.warning("ignored a request of %.40r, since %d are waiting", event.name, _MAX_HELD)

    def _handle_event(self, event: PlayerJoined | PlayerLeft | ServerRestarted) -> None:
        if isinstance(event, PlayerLeft):
            self._online.remove(event.name)
            for pending in self._pending:
                pending.is_held |= event.name in pending.message.readings()[-1].name
        else:
            self._online.expire()
        for player, session in self._sessions.items():
            if event == PlayerJoined(player.name):
                session.begin_visit()
            elif event in (PlayerLeft(player.name), ServerRestarted()):
                session.end_visit()

    def _dispatch(self) -> None:
        if not (due := list(self._pending)):
            return
        known = [OnlinePlayer(each.name, each.uuid) for each in operators(self._assistant.game)]
        self._online.update_for([each.message for each in due], known)
        self._read()  # to learn who has left meanwhile, as all do when the server stops
        for pending in due:
            if senders := self._online.senders(pending.message):
                self._deliver(senders, is_proven=bool(pending.message.uuid))
            elif pending.is_held and time.monotonic() < pending.time + _HOLD_SECONDS:
                continue
            else:
                name = pending.message.name
                _log.warning("ignored a request of %.40r, which is no online player's name", name)
            self._pending.remove(pending)

    def _deliver(self, senders: dict[OnlinePlayer, str], *, is_proven: bool) -> None:
        if len(senders) > 1:
            names = " or ".join(each.name for each in senders)
            _log.warning("ignored a request of %s, whose names in the chat cannot be told apart", names)
        for player, said in senders.items():
            if (text := _strip_prefix(self._settings.game.prefix, said)) is None:
                continue
            if len(senders) > 1:
                self._session(player).reject_ambiguous(self._settings)
            else:
                self._session(player).hear(text, self._settings, is_proven=is_proven)

    def _deliver_speech(self) -> None:
        while self._spoken and (host := self._host_session()):
            host.outbox.say(f"> {(text := self._spoken.popleft())}")
            host.hear(text, self._settings, is_proven=True)

    def _greet_host(self) -> None:
        """Called when the assistant has joined a single-player world."""
        if host := self._host_session():
            language, prefix = self._language, self._settings.game.prefix
            _log.warning(
                "%s", phrase("joined_world", language, name=self._assistant.game.world.host(), prefix=prefix)
            )
            host.outbox.say(phrase("help", language, prefix=prefix))
            if not self._has_warned_of_lan:
                self._has_warned_of_lan = True
                _log.warning("%s", phrase("lan_is_open", language))

    def _host_session(self) -> PlayerSession | None:
        world = self._assistant.game.world
        if (name := world.host()) and (uuid := world.players().get(name)):
            return self._session(OnlinePlayer(name, uuid))
        return None

    def _session(self, player: OnlinePlayer) -> PlayerSession:
        if player not in self._sessions:
            self._sessions[player] = PlayerSession(self._assistant, player, self._online)
        return self._sessions[player]


def _strip_prefix(prefix: str, text: str) -> str | None:
    """The text after the prefix, or None. Ignores case and width, but @ai does not match @aiden."""
    text = text.strip()
    start, rest = text[: len(prefix)], text[len(prefix) :]
    splits_a_word = all(each.isascii() and each.isalnum() for each in (prefix[-1], rest[:1]))
    if not splits_a_word and _normalize(start) == _normalize(prefix):
        return rest.lstrip(" :,：，\u3000").strip()
    return None


def _normalize(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
