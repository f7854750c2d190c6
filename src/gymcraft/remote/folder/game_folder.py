"""A dedicated server's folder, or a client's instance folder."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from javaproperties import InvalidUEscapeError, PropertiesFile

from gymcraft.util.errors import BadInputError
from gymcraft.util.text import read_text

_CLIENT_SIGNS = ("saves", "options.txt", "launcher_profiles.json", "versions", "mods", "config")

_NEEDED = {
    "enable-rcon", "gamemode", "level-name", "level-seed", "max-players", "online-mode", "rcon.password",
    "rcon.port", "server-ip",
}  # fmt: skip


class Operator(NamedTuple):
    name: str
    uuid: str
    level: int


class GameFolder:
    """Reads files on demand, since the server and its owner change them.

    For a launcher's folder, `root` is the game directory inside it.
    """

    def __init__(self, root: Path) -> None:
        try:
            root = root.expanduser().resolve()
            self.is_client = not _is_server(root)
            self.root = _game_folder(root) if self.is_client else root
        except (OSError, ValueError, RuntimeError) as error:
            if isinstance(error, BadInputError):
                raise
            raise BadInputError(f"cannot open {root}: {getattr(error, 'strerror', None) or error}") from None
        self.log = self.root / "logs" / "latest.log"

    def properties(self) -> dict[str, str]:
        if self.is_client:
            return {}
        path = self.root / "server.properties"
        known = parse_properties(read_text(path).text, path)
        for name in ("enable-rcon", "online-mode"):
            if re.fullmatch(r"true\s+", known.get(name, ""), re.IGNORECASE):
                raise BadInputError(f"{path} has a space after {name}=true, which makes it false; remove it")
        return dict(known)

    @property
    def world(self) -> Path:
        """The world folder. For a client, the save that was played last."""
        if not self.is_client:
            name = self.properties().get("level-name") or "world"
            # The game keeps a space at the end, where the file system lets it.
            return self.root / (name if (self.root / name).exists() else name.strip())
        if not (level := _played_last(self.root, "saves/*/level.dat")):
            raise BadInputError(f"{self.root} has no save yet; create a world in the game first")
        return level.parent

    def world_of(self, dimension: str) -> Path:
        """Up to 1.21.11, each of Paper's extra worlds has its own folder beside the main world's."""
        namespace, _, name = dimension.partition(":")
        is_extra = namespace == "minecraft" and name not in ("overworld", "the_nether", "the_end")
        for path in self.root.iterdir() if is_extra else ():
            if path.name.lower().replace(" ", "_") == name and path.is_dir():
                return path
        return self.world

    def operators(self) -> list[Operator]:
        """An entry that the game would skip is skipped."""
        path = self.root / "ops.json"
        text = read_text(path).text.strip() if path.exists() else ""
        try:
            entries = json.loads(text or "[]")
        except (ValueError, RecursionError) as error:
            raise BadInputError(f"{path} is not JSON ({error}); mend it, or run op NAME") from None
        if not isinstance(entries, list):
            raise BadInputError(f"{path} must hold a list; mend it, or run op NAME")
        return [operator for entry in entries if (operator := _operator(entry))]


def _operator(entry: object) -> Operator | None:
    match entry:
        case {"name": str(name), "uuid": str(uuid), **rest} if type(level := rest.get("level", 0)) is int:
            return Operator(name, uuid.lower(), level)
    return None


def _is_server(root: Path) -> bool:
    """Some mods leave a server.properties in a client's folder."""
    is_played_in = (root / "options.txt").is_file() and (root / "saves").is_dir()
    return (root / "server.properties").is_file() and (not is_played_in or (root / "eula.txt").is_file())


def _game_folder(root: Path) -> Path:
    if not root.is_dir():
        raise BadInputError(f"{root} is not a folder; give the one that has server.properties")
    if (root / "level.dat").is_file():
        above = root.parent.parent if root.parent.name == "saves" else root.parent
        raise BadInputError(f"{root} is a world; give the server's or the game's folder, {above}")
    if (root / "eula.txt").is_file():
        raise BadInputError(f"{root} has no server.properties; start the server once, and it writes one")
    for game in (root / "minecraft", root / ".minecraft", root):
        if any((game / sign).exists() for sign in (*_CLIENT_SIGNS, f"{game.name}.json")):
            # With version isolation, each version has saves and mods of its own.
            level = _played_last(game, "saves/*/level.dat", "versions/*/saves/*/level.dat")
            return level.parents[2] if level else game
    raise BadInputError(f"{root} is not Minecraft's; give the folder that has server.properties, or saves")


def _played_last(root: Path, *patterns: str) -> Path | None:
    levels = (path for pattern in patterns for path in root.glob(pattern) if path.is_file())
    return max(levels, key=lambda path: path.stat().st_mtime, default=None)


def parse_properties(text: str, path: Path) -> PropertiesFile:
    """Rejects a needed setting that the game would ignore because of its case or spacing."""
    try:
        file = PropertiesFile.loads(text)
    except InvalidUEscapeError:  # whose message would show a part of the value
        raise BadInputError(f"{path} has a \\u with no code after it; write each \\ as \\\\") from None
    for name in file:
        if (meant := name.strip().lower()) in _NEEDED and meant not in file:
            raise BadInputError(f"{path} has {name!r}, which the game ignores; write it as {meant}")
    return file
