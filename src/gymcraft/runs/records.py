"""The three records of an episode. Each is one line of a trace."""

from dataclasses import dataclass, field
from typing import Any, Literal

Reason = Literal["success", "failure", "out_of_steps", "agent_stopped", "interrupted", "error"]


@dataclass(frozen=True)
class Setup:
    """What is played, and by whom."""

    task: str
    task_version: int | None = None  # None on a server, which does not tell
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)
    agent: dict[str, Any] = field(default_factory=dict)  # its "name" and settings, never a key
    goal: str | None = None  # an item whose possession counts as success, in place of the task's own goal
    max_steps: int | None = None


@dataclass(frozen=True)
class Step:
    """One turn. A refused reply has an `error` and no actions, and repeats the number of the step before."""

    step: int
    tick: int  # since the reset
    doing: str = ""
    why: str = ""
    text: str = ""
    error: str = ""
    tokens: dict[str, int] | None = None
    actions: list[dict[str, Any]] = field(default_factory=list)  # component_id, payload
    timeout_seconds: float = 0.0
    status: str = ""  # of the batch
    description: str = ""
    results: list[dict[str, Any]] = field(default_factory=list)  # of each action that was started
    reward: float = 0.0
    milestones: list[str] = field(default_factory=list)  # reached in this step


@dataclass(frozen=True)
class Result:
    success: bool
    reward: float
    steps: int
    ticks: int
    reason: Reason
    message: str = ""
    milestones: list[str] = field(default_factory=list)
    tokens: dict[str, int] | None = None


Record = Setup | Step | Result
