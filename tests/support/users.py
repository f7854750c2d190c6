"""Lets a test that runs as root act as other users, on files of its own."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

is_root = hasattr(os, "geteuid") and os.geteuid() == 0
needs_root = pytest.mark.skipif(not is_root, reason="only root can make other users' files")


@contextmanager
def open_folder():
    """A temporary folder that every user can write to. pytest's own are private."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name).resolve()


@contextmanager
def acting_as(user, *groups):
    before, group = os.getgroups(), os.getegid()
    os.setgroups(groups)
    os.setegid(user)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
        os.setgroups(before)
