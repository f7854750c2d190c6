"""Looks, asks if that finds a hazard, and looks again, since the world goes on while the owner decides."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, Protocol, TypeVar

from gymcraft.assistant.blocks.hazards import Hazard
from gymcraft.assistant.job import Job, Question
from gymcraft.assistant.phrases import listed

_MOST_SHOWN = 8


class Look(Protocol):
    @property
    def hazards(self) -> list[Hazard]: ...

    @property
    def detail(self) -> str:
        """What the owner is shown beside the reasons."""


AnyLook = TypeVar("AnyLook", bound=Look)


@contextmanager
def approved_look(
    job: Job,
    lock: Callable[[], AbstractContextManager[None]],
    look: Callable[[], AnyLook],
    question: Question | None = None,
    kind: Literal["commands", "undo"] = "commands",
) -> Iterator[AnyLook]:
    """Gives the last look, with the lock still held. `question` is asked in any case."""
    approved: set[object] = set()
    while True:
        with lock():
            found = look()
            hazards = {each.key: each.text for each in found.hazards if each.key not in approved}
            if not hazards and not question:
                yield found
                return
        texts = list(dict.fromkeys(hazards.values()))
        reasons = [question.reason] if question else []
        reason = listed([*reasons, *texts[:_MOST_SHOWN]], job.language, left_out=len(texts) - _MOST_SHOWN)
        job.approve(question._replace(reason=reason) if question else Question(kind, reason, found.detail))
        approved, question = approved | hazards.keys(), None
