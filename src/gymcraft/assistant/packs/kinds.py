"""What a file in a pack is, and when the game reads it."""

import re
from typing import NamedTuple

from gymcraft.remote.dialect import Dialect, renamed_folders

_PATH = re.compile(r"(?:[^/]+/)??data/([^/]+)/((?:tags/)?(?:worldgen/)?[^/]+)/(.+)\.\w+")


class PackEntry(NamedTuple):
    namespace: str
    kind: str  # its folder in the singular, such as function or tags/item
    name: str

    @property
    def id(self) -> str:
        return f"{self.namespace}:{self.name}"

    @property
    def is_tag(self) -> bool:
        return self.kind.startswith("tags/")


def entry_at(path: str) -> PackEntry:
    """All fields are empty for a file that is not data, such as pack.mcmeta."""
    if not (found := _PATH.fullmatch(path)):
        return PackEntry("", "", "")
    singular = found[2].removesuffix("s")
    return PackEntry(found[1], singular if singular in renamed_folders() else found[2], found[3])


def is_reloadable(dialect: Dialect, path: str) -> bool:
    """False for every kind that is not known to reload, such as a mod's."""
    kind = entry_at(path).kind.partition("/")[0]
    return not kind or kind in dialect.reloadable_kinds


def can_stop_start(dialect: Dialect, path: str) -> bool:
    """Whether a mistake in the file may keep the server from starting."""
    entry = entry_at(path)
    if entry.kind in ("", "function", "tags/function", "structure"):
        return False
    if entry.is_tag and entry.namespace == "minecraft":  # enchantments and world generation need these
        return True
    return dialect.reloads_registries or not is_reloadable(dialect, path)
