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
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from gymcraft.util.errors import BadInputError

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it begins with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_HEAD_BYTES = 1 << 20  # from which the encoding of a long file is told
# Most Western text would pass for GBK too, but its accents stand alone or inside a word.
_GBK = re.compile(rb"(?<![A-Za-z])[\x80-\xff]{2}|[\x80-\xff]{2}(?![A-Za-z])")
_CHINESE_UTF_8 = re.compile(rb"(?<![\x80-\xff])(?:[\xe3-\xe9][\x80-\xbf]{2}){2}")
_PLAIN_LINE = re.compile(rb"[\t\n\r -~]{16}|\r\n|[ -~]{3}\n.")
_WIDE = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# How UTF-16 reads a CR LF that cmd.exe's >> has appended, at an even place and at an odd one.
_WIDE_SEAM = re.compile("\u0a0d|[\u0d20-\u0d7e]\ufffd")
_SEAM = re.compile(r"\A[^\udc80-\udcff]*+.+\n")  # a byte that did not decode, in a line that is whole
_ACL = "system.posix_acl_access"  # the extended attribute that setfacl writes


class DecodedText(NamedTuple):
    """A file's text with "\\n" between its lines, and how the file spells that."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""
    line_end: str = "\n"

    def spell(self, text: str) -> bytes:
        """Another text, saved in the same way. Raises UnicodeEncodeError for a character that is lacking."""
        return self.mark + text.replace("\r\n", "\n").replace("\n", self.line_end).encode(self.encoding)


def decode_text(data: bytes, name: object = "it") -> DecodedText:
    """Refuses what is no text, or has two encodings. `name` is for the message."""
    mark, encoding = _find_encoding(data)
    body = data[len(mark) :]
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        raise _mixed(name, body[: error.start].decode(encoding).count("\n") + 1) from None
    # PowerShell's >> appends UTF-16, with its zeros, to any file.
    if seam := re.search("\0", text) or (encoding in _WIDE and _WIDE_SEAM.search(text)):
        raise _mixed(name, text.count("\n", 0, seam.start()) + 1)
    return DecodedText(text.replace("\r\n", "\n"), encoding, mark, "\r\n" if "\r\n" in text else "\n")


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
        mark, encoding = _find_encoding(raw.read(_HEAD_BYTES), is_whole=False)
        raw.seek(len(mark))
        errors, seam = ("replace", _WIDE_SEAM) if encoding in _WIDE else ("surrogateescape", _SEAM)
        file = io.TextIOWrapper(raw, encoding, errors)
        for number, line in enumerate(iter(lambda: file.readline(max_line), ""), 1):
            if len(line) == max_line:
                raise BadInputError(f"line {number} of {path} is longer than {max_line} characters")
            if seam.search(line):
                raise _mixed(path, number)
            yield line


def _mixed(name: object, line: int) -> BadInputError:
    return BadInputError(f"{name} is not text, or changes its encoding in line {line}; save it all as UTF-8")


def _find_encoding(data: bytes, is_whole: bool = True) -> tuple[bytes, str]:
    """With its byte order mark. Data that is not whole may end in mid-character."""
    if mark := next((mark for mark in _MARKS if data.startswith(mark)), b""):
        return mark, _MARKS[mark]
    if wide := _unmarked_utf_16(data[:4096]):
        return b"", wide
    if _fits(data, "utf-8", is_whole) or _CHINESE_UTF_8.search(data):
        return b"", "utf-8"
    if _GBK.search(data) and _fits(data, "gb18030", is_whole):
        return b"", "gb18030"
    return b"", "cp1252" if _fits(data, "cp1252", is_whole) else "latin-1"


def _unmarked_utf_16(head: bytes) -> str:
    """Each ASCII character has a zero on one side. A plain line before the first zero rules it out."""
    lead = head[1::2].count(0) - head[::2].count(0)
    if abs(lead) < 2 or _PLAIN_LINE.search(head.partition(b"\0")[0]):
        return ""
    return "utf-16-le" if lead > 0 else "utf-16-be"


def _fits(data: bytes, encoding: str, is_whole: bool) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(data, is_whole)
    except UnicodeDecodeError:
        return False
    return True


def write_atomically(path: Path, data: bytes | Iterable[bytes], *, private: bool = False) -> None:
    """A file that is replaced keeps its owner, group and permissions. A `private` one is for its owner alone.

    A new file that root makes gets its folder's owner. Only root may give a file away, so for other users a
    replacement could lock the old owner or group out. Such a file is overwritten in place, which is not
    atomic, and PermissionError is raised if that is not allowed.
    """
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            keeps_access = _copy_access(path, file.fileno(), private)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        if keeps_access:
            _replace(draft, path)
        else:
            _overwrite(path, draft.read_bytes())
    finally:
        draft.unlink(missing_ok=True)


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
    """The nearest parents of a file, as far as they are empty."""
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


def _copy_access(path: Path, draft: int, private: bool) -> bool:
    """Gives the open draft the owner and permissions of `path`. False if somebody would lose access."""
    if sys.platform == "win32":  # a file there inherits its permissions from its folder
        return True
    try:
        old = path.stat()
    except OSError:
        _inherit_owner(draft, path.parent)
        if private:
            with suppress(OSError):
                os.fchmod(draft, 0o600)
        return True
    # One by one, since a user who may not change the owner may still change the group.
    with suppress(OSError):
        os.fchown(draft, -1, old.st_gid)
    with suppress(OSError):
        os.fchown(draft, old.st_uid, -1)
    with suppress(OSError):  # the file system has no permissions
        os.fchmod(draft, 0o600 if private else old.st_mode & 0o777)
    if private:
        return True
    if sys.platform == "linux":
        with suppress(OSError):  # most files have no ACL
            os.setxattr(draft, _ACL, os.getxattr(path, _ACL))
    new = os.fstat(draft)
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


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while anybody has either file open, as a reader or a virus scanner has for a moment."""
    for pause in (0.01, 0.03, 0.1, 0.3, 0.6, None):
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if pause is None or not getattr(error, "winerror", None):
                raise
            time.sleep(pause)
