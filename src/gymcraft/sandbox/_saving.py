"""The world folder. The snapshot is the save; the regions and level.dat are exported for other tools.

A save is complete once the snapshot is replaced. level.dat is written after the regions and holds the hash of
the snapshot that they show, so the next start can tell whether a kill left them stale. The previous snapshot
is kept beside the new one.
"""

import gzip
import hashlib
import time
from pathlib import Path
from typing import Any

from gymcraft.commands.data.block_data import unsimulated_block_entities
from gymcraft.commands.datapacks.repository import VANILLA
from gymcraft.formats import nbt
from gymcraft.formats.block_volume import DATA_VERSION
from gymcraft.formats.snbt import Byte, Long
from gymcraft.remote.sandbox_facts import GAME_VERSION, SNAPSHOT
from gymcraft.util.errors import BadInputError, check_version
from gymcraft.util.files import make_folders, write_atomically
from gymcraft.world.state.level import Level
from gymcraft.world.storage import snapshot
from gymcraft.world.storage.region_export import ChunkCache, region_files

VERSION = 2
SPAWN = (0, 64, 0)
PREVIOUS = f"{SNAPSHOT}_old"  # named like the game's level.dat_old

_HASH_KEY = "GymCraftSave"
_ANVIL = 19133

_chunk_cache: ChunkCache = {}  # few chunks change between two saves


def save(world: Path, level: Level) -> None:
    data = snapshot.save(level, {"sandbox": VERSION}, {})
    with snapshot.reading():  # a save that would not load must not replace one that does
        snapshot.load(data)
    previous = _intact_snapshot(world)
    write_atomically(world / SNAPSHOT, data)
    if previous and previous != data:
        write_atomically(world / PREVIOUS, previous)
    _export(world, level, _digest(data))


def load(world: Path) -> Level:
    """Also finishes the export of a save that was interrupted."""
    path = world / SNAPSHOT
    data = path.read_bytes()
    try:
        level = _decode(data)
    except BadInputError as error:
        problem = f"{path}: {error}"
        if advice := recovery_advice(world):
            problem = f"{problem}; {advice}"
        raise BadInputError(problem) from None
    if exported_hash(world) != _digest(data) or not any(world.glob("region/*.mca")):
        _export(world, level, _digest(data))
    return level


def recovery_advice(world: Path) -> str:
    """How to go on from the previous save. Empty if there is none that loads."""
    path = world / PREVIOUS
    try:
        _decode(path.read_bytes())
    except (OSError, BadInputError):
        return ""
    return f"the previous save is {path}: to use it, copy it to {SNAPSHOT} in the same folder and start again"


def remove_temp_files(world: Path) -> None:
    """Removes the files that a killed save was writing."""
    for pattern in (f".{SNAPSHOT}.*.tmp", f".{PREVIOUS}.*.tmp", ".level.dat.*.tmp", "region/.r.*.tmp"):
        for path in world.glob(pattern):
            path.unlink()


def exported_hash(world: Path) -> str | None:
    """Which snapshot level.dat was made from: "" if the game wrote it, and None if none can be read."""
    try:
        return str(nbt.read(world / "level.dat")["Data"].get(_HASH_KEY, ""))
    except (OSError, ValueError, KeyError, AttributeError):
        return None


def _decode(data: bytes) -> Level:
    with snapshot.reading():
        level, notes, _ = snapshot.load(data)
        check_version("this sandbox", notes["sandbox"], VERSION)
    return level


def _intact_snapshot(world: Path) -> bytes | None:
    """The snapshot on disk, if level.dat has its hash. A damaged one must not replace the previous save."""
    try:
        data = (world / SNAPSHOT).read_bytes()
    except OSError:
        return None
    return data if exported_hash(world) == _digest(data) else None


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _export(world: Path, level: Level, digest: str) -> None:
    make_folders(world / "region")
    for name, data in region_files(level, unsimulated_block_entities(level), _chunk_cache):
        write_atomically(world / "region" / name, data)
    level_data = {**_level_data(level), "LevelName": world.name, _HASH_KEY: digest}
    write_atomically(world / "level.dat", gzip.compress(nbt.dumps({"Data": level_data})))


def _level_data(level: Level) -> dict[str, Any]:
    header, packs = level.header, level.side.notes.get("packs", {})
    return {
        "DataVersion": DATA_VERSION,
        "version": _ANVIL,
        "Version": {"Id": DATA_VERSION, "Name": GAME_VERSION, "Series": "main", "Snapshot": Byte(0)},
        "ServerBrands": ["vanilla"],
        "DataPacks": {"Enabled": packs.get("enabled", [VANILLA]), "Disabled": packs.get("disabled", [])},
        "initialized": Byte(1),
        "LastPlayed": Long(time.time() * 1000),
        "Time": Long(header.tick),
        "DayTime": Long(header.day_time),
        "raining": Byte(header.raining),
        "thundering": Byte(header.thundering),
        **dict(zip(("SpawnX", "SpawnY", "SpawnZ"), header.spawn, strict=True)),
        "WorldGenSettings": {"seed": Long(level.side.notes["rules"]["seed"]), "generate_features": Byte(1)},
    }
