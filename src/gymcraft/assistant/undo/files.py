"""Undoable changes to files."""

import hashlib
from pathlib import Path

from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.steps import FileStep, UndoRequest
from gymcraft.util.errors import GymCraftError
from gymcraft.util.files import make_folders, missing_folders, remove_folders, write_atomically


def change_file(
    job: Job, path: Path, data: bytes | None, *, reloads: bool = False, private: bool = False
) -> FileStep:
    """Writes a file in the server's folder, or with None deletes it, so that undo can take that back.

    Missing folders are made. With `reloads`, data packs are loaded again after the undo.
    """
    history = History(job)
    with history.changing_files():
        step = _change(job, history, path.resolve(), data, reloads, private)
    job.progress.has_changed = True
    return step


def revert_file(job: Job, step: FileStep) -> None:
    """Takes back a change that this request has just made, and leaves no trace of it in the history."""
    history = History(job)
    restore_file(job, history, step, records_change=False)
    history.drop(step)


def restore_file(job: Job, history: History, step: FileStep, *, records_change: bool = True) -> Path | None:
    """Restores the old content. If the file was changed since, returns where that version is kept."""
    path, kept = path_of(job, step), None
    with history.changing_files():
        old = next(iter(history.read_blobs(step)), None)
        if (now := _content(path)) != old:
            if now is not None and _digest(now) != step.digest:
                kept = job.history_folder / "undo" / "kept" / f"{step.id[:8]}-{path.name}"
                make_folders(kept.parent, 0o700)
                write_atomically(kept, now, private=True)
            if records_change:
                _change(job, history.opposite(), path, old, step.reloads, private=now is None)
            else:
                _put(path, old, private=now is None)
            if now is None:
                path.chmod(step.mode)
        remove_folders(path, step.new_folders)
    return kept


def check_file(job: Job, history: History, request: UndoRequest, step: FileStep) -> None:
    """Raises if the step cannot be undone, so that a request is not left half undone."""
    path_of(job, step)
    blobs = history.read_blobs(step)
    if blobs and not step.checksum:
        # Format 1 has no checksums, but the step before a config's wrote the same bytes to its backup.
        earlier = request.steps[: request.steps.index(step)][-1:]
        backups = [each for each in earlier if isinstance(each, FileStep) and each.path == f"{step.path}.bak"]
        if any(each.digest != _digest(blobs[0]) for each in backups):
            raise history.damaged(step)


def path_of(job: Job, step: FileStep) -> Path:
    path = job.game.require_folder("undo of files").root / step.path
    if path.resolve() != path:
        raise GymCraftError(f"{step.path} now leads through a link; put the real file or folder back")
    return path


def _change(
    job: Job, history: History, path: Path, data: bytes | None, reloads: bool, private: bool
) -> FileStep:
    root, old = job.game.require_folder("changing a file").root, _content(path)
    step = FileStep(
        path=(path.relative_to(root) if path.is_relative_to(root) else path).as_posix(),
        digest=_digest(data),
        mode=0 if old is None else path.stat().st_mode & 0o777,
        new_folders=missing_folders(path),
        reloads=reloads,
    )
    history.save_step(step, old)  # first, so that a crash cannot lose the old content
    try:
        _put(path, data, private)
    except OSError:
        remove_folders(path, step.new_folders)
        history.drop(step)
        raise
    return step


def _put(path: Path, data: bytes | None, private: bool) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        make_folders(path.parent)
        write_atomically(path, data, private=private)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
