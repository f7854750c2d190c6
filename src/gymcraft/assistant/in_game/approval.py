"""Approval in chat, by one-time code. tellraw is not logged, so forging chat does not reveal the code."""

import math
import re
import secrets
import threading
import time
import unicodedata
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from gymcraft.assistant.approval_text import marked_detail, warnings_of
from gymcraft.assistant.assistant import ApprovalAnswer
from gymcraft.assistant.chat_keywords import keyword_of
from gymcraft.assistant.in_game.outbox import Outbox
from gymcraft.assistant.job import ApprovalQuestion, Job, RefusedError

_MAX_ROWS, _ROW_WIDTH = 90, 50  # the chat keeps 100 rows, and nothing may be approved unseen
_ROWS_IN_SIGHT = 16  # the open chat shows 20, and the last ones say how to answer
_TRIES, _DIGITS = 3, 6
_VERDICTS: dict[str, ApprovalAnswer] = {"yes": "yes", "always": "always", "no": "no"}
_ANSWER = re.compile(r"(\w+?)\W*([0-9]*)\W*")

_SHOWN_REQUESTS = 4  # on each side of the one that is running; all of them must fit the chat
_MAX_UNCONFIRMED = 50


@dataclass
class _PendingQuestion:
    on_yes: Callable[[], object] = lambda: None
    code: str = field(default_factory=lambda: f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}")
    tries: int = _TRIES
    verdict: ApprovalAnswer | None = None


class Approver:
    """Asks one player one question at a time. `phrase` translates into their language."""

    def __init__(self, outbox: Outbox, phrase: Callable[..., str]) -> None:
        self._outbox, self._phrase = outbox, phrase
        self._pending: _PendingQuestion | None = None

    @property
    def is_waiting(self) -> bool:
        return self._pending is not None

    def decide(self, question: ApprovalQuestion, stop: threading.Event, seconds: float) -> ApprovalAnswer:
        say, phrase = self._outbox.say, self._phrase
        detail, warnings = _escape(marked_detail(question)), _escape(warnings_of(question))
        if _count_rows(detail) + _count_rows(warnings) > _MAX_ROWS:
            say(phrase("too_long_to_show"), "gold")
            raise RefusedError(
                "Not done. This needs approval, and is too long to show in the chat. Send it in smaller "
                f"calls, with what needs approval apart: {question.reason}"
            )
        pending = self._pending = _PendingQuestion()
        say(f"{detail}\n{warnings}", "gold")  # the warnings last, since a long text scrolls its start away
        if _count_rows(warnings) > _ROWS_IN_SIGHT:
            say(phrase("scroll_to_warnings"), "red")
        self._offer("how_to_answer", phrase("answer_yes", code=pending.code), seconds=seconds)
        if question.unknown:
            answer = phrase("answer_always", code=pending.code)
            self._offer("how_to_allow", answer, names=", ".join(question.unknown))
        return self._wait(pending, stop, seconds)

    def confirm(
        self, requests: list[str], on_yes: Callable[[], object], stop: threading.Event, seconds: float
    ) -> ApprovalAnswer:
        """Asks whether the requests are the player's. `on_yes` runs before their next message is heard."""
        pending = self._pending = _PendingQuestion(on_yes)
        lines = [self._phrase("confirm_requests"), *(f"- {each}" for each in requests)]
        self._outbox.say(_escape("\n".join(lines)), "gold")
        self._offer("how_to_confirm", self._phrase("answer_yes", code=pending.code), seconds=seconds)
        return self._wait(pending, stop, seconds)

    def cancel(self) -> None:
        """Invalidates the pending code."""
        if (pending := self._pending) and not pending.verdict:
            pending.verdict = "silence"

    def try_answer(self, text: str) -> bool:
        """Consumes the text if it answers an approval. A plain yes may instead be meant for the model."""
        found = _ANSWER.fullmatch(unicodedata.normalize("NFKC", text).strip("/"))
        verdict = _VERDICTS.get(keyword_of(found[1])) if found else None
        if not (found and verdict and (self._pending or len(found[2]) == _DIGITS)):
            return False
        self._answer(verdict, found[2])
        return True

    def _offer(self, name: str, answer: str, **values: object) -> None:
        self._outbox.say(self._phrase(name, answer=answer, **values), "gold", suggestion=answer)

    def _wait(self, pending: _PendingQuestion, stop: threading.Event, seconds: float) -> ApprovalAnswer:
        deadline = time.monotonic() + seconds
        while not pending.verdict and time.monotonic() < deadline and not stop.wait(0.05):
            pass
        self._pending = None
        return pending.verdict or "silence"

    def _answer(self, verdict: ApprovalAnswer, code: str) -> None:
        pending = self._pending
        if pending and not pending.verdict:
            if verdict == "no":
                pending.verdict = verdict
                return
            if code == pending.code:
                pending.on_yes()
                pending.verdict = verdict
                return
            pending.tries -= 1
            pending.verdict = None if pending.tries else "no"
        self._outbox.say(self._phrase("wrong_code"), "red")


def _count_rows(text: str) -> int:
    """A Chinese character is as wide as one and a half letters."""
    widths = (sum(1 if each.isascii() else 1.5 for each in line) for line in text.split("\n"))
    return sum(math.ceil(width / _ROW_WIDTH) or 1 for width in widths)


def _escape(text: str) -> str:
    """Escapes § and unprintable characters, which could scramble or hide part of what is approved."""
    return "".join(
        each if each == "\n" or (each.isprintable() and each != "§") else ascii(each)[1:-1] for each in text
    )


class Confirmation:
    """Asks a player to confirm that requests in their name are theirs, since log lines can be forged.

    A yes covers the requests that were shown, and those heard later in the same visit.
    Earlier requests are shown too, since the model still sees them and may act on them now.
    """

    def __init__(self, approver: Approver) -> None:
        self._approver, self._lock = approver, threading.Lock()
        self._is_visit_confirmed = False
        self._confirmed: set[str] = set()  # the ids of jobs
        self._unconfirmed: deque[Job] = deque(maxlen=_MAX_UNCONFIRMED)

    def add(self, job: Job, *, is_proven: bool) -> None:
        """Registers a request that has just arrived."""
        with self._lock:
            if (is_proven or self._is_visit_confirmed) and not job.settings.safety.confirm_every_request:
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
            shown = list(self._unconfirmed)[max(0, at - _SHOWN_REQUESTS) : at + _SHOWN_REQUESTS + 1]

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
