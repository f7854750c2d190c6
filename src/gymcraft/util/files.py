"""Reads text however it was saved, and writes so that a crash leaves the old content or the new."""

import codecs
import errno
import io
import os
import re
import stat
import sys
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from gymcraft.util.errors import BadInputError

ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "gb18030", "cp1252", "latin-1")

_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose BOM is a prefix of this one
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SAMPLE_BYTES = 1 << 20  # how much of a streamed file is used to detect its encoding
# The middle of a run of ASCII, in pairs of bytes so that UTF-16 stays aligned without it.
_ASCII_RUN = re.compile(rb"(?<=[\x01-\x7f]{4})(?:[\x01-\x7f]{2})+(?=[\x01-\x7f]{4})")
_UNDECODED = re.compile("[\udc80-\udcff]")  # what surrogateescape makes of an invalid byte
_ACL = "system.posix_acl_access"  # the extended attribute that setfacl writes


class DecodedText(NamedTuple):
    """A file's text with "\\n" line ends, and the encoding, BOM and line end that the file has."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""  # the byte order mark
    line_end: str = "\n"

    def spell(self, text: str) -> bytes:
        """Encodes another text as this one was. Raises UnicodeEncodeError if the encoding cannot hold it."""
        return self.mark + text.replace("\r\n", "\n").replace("\n", self.line_end).encode(self.encoding)


def detect_encoding(data: bytes, candidates: Sequence[str] = ENCODINGS) -> str:
    """The encoding that the BOM names, or else chardet's choice of the candidates. Decoding keeps the BOM."""
    if bom := byte_order_mark(data):
        return _BOMS[bom]
    if data.isascii() and b"\0" not in data:  # saves loading chardet, which takes 0.1 s
        return "utf-8"
    import chardet

    # chardet rules out GBK where nearly all is ASCII, as in a config with one Chinese word. It also allows
    # for a last character that is cut off, so without the line ends a final "é" would pass for UTF-8.
    sample = _ASCII_RUN.sub(b"", data + b"\n\n")
    result = chardet.detect(
        sample,
        max_bytes=len(sample),
        include_encodings=candidates,
        no_match_encoding=candidates[-1],
        prefer_superset=True,
        compat_names=False,
    )
    return result["encoding"] or "utf-8"


def decode_text(data: bytes, name: object = "it") -> DecodedText:
    """Raises BadInputError, with `name` in its message, if the data is not valid text."""
    bom, encoding = byte_order_mark(data), detect_encoding(data)
    body = data[len(bom) :]
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        raise _not_text(name, body[: error.start].decode(encoding).count("\n") + 1) from None
    if "\0" in text:
        raise _not_text(name, text.count("\n", 0, text.index("\0")) + 1)
    return DecodedText(text.replace("\r\n", "\n"), encoding, bom, "\r\n" if "\r\n" in text else "\n")


def read_text(path: Path, max_bytes: int = 1 << 20) -> DecodedText:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror or error}") from None
    if len(data) > max_bytes:
        raise BadInputError(f"{path} is over the limit of {max_bytes / (1 << 20):g} MiB")
    return decode_text(data, path)


