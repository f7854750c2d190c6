"""A dedicated server's folder, or a client's instance folder."""

import json
from pathlib import Path
from typing import NamedTuple

import javaproperties

from gymcraft._files import read_text


class Operator(NamedTuple):
    name: str
    uuid: str
    level: int


class Folder:
    """Everything is read when it is asked for, since the server and its owner change the files."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.is_client = not (self.root / "server.properties").is_file()
        self.log = self.root / "logs" / "latest.log"

    def properties(self) -> dict[str, str]:
        return {} if self.is_client else javaproperties.loads(read_text(self.root / "server.properties").text)

    @property
    def world(self) -> Path:
        """Of a client, the save that was played last."""
        if self.is_client:
            return max(self.root.glob("saves/*/level.dat"), key=lambda path: path.stat().st_mtime).parent
        return self.root / self.properties().get("level-name", "world")

    def operators(self) -> list[Operator]:
        entries = json.loads(read_text(self.root / "ops.json").text)
        return [Operator(each["name"], each["uuid"], each["level"]) for each in entries]
