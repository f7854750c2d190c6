"""The files of a jar, a zip or a folder, within limits."""

import contextlib
import io
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from gymcraft._files import decode_text
from gymcraft.formats.compression import unzip

MAX_FILES, MAX_DEPTH = 200_000, 32  # of one archive or folder
MAX_FILE_BYTES, MAX_JAR_BYTES = 8 << 20, 128 << 20  # the second is of a nested jar
MAX_TOTAL_BYTES = 512 << 20  # unpacked from one source

# What a damaged archive raises, and JSON of another shape than its folder promises.
BROKEN = (
    OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, EOFError, RuntimeError,
    zipfile.BadZipFile, zlib.error, struct.error,
)  # fmt: skip

_UNWANTED = re.compile(
    r"\.|([^/]+/)?(assets$|data/[^/]+/(?!(recipes?|tags|structures?|worldgen)(/|$)))"
    r"|([^/]+/)?data/[^/]+/(tags/(?!items?(/|$))|worldgen/(?!structure(/|$)))"
)
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


class TooLargeError(ValueError):
    """Its message is the file's name."""


class Files:
    """`names` are paths from the top, with / between their parts."""

    def __init__(self, where: Path | bytes, outer: "Files | None" = None) -> None:
        self._top: Files = outer._top if outer else self
        self._left = MAX_TOTAL_BYTES
        self._inside: Path | zipfile.ZipFile
        if isinstance(where, Path) and where.is_dir():
            self._inside, self.names = where, [name for name, _ in walk(where)]
        else:
            self._inside = zipfile.ZipFile(where if isinstance(where, Path) else io.BytesIO(where))
            self._entries = {each.filename.replace("\\", "/"): each for each in self._inside.infolist()}
            self.names = list(self._entries)
        if len(self.names) > MAX_FILES:
            self.close()
            raise ValueError("too many files")

    def read(self, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if isinstance(self._inside, Path):
            size = self._spend(name, (self._inside / name).stat().st_size, limit)
            with (self._inside / name).open("rb") as file:
                return file.read(size)
        entry = self._entries[name]
        self._spend(name, entry.file_size, limit)
        return unzip(self._inside, entry)

    def close(self) -> None:
        if isinstance(self._inside, zipfile.ZipFile):
            self._inside.close()

    def _spend(self, name: str, size: int, limit: int) -> int:
        if size > min(limit, self._top._left):
            raise TooLargeError(name)
        self._top._left -= max(size, 1024)  # which also bounds the number of files
        return size


def walk(pack: Path) -> Iterator[tuple[str, os.stat_result]]:
    """The files of a folder that could matter to the index. Like the game, it follows no links."""
    folders, count = [""], 0
    while folders and count <= MAX_FILES:
        folder = folders.pop()
        with contextlib.suppress(OSError), os.scandir(pack / folder) as entries:
            for entry in sorted(entries, key=lambda each: each.name):
                name, count = folder + entry.name, count + 1
                if entry.is_file(follow_symlinks=False):
                    yield name, entry.stat()
                elif entry.is_dir(follow_symlinks=False) and not _UNWANTED.match(name):
                    folders += [name + "/"] * (name.count("/") < MAX_DEPTH)


def parse_json(data: bytes) -> Any:
    """The game's parser also takes comments, and line breaks in strings."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", decode_text(data).text)
        return orjson.loads(re.sub(r"[\x00-\x1f]", " ", text))
