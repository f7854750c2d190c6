import pytest
from support.stand_ins import stand_in

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.sandbox import Sandbox


@pytest.fixture
def serve(tmp_path):
    """Gives a stand-in by its name, and our `Server` for it: by the folder, or with `alone` by RCON."""
    made = []
    with Sandbox(tmp_path / "server", port=0, seed=1, size=64, realtime=False) as box:

        def serve(name, alone=False):
            front = stand_in(name, box)
            server = (
                connect(None, front.address, front.password) if alone else connect(GameFolder(box.folder))
            )
            made.append((front, server))
            return front, server

        yield serve
        for front, server in made:
            server.close()
            front.close()
            assert not front.faults()
