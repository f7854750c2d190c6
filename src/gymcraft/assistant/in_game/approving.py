"""Approval by a one-time code. tellraw is not logged, so whoever can forge chat still lacks the code."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from gymcraft.assistant.assistant import Verdict
from gymcraft.assistant.in_game.outbox import Outbox
from gymcraft.assistant.job import Question

_MAX_LINES, _MAX_CHARACTERS = 60, 3000  # the chat keeps 100 lines, and nothing may be approved unseen
_TRIES = 3


@dataclass
class _Waiting:
    code: str = field(default_factory=lambda: f"{secrets.randbelow(10**6):06}")
    tries: int = _TRIES
    verdict: Verdict | None = None


class Approver:
    """For one operator. `words` gives a phrase in their language."""

    def __init__(self, outbox: Outbox, words: Callable[..., str]) -> None:
        self._outbox, self._words = outbox, words
        self._waiting: _Waiting | None = None

    @property
    def is_waiting(self) -> bool:
        return self._waiting is not None

    def decide(self, question: Question, stop: threading.Event, seconds: float) -> Verdict:
        say, words = self._outbox.say, self._words
        if len(question.detail) > _MAX_CHARACTERS or question.detail.count("\n") >= _MAX_LINES:
            say(words("too_long_to_show"), "gold")
            return "nobody"
        waiting = self._waiting = _Waiting()
        say(_visible(f"{words('question', reason=question.reason)}\n{question.detail}"), "gold")
        say(words("how_to_answer", seconds=seconds, code=waiting.code), "gold")
        if question.unknown:
            say(words("how_to_allow", names=", ".join(question.unknown), code=waiting.code), "gold")
        deadline = time.monotonic() + seconds
        while not waiting.verdict and time.monotonic() < deadline and not stop.wait(0.05):
            pass
        self._waiting = None
        return waiting.verdict or "silence"

    def answer(self, verdict: Verdict, code: str) -> None:
        waiting = self._waiting
        if waiting and not waiting.verdict:
            if verdict == "no" or code == waiting.code:
                waiting.verdict = verdict
                return
            waiting.tries -= 1
            waiting.verdict = None if waiting.tries else "no"
        self._outbox.say(self._words("wrong_code"), "red")


def _visible(text: str) -> str:
    """The game obeys § in any text, which could scramble or hide a part of what is approved."""
    return "".join(
        each if each == "\n" or (each.isprintable() and each != "§") else ascii(each)[1:-1] for each in text
    )