def stream_text(path: Path, max_line: int) -> Iterator[str]:
    """The lines of a file of any length. The last one may be cut off in mid-character."""
    with path.open("rb") as raw:
        head = raw.read(_SAMPLE_BYTES)
        # Up to the last whole line, in an even number of bytes for the sake of UTF-16.
        encoding = detect_encoding(head[: (head.rfind(b"\n") + 1) // 2 * 2] or head)
        raw.seek(len(byte_order_mark(head)))
        errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        file = io.TextIOWrapper(raw, encoding, errors)
        for number, line in enumerate(iter(lambda: file.readline(max_line), ""), 1):
            if len(line) == max_line:
                raise BadInputError(f"line {number} of {path} is longer than {max_line} characters")
            if line.endswith("\n") and _UNDECODED.search(line):
                raise _not_text(path, number)
            yield line


def byte_order_mark(data: bytes) -> bytes:
    return next((bom for bom in _BOMS if data.startswith(bom)), b"")


def _not_text(name: object, line: int) -> BadInputError:
    return BadInputError(f"{name} is not text, or changes its encoding in line {line}; save it all as UTF-8")


def write_atomically(path: Path, data: bytes | Iterable[bytes], *, private: bool = False) -> None:
    """A file that is replaced keeps its owner, group and permissions. A `private` one is for its owner alone.

    A new file that root makes gets its folder's owner. Only root may give a file away, so for other users a
    replacement could lock the old owner or group out. Such a file is overwritten in place, which is not
    atomic, and PermissionError is raised if that is not allowed.
    """
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            keeps_access = _copy_access(path, file.fileno(), private)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        if keeps_access:
            _replace(temporary, path)
        else:
            _overwrite(path, temporary.read_bytes())
    finally:
        temporary.unlink(missing_ok=True)


def make_folders(path: Path, mode: int = 0o777) -> None:
    """Makes a folder and its missing parents. Those that root makes get the owner of the folder above.

    As with `Path.mkdir`, `mode` is for the last folder only.
    """
    if path.is_dir():
        return
    if path.parent != path and not path.parent.exists():
        make_folders(path.parent)
    try:
        path.mkdir(mode)
    except FileExistsError:
        if not path.is_dir():
            raise
    else:
        _inherit_owner(path, path.parent)


def missing_folders(path: Path) -> int:
    """How many of a file's parents do not exist."""
    return len(list(takewhile(lambda folder: not folder.exists(), path.parents)))


def remove_folders(path: Path, count: int) -> None:
    """Removes the nearest `count` parents of a file, if they are empty."""
    for folder in path.parents[:count]:
        with suppress(OSError):
            folder.rmdir()


def _inherit_owner(new: Path | int, folder: Path) -> None:
    """`new` is a path or a file descriptor."""
    if sys.platform == "win32" or os.geteuid() != 0:
        return
    with suppress(OSError):  # the file system has no owners
        above = folder.stat()
        if not above.st_mode & stat.S_ISVTX:  # a sticky folder, such as /tmp, is shared by all users
            os.chown(new, above.st_uid, above.st_gid, follow_symlinks=isinstance(new, int))


def _copy_access(path: Path, temporary: int, private: bool) -> bool:
    """Copies the owner and permissions of `path` to an open file. False if somebody would lose access."""
    if sys.platform == "win32":  # a file there inherits its permissions from its folder
        return True
    try:
        old = path.stat()
    except OSError:
        _inherit_owner(temporary, path.parent)
        if private:
            with suppress(OSError):
                os.fchmod(temporary, 0o600)
        return True
    # One by one, since a user who may not change the owner may still change the group.
    with suppress(OSError):
        os.fchown(temporary, -1, old.st_gid)
    with suppress(OSError):
        os.fchown(temporary, old.st_uid, -1)
    with suppress(OSError):  # the file system has no permissions
        os.fchmod(temporary, 0o600 if private else old.st_mode & 0o777)
    if private:
        return True
    if sys.platform == "linux":
        with suppress(OSError):  # most files have no ACL
            os.setxattr(temporary, _ACL, os.getxattr(path, _ACL))
    new = os.fstat(temporary)
    owner_loses_access = old.st_uid not in (0, new.st_uid)  # root needs no permissions
    group_rights, others_rights = (old.st_mode >> 3) & 0o7, old.st_mode & 0o7
    group_loses_access = old.st_gid not in (0, new.st_gid) and group_rights & ~others_rights
    return not (owner_loses_access or group_loses_access)


def _overwrite(path: Path, data: bytes) -> None:
    """Writes into the file itself. If that fails halfway, the old content is put back."""
    if path.is_symlink() or not os.access(path, os.R_OK | os.W_OK, effective_ids=True):
        cause = "Permission denied, and replacing the file would change its owner; run this as its owner"
        raise PermissionError(errno.EACCES, cause, str(path))

    def write(content: bytes) -> None:
        with path.open("r+b") as file:
            file.write(content)
            file.truncate()
            os.fsync(file.fileno())

    old = path.read_bytes()
    try:
        write(data)
    except BaseException:
        write(old)
        raise


def _replace(temporary: Path, path: Path) -> None:
    """Retries, because Windows refuses while another program, such as a virus scanner, has a file open."""
    for pause in (0.01, 0.03, 0.1, 0.3, 0.6, None):
        try:
            temporary.replace(path)
            return
        except PermissionError as error:
            if pause is None or not getattr(error, "winerror", None):
                raise
            time.sleep(pause)
