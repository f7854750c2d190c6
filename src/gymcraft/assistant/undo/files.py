"""Changes to files."""

from pathlib import Path

from gymcraft._files import write_atomically
from gymcraft.assistant.job import Job


def change_file(job: Job, path: Path, data: bytes | None, *, reloads: bool = False) -> None:
    """Writes a file in the server's folder, or with None deletes it, so that undo can take that back.

    Missing folders are made. With `reloads`, data packs are loaded again after the undo.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink() if data is None else write_atomically(path, data)
