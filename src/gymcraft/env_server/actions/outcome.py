"""What the handler of an action answers with."""

from collections.abc import Callable
from typing import Any, NamedTuple


class ActionResult(NamedTuple):
    description: str
    details: dict[str, Any] = {}  # noqa: RUF012


class ActionError(Exception):
    """An action's failure, which goes back to the agent in-band."""

    def __init__(self, description: str, **details: Any) -> None:
        super().__init__(description)
        self.description, self.details = description, details


# A handler that gives the agent a job returns what to call when that job has ended.
Started = Callable[[], ActionResult]


def pos(cell: tuple[int, int, int]) -> str:
    return ", ".join(map(str, cell))
