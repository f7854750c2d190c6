import os
import shutil

import pytest
from support.desk import Desk
from support.lan_world import LanWorld, write_operators
from support.stand_ins import RCON_SERVERS, stand_in

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.sandbox import Sandbox


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """These tests save thousands of files, and only a power cut would show the difference."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture(scope="session")
def _new_world(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("new"), port=0, seed=1, size=64, realtime=False) as box:
        return shutil.copytree(box.folder / "world", box.folder / "template")


@pytest.fixture
def box(_new_world, tmp_path, request):
    """On its own copy of a world that is generated once."""
    shutil.copytree(_new_world, tmp_path / "server" / "world")
    parameters = request.node.callspec.params if hasattr(request.node, "callspec") else {}
    java_port = 0 if parameters.get("any_desk") == "java" else None
    if java_port is not None:
        write_operators(tmp_path / "server", "Steve", "GymCraft")
    with Sandbox(tmp_path / "server", port=0, seed=1, size=64, realtime=False, java_port=java_port) as box:
        yield box


@pytest.fixture
def desk(box, tmp_path):
    """On the sandbox itself."""
    server = connect(GameFolder(box.folder))
    yield Desk(server, tmp_path / "desk", box)
    server.close()


@pytest.fixture(params=[*RCON_SERVERS, "lan-1.20.1", "lan-26.1", "java"])
def any_desk(request, box, tmp_path):
    """On the sandbox, and on each stand-in for a real server, which fails the test for an invalid command.

    `any_desk.expect_invalid(pattern)` declares a deliberate one. `any_desk.stand_in` is None on the sandbox,
    which "sandbox" reaches by RCON and "java" as a player.
    """
    if request.param.startswith("lan-"):
        front = LanWorld(box, request.param.removeprefix("lan-"))
        server = connect(GameFolder(box.folder), lan=front.address)
    elif request.param == "java":
        front, server = None, connect(GameFolder(box.folder), lan=box.java_address)
    else:
        front = None if request.param == "sandbox" else stand_in(request.param, box)
        server = connect(GameFolder(box.folder))
    desk = Desk(server, tmp_path / "desk", box)
    desk.stand_in, desk.expect_invalid = front, front.expect_invalid if front else lambda pattern: None
    yield desk
    server.close()
    if front:
        front.close()
        assert not front.faults()


@pytest.fixture
def rented_desk(box, tmp_path):
    """With RCON alone."""
    server = connect(None, box.address, box.password)
    yield Desk(server, tmp_path / "desk", box)
    server.close()
