"""Finds the folder in which the assistant keeps one server's conversations, undo history and audit log.

A server's folder gets a marker file with a random id, which moves with it. The data folder has a record of
that id and of where the server was last seen. A copy of a server has the same marker, and is told from a
moved server by the original still being there.
"""

import hashlib
import json
import re
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from gymcraft.util.errors import BadInputError, GymCraftError, check_version
from gymcraft.util.files import make_folders, write_atomically
from gymcraft.util.home import home_folder
from gymcraft.util.text import read_text

FORMAT = 1
MARKER = ".gymcraft-id"  # in the server's folder
RECORD = "server.json"  # in the data folder

_LOCK_SECONDS = 60


class _Record(NamedTuple):
    id: str  # in the server's marker, or empty if it has none
    path: str
    inode: int  # of the server's folder, which keeps it when it is renamed
    is_copy: bool  # a read-only copy, which still has the marker of its original


def data_folder(root: Path | None, address: str) -> Path:
    """The data folder of the server in `root`, or without one, of that at RCON's `address`. It is created.

    This writes a marker into `root`. Where that is read-only, the server is known by its path alone.
    """
    servers = home_folder() / "servers"
    try:
        make_folders(servers)
        if root is None:
            folder = servers / _folder_name(address.strip().lower())
            make_folders(folder, 0o700)
            return folder
        with FileLock(servers / ".lock", timeout=_LOCK_SECONDS):
            return _open(servers, root.expanduser().resolve())
    except OSError as error:
        raise GymCraftError(f"cannot use {error.filename or servers}: {error.strerror or error}") from None


def world_data_folder(game_data: Path, world: Path | str) -> Path:
    """The data folder of one single-player world: of a save, or of a world that is known only by a text.

    GymCraft 2.0.0 kept one undo history for all of a game's saves. The first world used takes it over.
    """
    if isinstance(world, Path) and world.parent.name != "saves":  # a dedicated server has only one
        return game_data
    folder = data_folder(world, "") if isinstance(world, Path) else data_folder(None, world)
    if folder != game_data and not (folder / "undo").exists():
        for name in ("undo", "redo"):
            with suppress(OSError):
                (game_data / name).rename(folder / name)
    return folder


def _open(servers: Path, root: Path) -> Path:
    records, marker = _read_records(servers), _read_marker(root)
    folder = _find(records, root, marker) or _unclaimed_folder(servers, root, records)
    make_folders(folder, 0o700)
    is_copy = bool(marker) and any(
        record.id == marker and not record.is_copy for other, record in records.items() if other != folder
    )
    if is_copy or not marker:
        new_id = uuid.uuid4().hex
        with suppress(OSError):  # the server's folder is read-only
            _write_json(root / MARKER, {"id": new_id})
            marker, is_copy = new_id, False
    record = _Record(marker, str(root), root.stat().st_ino, is_copy)
    if record != records.get(folder):
        _write_json(folder / RECORD, record._asdict())
    return folder


def _find(records: dict[Path, _Record], root: Path, marker: str) -> Path | None:
    """The data folder of a server that has been seen before, here or elsewhere."""
    seen_here = {folder: record for folder, record in records.items() if Path(record.path) == root}
    for folder, record in seen_here.items():
        if record.id == marker:
            return folder
    for folder, record in records.items():
        if marker and record.id == marker and not record.is_copy and not _original_exists(record, root):
            return folder
    # Its marker was deleted or replaced. A new server at the path of an old one has another inode.
    for folder, record in seen_here.items():
        if record.inode == root.stat().st_ino:
            return folder
    return None


def _original_exists(record: _Record, root: Path) -> bool:
    """Whether the recorded server is still at its path, or renamed beside it, and is not `root` itself."""
    last_seen = Path(record.path)
    try:
        if (last_seen / MARKER).exists() and _read_marker(last_seen) == record.id:
            return not last_seen.samefile(root)
        for sibling in last_seen.parent.iterdir():
            with suppress(OSError):
                if sibling.stat().st_ino == record.inode and _read_marker(sibling) == record.id:
                    return not sibling.samefile(root)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:  # it cannot be looked at, so it may well be there
        return True
    return False


def _unclaimed_folder(servers: Path, root: Path, records: dict[Path, _Record]) -> Path:
    """A data folder named after the path. One from GymCraft 2.0.0 has no record, and is taken over."""
    folder = servers / _folder_name(str(root))
    if folder in records:  # it belongs to a server that used to be at this path
        return folder.with_name(f"{folder.name}-{uuid.uuid4().hex[:8]}")
    return folder


def _folder_name(name: str) -> str:
    label = re.sub(r"\W+", "-", Path(name).name)[:40]
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return f"{label}-{digest}"


def _read_marker(root: Path) -> str:
    return str(_read_json(root / MARKER).get("id", ""))


def _read_records(servers: Path) -> dict[Path, _Record]:
    records = {}
    for path in sorted(servers.glob(f"*/{RECORD}")):
        fields = _read_json(path)
        with suppress(KeyError, TypeError, ValueError):  # a damaged one must not lock out the other servers
            records[path.parent] = _Record(
                str(fields["id"]), str(fields["path"]), int(fields["inode"]), bool(fields["is_copy"])
            )
    return records


def _read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or damaged. One from a later release is refused."""
    try:
        fields = json.loads(read_text(path).text) if path.is_file() else None
    except (BadInputError, ValueError, OSError, RecursionError):
        return {}
    if not isinstance(fields, dict) or "format" not in fields:
        return {}
    check_version(path, fields["format"], FORMAT)
    return fields


def _write_json(path: Path, fields: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **fields}).encode() + b"\n")
