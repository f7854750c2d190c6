"""Who may use the assistant in the game's chat: whether accounts are checked, their rank, and how often."""

import functools
import time
from collections import deque
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gymcraft.assistant.configs import yaml_format
from gymcraft.assistant.configs.entries import format_key
from gymcraft.assistant.job import Asker
from gymcraft.assistant.settings import SafetySettings
from gymcraft.remote.addresses import is_loopback
from gymcraft.remote.folder.game_folder import Operator
from gymcraft.remote.game import RemoteGame
from gymcraft.remote.sandbox_facts import is_sandbox, offline_uuid
from gymcraft.util.errors import GymCraftError
from gymcraft.util.text import read_text

_HIGHEST_LEVEL = 4


class Accounts(NamedTuple):
    checked_by: Literal["server", "host", "sandbox", "Velocity", "BungeeCord", "proxy", ""] = ""
    problem: str = ""  # the phrase key that says why nothing checks them


def check_accounts(game: RemoteGame, safety: SafetySettings) -> Accounts:
    if not (folder := game.folder):
        return Accounts("host") if game.world.host() else Accounts(problem="no_host")
    if folder.is_client:
        return Accounts("host")
    properties = folder.properties()
    # A sandbox's world keeps its snapshot when it is copied into a real server.
    in_sandbox = is_sandbox(folder.world) and not (folder.root / "eula.txt").exists()
    if in_sandbox and properties.get("server-port") and not is_loopback(properties.get("server-ip", "")):
        # It checks no accounts, whatever online-mode says.
        return Accounts("proxy") if safety.behind_proxy else Accounts(problem="open_sandbox")
    if properties.get("online-mode", "true").lower() == "true":
        return Accounts("server")
    if in_sandbox:
        return Accounts("sandbox")
    if safety.behind_proxy:
        return Accounts("proxy")
    if game.dialect.flavour != "paper":  # a former Paper install may have left its configs behind
        return Accounts(problem="offline_mode")
    paper = _config(folder.root / "config" / "paper-global.yml")
    if paper.get("proxies.velocity.enabled") is True:
        if paper.get("proxies.velocity.online-mode") is False:
            return Accounts(problem="offline_proxy")
        return Accounts("Velocity")
    if _config(folder.root / "spigot.yml").get("settings.bungeecord") is True:
        if paper.get("proxies.bungee-cord.online-mode") is False:
            return Accounts(problem="offline_proxy")
        return Accounts("BungeeCord")
    return Accounts(problem="offline_mode")


def _config(path: Path) -> dict[str, Any]:
    """A missing or broken config counts as empty."""
    try:
        return _values(read_text(path).text)
    except (GymCraftError, OSError):
        return {}


@functools.lru_cache(maxsize=4)
def _values(text: str) -> dict[str, Any]:
    return {format_key(each.key): each.value for each in yaml_format.entries(text)}


def operators(game: RemoteGame) -> list[Operator]:
    """In single player everybody has an operator's rights in the game, but only the host has them here."""
    if game.folder and not game.folder.is_client:
        return game.folder.operators()
    host = game.world.host()
    return [
        Operator(name, uuid, _HIGHEST_LEVEL) for name, uuid in game.world.players().items() if name == host
    ]


def asker_for(name: str, uuid: str, game: RemoteGame, safety: SafetySettings) -> Asker | None:
    """For a player who is online. Operators are known by UUID, as in the game, since names change hands."""
    if any(each.uuid.lower() == uuid and each.level >= safety.operator_level for each in operators(game)):
        return Asker("game", name)
    guests = {guest.lower() for guest in safety.guests}
    # A LAN world lets in any name without an account, and then makes the UUID from that name.
    is_unproven = bool(game.world.host()) and uuid == str(offline_uuid(name))
    is_guest = "*" in guests or (name.lower() in guests and not is_unproven)
    return Asker("game", name, is_guest=True) if is_guest else None


class RateLimit:
    def __init__(self) -> None:
        self._times: deque[float] = deque()

    def allows(self, per_minute: int) -> bool:
        """Returns whether another request is allowed, and counts it if so."""
        now = time.monotonic()
        while self._times and self._times[0] < now - 60:
            self._times.popleft()
        if len(self._times) >= per_minute:
            return False
        self._times.append(now)
        return True
