"""Asks a player to confirm that requests in their name are theirs, since log lines can be forged."""

import threading
from collections import deque

from gymcraft.assistant.assistant import ApprovalAnswer
from gymcraft.assistant.in_game.approval import Approver
from gymcraft.assistant.job import Job

_SHOWN = 4  # requests on each side of the one that is running; all of them must fit the chat
_REMEMBERED = 50


class Confirmation:
    """For one player. A yes covers the requests that were shown, and those heard later in the same visit.

    Earlier requests are shown too, since the model still sees them and may act on them now.
    """

    def __init__(self, approver: Approver) -> None:
        self._approver, self._lock = approver, threading.Lock()
        self._is_visit_confirmed = False
        self._confirmed: set[str] = set()  # the ids of jobs
        self._unconfirmed: deque[Job] = deque(maxlen=_REMEMBERED)

    def add(self, job: Job) -> None:
        """Registers a request that has just arrived."""
        with self._lock:
            if self._is_visit_confirmed and not job.settings.safety.confirm_every_request:
                self._confirmed.add(job.id)
            else:
                self._unconfirmed.append(job)

    def finish(self, job: Job) -> None:
        with self._lock:
            self._confirmed.discard(job.id)

    def covers(self, job: Job) -> bool:
        return job.id in self._confirmed

    def ask(self, job: Job) -> ApprovalAnswer:
        with self._lock:
            if job not in self._unconfirmed:  # it was heard in a visit that has ended
                self._unconfirmed.append(job)
            at = self._unconfirmed.index(job)
            shown = list(self._unconfirmed)[max(0, at - _SHOWN) : at + _SHOWN + 1]

        def accept() -> None:
            with self._lock:
                self._is_visit_confirmed = True
                self._confirmed.update(each.id for each in shown[shown.index(job) :])
                self._drop_up_to(shown[-1])

        requests = [each.request for each in shown]
        verdict = self._approver.confirm(requests, accept, job.stop, job.settings.safety.approval_seconds)
        if verdict == "no":
            with self._lock:
                self._drop_up_to(job)
        return verdict

    def end_visit(self) -> None:
        with self._lock:
            self._is_visit_confirmed = False
            self._confirmed.clear()

    def _drop_up_to(self, last: Job) -> None:
        while last in self._unconfirmed:
            self._unconfirmed.popleft()
