"""Where compiled kernels and built tables are kept between runs."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parents[1]


def cache_folder(kind: str, sources: Iterable[bytes]) -> Path | None:
    """A folder for what is made from exactly these sources, or None where none can be written."""
    digest = hashlib.sha256(b"\0".join(sources)).hexdigest()[:16]
    root = os.environ.get("GYMCRAFT_CACHE") or platformdirs.user_cache_dir("gymcraft", appauthor=False)
    folder = Path(root) / f"{kind}-{digest}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
