"""Confines a path from the model to its folder. Windows' naming rules apply on every system."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from gymcraft.assistant.job import RefusedError
from gymcraft.util.errors import BadInputError

MAX_CHARACTERS = 240
MAX_FILES = 20_000

_FORBIDDEN_CHARACTERS = re.compile(r'[<>:"|?*\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def split_relative_path(path: str) -> list[str]:
    """The names in a relative path, with either kind of slash."""
    if len(path) > MAX_CHARACTERS:
        raise BadInputError(f"a path has at most {MAX_CHARACTERS} characters")
    plain = path.strip().replace("\\", "/")
    parts = [part for part in plain.split("/") if part not in ("", ".")]
    if re.match(r"/|[A-Za-z]:", plain) or ".." in parts:
        raise RefusedError(f"{path!r} leaves its folder; give a relative path with no '..' and no drive")
    for part in parts:
        if _FORBIDDEN_CHARACTERS.search(part) or _DEVICE.fullmatch(part) or part.endswith((".", " ")):
            raise RefusedError(f"{part!r} is not a plain file name; use letters, digits, '_', '-' and '.'")
    if not parts:
        raise BadInputError("the path is empty; name a file")
    return parts


def resolve_inside(folder: Path, parts: Sequence[str]) -> Path:
    """Joins `parts` to a resolved folder, matching the case of existing names. Refuses links."""
    path = folder
    for part in parts:
        names = [each.name for each in path.iterdir()] if path.is_dir() else []
        alike = sorted(name for name in names if name.casefold() == part.casefold())
        path /= part if part in alike or not alike else alike[0]
        if _is_link(path):
            raise RefusedError(f"{part!r} is a link, and the file tools follow none; use the file itself")
    return path


def files_in(folder: Path) -> Iterator[Path]:
    """Regular files, following no links. Breadth-first, so a map's many tiles cannot crowd out configs."""
    folders, left = deque([] if _is_link(folder) else [folder]), MAX_FILES
    while folders and left > 0:
        place, inner, names = next(os.walk(folders.popleft()), ("", [], []))
        folders += (path for name in sorted(inner) if not _is_link(path := Path(place, name)))
        for name in sorted(names)[:left]:
            if (path := Path(place, name)).is_file() and not path.is_symlink():
                yield path
        left -= len(names)


def read_limited(path: Path, max_bytes: int) -> bytes | None:
    """Returns None if the path does not exist."""
    if not path.exists():
        return None
    if not path.is_file():
        raise BadInputError(f"{path.name} is not a file")
    if path.stat().st_size > max_bytes:
        raise BadInputError(f"{path.name} is over the limit of {max_bytes >> 10} KiB; open it by hand")
    return path.read_bytes()


def _is_link(path: Path) -> bool:
    # A junction is no symlink, but it resolves to another place.
    return path.is_symlink() or path.resolve() != path
