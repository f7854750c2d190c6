"""The game's own data, which judges our rules. It lies beside the project and is never part of it."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "game-data"


def game_file(name):
    """The path of a file of game data; skips the test where it is absent."""
    path = FOLDER / name
    if not path.exists():
        pytest.skip(f"the game's data ({name}) is not in ../shared/game-data")
    return path


def sample(name):
    """The path of a real world file, data pack or log; skips the test where it is absent."""
    path = FOLDER.parent / "samples" / name
    if not path.exists():
        pytest.skip(f"the sample {name} is not in ../shared/samples")
    return path
