"""Where players logged off."""

import functools
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gymcraft.formats import nbt
from gymcraft.remote.dialect import Dialect
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Point
from gymcraft.util.text import read_text

MAX_PLAYERS = 500  # those who played last


class SavedPlayer(NamedTuple):
    uuid: str
    dimension: str
    position: Point


def player_files(folder: GameFolder, dialect: Dialect) -> list[Path]:
    return list((folder.world / dialect.player_files).glob("*.dat"))


def saved_players(folder: GameFolder, dialect: Dialect) -> list[SavedPlayer]:
    """A file that cannot be read is left out."""
    times = {}
    for path in player_files(folder, dialect):
        with suppress(OSError):
            times[path] = path.stat().st_mtime_ns
    newest = sorted(times, key=times.__getitem__)[-MAX_PLAYERS:]
    return [player for path in newest if (player := _read(path, times[path]))]


def name_of(folder: GameFolder, uuid: str) -> str:
    """The name that the server has cached, or else the UUID."""
    with suppress(BadInputError, ValueError, KeyError, TypeError):
        for entry in json.loads(read_text(folder.root / "usercache.json").text):
            if entry["uuid"] == uuid:
                return str(entry["name"])[:16]
    return uuid


@functools.lru_cache(maxsize=2 * MAX_PLAYERS)
def _read(path: Path, _modified: int) -> SavedPlayer | None:
    with suppress(OSError, BadInputError):
        match nbt.read(path):
            case {"Dimension": str(dimension), "Pos": [float(x), float(y), float(z)]}:
                return SavedPlayer(path.stem, dimension, (x, y, z))
    return None
