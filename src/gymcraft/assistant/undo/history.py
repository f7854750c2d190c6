"""What can be undone, on disk: a file for each request, and a blob for each file or set of chunks in it.

So a change reads and writes only its own request, and merely lists the others.
"""

import json
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Annotated, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from gymcraft._errors import GymCraftError, check_version
from gymcraft._files import decode_text, write_atomically
from gymcraft.assistant.job import Job

FORMAT = 1

Area = tuple[int, int, int, int]  # the lowest x and z, and the highest; it has the world's whole height
Blob = Annotated[str, Field(pattern=r"^[0-9a-f]{32}-[0-9a-f]{32}\.blob$")]

_PATIENCE = 300  # seconds
# A request's file has its turn and its id. The one that changed something last has the last turn.
_FILE = re.compile(r"[0-9]{9}-[0-9a-f]{32}\.json")


class _Step(BaseModel):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    blobs: list[Blob] = []


class FileStep(_Step):
    """Its blob is the old content. With none, the file was new."""

    kind: Literal["file"] = "file"
    path: str  # from the server's folder
    digest: str  # of what was written; empty if the file was deleted
    mode: int = 0
    new_folders: int = 0  # how many of its parents were made for it
    reloads: bool = False


class BlockStep(_Step):
    """A batch's changes in one dimension. Until it is finished, its blobs hold only what was there before."""

    kind: Literal["blocks"] = "blocks"
    world: str
    dimension: str
    areas: list[Area] = []
    commands: list[str] = []  # the first few
    is_finished: bool = False
    forced: list[tuple[int, int]] = []  # chunks that an undo has force-loaded, and must let go


class LastingStep(_Step):
    """A change that cannot be taken back."""

    kind: Literal["lasting"] = "lasting"
    what: str


Step = Annotated[FileStep | BlockStep | LastingStep, Field(discriminator="kind")]


class Request(BaseModel):
    format: int = FORMAT
    id: str
    words: str
    way: str
    player: str
    time: float
    steps: list[Step] = []


class History:
    """`note` and `drop` work on one request: that with the given id, or else the job's."""

    def __init__(self, job: Job, request_id: str = "") -> None:
        self._job, self._id, self.folder = job, request_id or job.id, job.folder / "undo"
        self.folder.mkdir(mode=0o700, exist_ok=True)

    def requests(self, most: int | None = None) -> list[Request]:
        """Those that the asker may undo, the newest first."""
        asker = self._job.asker

        def is_theirs(request: Request) -> bool:
            return asker.way != "game" or (request.way, request.player.lower()) == (
                "game",
                asker.player.lower(),
            )

        with self._lock("history"):
            return list(
                islice(filter(is_theirs, map(self._read, reversed(_requests_in(self._names())))), most)
            )

    def note(self, step: Step, blob: bytes | None = None) -> None:
        """Adds a step, or brings it up to date."""
        with self._editing() as steps:
            if blob is not None:
                name = f"{self._id}-{uuid.uuid4().hex}.blob"
                write_atomically(self.folder / name, blob, private=True)
                step.blobs.append(name)
            steps[step.id] = step

    def drop(self, *gone: Step) -> None:
        """A request goes with its last step."""
        with self._editing() as steps:
            for step in gone:
                steps.pop(step.id, None)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps other batches and undos out, whose blocks would be taken for this one's."""
        with self._job.game.commands.lock, self._lock("world"):  # always in this order
            yield

    @contextmanager
    def changing_files(self) -> Iterator[None]:
        with self._lock("files"):
            yield

    @contextmanager
    def _lock(self, name: str) -> Iterator[None]:
        try:
            held = FileLock(self.folder / f"{name}.lock", timeout=_PATIENCE, mode=0o600).acquire()
        except Timeout:
            raise GymCraftError("another request is still changing the server; try again later") from None
        with held:
            yield

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Step]]:
        with self._lock("history"):
            files = _requests_in(names := self._names())
            name = next((each for each in reversed(files) if self._id in each), "")
            request = self._read(name) if name else self._begun()
            steps = {step.id: step for step in request.steps}
            yield steps
            has_grown, request.steps = len(steps) > len(request.steps), list(steps.values())
            if has_grown and [name] != files[-1:]:
                last = f"{int(files[-1][:9]) + 1 if files else 1:09}-{self._id}.json"
                if name:
                    (self.folder / name).replace(self.folder / last)
                files = [*(each for each in files if each != name), name := last]
            if steps:
                write_atomically(self.folder / name, request.model_dump_json().encode(), private=True)
            elif name:
                (self.folder / name).unlink()
            kept = files[-self._job.settings.undo.keep_requests :] if has_grown else files
            self._sweep(names, kept, request)

    def _begun(self) -> Request:
        asker, words = self._job.asker, _plain(self._job.request[:200])
        return Request(id=self._id, words=words, way=asker.way, player=asker.player, time=time.time())

    def _sweep(self, names: list[str], kept: list[str], edited: Request) -> None:
        """Removes the other requests, the blobs that none needs, and what a crash has left half written."""
        others = {name[10:42] for name in kept} - {edited.id}
        needed = {*kept, *(name for step in edited.steps for name in step.blobs)}
        spare = (name for name in names if name[:32] not in others and name not in needed)
        for name in sorted(spare, key=lambda name: name.endswith(".blob")):
            if name.endswith((".blob", ".tmp")) or _FILE.fullmatch(name):
                with suppress(OSError):  # Windows keeps a file that is open; the next edit takes it
                    (self.folder / name).unlink()

    def _names(self) -> list[str]:
        return os.listdir(self.folder)  # noqa: PTH208 (thousands of paths would cost more than the edit)

    def _read(self, name: str) -> Request:
        path = self.folder / name
        with suppress(json.JSONDecodeError, ValidationError, KeyError, TypeError, RecursionError):
            fields = json.loads(decode_text(path.read_bytes(), path).text)
            check_version(path, fields["format"], FORMAT)  # first, since a later one has another shape
            if (request := Request.model_validate(fields)).id == name[10:42]:
                return request
        raise GymCraftError(f"{path} is damaged; move it away")


def _requests_in(names: list[str]) -> list[str]:
    return sorted(filter(_FILE.fullmatch, names))


def brief(command: str) -> str:
    return _plain(command if len(command) <= 80 else command[:77] + "...")


def _plain(text: str) -> str:
    """On one line, and without the lone surrogates that JSON cannot hold."""
    return " ".join(text.encode(errors="replace").decode().split())
