"""A desk on a server's folder alone, whose owner approves."""

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from support.desk import Desk

READ, WRITE = "read_mod_config", "write_mod_config"


class ConfigDesk(Desk):
    def __init__(self, folder):
        self.root = folder / "server"
        self.put("server.properties", "level-name=Earth\nrcon.password=hunter2\nmotd=Hi\n")
        super().__init__(connect(GameFolder(self.root), version="1.21.1"), folder / "desk")
        self.approves = True

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def shown(self, path, **arguments):
        """Without the heading."""
        return self.ok(READ, path=path, **arguments).partition("\n")[2]

    def value(self, path, key):
        return self.shown(path, key=key).split("\n")[-1].partition(" = ")[2]
