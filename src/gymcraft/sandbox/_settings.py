"""Reads server.properties in its own encoding, and creates it if it is missing."""

import re
import secrets
from pathlib import Path

from gymcraft.commands.game_rules import MODES
from gymcraft.remote.folder.game_folder import parse_properties
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.files import write_atomically
from gymcraft.util.text import DecodedText, read_text
from gymcraft.world.state.records import MAX_PLAYERS

OPERATOR = "Steve"

_DEFAULTS = {
    "allow-flight": "false",
    "broadcast-rcon-to-ops": "true",
    "enable-command-block": "true",
    "enable-rcon": "true",
    "enforce-whitelist": "false",
    "gamemode": "survival",
    "level-name": "world",
    "level-seed": "",
    "max-players": "20",
    "motd": "A GymCraft sandbox",
    "online-mode": "false",
    "pvp": "true",
    "rcon.password": "",
    "rcon.port": "25575",
    "server-ip": "",
    "view-distance": "10",
    "white-list": "false",
}


def seed_of(text: str) -> int:
    """As in the game, a number is the seed, other text gives its Java hash, and empty text a random seed."""
    if re.fullmatch(r"[-+]?[0-9]{1,19}", text) and -(2**63) <= int(text) < 2**63:
        return int(text)
    value = 0
    for unit in memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]:
        value = (31 * value + unit) & 0xFFFFFFFF
    return value - (value >> 31 << 32) if text else secrets.randbits(63)


class Properties:
    """Reading writes nothing, since the folder may still turn out to hold a real server."""

    def __init__(self, folder: Path | None) -> None:
        """Without a folder, it has the defaults."""
        self._path = (folder or Path()) / "server.properties"
        exists = folder is not None and self._path.exists()
        self._saved = read_text(self._path) if exists else DecodedText("#Minecraft server properties\n")
        self._file = parse_properties(self._saved.text, self._path)
        self.level_name = self._text("level-name")
        if re.search(r'[\\/:*?"<>|\x00-\x1f]', self.level_name) or not self.level_name.strip("."):
            raise BadInputError(f"level-name in {self._path} must be a plain folder name, such as world")
        self.seed = seed_of(self._text("level-seed"))
        self.port = self._number("rcon.port", 0, 65535)
        self.max_players = min(self._number("max-players", 1, 2**31 - 1), MAX_PLAYERS)
        self.pvp = self._flag("pvp")
        self.enable_command_block = self._flag("enable-command-block")
        self.allow_flight = self._flag("allow-flight")
        self.white_list, self.enforce_whitelist = self._flag("white-list"), self._flag("enforce-whitelist")
        self.broadcast_rcon_to_ops = self._flag("broadcast-rcon-to-ops")
        self.view_distance = self._number("view-distance", 2, 32)
        self.motd = self._text("motd")
        self.mode = self._choice("gamemode", MODES)
        self.password = self._file.get("rcon.password") or secrets.token_hex(16)

    def save(self, host: str, port: int, java_port: int | None) -> None:
        """Writes where the sandbox listens. The assistant learns from this who can join."""
        live = {"enable-rcon": "true", "rcon.password": self.password, "rcon.port": str(port)}
        if java_port or "server-port" in self._file:
            live["server-port"] = str(java_port or "")
        self.write({**_DEFAULTS, **self._file, **live, "server-ip": host})

    def write(self, values: dict[str, str]) -> None:
        """Keeps the file's other lines."""
        for key, value in values.items():
            if self._file.get(key) != value:
                self._file[key] = value
        write_atomically(self._path, self._saved.encode(self._file.dumps()))
        self._path.chmod(0o600)  # it holds the password

    def _text(self, key: str) -> str:
        return self._file.get(key, "").strip() or _DEFAULTS[key]

    def _number(self, key: str, least: int, most: int) -> int:
        text = self._text(key)
        if not (re.fullmatch(r"\d{1,10}", text) and least <= int(text) <= most):
            raise BadInputError(f"{key} in {self._path} must be from {least} to {most}, not {text!r:.40}")
        return int(text)

    def _flag(self, key: str) -> bool:
        return self._choice(key, ("false", "true")) == "true"

    def _choice(self, key: str, names: tuple[str, ...]) -> str:
        text = self._text(key).lower()
        text = {str(number): name for number, name in enumerate(names)}.get(text, text)
        if text not in names:
            raise BadInputError(f"{self._path}: {unknown(key, text, names)}")
        return text
