"""Locks a folder for one sandbox, and refuses one that holds a real server or save."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from gymcraft.remote.sandbox_facts import SNAPSHOT
from gymcraft.sandbox._saving import PREVIOUS, exported_hash, recovery_advice
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.files import make_folders

# Lower-case names that a sandbox never creates at the top of its folder.
_GAME_FILES = {"level.dat", "region", "dimensions", "saves", "eula.txt", "options.txt", "versions"}
_WORLD_FILES = {"level.dat", "level.dat_old", "region", "dimensions", "playerdata", "db"}


class FolderInUseError(GymCraftError):
    """Another sandbox is running there."""


@contextlib.contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Nothing is written to a folder that is refused. The system frees the lock of a killed process."""
    if sign := next(_real_game_files(folder), None):
        raise BadInputError(
            f"{folder} holds a real Minecraft world or server ({sign.relative_to(folder)}); "
            "give the sandbox an empty folder"
        )
    make_folders(folder)
    lock = FileLock(folder / ".lock", timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise FolderInUseError(
            f"another sandbox is running in {folder}; stop it, or choose another"
        ) from None
    try:
        yield
    finally:
        lock.release()


def _real_game_files(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()) if folder.exists() else ():
        if entry.name.lower() in _GAME_FILES or entry.suffix.lower() == ".jar":
            yield entry
        elif entry.is_dir() and os.access(entry, os.R_OK):
            has_save, mark = (entry / SNAPSHOT).exists(), exported_hash(entry)
            had_save = mark or (mark is None and (entry / PREVIOUS).exists())
            if had_save and not has_save:
                advice = recovery_advice(entry) or "put it back, or use an empty folder"
                raise BadInputError(f"{entry / SNAPSHOT} is missing; {advice}")
            # The game removes our marker when it saves a world, which then counts as a real one.
            if not has_save or mark == "":
                yield from sorted(part for part in entry.iterdir() if part.name.lower() in _WORLD_FILES)
