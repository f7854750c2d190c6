"""The RCON connection across server restarts: its current address, and the command prefixes it needs."""

import re
import time
from collections.abc import Callable, Container
from typing import NamedTuple

from gymcraft.formats.commands.syntax import Command, parse_command
from gymcraft.remote.addresses import parse_address
from gymcraft.remote.errors import DisconnectedError, LostReplyError, UnreachableError, WrongPasswordError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.rcon.client import DEFAULT_PORT, RconClient

_PREFIX = "minecraft:"
_NEVER_REPLACED = re.compile(r"(^|(?<= run ))minecraft:(?=(?:execute|return) )")

TRIES = 3
HOW_TO_TURN_ON = "set enable-rcon=true and a long rcon.password in server.properties, and restart the server"

_SEED, _UNKNOWN = re.compile(r"Seed: \["), re.compile(r"<--\[HERE\]|Unknown")


class Prefixes(NamedTuple):
    """Where the server accepts `minecraft:`. There it is needed, and elsewhere it is an error."""

    first: bool
    after_run: bool

    def apply(self, command: Command, vanilla_commands: Container[str]) -> str:
        head, rest = command.head, " ".join(command.words)
        if command.error and " run " in head:  # a mod's clause
            rest = head.partition(" run ")[2]
            head = head.removesuffix(rest)
        if (name := rest.partition(" ")[0].removeprefix(_PREFIX)) in vanilla_commands:
            rest = rest.removeprefix(_PREFIX)
            if name != "return" and (self.after_run if head else self.first):
                rest = _PREFIX + rest
        return _NEVER_REPLACED.sub("", head) + rest


class RconConnection:
    """`on_connect` is called for each new connection, since the server may have changed."""

    def __init__(
        self, folder: GameFolder | None, address: str, password: str, on_connect: Callable[[], None]
    ) -> None:
        self._folder, self._password, self._on_connect = folder, password, on_connect
        self._host_and_port = parse_address(address, DEFAULT_PORT) if address else None
        self._rcon: RconClient | None = None
        self.prefixes = Prefixes(first=False, after_run=False)

    @property
    def problem(self) -> UnreachableError | None:
        """Why RCON cannot even be tried."""
        if self._host_and_port or self._properties().get("enable-rcon", "").lower() == "true":
            return None
        if self._folder:
            return UnreachableError(f"RCON is off; {HOW_TO_TURN_ON}")
        return UnreachableError("there is no server; start with --game, --server DIR or --rcon HOST:PORT")

    def open(self) -> RconClient:
        if self._rcon and self._rcon.is_open():
            return self._rcon
        self._rcon, rcon = None, self._locate()
        try:
            first = _accepts(rcon, "minecraft:seed")
            self.prefixes = Prefixes(first, after_run=first and _accepts(rcon, "execute run minecraft:seed"))
        except BaseException:
            rcon.close()
            raise
        self._rcon = rcon
        self._on_connect()
        return rcon

    def probe(self, command: str) -> str:
        """Runs a vanilla query before the server's dialect is known."""
        parsed = parse_command(command)
        try:
            return retry(lambda: self.open().send(self.prefixes.apply(parsed, parsed.words[:1])), bool)
        except LostReplyError:  # which would say that the caller's own command may have run
            raise UnreachableError("the server stopped answering; try again") from None

    def close(self) -> None:
        if self._rcon:
            self._rcon.close()

    def _properties(self) -> dict[str, str]:
        return self._folder.properties() if self._folder else {}

    def _locate(self) -> RconClient:
        if problem := self.problem:
            raise problem
        known = self._properties()
        if not (password := self._password or known.get("rcon.password")):
            advice = "put it in the variable RCON_PASSWORD" if self._host_and_port else HOW_TO_TURN_ON
            raise WrongPasswordError(f"there is no RCON password; {advice}")
        return RconClient(*(self._host_and_port or _address_in(known)), password)


def retry(send: Callable[[], str], is_valid: Callable[[str], object]) -> str:
    """Retries a read. Most servers share one buffer among clients, so replies can get mixed up."""
    for attempt in range(1, TRIES):
        try:
            if is_valid(reply := send()):
                return reply
        except DisconnectedError:
            pass
        time.sleep(0.02 * attempt)
    return send()


def _accepts(rcon: RconClient, probe: str) -> bool:
    def is_plain(reply: str) -> bool:
        return bool(reply) and not (_SEED.search(reply) and _UNKNOWN.search(reply))

    try:
        reply = retry(lambda: rcon.send(probe), is_plain)
    except LostReplyError:
        reply = ""
    if not is_plain(reply):  # a wrong guess would send `reload` to the plugins
        raise UnreachableError(f"RCON at {rcon.address} does not answer commands yet; try again")
    return bool(_SEED.search(reply))


def _address_in(properties: dict[str, str]) -> tuple[str, int]:
    host, port = properties.get("server-ip", "").strip(), properties.get("rcon.port", "").strip()
    if port and not (re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 65536):
        raise UnreachableError(f"rcon.port in server.properties must be from 1 to 65535, not {port!r:.20}")
    return "127.0.0.1" if listens_everywhere(properties) else host.strip("[]"), int(port or DEFAULT_PORT)


def listens_everywhere(properties: dict[str, str]) -> bool:
    return properties.get("server-ip", "").strip() in ("", "0.0.0.0", "::")
