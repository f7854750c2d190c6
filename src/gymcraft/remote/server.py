"""One server, by whatever there is of RCON and its folder."""

import math
import re
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.formats import nbt
from gymcraft.remote.detection import detect
from gymcraft.remote.dialect import Dialect, dialect_of
from gymcraft.remote.folder.game_folder import Folder
from gymcraft.remote.rcon.client import LostReplyError
from gymcraft.remote.rcon.connection import Link, persist
from gymcraft.remote.rcon.online import NAME, online
from gymcraft.remote.rcon.printed_nbt import CutError
from gymcraft.remote.rcon.tellraw import tellraws
from gymcraft.remote.rcon.whole_data import whole_data
from gymcraft.remote.world.geometry import Point

_COLOUR = re.compile("§[0-9a-fk-orx]", re.IGNORECASE)
_FORK = re.compile(r"execute (?:.* )?(?:(?:as|at|on) |(?:if|unless) .* (?:run|if|unless) )")


class Stand(NamedTuple):
    """Where a player is, and which way they look."""

    dimension: str
    position: Point
    yaw: float
    pitch: float

    @property
    def clauses(self) -> str:
        """For `execute`. Unlike `at`, these do not fork, so a failure still has its message."""
        x, y, z = self.position
        return (
            f"in {self.dimension} positioned {x:.6f} {y:.6f} {z:.6f} rotated {self.yaw:.4f} {self.pitch:.4f}"
        )


class Server:
    """Any thread may use it. Hold `lock` around commands that must not have others between them.

    `address` and `password` are for a server with no folder, or win over its server.properties.
    `version` is for one whose version cannot be found out.
    """

    def __init__(
        self, folder: Folder | None = None, address: str = "", password: str = "", version: str = ""
    ) -> None:
        self.folder, self.lock = folder, threading.RLock()
        self._version = version and dialect_of(version).version  # a mistyped one is refused at once
        self._link = Link(folder, address, password, self._forget)
        self._dialect: Dialect | None = None
        self._saved_at = -math.inf

    @property
    def has_rcon(self) -> bool:
        """Whether it is turned on. The server may be down all the same."""
        return self._link.is_on

    @property
    def dialect(self) -> Dialect:
        """Found again on each new connection. Where the folder tells, the server need not be running."""
        if dialect := self._dialect:
            return dialect
        with self.lock:
            self._dialect = detect(self.folder, self._link, self._version)
            return self._dialect

    def need_folder(self, what: str) -> Folder:
        if not self.folder:
            raise GymCraftError(f"{what} needs the server's folder; start with --server DIR")
        return self.folder

    def query(self, command: str) -> str:
        """A vanilla command that changes nothing, so it is tried again if its reply is lost or blank."""
        may_be_silent = bool(_FORK.search(command))
        return _COLOUR.sub("", self._ask(command, lambda reply: reply or may_be_silent))

    def change(self, command: str) -> str:
        """A command that is never sent twice. Where plugins replace vanilla's, it reaches the original."""
        with self.lock:
            self._saved_at = -math.inf
            return _COLOUR.sub("", self._send(command))

    def players(self) -> dict[str, str]:
        """The UUIDs of those online, by name. Every name is safe to put into a command."""
        return online(self._ask)

    def data(self, holder: str, path: str) -> Any:
        """The whole NBT at a path of `entity Steve` or `block 1 2 3`, or None if there is none."""
        try:
            return whole_data(self._ask, holder, path)
        except CutError:
            if (saved := self._saved_data(holder.removeprefix("entity "), path)) is None:
                raise
            return saved

    def stand(self, player: str) -> Stand:
        if not NAME.fullmatch(player):
            raise BadInputError(f"{player!r:.40} is no player's name; give one who is online")
        with self.lock:
            found = [self.data(f"entity {player}", path) for path in ("Dimension", "Pos", "Rotation")]
        match found:
            case [str(dimension), [float(x), float(y), float(z)], [float(yaw), float(pitch)]]:
                return Stand(dimension, (x, y, z), float(yaw), float(pitch))
        raise GymCraftError(f"the server did not say where {player} is; try again")

    def tell(self, target: str, text: str, colour: str = "white") -> None:
        """Plain text of any length, to a name from `players` or to @a."""
        with self.lock:
            for command in tellraws(target, text, colour):
                if (reply := self._send(command)) == "No player was found":
                    raise GymCraftError(f"the message was not shown: {target} is not online")
                if reply.startswith("Error executing"):  # as from a server that is stopping
                    raise LostReplyError("the server failed over the message, which may not have been shown")

    def save(self, max_age: float = 0) -> None:
        """Brings the world's files up to date. That stalls the server, so it is left out if it was done in
        the last `max_age` seconds and `change` has not been called since."""
        with self.lock:
            if time.monotonic() - self._saved_at >= max_age:
                reply = self._ask("save-all flush", lambda reply: "Saved the game" in reply)
                if "Saved the game" not in reply:
                    raise GymCraftError(f"the server did not save ({reply!r:.150}); see its log")
                self._saved_at = time.monotonic()

    def reload(self) -> None:
        """Loads data packs again. What fails to load is told only in the log."""
        if "Reload failed" in self.change("reload"):
            raise GymCraftError("the reload failed, and the server keeps its old data; see its log")

    def packs(self, state: Literal["enabled", "available"], names: Iterable[str]) -> set[str]:
        """Those of some data packs that it lists so. Paper cuts a long list short."""
        reply = self.query(f"datapack list {state}")
        return {name for name in names if f"[{name} (" in reply}

    def close(self) -> None:
        self._link.close()

    def _send(self, command: str) -> str:
        with self.lock:
            rcon = self._link.open()
            return rcon.send(self._link.prefixes.spell(command, self.dialect.commands)).rstrip("\n")

    def _ask(self, command: str, is_sound: Callable[[str], object]) -> str:
        return persist(lambda: self._send(command), is_sound)

    def _forget(self) -> None:
        self._dialect, self._saved_at = None, -math.inf

    def _saved_data(self, name: str, path: str) -> Any:
        """From a player's file, for a path of plain keys."""
        if not (self.folder and re.fullmatch(r"[\w.]*", path) and (uuid := self.players().get(name))):
            return None
        self.save()
        with suppress(OSError, BadInputError, KeyError, TypeError):
            value = nbt.read(self.folder.world / self.dialect.player_files / f"{uuid}.dat")
            for key in filter(None, path.split(".")):
                value = value[key]
            return value
        return None
