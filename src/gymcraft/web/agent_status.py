"""What one agent of a watched episode is doing now, and its score."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from gymcraft.agents.game import Turn
from gymcraft.assistant.translations import Translations, retry_for_page
from gymcraft.providers.replies import ReplyDelta
from gymcraft.runs.descriptions import strip_namespaces
from gymcraft.runs.records import Step
from gymcraft.util.text import truncate

MAX_TEXT = 4000  # characters of a reply; a trace has all of it


class Retry(NamedTuple):
    number: int  # within one request
    problem: Translations


@dataclass(frozen=True)
class AgentStatus:
    name: str = ""  # only with several agents
    is_model: bool = False
    milestones: dict[str, int | None] = field(default_factory=dict)  # the step that reached each
    reward: float = 0.0
    steps: int = 0
    tokens: int = 0
    activity: Literal["waiting", "thinking", "writing", "acting", "stopped"] = "waiting"
    doing: str = ""  # a step of the plan, or a model's skill
    why: str = ""
    action: str = ""  # the one that is running
    dug_block: str = ""
    reasoning: str = ""  # of the latest reply, which stays until the next one begins to stream
    text: str = ""
    error: str = ""  # why that reply was refused
    retry: Retry | None = None

    def after_delta(self, piece: ReplyDelta) -> "AgentStatus":
        is_streaming = self.activity == "writing"
        if piece.kind == "restart":
            status = replace(self, reasoning="", text="") if is_streaming else self
            if not piece.error:  # not a failure: the text so far comes again, as reasoning
                return status
            retry = Retry(self.retry.number + 1 if self.retry else 1, retry_for_page(piece.error))
            return replace(status, activity="thinking", retry=retry)
        status = self if is_streaming else replace(self, reasoning="", text="", error="")
        if piece.kind == "text":
            return replace(status, activity="writing", text=(status.text + piece.text)[-MAX_TEXT:])
        return replace(status, activity="writing", reasoning=(status.reasoning + piece.text)[-MAX_TEXT:])

    def in_step(self, notes: Turn | None) -> "AgentStatus":
        """An agent that gives its notes only after a step keeps the last ones meanwhile."""
        return replace(self._with_notes(notes) if notes else self, activity="acting")

    def after_step(self, step: Step) -> "AgentStatus":
        status = replace(
            self._with_notes(step),
            milestones=self.milestones | dict.fromkeys(step.milestones, step.step),
            reward=self.reward + step.reward,
            steps=step.step,
            tokens=self.tokens + sum((step.tokens or {}).get(kind, 0) for kind in ("prompt", "completion")),
            action="",
            dug_block="",
        )
        has_steps_left = (step.text or step.continues) and not (step.feedback or step.error)
        if self.is_model and not has_steps_left:
            return replace(status, activity="thinking", doing="", why="")
        return status

    def stopped(self) -> "AgentStatus":
        return replace(self, activity="stopped", action="", dug_block="", retry=None)

    def _with_notes(self, notes: Turn | Step) -> "AgentStatus":
        doing, why = heading_of(notes)
        status = replace(self, doing=doing, why=why, retry=None)
        if not (notes.text or notes.error):
            return status
        reasoning, text, error = (
            truncate(each, MAX_TEXT) for each in (notes.reasoning, notes.text, notes.error)
        )
        return replace(status, reasoning=reasoning, text=text, error=error)


def heading_of(notes: Turn | Step) -> tuple[str, str]:
    """What a step does and why. The reason for a reply is in its own text."""
    why = "" if notes.text else notes.why
    return truncate(strip_namespaces(notes.doing), 200), truncate(strip_namespaces(why), 500)
