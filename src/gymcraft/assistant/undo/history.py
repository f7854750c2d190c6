"""The undo and redo history on disk: a file for each request, and a blob for each of its steps.

A change therefore reads and writes only its own request, and only lists the others.
"""

import hashlib
import json
import os
import re
import time
import uuid
from collections.abc import Container, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.block_record import BlockRecord, load_record
from gymcraft.assistant.undo.steps import FORMAT, BlockStep, IrreversibleStep, UndoRequest, UndoStep, one_line
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.util.errors import GymCraftError, check_version
from gymcraft.util.files import make_folders, write_atomically
from gymcraft.util.text import decode_text

Direction = Literal["undo", "redo"]

_LOCK_SECONDS = 300
_MAX_IRREVERSIBLE = 20  # irreversible changes that are recorded for one request
# A request's file name is a sequence number and its id. The request that changed something last has the
# highest number.
_FILE = re.compile(r"[0-9]{9}-[0-9a-f]{32}\.json")


class History:
    """`save_step` and `drop` work on one request: the given one, or else the job's.

    An undo is itself a change, and is recorded in the redo history. A redo is recorded in the undo history.
    """

    def __init__(self, job: Job, direction: Direction = "undo", request: UndoRequest | None = None) -> None:
        self._job, self.direction, self._request = job, direction, request
        self.request_id, self.folder = request.id if request else job.id, job.history_folder / direction
        make_folders(job.history_folder / "undo", 0o700)  # which has the locks
        make_folders(self.folder, 0o700)

    def of(self, request: UndoRequest) -> "History":
        return History(self._job, self.direction, request)

    def opposite(self) -> "History":
        return History(self._job, "redo" if self.direction == "undo" else "undo", self._request)

    def requests(self) -> Iterator[UndoRequest]:
        """The requests that the requester may undo, newest first. They are read lazily."""
        asker = self._job.asker
        for request in self.all_requests():
            if asker.way != "game" or (request.way, request.player.lower()) == ("game", asker.player.lower()):
                yield request

    def all_requests(self) -> Iterator[UndoRequest]:
        for name in reversed(_requests_in(self._names())):
            with suppress(FileNotFoundError):  # another program has just changed it
                if (request := self._read(name)).undoable_steps:
                    yield request

    def records_at(
        self, dimension: str, cells: CellSet, *, only_later: bool = False
    ) -> Iterator[tuple[UndoRequest, BlockRecord]]:
        """Everyone's changes near the cells, newest first. Stops at a damaged record.

        With `only_later`, stops at the history's own request.
        """
        bounds = cells.bounds()
        with suppress(GymCraftError):
            for request in self.all_requests():
                if only_later and request.id == self.request_id:
                    return
                for step in reversed(request.steps):
                    if not isinstance(step, BlockStep) or step.is_remainder or not step.is_finished:
                        continue
                    if step.dimension == dimension and bounds.intersects(BoundingBox(*step.bounds)):
                        yield request, load_record(self.read_blobs(step)[0])

    def numbered(self, number: int) -> UndoRequest | None:
        return next(islice(self.requests(), number - 1, None), None)

    def with_id(self, request_id: str) -> UndoRequest | None:
        return next((each for each in self.requests() if each.id == request_id), None)

    def number_of(self, request: UndoRequest) -> int | None:
        """None if it is no longer there."""
        if not any(request.id in name for name in _requests_in(self._names())):
            return None
        return next((at for at, each in enumerate(self.requests(), 1) if each.id == request.id), None)

    def save_step(self, step: UndoStep, blob: bytes | None = None) -> None:
        """Adds or updates a step."""
        with self._editing() as steps:
            if blob is not None:
                name = f"{self.request_id}-{uuid.uuid4().hex}.blob"
                write_atomically(self.folder / name, blob, private=True)
                step.blobs, step.checksum = [name], hashlib.sha256(blob).hexdigest()
            steps[step.id] = step

    def record_irreversible(self, what: str) -> None:
        """Records an irreversible change. It is stored only if the request also has an undoable step."""
        if len(self._job.progress.irreversible) < _MAX_IRREVERSIBLE:
            self._job.progress.irreversible.append(what)
            with self._editing():
                pass

    def drop(self, *gone: UndoStep) -> None:
        """Removes steps. A request is deleted with its last undoable step."""
        with self._editing() as steps:
            for step in gone:
                steps.pop(step.id, None)

    def read_blobs(self, step: UndoStep) -> list[bytes]:
        try:
            blobs = [(self.folder / name).read_bytes() for name in step.blobs]
        except FileNotFoundError as error:
            raise GymCraftError(self._job.phrase("blob_missing", path=error.filename)) from None
        if step.checksum and [hashlib.sha256(each).hexdigest() for each in blobs] != [step.checksum]:
            raise self.damaged(step)
        return blobs

    def damaged(self, step: UndoStep) -> GymCraftError:
        return GymCraftError(self._job.phrase("blob_damaged", path=self.folder / "".join(step.blobs[:1])))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Locks out other batches and undos, whose block changes would be mistaken for this one's."""
        with self._job.game.commands.lock, self._lock("world"):  # always in this order
            yield

    def changing_files(self) -> AbstractContextManager[None]:
        return self._lock("files")

    @contextmanager
    def _lock(self, name: str) -> Iterator[None]:
        try:
            path = self._job.history_folder / f"undo/{name}.lock"
            held = FileLock(path, timeout=_LOCK_SECONDS, mode=0o600).acquire()
        except Timeout:
            raise GymCraftError("another request is still changing the server; try again later") from None
        with held:
            yield

    @contextmanager
    def _editing(self) -> Iterator[dict[str, UndoStep]]:
        with self._lock("history"):
            files = _requests_in(names := self._names())
            name = next((each for each in reversed(files) if self.request_id in each), "")
            request = self._read(name) if name else self._new_request()
            steps, count = {step.id: step for step in request.steps}, len(request.undoable_steps)
            yield steps
            request.format, request.steps = FORMAT, self._with_irreversible(list(steps.values()))
            has_grown = len(request.undoable_steps) > count
            if has_grown and [name] != files[-1:]:
                last = f"{int(files[-1][:9]) + 1 if files else 1:09}-{self.request_id}.json"
                if name:
                    (self.folder / name).replace(self.folder / last)
                files = [*(each for each in files if each != name), name := last]
            if request.undoable_steps:
                write_atomically(self.folder / name, request.model_dump_json().encode(), private=True)
            elif name:
                (self.folder / name).unlink()
            self._delete_unused(names, self._kept(files) if has_grown else files, request)

    def _new_request(self) -> UndoRequest:
        if self._request:
            return self._request.model_copy(update={"steps": []})
        asker, words = self._job.asker, one_line(self._job.request[:200])
        return UndoRequest(
            id=self.request_id, words=words, way=asker.way, player=asker.player, time=time.time()
        )

    def _with_irreversible(self, steps: list[UndoStep]) -> list[UndoStep]:
        if self._request:
            return steps
        irreversible = (IrreversibleStep(what=what) for what in self._job.progress.irreversible)
        return [*(step for step in steps if not isinstance(step, IrreversibleStep)), *irreversible]

    def _kept(self, files: list[str]) -> list[str]:
        """The files to keep: the newest, and those with container contents that an undo could not restore."""

        def holds_items(name: str) -> bool:
            with suppress(GymCraftError):
                return self._read(name).holds_items
            return False

        count = self._job.settings.undo.keep_requests
        return [*filter(holds_items, files[:-count]), *files[-count:]]

    def _delete_unused(self, names: list[str], kept: list[str], edited: UndoRequest) -> None:
        """Deletes the requests that are not kept, unused blobs, and files that a crash left half written."""
        others = {name[10:42] for name in kept} - {edited.id}
        needed = {*kept, *(name for step in edited.steps for name in step.blobs)}
        spare = (name for name in names if name[:32] not in others and name not in needed)
        for name in sorted(spare, key=lambda name: name.endswith(".blob")):
            if name.endswith((".blob", ".tmp")) or _FILE.fullmatch(name):
                with suppress(OSError):  # Windows cannot delete an open file; the next edit will
                    (self.folder / name).unlink()

    def _names(self) -> list[str]:
        return os.listdir(self.folder)  # noqa: PTH208 (thousands of paths would cost more than the edit)

    def _read(self, name: str) -> UndoRequest:
        return _read_request(self.folder / name)


def find_requests(history_folder: Path, direction: Direction, ids: Container[str]) -> list[UndoRequest]:
    """Those of the requests that can be undone, or redone. A damaged one is left out."""
    found = []
    for path in (history_folder / direction).glob("*.json"):
        if _FILE.fullmatch(path.name) and path.name[10:42] in ids:
            with suppress(GymCraftError, OSError):
                found.append(_read_request(path))
    return [each for each in found if each.undoable_steps]


def _read_request(path: Path) -> UndoRequest:
    with suppress(json.JSONDecodeError, ValidationError, KeyError, TypeError, RecursionError):
        fields = json.loads(decode_text(path.read_bytes(), path).text)
        check_version(path, fields["format"], FORMAT)  # first, since a later one has another shape
        if (request := UndoRequest.model_validate(fields)).id == path.name[10:42]:
            return request
    raise GymCraftError(f"{path} is damaged; move it away")


def _requests_in(names: list[str]) -> list[str]:
    return sorted(filter(_FILE.fullmatch, names))
