"""A thread's loop, which runs other threads' jobs. The server thread's also ticks the world in between."""

import queue
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from gymcraft.util.errors import GymCraftError

TICK_SECONDS = 1 / 20
_MAX_LAG = 2.0  # seconds; beyond that the lost ticks are skipped, as the game skips them

_T = TypeVar("_T")
_Reply = queue.SimpleQueue[tuple[Any, Exception | None]]  # gets a job's result, or its error


class Loop:
    """It uses no lock: a signal handler waits for the server thread, wherever it interrupted a caller."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], _Reply] | None] = queue.SimpleQueue()
        self._has_ended = False
        self.stopping = False

    def call(self, job: Callable[[], _T]) -> _T:
        """Runs `job` on the loop's thread, and returns or raises what it does."""
        return self.submit(job)()

    def submit(self, job: Callable[[], _T]) -> Callable[[], _T]:
        """Queues `job`. The result waits for it, and returns or raises what it does."""
        if self.stopping:
            raise _stopped()
        reply: _Reply = queue.SimpleQueue()
        self._jobs.put((job, reply))
        if self._has_ended:  # since the check above, so the loop may have missed this job
            self._refuse_waiting_jobs()

        def wait() -> _T:
            reply.put(answer := reply.get())  # for the next call
            result, error = answer
            if error is not None:
                raise error
            return cast(_T, result)

        return wait

    def stop(self) -> None:
        self.stopping = True
        self._jobs.put(None)

    def run(self, tick: Callable[[], object] | None = None, warn: Callable[[str], object] = print) -> None:
        """Runs until `stop`. Without `tick`, it only runs jobs."""
        due = time.monotonic()
        try:
            while not self.stopping:
                if tick and (behind := time.monotonic() - due) >= 0:
                    if behind > _MAX_LAG:
                        lag = f"{behind * 1000:.0f}ms or {int(behind / TICK_SECONDS)} ticks"
                        warn(f"Can't keep up! Is the server overloaded? Running {lag} behind")
                        due += behind
                    tick()
                    due += TICK_SECONDS
                self._run_next_job(max(0.0, due - time.monotonic()) if tick else None)
        finally:
            self.stopping = self._has_ended = True
            self._refuse_waiting_jobs()

    def _refuse_waiting_jobs(self) -> None:
        with suppress(queue.Empty):
            while True:
                if waiting := self._jobs.get_nowait():
                    waiting[1].put((None, _stopped()))

    def _run_next_job(self, timeout: float | None) -> None:
        try:
            waiting = self._jobs.get(timeout=timeout)
        except queue.Empty:
            return
        if waiting:
            job, reply = waiting
            try:
                reply.put((job(), None))
            except Exception as error:
                reply.put((None, error))


def _stopped() -> GymCraftError:
    return GymCraftError("the sandbox has stopped")
