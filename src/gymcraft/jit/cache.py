"""Keeps compiled kernels and built tables between runs.

A file is named by a hash of what it was made from, so any number of installs and releases share the folder.
"""

import functools
import logging
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_digest

from gymcraft.util.errors import GymCraftError
from gymcraft.util.files import write_atomically

_PACKAGE = Path(__file__).parents[1]
_CHECKSUM = 8  # bytes, at the start of a file
_PATIENCE = 300  # seconds to wait for another process, which may have been suspended


def package_files(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(_PACKAGE.glob(pattern))]


def cached(
    name: str, sources: Iterable[bytes], make: Callable[[], bytes], on_miss: Callable[[], None] = lambda: None
) -> bytes:
    """What `make` gives for exactly these sources. Of several processes one makes it, while the rest wait."""
    digest = xxh3_64_digest(b"\0".join(sources)).hex()
    file = _folder() / f"{name}-{digest}.bin"
    if (data := _read(file)) is not None:
        return data
    from filelock import FileLock  # slow to import, and most starts do without

    on_miss()
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # without the lock, work is only done twice
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(file.with_suffix(".lock"), timeout=_PATIENCE))
        if (data := _read(file)) is None:
            data = make()
            try:
                write_atomically(file, [xxh3_64_digest(data), data])
            except (OSError, GymCraftError):
                _warn_once(file.parent)
        return data


def _folder() -> Path:
    chosen = os.environ.get("GYMCRAFT_CACHE", "").strip()
    return Path(chosen).expanduser() if chosen else user_cache_path("gymcraft", appauthor=False)


def _read(file: Path) -> bytes | None:
    try:
        content = file.read_bytes()
    except OSError:
        return None
    data = content[_CHECKSUM:]
    return data if content[:_CHECKSUM] == xxh3_64_digest(data) else None


@functools.cache
def _warn_once(folder: Path) -> None:
    logging.getLogger(__name__).warning(
        "Cannot write to %s, so every start will compile again; set GYMCRAFT_CACHE to another folder.", folder
    )
