"""The files of a world's data packs, for the judge to read.

Every copy of a file counts, in any pack, overlay or spelling of its folder, whichever the game prefers.
"""

import functools
import os
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft._files import decode_text
from gymcraft.remote.folder.game_folder import Folder

MAX_BYTES = 1 << 20
_MAX_FILES = 200_000
_PLACE = re.compile(
    r"(?:[^/]+/)??data/([^/]+)/(function|tags/function|advancement|dialog|enchantment|loot_table|item_modifier)s?"
    r"/(.+)\.(?:json|mcfunction)"
)
_BROKEN = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class UnreadableError(GymCraftError):
    def __init__(self, why: str, problem: str = "") -> None:
        """`why` names a phrase."""
        super().__init__(why, problem)
        self.why, self.problem = why, problem


class Resource(NamedTuple):
    kind: str  # its folder's name in the singular
    id: str


def named(kind: str, name: str) -> Resource:
    if kind == "function" and name.startswith("#"):
        kind, name = "tags/function", name[1:]
    namespace, _, path = name.lower().rpartition(":")
    return Resource(kind, f"{namespace or 'minecraft'}:{path}")


def resource_at(path: str) -> Resource | None:
    found = _PLACE.fullmatch(path.lower())
    if not found or (found[2] == "function") != path.lower().endswith(".mcfunction"):
        return None
    return Resource(found[2], f"{found[1]}:{found[3]}")


class PackFiles(ExitStack):
    """Nothing is read before it is needed. Leaving it closes the zips."""

    def __init__(self, folder: Folder | None) -> None:
        super().__init__()
        self._folder = folder
        self.drafts: dict[Resource, str] = {}  # what is about to be written

    def all(self, *kinds: str) -> list[Resource]:
        return [each for each in self._index if each.kind in kinds]

    def texts(self, resource: Resource) -> list[str]:
        if resource in self.drafts:
            return [self.drafts[resource]]
        return [_read(each) for each in self._index.get(resource, [])]

    def may_be_a_mods(self, resource: Resource) -> bool:
        return resource.id.partition(":")[0] in self._mods_namespaces.get(resource.kind, ())

    @functools.cached_property
    def _index(self) -> dict[Resource, list[Path | zipfile.Path]]:
        if not self._folder:
            raise UnreadableError("without_folder")
        index = defaultdict(list)
        try:
            for count, (name, file) in enumerate(self._files(self._folder.world / "datapacks")):
                if count > _MAX_FILES:
                    raise UnreadableError("many_files")
                if resource := resource_at(name):
                    index[resource].append(file)
        except (*_BROKEN, GymCraftError) as error:
            raise UnreadableError("broken_folder", str(error)) from None
        return dict(index)

    def _files(self, shelf: Path) -> Iterator[tuple[str, Path | zipfile.Path]]:
        for pack in sorted(shelf.iterdir()) if shelf.is_dir() else []:
            if pack.is_dir():
                for folder, _, names in os.walk(pack, followlinks=True):
                    yield "", pack  # so that a loop of links meets the limit
                    files = (Path(folder, name) for name in names)
                    yield from ((file.relative_to(pack).as_posix(), file) for file in files)
            elif pack.suffix.lower() == ".zip" and zipfile.is_zipfile(pack):
                archive = self.enter_context(zipfile.ZipFile(pack))
                root = zipfile.Path(archive)
                yield from ((name, root / name) for name in archive.namelist())

    @functools.cached_property
    def _mods_namespaces(self) -> dict[str, set[str]]:
        namespaces = defaultdict(set)
        for jar in self._folder.root.glob("mods/*.jar") if self._folder else []:
            try:
                with zipfile.ZipFile(jar) as archive:
                    for resource in filter(None, map(resource_at, archive.namelist())):
                        namespaces[resource.kind].add(resource.id.partition(":")[0])
            except _BROKEN:  # nor could the game load it
                continue
        return {
            kind: names - {"minecraft"} if kind != "function" else names for kind, names in namespaces.items()
        }


def _read(file: Path | zipfile.Path) -> str:
    try:
        if not file.is_file():
            raise UnreadableError("no_file")
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except _BROKEN:
        raise UnreadableError("broken_pack") from None
    if len(data) > MAX_BYTES:
        raise UnreadableError("large_file")
    if b"\0" not in data:  # a command in UTF-16 has zeros
        return data.decode(errors="replace")  # as the game does: a guess at GBK could swallow a quote
    with suppress(BadInputError):
        if (saved := decode_text(data)).mark:
            return saved.text
    raise UnreadableError("broken_pack")  # the game would read it as UTF-8, and the sandbox perhaps as UTF-16
