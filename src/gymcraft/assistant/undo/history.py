"""What can be undone, on disk: `history.json`, and a blob for each file or set of chunks that it names."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from gymcraft._errors import GymCraftError
from gymcraft._files import write_atomically
from gymcraft.assistant.job import Job

FORMAT = 1

Area = tuple[int, int, int, int]  # the lowest x and z, and the highest; it has the world's whole height
Blob = Annotated[str, Field(pattern=r"^[0-9a-f]{32}\.blob$")]

_PATIENCE = 300  # seconds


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
    id: str
    words: str
    way: str
    player: str
    time: float
    steps: list[Step] = []


class _Index(BaseModel):
    format: int = FORMAT
    requests: list[Request] = []  # the one that changed something last is last


class History:
    def __init__(self, job: Job) -> None:
        self._job, self.folder = job, job.folder / "undo"
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._file = self.folder / "history.json"

    def requests(self) -> list[Request]:
        """Those that the asker may undo, the newest first."""
        with self._lock("history"):
            requests = self._read().requests[::-1]
        if (asker := self._job.asker).way != "game":
            return requests
        return [
            each for each in requests if (each.way, each.player.lower()) == ("game", asker.player.lower())
        ]

    def note(self, step: Step, blob: bytes | None = None) -> None:
        """Adds a step to the job's request, or brings it up to date."""
        job = self._job
        with self._editing() as requests:
            if blob is not None:
                write_atomically(self.folder / (name := f"{uuid.uuid4().hex}.blob"), blob, private=True)
                step.blobs.append(name)
            if _replace(requests, step):
                return
            way, player, words = job.asker.way, job.asker.player, _plain(job.request[:200])
            new = Request(id=job.id, words=words, way=way, player=player, time=time.time())
            request = next((each for each in requests if each.id == job.id), new)
            request.steps.append(step)
            requests[:] = [*(each for each in requests if each is not request), request]
            del requests[: -job.settings.undo.keep_requests]

    def drop(self, *steps: Step) -> None:
        """A request goes with its last step."""
        gone = {step.id for step in steps}
        with self._editing() as requests:
            for request in requests:
                request.steps = [step for step in request.steps if step.id not in gone]
            requests[:] = [request for request in requests if request.steps]

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps other batches and undos out, whose blocks would be taken for this one's."""
        with self._job.server.lock, self._lock("world"):  # always in this order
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
    def _editing(self) -> Iterator[list[Request]]:
        with self._lock("history"):
            index = self._read()
            yield index.requests
            write_atomically(self._file, index.model_dump_json().encode(), private=True)
            used = {name for request in index.requests for step in request.steps for name in step.blobs}
            for path in [*self.folder.glob("*.blob"), *self.folder.glob(".*.tmp")]:
                if path.name not in used:
                    with suppress(OSError):  # Windows keeps a file that is open; the next edit takes it
                        path.unlink()

    def _read(self) -> _Index:
        try:
            index = _Index.model_validate_json(self._file.read_bytes())
        except FileNotFoundError:
            return _Index()
        except ValidationError:
            index = None
        if index is None or index.format != FORMAT:
            raise GymCraftError(
                f"the undo history is damaged or from a newer GymCraft; upgrade, or move {self.folder} away"
            )
        return index


def brief(command: str) -> str:
    return _plain(command if len(command) <= 80 else command[:77] + "...")


def _plain(text: str) -> str:
    """On one line, and without the lone surrogates that JSON cannot hold."""
    return " ".join(text.encode(errors="replace").decode().split())


def _replace(requests: list[Request], step: Step) -> bool:
    for request in requests:
        for at, each in enumerate(request.steps):
            if each.id == step.id:
                request.steps[at] = step
                return True
    return False
