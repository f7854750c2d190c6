"""Atomic writes and new folders, which keep the owner and permissions of what is already there."""

import errno
import os
import stat
import sys
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

_ACL = "system.posix_acl_access"  # the extended attribute that setfacl writes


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
