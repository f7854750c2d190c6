"""Worker processes on this machine. One that dies loses only its own episode."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import connection, resource_tracker
from typing import Any, Protocol, TypeVar

from gymcraft.runs.sweep.jobs import SweepJob, SweepOutcome, play_job
from gymcraft.util.errors import GymCraftError

POLL_SECONDS = 0.2  # on Windows, Ctrl-C is only handled between waits

FinishedJobs = list[tuple[SweepJob, SweepOutcome | GymCraftError | None]]  # None if the worker was lost

_Job = TypeVar("_Job")
_Outcome = TypeVar("_Outcome")


class Workers(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs may run at once."""

    def start(self, job: SweepJob) -> None: ...

    def finished(self) -> FinishedJobs:
        """The jobs that have finished, after waiting for at most `POLL_SECONDS`."""

    def close(self) -> None:
        """Ends the jobs that still run."""


class LocalWorkers:
    def __init__(self, count: int) -> None:
        self.capacity = count
        self._context = multiprocessing.get_context("spawn")
        self._processes: dict[Any, Any] = {}  # by our end of their pipes
        self._jobs: dict[Any, Any] = {}

    def start(self, job: SweepJob) -> None:
        self._start(play_job, job)

    def map(
        self, function: Callable[[_Job], _Outcome], jobs: Iterable[_Job]
    ) -> Iterator[tuple[_Job, _Outcome | None]]:
        """Other work for idle workers, in the order in which it is done. None if a worker was lost."""
        waiting = deque(jobs)
        while waiting or self._jobs:
            while waiting and len(self._jobs) < self.capacity:
                self._start(function, waiting.popleft())
            yield from self.finished()

    def finished(self) -> list[tuple[Any, Any]]:
        done = []
        pipe: Any
        for pipe in connection.wait(list(self._jobs), POLL_SECONDS):
            job = self._jobs.pop(pipe)
            try:
                done.append((job, pipe.recv()))
            except (EOFError, OSError):
                self._kill(pipe)
                done.append((job, None))
        return done

    def close(self) -> None:
        for pipe in list(self._processes):
            self._kill(pipe)

    def _start(self, function: Callable[[_Job], object], job: _Job) -> None:
        pipe = next((each for each in self._processes if each not in self._jobs), None) or self._spawn()
        self._jobs[pipe] = job
        with suppress(OSError):  # it has died, which `finished` will find
            pipe.send((function, job))

    def _spawn(self) -> Any:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(target=_worker_main, args=(theirs,), name="gymcraft-worker")
        with _sigint_blocked():
            process.start()
            self._processes[ours] = process
        theirs.close()
        return ours

    def _kill(self, pipe: Any) -> None:
        process = self._processes.pop(pipe)
        process.kill()
        process.join()
        pipe.close()


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Blocks SIGINT. A new process inherits this, so Ctrl-C cannot break its imports with a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # its own start would let Ctrl-C through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _worker_main(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches all of a terminal's processes
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            function, job = pipe.recv()
            pipe.send(function(job))


def _die_with_parent() -> None:
    """Exits with the parent, since an orphan would keep paying for a model's replies."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
