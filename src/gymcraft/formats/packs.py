"""Lists and reads the files of a data pack or a jar, which is a folder or a zip.

A pack that is a link, or has one anywhere in it, is refused whole, as the game does by default. The game
follows the links that `allowed_symlinks.txt` lists. This reader follows none, so a refused pack may still be
running on a real server.
"""

import io
import os
import stat
import struct
import sys
import zipfile
import zlib
from collections import Counter
from pathlib import Path

from gymcraft.formats.compression import unzip
from gymcraft.util.errors import BadInputError

MAX_ENTRIES = 200_000

# All that opening or reading a pack may raise. The errors below are among them.
READ_ERRORS = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, struct.error)


class LinkError(BadInputError):
    def __init__(self, link: str) -> None:
        super().__init__(f"{link} is a link, and a pack with links is not read; replace it with a copy")
        self.link = link  # its path, beginning with the pack's name


class FileTooLargeError(BadInputError):
    """Its message is the file's name."""


class TooManyFilesError(BadInputError):
    def __init__(self) -> None:
        super().__init__(f"the pack has more than {MAX_ENTRIES} files")


class PackReader:
    """`names` are the paths of the files, with / between their parts. Close it after use."""

    def __init__(self, source: Path | bytes, *, may_be_link: bool = False) -> None:
        """`may_be_link` is for what lies outside `datapacks`: launchers link to their shared jars."""
        if isinstance(source, Path) and not may_be_link and is_link(source):
            raise LinkError(source.name)
        self._source: Path | zipfile.ZipFile
        self.duplicates: set[str] = set()  # a zip may have several files of one name
        if isinstance(source, Path) and source.is_dir():
            self._source, self.names = source, _list_folder(source)
            return
        self._source = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
        entries = self._source.infolist()
        if len(entries) > MAX_ENTRIES:
            self.close()
            raise TooManyFilesError
        names = [entry.filename.replace("\\", "/") for entry in entries]
        self._entries = dict(zip(names, entries, strict=True))
        self.names = [name for name in self._entries if name[-1:] != "/"]
        if len(self._entries) < len(names):
            self.duplicates = {name for name, count in Counter(names).items() if count > 1}

    def size(self, name: str) -> int:
        if isinstance(self._source, Path):
            return (self._source / name).stat().st_size
        return self._entries[name].file_size

    def read(self, name: str, max_bytes: int) -> bytes:
        """Reads one of `names`. Of several copies, it is the last."""
        if (size := self.size(name)) > max_bytes:
            raise FileTooLargeError(name)
        if isinstance(self._source, Path):
            with (self._source / name).open("rb") as file:
                return file.read(size)
        return unzip(self._source, self._entries[name])

    def close(self) -> None:
        if isinstance(self._source, zipfile.ZipFile):
            self._source.close()


def may_be_pack(path: Path) -> bool:
    """For an entry of `datapacks`. Any link counts, since a server may see a target that we cannot."""
    return is_link(path) or path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())


def is_link(path: Path | os.DirEntry[str]) -> bool:
    """A symbolic link, or a junction on Windows."""
    if sys.platform == "win32" and path.is_dir():
        return path.is_symlink() or os.lstat(path).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return path.is_symlink()


def _list_folder(pack: Path) -> list[str]:
    names, folders, count = [], [""], 0
    while folders:
        folder = folders.pop()
        with os.scandir(pack / folder) as entries:
            for entry in entries:
                count += 1
                if count > MAX_ENTRIES:
                    raise TooManyFilesError
                if is_link(entry):
                    raise LinkError(f"{pack.name}/{folder}{entry.name}")
                if entry.is_dir():
                    folders.append(f"{folder}{entry.name}/")
                elif entry.is_file():
                    names.append(folder + entry.name)
    return sorted(names)
