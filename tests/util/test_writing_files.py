import os
import struct
from contextlib import nullcontext
from pathlib import Path

import pytest
from support.users import acting_as, needs_root, open_folder

from gymcraft.util.files import make_folders, write_atomically

SERVER, ADMIN, GAME_GROUP = 4001, 4002, 4100


@pytest.mark.parametrize(("refusals", "content"), [(2, b"new"), (99, b"old")])
def test_a_file_that_windows_holds_is_waited_for_but_not_for_ever(tmp_path, monkeypatch, refusals, content):
    (path := tmp_path / "file").write_bytes(b"old")
    in_use, replace, pauses = PermissionError(), Path.replace, []
    in_use.winerror = 32

    def replace_once_free(draft, target):
        if len(pauses) < refusals:
            raise in_use
        replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_once_free)
    monkeypatch.setattr("time.sleep", pauses.append)
    with pytest.raises(PermissionError) if content == b"old" else nullcontext():
        write_atomically(path, b"new")
    assert path.read_bytes() == content and list(tmp_path.iterdir()) == [path]


@pytest.fixture
def folder():
    with open_folder() as folder:
        yield folder


def config_in(folder, user, group, mode):
    (path := folder / "config.toml").write_bytes(b"the old content")
    os.chown(path, user, group)
    path.chmod(mode)
    return path


def access_of(path):
    facts = path.stat()
    return facts.st_uid, facts.st_gid, facts.st_mode & 0o777


@needs_root
@pytest.mark.parametrize(
    ("writer", "access"),
    [
        ((0,), (SERVER, GAME_GROUP, 0o640)),
        ((SERVER, GAME_GROUP), (SERVER, GAME_GROUP, 0o640)),
        ((ADMIN, GAME_GROUP), (SERVER, GAME_GROUP, 0o660)),
        ((ADMIN,), (ADMIN, GAME_GROUP, 0o660)),
    ],
    ids=["root", "its owner", "a member of its group", "an owner outside its group"],
)
def test_a_rewritten_file_keeps_its_owner_group_and_mode(folder, writer, access):
    path = config_in(folder, *access)
    with acting_as(*writer):
        write_atomically(path, [b"n", b"ew"])
    assert (path.read_bytes(), access_of(path), list(folder.iterdir())) == (b"new", access, [path])


@needs_root
def test_a_file_is_not_taken_from_its_owner(folder):
    path = config_in(folder, SERVER, GAME_GROUP, 0o640)
    with acting_as(ADMIN, GAME_GROUP), pytest.raises(PermissionError, match="run this as its owner"):
        write_atomically(path, b"new")
    assert (path.read_bytes(), list(folder.iterdir())) == (b"the old content", [path])


@needs_root
def test_a_file_that_root_left_behind_can_be_replaced(folder):
    path = config_in(folder, 0, 0, 0o644)
    with acting_as(SERVER):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


@needs_root
def test_a_failed_write_in_place_puts_the_old_content_back(folder, monkeypatch):
    path, fsync = config_in(folder, SERVER, GAME_GROUP, 0o660), os.fsync

    def fail_for_the_new_content(descriptor):
        if path.read_bytes() == b"new":
            raise OSError(28, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", fail_for_the_new_content)
    with acting_as(ADMIN, GAME_GROUP), pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"the old content"


@needs_root
def test_a_user_who_may_read_by_an_acl_still_may(folder):
    path, nobody = config_in(folder, ADMIN, ADMIN, 0o640), 0xFFFFFFFF
    # Tag, rights and id: the owner, SERVER, the group, the mask and others.
    entries = [(1, 6, nobody), (2, 4, SERVER), (4, 0, nobody), (16, 4, nobody), (32, 0, nobody)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(path, "system.posix_acl_access", acl)
    except (OSError, AttributeError):
        pytest.skip("this file system has no POSIX ACLs")
    write_atomically(path, b"new")
    with acting_as(SERVER):
        assert path.read_bytes() == b"new"


@needs_root
@pytest.mark.parametrize(("mode", "owner"), [(0o755, (SERVER, GAME_GROUP)), (0o1777, (0, 0))])
def test_what_root_makes_in_a_users_folder_is_that_users_unless_it_is_shared(folder, mode, owner):
    os.chown(folder, SERVER, GAME_GROUP)
    folder.chmod(mode)
    make_folders(folder / "a" / "b", 0o700)
    write_atomically(folder / "a" / "b" / "file", b"", private=True)
    write_atomically(folder / "file", b"")
    assert [access_of(path)[:2] for path in folder.rglob("*")] == [owner] * 4
    assert access_of(folder / "a" / "b")[2] == 0o700 and access_of(folder / "a" / "b" / "file")[2] == 0o600


def test_making_folders_accepts_a_folder_and_refuses_a_file(tmp_path):
    make_folders(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(FileExistsError):
        make_folders(tmp_path / "file")
