"""Whether anything checks that players own the names under which they join."""

import functools
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gymcraft.assistant.configs import yaml_format
from gymcraft.assistant.configs.entries import format_key
from gymcraft.assistant.settings import SafetySettings
from gymcraft.remote.game import RemoteGame
from gymcraft.remote.sandbox_facts import is_sandbox
from gymcraft.util.errors import GymCraftError
from gymcraft.util.text import read_text


class Accounts(NamedTuple):
    checked_by: Literal["server", "sandbox", "Velocity", "BungeeCord", "proxy", ""] = ""
    problem: str = ""  # the phrase key that says why nothing checks them


def check_accounts(game: RemoteGame, safety: SafetySettings) -> Accounts:
    folder = game.require_folder("the game's chat")
    if folder.properties().get("online-mode", "true").lower() == "true":
        return Accounts("server")
    # A sandbox's world keeps its snapshot when it is copied into a real server.
    if is_sandbox(folder.world) and not (folder.root / "eula.txt").exists():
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
