"""The catalog's disk cache: one file per jar or pack, so that only changed sources are read again.

Files are replaced atomically and have a checksum, so processes need no lock and a damaged file is rebuilt.
"""

import contextlib
import gc
import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson
import xxhash

from gymcraft.formats.packs import is_link
from gymcraft.rules.catalog.built_in import built_in
from gymcraft.rules.catalog.catalog import Catalog
from gymcraft.rules.catalog.files import DATA_ERRORS, JarReader
from gymcraft.rules.catalog.model import CatalogSource, RecipeFile, SourceContents, TagFile
from gymcraft.rules.catalog.reading import read_source
from gymcraft.util.files import write_atomically

FORMAT = 2  # raise it when `SourceContents` changes, or what is read into it, or a recipe's wording

_INDEXED = re.compile(
    r"pack\.mcmeta|([^/]+/)?data/[^/]+/(recipe|tags/(item|fluid|mekanism)|structure|worldgen/structure)s?/"
)


class _OpenCatalog(NamedTuple):
    folder: Path
    fingerprints: list[tuple[CatalogSource, str]]
    contents: list[SourceContents]
    catalog: Catalog


_lock = threading.Lock()
_last: _OpenCatalog | None = None


def open_catalog(sources: Sequence[CatalogSource], folder: Path) -> Catalog:
    """A later source wins over an earlier one. With no game jar among them, the built-in data comes first."""
    global _last
    with _lock:
        fingerprints = [(source, _fingerprint(source)) for source in sources]
        last = _last if _last and _last.folder == folder else None
        if last and last.fingerprints == fingerprints:
            return last.catalog
        known = dict(zip(last.fingerprints, last.contents, strict=True)) if last else {}
        with gc_disabled():
            contents = [known.get(each) or _load_or_read(*each, folder) for each in fingerprints]
            has_game = any(
                part.recipes for of, part in zip(sources, contents, strict=True) if of.kind == "game"
            )
            catalog = Catalog(contents if has_game else [built_in(), *contents], has_game)
        _last = _OpenCatalog(folder, fingerprints, contents, catalog)
        for stale in set(folder.glob("*.index")) - {_cache_file(source, folder) for source in sources}:
            with contextlib.suppress(OSError):
                stale.unlink()
        return catalog


@contextlib.contextmanager
def gc_disabled() -> Iterator[None]:
    """Garbage collection over so many new objects would take as long as creating them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _fingerprint(source: CatalogSource) -> str:
    """A hash that changes with the source's files, and with the options for reading them."""
    facts: object = None
    with contextlib.suppress(*DATA_ERRORS):
        if source.kind == "pack" and (source.path.is_dir() or is_link(source.path)):
            with contextlib.closing(JarReader(source.path)) as files:
                stats = {name: (source.path / name).stat() for name in filter(_INDEXED.match, files.names)}
            facts = [(name, each.st_size, each.st_mtime_ns, each.st_ino) for name, each in stats.items()]
        else:
            status = source.path.stat()
            facts = status.st_size, status.st_mtime_ns
    return xxhash.xxh3_64_hexdigest(ascii((source[1:], facts)).encode())


def _cache_file(source: CatalogSource, folder: Path) -> Path:
    return folder / f"{xxhash.xxh3_64_hexdigest(bytes(source.path))}.index"


def _header(fingerprint: str, body: bytes) -> bytes:
    return f"gymcraft-recipes {FORMAT} {fingerprint} {xxhash.xxh3_64_hexdigest(body)}".encode()


def _load_or_read(source: CatalogSource, fingerprint: str, folder: Path) -> SourceContents:
    file = _cache_file(source, folder)
    with contextlib.suppress(*DATA_ERRORS):
        head, _, body = file.read_bytes().partition(b"\n")
        if head.strip() == _header(fingerprint, body):
            contents = SourceContents(**orjson.loads(body))
            contents.recipes = list(map(RecipeFile._make, contents.recipes))
            contents.tags = list(map(TagFile._make, contents.tags))
            contents.substance_tags = list(map(TagFile._make, contents.substance_tags))
            return contents
    contents = read_source(source)
    if contents.skipped and contents == SourceContents(
        skipped=contents.skipped[:1], is_pack=contents.is_pack
    ):
        return contents  # it may only be locked, so the next start tries again
    body = orjson.dumps(contents, default=list)
    with contextlib.suppress(OSError):  # a full disk, or on Windows another reader: it is only a cache
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(file, [_header(fingerprint, body), b"\n", body])
    return contents
