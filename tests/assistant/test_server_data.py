"""A server's history follows its folder, and not its copies."""

import hashlib
import os
import shutil
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest
from support.users import acting_as, is_root, open_folder

from gymcraft.assistant.server_data import data_folder
from gymcraft.util.errors import BadInputError

SAMPLE = Path(__file__).parents[1] / "samples" / "server-data-v1"


def new_server(root):
    root.mkdir(parents=True)
    (root / "server.properties").write_text("level-name=world\n", "utf-8")
    return root


@pytest.fixture
def server(tmp_path):
    return new_server(tmp_path.resolve() / "我的 server")


def folder_of(root):
    return data_folder(root, "")


def move_to_another_file_system(root, target):
    """Such a move is a copy and a deletion."""
    shutil.copytree(root, target)
    shutil.rmtree(root)
    return target


def old_folder(home, label, name):
    """As 2.0.0 made it."""
    folder = home / "servers" / f"{label}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    folder.mkdir(parents=True)
    return folder


def test_each_server_has_a_private_folder_of_its_own(server, tmp_path):
    folders = [folder_of(server), folder_of(new_server(tmp_path / "b")), data_folder(None, "a.invalid:1")]
    assert len(set(folders)) == 3 and folder_of(server) == folders[0] == data_folder(server, "a.invalid:1")
    assert os.name == "nt" or [folder.stat().st_mode & 0o777 for folder in folders] == [0o700] * 3


def test_the_folder_of_an_address_is_that_of_2_0_0(home):
    folder = old_folder(home, "mc-invalid-25575", "mc.invalid:25575")
    assert data_folder(None, " MC.invalid:25575 ") == folder


@pytest.mark.parametrize("move", [Path.rename, move_to_another_file_system])
def test_a_folder_of_2_0_0_is_found_and_then_follows_each_move(server, home, tmp_path, move):
    folder = old_folder(home, "我的-server", str(server))
    assert folder_of(server) == folder
    for target in (tmp_path / "renamed", tmp_path / "again", server):
        server = move(server, target)
        assert folder_of(server) == folder


def test_a_copy_starts_anew_and_keeps_its_own_folder(server, tmp_path):
    folder = folder_of(server)
    copy = shutil.copytree(server, tmp_path / "copy")
    own = folder_of(copy)
    assert own != folder == folder_of(server)
    shutil.rmtree(server)
    assert folder_of(copy.rename(tmp_path / "renamed")) == own


def test_a_copy_does_not_take_the_history_of_an_original_that_was_renamed(server, tmp_path):
    folder = folder_of(server)
    copy = shutil.copytree(server, tmp_path / "copy")
    renamed = server.rename(tmp_path / "renamed")
    assert folder_of(copy) != folder == folder_of(renamed)


def test_a_new_server_at_the_old_path_does_not_take_the_history(server, tmp_path):
    folder = folder_of(server)
    moved = server.rename(tmp_path / "moved")
    own = folder_of(new_server(server))
    assert own != folder == folder_of(moved) and folder_of(server) == own


def test_two_servers_may_swap_places(server, tmp_path):
    other = new_server(tmp_path / "other")
    folders = [folder_of(server), folder_of(other)]
    spare = server.rename(tmp_path / "spare")
    other.rename(server)
    spare.rename(other)
    assert [folder_of(other), folder_of(server)] == folders


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"\xff{")])
def test_a_lost_marker_is_written_again(server, tmp_path, spoil):
    folder = folder_of(server)
    spoil(server / ".gymcraft-id")
    assert folder_of(server) == folder == folder_of(server.rename(tmp_path / "moved"))


def test_two_users_can_both_follow_one_server(server, tmp_path, monkeypatch):
    def folders(root):
        for user in ("one", "other"):
            monkeypatch.setenv("GYMCRAFT_HOME", str(tmp_path / user))
            yield folder_of(root)

    before = list(folders(server))
    assert list(folders(server.rename(tmp_path / "moved"))) == before


@contextmanager
def read_only(root):
    root.chmod(0o555)
    try:
        yield
    finally:
        root.chmod(0o755)


@pytest.mark.skipif(os.name == "nt", reason="a folder's mode means nothing there")
def test_a_read_only_server_or_copy_is_known_by_its_path(monkeypatch):
    with open_folder() as top, acting_as(4001) if is_root else nullcontext():
        monkeypatch.setenv("GYMCRAFT_HOME", str(top / "home"))
        with read_only(server := new_server(top / "server")):
            folder = folder_of(server)
            assert folder_of(server) == folder and len(list(server.iterdir())) == 1
        assert folder_of(server) == folder
        with read_only(copy := shutil.copytree(server, top / "copy")):
            own = folder_of(copy)
            assert own != folder == folder_of(server.rename(top / "moved"))
            shutil.rmtree(top / "moved")
            assert folder_of(copy) == own


def test_the_samples_open_and_a_later_format_is_refused(server, home):
    (folder := home / "servers" / "survival-0a1b2c3d").mkdir(parents=True)
    shutil.copy(SAMPLE / "server.json", folder)
    shutil.copy(SAMPLE / ".gymcraft-id", server)
    assert folder_of(server) == folder
    (server / ".gymcraft-id").write_text('{"format": 2}', "utf-8")
    with pytest.raises(BadInputError, match="newer GymCraft"):
        folder_of(server)
