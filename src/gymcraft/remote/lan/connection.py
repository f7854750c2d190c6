"""The bot's connection across closings of the world: where the world is now, and the visit in progress."""

import math
import threading
import time
from collections import deque
from contextlib import closing, suppress
from dataclasses import dataclass

from gymcraft.formats.java.packets import VERSIONS, PacketError
from gymcraft.remote.addresses import Address
from gymcraft.remote.dialect import Dialect, dialect_of, flavours, is_known
from gymcraft.remote.errors import (
    CommandsNotAllowedError,
    JoinRefusedError,
    LostReplyError,
    NotAnOperatorError,
    NotOpenToLanError,
    UnreachableError,
)
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.lan.client import BOT_NAMES, BOT_TAG, LanClient
from gymcraft.remote.lan.discovery import LanLog
from gymcraft.remote.lan.feedback import CommandFeedback
from gymcraft.remote.lan.packet_socket import STATUS_SECONDS, ServerStatus, request_status
from gymcraft.util.errors import GymCraftError

BOT_HEIGHT = 1000  # far above every build, mob and selector with a range
NEEDED_LEVEL = 2
IDLE_SECONDS = 3.0  # after the last command, the host gets their game rule back

_OVERRIDE_SECONDS = 0.2  # in place of IDLE_SECONDS, for a host who keeps the rule off
_RETRY_SECONDS = 1.0
_RETRY_SECONDS_IF_REFUSED = 30.0  # each try shows in the host's chat or log
_MAX_UNREAD_CHAT = 1000


@dataclass(eq=False)
class Visit:
    client: LanClient
    status: ServerStatus
    dialect: Dialect
    feedback: CommandFeedback
    address: Address

    @property
    def home(self) -> tuple[int, int]:
        """The x and z above which the bot waits, in the overworld."""
        x, _, z = self.client.position
        return (math.floor(x), math.floor(z)) if math.isfinite(x + z) else (0, 0)

    @property
    def go_home(self) -> str:
        x, z = self.home
        return f"execute in minecraft:overworld run tp @s {x} {BOT_HEIGHT} {z}"


