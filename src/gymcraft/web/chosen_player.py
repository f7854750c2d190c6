"""Remembers which player the page's requests are for, on one server."""

import json
from contextlib import suppress
from pathlib import Path

from gymcraft.assistant.translations import cannot_save
from gymcraft.util.errors import GymCraftError, check_version
from gymcraft.util.files import write_atomically
from gymcraft.util.text import read_text

FORMAT = 1

_FILE = "page.json"


def read_player(folder: Path) -> str:
    """Empty if none was chosen, or the file cannot be used."""
    with suppress(GymCraftError, ValueError, KeyError, TypeError, RecursionError):
        stored = json.loads(read_text(folder / _FILE).text)
        check_version(_FILE, stored["format"], FORMAT)
        if isinstance(player := stored["player"], str):
            return player
    return ""


def save_player(folder: Path, player: str) -> None:
    try:
        write_atomically(folder / _FILE, json.dumps({"format": FORMAT, "player": player}).encode())
    except OSError as error:
        raise cannot_save(folder / _FILE, error) from None
