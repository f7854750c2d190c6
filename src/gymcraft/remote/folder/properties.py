"""server.properties, whose names the game reads in lower case only."""

from pathlib import Path

from javaproperties import InvalidUEscapeError, PropertiesFile

from gymcraft.util.errors import BadInputError

_NEEDED = {
    "enable-rcon", "gamemode", "level-name", "level-seed", "max-players", "online-mode", "rcon.password",
    "rcon.port", "server-ip",
}  # fmt: skip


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
