"""Reads the files of a pack, which is a folder or a zip, within limits."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from gymcraft.formats.compression import unzip

META = "pack.mcmeta"
MAX_FILES, MAX_DEPTH = 20_000, 32
MAX_FILE_BYTES, MAX_PACK_BYTES = 8 << 20, 64 << 20

_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def read_files(pack: Path, only_meta: bool = False) -> dict[str, bytes]:
    """By their paths in the pack. Raises ValueError with the reason for a refusal."""
    try:
        if pack.resolve().parent != pack.parent.resolve():
            raise ValueError("it is a link that leaves the folder")
        return _read_folder(pack, only_meta) if pack.is_dir() else _read_zip(pack, only_meta)
    except OSError as error:
        raise ValueError(error.strerror or "it cannot be read") from None
    except _BAD_ZIP as error:
        raise ValueError(f"it is damaged or encrypted ({error})") from None


def _read_folder(pack: Path, only_meta: bool) -> dict[str, bytes]:
    paths = [_inside(pack.resolve(), pack / META)] if only_meta else _walk(pack)
    files = {path.relative_to(pack).as_posix(): path for path in paths if path.is_file()}
    _check({name: path.stat().st_size for name, path in files.items()})
    return {name: path.read_bytes() for name, path in files.items()}


def _walk(pack: Path) -> Iterator[Path]:
    folders, count, root = [pack], 0, pack.resolve()
    while folders:
        for path in folders.pop().iterdir():
            if path.name.startswith(".") and path.parent == pack:  # such as .git
                continue
            count += 1
            _check_count(count, len(path.parts) - len(pack.parts))
            folders += [path] if _inside(root, path).is_dir() else []
            yield path


def _inside(root: Path, path: Path) -> Path:
    if not path.resolve().is_relative_to(root):
        raise ValueError(f"{path.name} is a link that leaves the folder")
    return path


def _read_zip(pack: Path, only_meta: bool) -> dict[str, bytes]:
    if pack.stat().st_size > MAX_PACK_BYTES:
        raise ValueError(f"it is larger than {MAX_PACK_BYTES >> 20} MB")
    with zipfile.ZipFile(pack) as archive:
        entries = {each.filename.replace("\\", "/"): each for each in archive.infolist() if not each.is_dir()}
        _check({name: entry.file_size for name, entry in entries.items()})
        return {
            name: unzip(archive, entry) for name, entry in entries.items() if name == META or not only_meta
        }


def _check(sizes: dict[str, int]) -> None:
    _check_count(len(sizes), max((name.count("/") + 1 for name in sizes), default=0))
    if large := next((name for name, size in sizes.items() if size > MAX_FILE_BYTES), None):
        raise ValueError(f"{large} is larger than {MAX_FILE_BYTES >> 20} MB")
    if sum(sizes.values()) > MAX_PACK_BYTES:
        raise ValueError(f"its files are larger than {MAX_PACK_BYTES >> 20} MB in all")


def _check_count(count: int, depth: int) -> None:
    if count > MAX_FILES:
        raise ValueError(f"it has more than {MAX_FILES} files")
    if depth > MAX_DEPTH:
        raise ValueError(f"its folders are nested more than {MAX_DEPTH} deep")