class LanConnection:
    """Joins on demand. Without an `address`, the port comes from the log in the client's `folder`."""

    def __init__(self, folder: GameFolder | None, address: Address | None) -> None:
        self.lock = threading.RLock()
        self.has_fixed_address, self._address = address is not None, address
        self.log = LanLog(folder.log) if folder and folder.is_client else None
        self._is_dedicated = bool(folder and not folder.is_client)
        self.chat: deque[tuple[str, str]] = deque(maxlen=_MAX_UNREAD_CHAT)  # each sender's UUID and text
        self._visit: Visit | None = None
        self._failure: tuple[UnreachableError, Address | None, float] | None = None  # with when to try again
        self._last_use, self._closed = 0.0, threading.Event()

    @property
    def visit(self) -> Visit | None:
        """The visit in progress, if any."""
        visit = self._visit
        return visit if visit and not visit.client.end_reason else None

    def open(self) -> Visit:
        """Joins unless the bot is there. Raises `UnreachableError`, and soon after that the same again."""
        if visit := self.visit:
            return visit
        with self.lock:
            if visit := self.visit:
                return visit
            if self._closed.is_set():
                raise UnreachableError("the connection has been closed")
            address = self._locate()
            self._note_kick()
            if self._failure and self._failure[1] == address and time.monotonic() < self._failure[2]:
                raise self._failure[0].with_traceback(None)
            try:
                self._visit = self._join(address)
            except UnreachableError as error:
                pause = _RETRY_SECONDS_IF_REFUSED if isinstance(error, JoinRefusedError) else _RETRY_SECONDS
                self._failure = error, address, time.monotonic() + pause
                raise
            threading.Thread(target=self._watch_idle, args=(self._visit,), daemon=True).start()
            return self._visit

    def use(self) -> Visit:
        """The visit, for sending commands. Hold `lock`."""
        visit = self.open()
        _check_permission(visit.client)
        self._last_use = time.monotonic()
        return visit

    def close(self) -> None:
        self._closed.set()
        with self.lock:
            if visit := self.visit:
                with suppress(GymCraftError):  # the next visit restores it
                    visit.feedback.restore()
                visit.client.close()
            self._return_rule()

    def _return_rule(self) -> None:
        """If the connection was lost while the game rule was borrowed, joins once to restore it."""
        lost = self._visit
        if lost and lost.client.end_reason and lost.feedback.is_borrowed and not lost.client.was_kicked:
            self._visit = None
            with suppress(GymCraftError):  # the next visit restores it
                visit = self._join(self._locate())
                with closing(visit.client):
                    visit.feedback.restore()

    def _locate(self) -> Address:
        port = self.log.port() if self.log else 0
        if not (address := self._address or (Address("127.0.0.1", port) if port else None)):
            raise NotOpenToLanError
        return address

    def _note_kick(self) -> None:
        """A bot that the host has kicked stays away for a while."""
        visit, self._visit = self._visit, None
        if visit and visit.client.was_kicked:
            error = JoinRefusedError("the assistant was kicked; it joins again in half a minute")
            self._failure = error, visit.address, time.monotonic() + _RETRY_SECONDS_IF_REFUSED

    def _join(self, address: Address) -> Visit:
        try:
            status = request_status(address)
            _check_version(status)
            name = next((each for each in BOT_NAMES if each not in status.players), BOT_NAMES[-1])
            client = LanClient(address, status, name, lambda *line: self.chat.append(line))
        except TimeoutError:
            raise UnreachableError(f"{address} did not answer in {STATUS_SECONDS:g} s") from None
        except ConnectionRefusedError:
            if self._is_dedicated:
                raise UnreachableError(
                    f"no server listens at {address}; start it (a sandbox needs --java-port), "
                    "and give the port that players join"
                ) from None
            raise NotOpenToLanError(f" at {address}" if self.has_fixed_address else "") from None
        except OSError as error:
            raise UnreachableError(f"cannot join {address}: {error.strerror or 'it hung up'}") from None
        except PacketError as error:
            raise UnreachableError(f"{address} does not speak Minecraft's protocol: {error}") from None
        try:
            return _settle_in(client, status, address)
        except BaseException as error:
            client.close()
            if isinstance(error, LostReplyError):  # which would say that the caller's command may have run
                raise UnreachableError(
                    f"joining {address} failed: {str(error).rpartition(';')[0] or error}"
                ) from None
            raise

    def _watch_idle(self, visit: Visit) -> None:
        feedback = visit.feedback
        while not self._closed.wait(0.1 if feedback.is_in_use else 0.5) and not visit.client.end_reason:
            if feedback.is_in_use and self.lock.acquire(blocking=False):
                try:
                    idle = time.monotonic() - self._last_use
                    if idle > IDLE_SECONDS or (feedback.overrides_host and idle > _OVERRIDE_SECONDS):
                        feedback.restore()
                except GymCraftError:
                    visit.client.close()  # the next visit restores it
                finally:
                    self.lock.release()
        if not self._closed.wait(IDLE_SECONDS):  # a program that is at work has joined again by then
            with self.lock:
                if self._visit is visit:
                    self._return_rule()


def _check_version(status: ServerStatus) -> None:
    if status.protocol not in VERSIONS:
        advice = "upgrade GymCraft" if status.protocol > max(VERSIONS) else "use a later version of the game"
        known = f"{VERSIONS[min(VERSIONS)]} to {VERSIONS[max(VERSIONS)]}"
        raise JoinRefusedError(
            f"the game is {status.version!r:.60}, and GymCraft joins the releases {known}; {advice}"
        )


def _check_permission(client: LanClient) -> None:
    if client.permission_level is not None and client.permission_level < NEEDED_LEVEL:
        raise NotAnOperatorError(client.name) if client.is_dedicated else CommandsNotAllowedError()


def _settle_in(client: LanClient, status: ServerStatus, address: Address) -> Visit:
    """Makes the bot a spectator, who is not seen, not hurt and not counted for sleep."""
    _check_permission(client)
    flavour = next((name for name, each in flavours().items() if client.brand in each.brands), "vanilla")
    dialect = dialect_of(status.version if is_known(status.version) else VERSIONS[status.protocol], flavour)
    visit = Visit(client, status, dialect, CommandFeedback(client, dialect), address)
    visit.feedback.turn(False)
    client.run("gamemode spectator", f"tag @s add {BOT_TAG}", visit.go_home)
    return visit
