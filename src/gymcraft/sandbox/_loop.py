"""The server thread. It alone touches the world: it ticks, and between ticks it does what others ask."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from gymcraft._errors import GymCraftError

TICK_SECONDS = 1 / 20
_MOST_BEHIND = 2.0  # seconds; beyond that the lost ticks are skipped, as the game skips them

_T = TypeVar("_T")


class Loop:
    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._door = threading.Lock()  # no job gets in behind the stop
        self.stopping = False

    def call(self, job: Callable[[], _T]) -> _T:
        """Runs `job` on the server thread, and returns or raises what it does."""
        future: Future[_T] = Future()
        with self._door:
            if self.stopping:
                raise _stopped()
            self._jobs.put((job, future))
        return future.result()

    def stop(self) -> None:
        with self._door:
            self.stopping = True
            self._jobs.put(None)

    def run(self, tick: Callable[[], object] | None, warn: Callable[[str], object]) -> None:
        """Until `stop`. Without `tick` there is no clock."""
        due = time.monotonic()
        try:
            while not self.stopping:
                if tick and (behind := time.monotonic() - due) >= 0:
                    if behind > _MOST_BEHIND:
                        lag = f"{behind * 1000:.0f}ms or {int(behind / TICK_SECONDS)} ticks"
                        warn(f"Can't keep up! Is the server overloaded? Running {lag} behind")
                        due += behind
                    tick()
                    due += TICK_SECONDS
                self._do_one(max(0.0, due - time.monotonic()) if tick else None)
        finally:
            self.stop()
            while not self._jobs.empty():
                if waiting := self._jobs.get():
                    waiting[1].set_exception(_stopped())

    def _do_one(self, patience: float | None) -> None:
        try:
            waiting = self._jobs.get(timeout=patience)
        except queue.Empty:
            return
        if waiting:
            job, future = waiting
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)


def _stopped() -> GymCraftError:
    return GymCraftError("the sandbox has stopped")
