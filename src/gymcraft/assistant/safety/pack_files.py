"""Reads the files of a world's data packs for the safety checks.

Every copy of a file counts, in any pack, overlay or folder spelling, whichever the game prefers. Any pack may
override any file, so if one pack cannot be listed, all files count as unreadable.
"""

import functools
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from gymcraft.formats import packs
from gymcraft.formats.packs import READ_ERRORS, PackReader
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.text import decode_text

MAX_BYTES = 1 << 20
_RESOURCE_PATH = re.compile(
    r"(?:[^/]+/)??data/([^/]+)/(function|tags/function|advancement|dialog|enchantment|loot_table|item_modifier)s?"
    r"/(.+)\.(?:json|mcfunction)"
)
_STRUCTURE = re.compile(r"(?:[^/]+/)??data/([^/]+)/structures?/(.+)\.nbt")


class UnreadableError(GymCraftError):
    def __init__(self, why: str, problem: str = "") -> None:
        """`why` is a phrase key."""
        super().__init__(why, problem)
        self.why, self.problem = why, problem


class Resource(NamedTuple):
    kind: str  # its folder's name in the singular
    id: str

    @property
    def namespace(self) -> str:
        return self.id.partition(":")[0]


def resource_named(kind: str, name: str) -> Resource:
    if kind == "function" and name.startswith("#"):
        kind, name = "tags/function", name[1:]
    namespace, _, path = name.lower().rpartition(":")
    return Resource(kind, f"{namespace or 'minecraft'}:{path}")


def is_in_namespace(name: str, namespace: str) -> bool:
    """Whether an id is in a pack's own namespace. No pack owns `minecraft`."""
    return namespace not in ("", "minecraft") and name.startswith(f"{namespace}:")


def resource_at(path: str) -> Resource | None:
    found = _RESOURCE_PATH.fullmatch(path.lower())
    if not found or (found[2] == "function") != path.lower().endswith(".mcfunction"):
        return None
    return Resource(found[2], f"{found[1]}:{found[3]}")


class PackFiles(ExitStack):
    """Reads lazily. Exiting the context closes the zips."""

    def __init__(self, folder: GameFolder | None) -> None:
        super().__init__()
        self._folder = folder
        self.drafts: dict[Resource, str] = {}  # what is about to be written

    def all(self, *kinds: str) -> list[Resource]:
        return [each for each in self._index if each.kind in kinds]

    def texts(self, resource: Resource) -> list[str]:
        if resource in self.drafts:
            return [self.drafts[resource]]
        return self.saved_texts(resource)

    def saved_texts(self, resource: Resource) -> list[str]:
        return [_decode(_read(*each)) for each in self._index.get(resource, [])]

    def structures(self, id: str) -> list[bytes]:
        """Every pack's copy of a structure template, as stored. Raises `UnreadableError`."""
        return [_read(*each) for each in self._index.get(resource_named("structure", id), [])]

    def may_be_a_mods(self, resource: Resource) -> bool:
        return resource.namespace in self._mods_namespaces.get(resource.kind, ())

    @functools.cached_property
    def _index(self) -> dict[Resource, list[tuple[PackReader, str]]]:
        if not self._folder:
            raise UnreadableError("without_folder")
        index = defaultdict(list)
        try:
            for pack in self._open_packs(self._folder.world / "datapacks"):
                for name in pack.names:
                    if resource := resource_at(name):
                        index[resource].append((pack, name))
                    elif found := _STRUCTURE.fullmatch(name.lower()):
                        index[Resource("structure", f"{found[1]}:{found[2]}")].append((pack, name))
        except packs.LinkError as error:
            raise UnreadableError("linked_pack", error.link) from None
        except packs.TooManyFilesError:
            raise UnreadableError("many_files") from None
        except (*READ_ERRORS, GymCraftError) as error:
            raise UnreadableError("broken_folder", str(error)) from None
        return dict(index)

    def _open_packs(self, folder: Path) -> Iterator[PackReader]:
        for path in filter(packs.may_be_pack, sorted(folder.iterdir()) if folder.is_dir() else []):
            try:
                yield self.enter_context(closing(PackReader(path)))
            except zipfile.BadZipFile:
                if zipfile.is_zipfile(path):  # the game may read a damaged zip, but not a non-zip
                    raise

    @functools.cached_property
    def _mods_namespaces(self) -> dict[str, set[str]]:
        namespaces = defaultdict(set)
        for jar in self._folder.root.glob("mods/*.jar") if self._folder else []:
            try:
                with closing(PackReader(jar, may_be_link=True)) as mod:
                    for resource in filter(None, map(resource_at, mod.names)):
                        namespaces[resource.kind].add(resource.namespace)
            except READ_ERRORS:  # the game could not load it either
                continue
        for kind in namespaces.keys() - {"function"}:
            namespaces[kind].discard("minecraft")
        return dict(namespaces)


def _read(pack: PackReader, name: str) -> bytes:
    if name in pack.duplicates:  # the game may take another copy than the reader does
        raise UnreadableError("broken_pack")
    try:
        return pack.read(name, MAX_BYTES)
    except packs.FileTooLargeError:
        raise UnreadableError("large_file") from None
    except READ_ERRORS:
        raise UnreadableError("broken_pack") from None


def _decode(data: bytes) -> str:
    if b"\0" not in data:  # a command in UTF-16 has zeros
        return data.decode(errors="replace")  # as the game does: a guess at GBK could swallow a quote
    with suppress(BadInputError):
        if (saved := decode_text(data)).bom:
            return saved.text
    raise UnreadableError("broken_pack")  # the game would read it as UTF-8, and the sandbox perhaps as UTF-16
