"""Checks for hazards, asks about any, and checks again, since the world changes while the owner decides."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, Protocol, TypeVar

from gymcraft.assistant.blocks.hazards import Hazard
from gymcraft.assistant.job import ApprovalQuestion, Job
from gymcraft.assistant.phrases import join_phrases

_MAX_SHOWN = 8


class HazardCheck(Protocol):
    @property
    def hazards(self) -> list[Hazard]: ...

    @property
    def detail(self) -> str:
        """What the owner is shown beside the reasons."""


CheckT = TypeVar("CheckT", bound=HazardCheck)


@contextmanager
def approved_check(
    job: Job,
    lock: Callable[[], AbstractContextManager[None]],
    check: Callable[[], CheckT],
    question: ApprovalQuestion | None = None,
    kind: Literal["commands", "undo"] = "commands",
) -> Iterator[CheckT]:
    """Yields the last check, with the lock still held. `question` is asked even if there is no hazard."""
    approved: set[object] = set()
    while True:
        with lock():
            found = check()
            hazards = {each.key: each.text for each in found.hazards if each.key not in approved}
            if not hazards and not question:
                yield found
                return
        texts = list(dict.fromkeys(hazards.values()))
        reasons = [question.reason] if question else []
        reason = join_phrases([*reasons, *texts[:_MAX_SHOWN]], job.language, left_out=len(texts) - _MAX_SHOWN)
        question = question or ApprovalQuestion(kind, reason, found.detail)
        job.approve(question._replace(reason=reason))
        approved, question = approved | hazards.keys(), None
