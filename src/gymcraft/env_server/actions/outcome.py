"""The return types and the error of action handlers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import full_table
from gymcraft.world.state.records import WORLD_FULL


class ActionResult(NamedTuple):
    description: str
    details: dict[str, Any] = {}  # noqa: RUF012


class ActionError(Exception):
    """A failed action. It is reported to the agent in the step's info, not as an RPC error."""

    def __init__(self, description: str, **details: Any) -> None:
        super().__init__(description)
        self.description, self.details = description, details


# A handler that starts a long action returns a function to call when that action has ended.
PendingResult = Callable[[], ActionResult]


def check_room(level: Level, outcome: int) -> None:
    if outcome == WORLD_FULL:
        raise ActionError(str(full_table(level.header)))


def format_cell(cell: tuple[int, int, int]) -> str:
    return ", ".join(map(str, cell))
