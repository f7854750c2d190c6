"""Keeps compiled kernels and built tables between runs.

A file is named by a hash of what it was made from, so any number of installs and releases share the folder.
Its modification time is that of its last use, to within a day. Whoever adds a file deletes those unused for
30 days. That is safe at any moment: files are read whole, and a missing one is made again.
"""

import functools
import logging
import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_digest

from gymcraft.util.errors import GymCraftError
from gymcraft.util.files import write_atomically

_PACKAGE = Path(__file__).parents[1]
_CHECKSUM_SIZE = 8  # bytes, at the start of a file
_LOCK_TIMEOUT = 300  # seconds to wait for another process, which may have been suspended
_DAY = 24 * 60 * 60
_MAX_UNUSED = 30 * _DAY
# Entries, their locks, and what an interrupted write leaves. The user may keep other files in the folder.
_OWN_FILE = re.compile(r"\.?\w+-[0-9a-f]{16}\.(bin|lock|bin\.[0-9a-f]{32}\.tmp)")


def package_files(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(_PACKAGE.glob(pattern))]


def cached(name: str, sources: Iterable[bytes], make: Callable[[], bytes]) -> bytes:
    """The result of `make` for these sources. If several processes ask, one makes it and the rest wait."""
    file = _file(name, sources)
    if (data := _read(file)) is not None:
        return data
    from filelock import FileLock  # slow to import, and most runs never need it

    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # without the lock, work is only done twice
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(file.with_suffix(".lock"), timeout=_LOCK_TIMEOUT))
        if (data := _read(file)) is None:
            data = make()
            try:
                write_atomically(file, [xxh3_64_digest(data), data])
            except (OSError, GymCraftError):
                _warn_once(file.parent)
            else:
                _prune(file.parent)
        return data


def read(name: str, sources: Iterable[bytes]) -> bytes | None:
    return _read(_file(name, sources))


def write(name: str, sources: Iterable[bytes], data: bytes) -> None:
    """For hundreds of small files, so with no lock and no flush. A torn file fails its checksum."""
    file = _file(name, sources)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(xxh3_64_digest(data) + data)


def _file(name: str, sources: Iterable[bytes]) -> Path:
    digest = xxh3_64_digest(b"\0".join(sources)).hex()
    return _folder() / f"{name}-{digest}.bin"


def _folder() -> Path:
    chosen = os.environ.get("GYMCRAFT_CACHE", "").strip()
    return Path(chosen).expanduser() if chosen else user_cache_path("gymcraft", appauthor=False)


def _read(file: Path) -> bytes | None:
    try:
        content = file.read_bytes()
    except OSError:
        return None
    _mark_used(file)
    data = content[_CHECKSUM_SIZE:]
    return data if content[:_CHECKSUM_SIZE] == xxh3_64_digest(data) else None


def _mark_used(file: Path) -> None:
    with suppress(OSError):  # the folder may be read-only
        if time.time() - file.stat().st_mtime > _DAY:
            os.utime(file)


def _prune(folder: Path) -> None:
    with suppress(OSError):
        for file in folder.iterdir():
            with suppress(OSError):  # another process has deleted it or has it open, or another user owns it
                if _OWN_FILE.fullmatch(file.name) and time.time() - file.stat().st_mtime > _MAX_UNUSED:
                    file.unlink()


@functools.cache
def _warn_once(folder: Path) -> None:
    logging.getLogger(__name__).warning(
        "Cannot write to %s, so every start will compile again; set GYMCRAFT_CACHE to another folder.", folder
    )
