"""The structure of a replay page: how each agent's episode ended, what went wrong, and the folds."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from gymcraft.runs import descriptions
from gymcraft.runs.descriptions import ActionLine
from gymcraft.runs.records import Reason, Result, Step
from gymcraft.runs.trace import Trace
from gymcraft.util.errors import BadInputError

LAST_TURNS = 5  # these are never folded
_TURNS_IN_A_FOLD = 25  # of the innermost ones
_MAX_FOLDS = 20  # side by side

_FAILURES = {
    "agent_dead": "The agent died.",
    "partner_dead": "Another agent of the team died.",
    "out_of_bounds": "The agent left the area of the task.",
    "resource_exhausted": "The agent used up the items that the task needs.",
}
_OTHER_ENDINGS: dict[Reason, str] = {
    "success": "The goal was reached.",
    "agent_stopped": "The agent stopped before the task had ended.",
    "out_of_steps": "The episode reached its limit of steps.",
    "out_of_ticks": "The episode reached its limit of game time.",
    "out_of_tokens": "The model used up its budget of tokens.",
    "out_of_time": "The episode reached its limit of real time.",
    "context_overflow": "The conversation no longer fitted into the model's context.",
    "invalid_replies": "The model kept sending replies that could not be carried out.",
    "error": "An exception ended the episode.",
    "provider_error": "A request to the model failed, so the episode has no score.",
    "interrupted": "The run was interrupted, so the episode has no score.",
}


@dataclass
class ShownTurn:
    step: Step
    anchor: str
    lines: list[ActionLine]
    ending: Result | None = None  # on the last turn of each agent
    is_fatal: bool = False
    # These come from the replay.
    picture: str = ""
    health: float = 0.0
    damage: float = 0.0

    @property
    def failure(self) -> ActionLine | None:
        return next((line for line in self.lines if not line.is_done), None)


class Mishap(NamedTuple):
    """Turns that went wrong in the same way. `text` describes the first of them."""

    text: str
    turns: list[ShownTurn]


class Fold(NamedTuple):
    turns: list[ShownTurn]
    folds: list["Fold"]  # into which the turns are divided, if they are many


def shown_turns(trace: Trace) -> list[ShownTurn]:
    turns = [_turn(step, number) for number, step in enumerate(trace.steps, 1)]
    if trace.result:
        for agent, turn in {turn.step.agent: turn for turn in turns}.items():
            turn.ending = trace.result.agents.get(agent, trace.result)
            turn.is_fatal = turn.ending.reason == "failure"
    return turns


def _turn(step: Step, number: int) -> ShownTurn:
    try:
        lines = list(descriptions.action_lines(step))
    except (LookupError, TypeError, AttributeError):  # no replay has checked this step
        raise BadInputError(f"step {step.step} of the trace has an action that cannot be read") from None
    if not step.has_moved:  # it has the number of the step before it
        return ShownTurn(step, f"turn-{number}", lines)
    return ShownTurn(step, f"{step.agent}-step-{step.step}" if step.agent else f"step-{step.step}", lines)


def deciding_turn(turns: list[ShownTurn], result: Result) -> ShownTurn | None:
    """The last turn of the agent whose result is the episode's."""
    alike = (name for name, own in result.agents.items() if own.reason == result.reason)
    agent = next(alike, None)
    return next((turn for turn in reversed(turns) if agent in (None, turn.step.agent)), None)


def explain_ending(result: Result) -> str:
    if result.reason != "failure":
        return _OTHER_ENDINGS[result.reason]
    if not result.message:
        return "The task ended the episode before the goal was reached."
    return _FAILURES.get(result.message, f"The task was lost by its rule {result.message}.")


def failed_steps(turns: list[ShownTurn]) -> list[Mishap]:
    return _by_cause([(line.outcome or line.command, turn) for turn in turns if (line := turn.failure)])


def invalid_replies(turns: list[ShownTurn]) -> list[Mishap]:
    return _by_cause([(turn.step.error, turn) for turn in turns if turn.step.error])


def _by_cause(found: list[tuple[str, ShownTurn]]) -> list[Mishap]:
    """The most common first. Texts that differ only in their numbers have the same cause."""
    groups = defaultdict(list)
    for text, turn in found:
        groups[re.sub(r"-?\d+(\.\d+)?", "", text)].append((text, turn))
    ordered = sorted(groups.values(), key=len, reverse=True)
    return [Mishap(group[0][0], [turn for _, turn in group]) for group in ordered]


def folds_of(turns: list[ShownTurn]) -> list[Fold]:
    """Empty if the turns are few enough to be shown as they are."""
    size = _TURNS_IN_A_FOLD
    if len(turns) <= size:
        return []
    while len(turns) > size * _MAX_FOLDS:
        size *= 10
    parts = [turns[first : first + size] for first in range(0, len(turns), size)]
    return [Fold(part, folds_of(part)) for part in parts]
