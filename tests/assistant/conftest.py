import pytest
from support.desk import Desk

from gymcraft.minecraft.folder import Folder
from gymcraft.minecraft.server import Server
from gymcraft.sandbox import Sandbox


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GYMCRAFT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return tmp_path / "home"


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path / "server", port=0, seed=1, size=64, realtime=False) as box:
        yield box


@pytest.fixture
def desk(box, tmp_path):
    """On the sandbox itself."""
    server = Server(Folder(box.folder))
    yield Desk(server, tmp_path / "desk", box)
    server.close()


@pytest.fixture
def any_desk(desk):
    """On the sandbox, and on each stand-in for a real server."""
    return desk


@pytest.fixture
def rented_desk(box, tmp_path):
    """With RCON alone."""
    server = Server(None, box.address, box.password)
    yield Desk(server, tmp_path / "desk", box)
    server.close()
