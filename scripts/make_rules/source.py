"""Reads what we take from minecraft-data (PrismarineJS, MIT licence)."""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

VERSION = "3.119.0"
PACKAGE = f"minecraft-data@{VERSION}"
GAME = "1.21.1"
_DATA = "minecraft-data/data"
_PROTOCOL_GAMES = (
    "1.20.1", "1.20.2", "1.20.4", "1.20.6", "1.21.1", "1.21.3", "1.21.4", "1.21.5", "1.21.6", "1.21.8",
    "1.21.9", "1.21.11", "26.1",
)  # fmt: skip

Row = dict[str, Any]


class Source(NamedTuple):
    blocks: list[Row]
    items: list[Row]
    entities: list[Row]
    login_packet: Row
    foods: list[Row]
    recipes: dict[str, list[Row]]
    collision_shapes: Row
    language: dict[str, str]
    effects: list[Row]
    biomes: list[Row]
    particles: list[Row]
    enchantments: list[Row]
    newest_language: dict[str, str]
    protocols: dict[int, Row]  # the packets' layouts, by protocol number


def from_folder(folder: Path) -> Source:
    if not (folder / _DATA).is_dir():
        sys.exit(f"{folder} has no {_DATA}; give the folder `package` of {PACKAGE}")
    if (version := _read(folder / "package.json")["version"]) != VERSION:
        sys.exit(f"{folder} holds minecraft-data {version}, not {VERSION}")
    places = _read(folder / _DATA / "dataPaths.json")["pc"]

    def read(game: str, topic: str) -> Any:
        return _read(folder / _DATA / places[game][topic] / f"{topic}.json")

    topics = ("blocks", "items", "entities", "loginPacket", "foods", "recipes", "blockCollisionShapes")
    topics += ("language", "effects", "biomes", "particles", "enchantments")
    protocols = {read(game, "version")["version"]: read(game, "protocol") for game in _PROTOCOL_GAMES}
    return Source._make(
        [*(read(GAME, topic) for topic in topics), read(_PROTOCOL_GAMES[-1], "language"), protocols]
    )


def from_npm() -> Source:
    if not (npm := shutil.which("npm")):
        sys.exit(f"npm is not installed; install it, or unpack {PACKAGE} and give --source")
    with tempfile.TemporaryDirectory() as folder:
        packed = subprocess.run(
            [npm, "pack", "--loglevel=error", PACKAGE], cwd=folder, stdout=subprocess.DEVNULL
        )
        if packed.returncode:
            sys.exit(f"npm could not fetch {PACKAGE}")
        with tarfile.open(Path(folder, f"minecraft-data-{VERSION}.tgz")) as archive:
            archive.extractall(folder, (entry for entry in archive if _is_needed(entry.name)), filter="data")
        return from_folder(Path(folder, "package"))


def _is_needed(path: str) -> bool:
    """The whole package unpacks to hundreds of megabytes."""
    names = ("/package.json", "/dataPaths.json", "/protocol.json", "/version.json", "/pc/26.1/language.json")
    return path.endswith(names) or "/pc/1.20.5/" in path or f"/pc/{GAME}/" in path


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
