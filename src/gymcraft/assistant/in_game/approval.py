"""Questions with a one-time code. tellraw is not logged, so whoever can forge chat still lacks the code."""

import math
import re
import secrets
import threading
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from gymcraft.assistant.assistant import ApprovalAnswer
from gymcraft.assistant.in_game.outbox import Outbox
from gymcraft.assistant.job import Question, RefusedError
from gymcraft.assistant.keywords import keyword_of

_MAX_ROWS, _ROW = 90, 50  # the chat keeps 100 rows of about 50 letters, and nothing may be approved unseen
_TRIES, _DIGITS = 3, 6
_VERDICTS: dict[str, ApprovalAnswer] = {"yes": "yes", "always": "always", "no": "no"}
_ANSWER = re.compile(r"(\w+?)\W*([0-9]*)\W*")


@dataclass
class _Waiting:
    on_yes: Callable[[], object] = lambda: None
    code: str = field(default_factory=lambda: f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}")
    tries: int = _TRIES
    verdict: ApprovalAnswer | None = None


class Approver:
    """For one player, and one question at a time. `words` gives a phrase in their language."""

    def __init__(self, outbox: Outbox, words: Callable[..., str]) -> None:
        self._outbox, self._words = outbox, words
        self._waiting: _Waiting | None = None

    def decide(self, question: Question, stop: threading.Event, seconds: float) -> ApprovalAnswer:
        say, words = self._outbox.say, self._words
        text = _visible(f"{words('question', reason=question.reason)}\n{question.detail}")
        if _rows(text) > _MAX_ROWS:
            say(words("too_long_to_show"), "gold")
            raise RefusedError(
                "Not done. This needs approval, and is too long to show in the chat. Send it in smaller "
                f"calls, with what needs approval apart: {question.reason}"
            )
        waiting = self._waiting = _Waiting()
        say(text, "gold")
        self._offer("how_to_answer", words("answer_yes", code=waiting.code), seconds=seconds)
        if question.unknown:
            answer = words("answer_always", code=waiting.code)
            self._offer("how_to_allow", answer, names=", ".join(question.unknown))
        return self._wait(waiting, stop, seconds)

    def confirm(
        self, requests: list[str], on_yes: Callable[[], object], stop: threading.Event, seconds: float
    ) -> ApprovalAnswer:
        """Asks whether the requests are the player's. `on_yes` runs before their next message is heard."""
        waiting = self._waiting = _Waiting(on_yes)
        lines = [self._words("confirm_requests"), *(f"- {each}" for each in requests)]
        self._outbox.say(_visible("\n".join(lines)), "gold")
        self._offer("how_to_confirm", self._words("answer_yes", code=waiting.code), seconds=seconds)
        return self._wait(waiting, stop, seconds)

    def cancel(self) -> None:
        """The code that is out no longer counts."""
        if (waiting := self._waiting) and not waiting.verdict:
            waiting.verdict = "silence"

    def takes(self, text: str) -> bool:
        """Whether the text was for this approver. A plain yes may also answer the model's own question."""
        found = _ANSWER.fullmatch(unicodedata.normalize("NFKC", text).strip("/"))
        verdict = _VERDICTS.get(keyword_of(found[1])) if found else None
        if not (found and verdict and (self._waiting or len(found[2]) == _DIGITS)):
            return False
        self._answer(verdict, found[2])
        return True

    def _offer(self, name: str, answer: str, **values: object) -> None:
        self._outbox.say(self._words(name, answer=answer, **values), "gold", suggestion=answer)

    def _wait(self, waiting: _Waiting, stop: threading.Event, seconds: float) -> ApprovalAnswer:
        deadline = time.monotonic() + seconds
        while not waiting.verdict and time.monotonic() < deadline and not stop.wait(0.05):
            pass
        self._waiting = None
        return waiting.verdict or "silence"

    def _answer(self, verdict: ApprovalAnswer, code: str) -> None:
        waiting = self._waiting
        if waiting and not waiting.verdict:
            if verdict == "no":
                waiting.verdict = verdict
                return
            if code == waiting.code:
                waiting.on_yes()
                waiting.verdict = verdict
                return
            waiting.tries -= 1
            waiting.verdict = None if waiting.tries else "no"
        self._outbox.say(self._words("wrong_code"), "red")


def _rows(text: str) -> int:
    """A Chinese character is as wide as one and a half letters."""
    widths = (sum(1 if each.isascii() else 1.5 for each in line) for line in text.split("\n"))
    return sum(math.ceil(width / _ROW) or 1 for width in widths)


def _visible(text: str) -> str:
    """The game obeys § in any text, which could scramble or hide a part of what is approved."""
    return "".join(
        each if each == "\n" or (each.isprintable() and each != "§") else ascii(each)[1:-1] for each in text
    )
