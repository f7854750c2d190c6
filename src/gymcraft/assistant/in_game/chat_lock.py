"""Lets only one assistant listen to a server's chat, whichever users run them."""

import os
import sys
from pathlib import Path

from filelock import FileLock, Timeout

LOCK_FILE = ".gymcraft-chat.lock"  # in the server folder, if the folder itself cannot be locked


class ChatLock:
    """A lock on the server folder, which all users share. The OS releases it when the process ends.

    Locking the folder itself needs no write permission. Windows and NFS can lock only files.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._descriptor: int | None = None
        self._file = FileLock(root / LOCK_FILE, timeout=0, mode=0o666, thread_local=False)

    def acquire(self) -> bool:
        """Returns whether the lock is now held. Raises `OSError` if locking is impossible."""
        if self._file.is_locked:
            return True
        if self._descriptor is not None and os.path.samestat(os.fstat(self._descriptor), self._root.stat()):
            return True
        self.release()  # the folder may have been replaced, as by a backup
        try:
            if not self._lock_folder():
                self._file.acquire()
        except (BlockingIOError, Timeout):
            return False
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
        self._file.release()

    def _lock_folder(self) -> bool:
        """False where folders cannot be locked."""
        if sys.platform == "win32":
            return False
        import fcntl

        descriptor = os.open(self._root, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(descriptor)
            if isinstance(error, BlockingIOError):
                raise
            return False
        self._descriptor = descriptor
        return True
