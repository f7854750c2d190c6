"""Where the user's settings and history are."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    """GYMCRAFT_HOME, or else the platform's folder for user data. It may not exist yet."""
    chosen = os.environ.get("GYMCRAFT_HOME", "").strip()
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("gymcraft", appauthor=False)
