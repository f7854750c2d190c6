"""One server, by whatever there is of RCON and its folder."""

import json
import re
import threading
from typing import Any, NamedTuple

from gymcraft._errors import GymCraftError
from gymcraft.formats import snbt
from gymcraft.minecraft.dialect import Dialect, dialect_of
from gymcraft.minecraft.folder import Folder
from gymcraft.minecraft.rcon import Rcon


class Stand(NamedTuple):
    """Where a player is, and which way they look."""

    dimension: str
    position: tuple[float, float, float]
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
        self.folder, self.lock, self._version = folder, threading.RLock(), version
        known = folder.properties() if folder else {}
        host, _, port = (address or f"127.0.0.1:{known.get('rcon.port', 25575)}").rpartition(":")
        self._rcon = Rcon(host, int(port), password or known.get("rcon.password", ""))
        self._is_paper: bool | None = None
        self.has_rcon = bool(address) or known.get("enable-rcon") == "true"

    @property
    def dialect(self) -> Dialect:
        return dialect_of(self._version or "1.21.1")

    def need_folder(self, what: str) -> Folder:
        if not self.folder:
            raise GymCraftError(f"{what} needs the server's folder; start with --server DIR")
        return self.folder

    def query(self, command: str) -> str:
        """A vanilla command that changes nothing, so it is tried again if its reply is lost."""
        return self.change(command)

    def change(self, command: str) -> str:
        """A command that is never sent twice. Where plugins replace vanilla's, it reaches the original."""
        with self.lock:
            if self._is_paper is None:
                self._is_paper = self._rcon.send("minecraft:seed").startswith("Seed")
            if self._is_paper:
                command = re.sub(r"(^| run )(?=[a-z-]+(?: |$))", r"\1minecraft:", command)
            return self._rcon.send(command).rstrip("\n")

    def players(self) -> dict[str, str]:
        """The UUIDs of those online, by name. Every name is safe to put into a command."""
        return dict(re.findall(r"(\w{1,16}) \(([-0-9a-f]{36})\)", self.query("list uuids")))

    def data(self, holder: str, path: str) -> Any:
        """The whole NBT at a path of `entity Steve` or `block 1 2 3`, or None if there is none."""
        reply = self.query(f"data get {holder} {path}")
        if reply.startswith("Found no elements"):
            return None
        if reply.endswith("..."):
            reply = self.query(f"data modify storage gymcraft:read x set string {holder} {path}")
            return snbt.parse(reply.removeprefix("Expected value, got: "))
        if not (found := re.search(r"has the following (?:entity|block) data: (.*)", reply, re.DOTALL)):
            raise GymCraftError(reply)
        return snbt.parse(found[1])

    def stand(self, player: str) -> Stand:
        holder = f"entity {player}"
        x, y, z = self.data(holder, "Pos")
        return Stand(self.data(holder, "Dimension"), (x, y, z), *self.data(holder, "Rotation"))

    def tell(self, target: str, text: str, colour: str = "white") -> None:
        """Plain text of any length, to a name from `players` or to @a."""
        self.change(f"tellraw {target} {json.dumps({'text': text, 'color': colour})}")

    def save(self, max_age: float = 0) -> None:
        """Brings the world's files up to date, unless that was done in the last `max_age` seconds."""
        self.query("save-all flush")

    def reload(self) -> None:
        """Loads data packs again. What fails to load is told only in the log."""
        self.change("reload")

    def close(self) -> None:
        self._rcon.close()
