"""The names of the copies that are kept of a config, one from before each change.

The first is NAME.bak. A file of that name may be the owner's, so it is never replaced, and later copies are
NAME.gymcraft-1.bak and so on.
"""

import re
from contextlib import suppress
from pathlib import Path

from gymcraft.assistant.safety.paths import resolve_inside

KEPT_BACKUPS = 5  # numbered ones, of each config

_ENDING = re.compile(r"(?:\.gymcraft-([0-9]{1,9}))?\.bak\Z", re.IGNORECASE)


def original_name(name: str) -> str:
    """The name of a backup's config. Any other name is returned as it is."""
    return _ENDING.sub("", name)


def is_backup(name: str) -> bool:
    return original_name(name) != name


def new_backup_path(config: Path) -> Path:
    """A name that no file has yet."""
    backup = resolve_inside(config.parent, [f"{config.name}.bak"])
    number = max(_numbered_backups(config), default=0)
    while backup.exists():
        number += 1
        backup = resolve_inside(config.parent, [f"{config.name}.gymcraft-{number}.bak"])
    return backup


def remove_old_backups(config: Path) -> None:
    backups = _numbered_backups(config)
    for number in sorted(backups)[:-KEPT_BACKUPS]:
        with suppress(OSError):  # Windows keeps a file that is open; the next write removes it
            backups[number].unlink()


def _numbered_backups(config: Path) -> dict[int, Path]:
    backups = {}
    for path in config.parent.iterdir():
        found = _ENDING.search(path.name)
        if found and found[1] and original_name(path.name) == config.name:
            backups[int(found[1])] = path
    return backups
