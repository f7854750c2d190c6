"""The three records of an episode. Each is one line of a trace."""

from dataclasses import dataclass, field
from typing import Any, Literal

Reason = Literal[
    "success", "failure", "agent_stopped", "out_of_steps", "out_of_ticks", "out_of_tokens", "out_of_time",
    "context_overflow", "invalid_replies", "error", "provider_error", "interrupted",
]  # fmt: skip


@dataclass(frozen=True)
class Setup:
    """What is played, and by whom."""

    task: str
    task_version: int | None = None  # None on a server, which does not report it
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)
    agent: dict[str, Any] = field(default_factory=dict)  # its "name" and settings, never a key
    goal: str | None = None  # an item whose possession counts as success, in place of the task's own goal
    max_steps: int | None = None
    max_tokens: int | None = None  # read and written, over all requests
    max_seconds: float | None = None
    fork: dict[str, Any] | None = None  # the "step" up to which another "agent" played
    agents: list[dict[str, Any]] = field(
        default_factory=list
    )  # with several, each one's; `agent` is the first
    # `play` fills in the rest.
    state_hash: str = field(default="", compare=False)  # after the reset
    rules_version: int | None = field(default=None, compare=False)  # None on a server
    release: str = field(default="", compare=False)  # of GymCraft


@dataclass(frozen=True)
class Step:
    """One turn. An invalid reply or a look-up has no actions, and repeats the previous step's number."""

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
    reasoning: str = ""
    feedback: str = ""
    continues: bool = False
    folded: bool = False
    state_hash: str = field(default="", compare=False)  # a server gives none
    # The request that a model answered: so many messages from the start of its last one, then the new ones.
    kept_messages: int = 0
    new_messages: list[dict[str, str]] | None = None
    agent: str = ""  # whose step it is, in a world of several agents; each counts its own steps
    running: list[str] = field(default_factory=list)  # whose steps ran meanwhile, and are recorded later
    lookup: bool = False  # the reply only looked something up

    @property
    def has_moved(self) -> bool:
        """Whether the world took a step in this turn."""
        return not (self.error or self.lookup)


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
    replies: int = 0
    invalid_replies: int = 0
    trials: int = 1
    agents: dict[str, "Result"] = field(default_factory=dict)  # with several, each one's own result


TraceRecord = Setup | Step | Result


def json_fields(record: object) -> dict[str, Any]:
    """A record's fields. It has `agents` only if there are several."""
    fields = {name: value for name, value in vars(record).items() if value or name != "agents"}
    if isinstance(record, Result) and record.agents:
        fields["agents"] = {name: json_fields(result) for name, result in record.agents.items()}
    return fields
