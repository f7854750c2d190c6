"""One person's requests, served in order on a thread that lives while there are any."""

import logging
import threading
from collections import deque
from collections.abc import Callable

from gymcraft.assistant.conversations.entries import Ended
from gymcraft.assistant.job import Job
from gymcraft.assistant.translations import describe_error
from gymcraft.util.errors import GymCraftError

MAX_WAITING = 20

_log = logging.getLogger(__name__)


class RequestQueue:
    """`fail` is called when `serve` raises, and `changed` when a job leaves the queue."""

    def __init__(
        self,
        serve: Callable[[Job], object],
        fail: Callable[[Job, Ended], object],
        changed: Callable[[], object] = lambda: None,
    ) -> None:
        self._serve, self._fail, self._changed = serve, fail, changed
        self._lock, self._jobs = threading.Lock(), deque[Job]()
        self._worker: threading.Thread | None = None

    @property
    def jobs(self) -> list[Job]:
        """The first is running."""
        with self._lock:
            return list(self._jobs)

    def add(self, job: Job) -> bool:
        """Returns False if the queue is full."""
        with self._lock:
            if len(self._jobs) >= MAX_WAITING:
                return False
            self._jobs.append(job)
            if len(self._jobs) == 1:
                self._worker = threading.Thread(target=self._work, name="gymcraft-requests")
                self._worker.start()
            return True

    def stop(self) -> bool:
        """Stops the running and the queued requests. Returns whether there were any."""
        for job in (jobs := self.jobs):
            job.stop.set()
        return bool(jobs)

    def join(self) -> None:
        if self._worker:
            self._worker.join()

    def _work(self) -> None:
        has_more = True
        while has_more:
            job = self._jobs[0]
            try:
                self._serve(job)
            except Exception as error:  # the requests behind it must still be served
                is_known = isinstance(error, GymCraftError)
                _log.error(
                    "a request of %s failed: %s", job.asker.player or "yours", error, exc_info=not is_known
                )
                problem = describe_error(error, job.language) if is_known else type(error).__name__
                self._fail(job, Ended("failed", problem))
            with self._lock:
                self._jobs.popleft()
                has_more = bool(self._jobs)
            self._changed()
