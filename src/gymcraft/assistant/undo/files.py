"""Changes to files."""

import hashlib
from pathlib import Path

from gymcraft._errors import GymCraftError
from gymcraft._files import make_folders, missing_folders, remove_folders, write_atomically
from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.history import FileStep, History


def change_file(job: Job, path: Path, data: bytes | None, *, reloads: bool = False) -> FileStep:
    """Writes a file in the server's folder, or with None deletes it, so that undo can take that back.

    Missing folders are made. With `reloads`, data packs are loaded again after the undo.
    """
    history, root, path = History(job), job.game.need_folder("changing a file").root, path.resolve()
    with history.changing_files():
        old = _content(path)
        step = FileStep(
            path=(path.relative_to(root) if path.is_relative_to(root) else path).as_posix(),
            digest=_digest(data),
            mode=0 if old is None else path.stat().st_mode & 0o777,
            new_folders=missing_folders(path),
            reloads=reloads,
        )
        history.note(step, old)  # first, so that a crash cannot lose the old content
        try:
            _put(path, data)
        except OSError:
            remove_folders(path, step.new_folders)
            history.drop(step)
            raise
    job.progress.has_changed = True
    return step


def revert_file(job: Job, step: FileStep) -> None:
    """Takes back a change that this request has just made, and leaves no trace of it in the history."""
    history = History(job)
    restore_file(job, history, step)
    history.drop(step)


def restore_file(job: Job, history: History, step: FileStep) -> Path | None:
    """If the file has been changed since, gives the place where that version is kept."""
    path, kept = job.game.need_folder("undo of files").root / step.path, None
    if path.resolve() != path:
        raise GymCraftError(f"{step.path} now leads through a link; put the real file or folder back")
    with history.changing_files():
        old = (history.folder / step.blobs[0]).read_bytes() if step.blobs else None
        if (now := _content(path)) != old:
            if now is not None and _digest(now) != step.digest:
                kept = history.folder / "kept" / f"{step.id[:8]}-{path.name}"
                kept.parent.mkdir(exist_ok=True)
                write_atomically(kept, now, private=True)
            _put(path, old, private=now is None)
            if now is None:
                path.chmod(step.mode)
        remove_folders(path, step.new_folders)
    return kept


def _put(path: Path, data: bytes | None, private: bool = False) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        make_folders(path.parent)
        write_atomically(path, data, private=private)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
