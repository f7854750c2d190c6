"""The `action_state` of a step's info: how the batch ended, and the result of each action."""

import re
from dataclasses import dataclass, field
from typing import Any

from gymcraft.gym.observation.observation_pb2 import ProtoObservationHeader
from gymcraft.gym.v13.env_service_pb2 import HeaderAdditions

COMPLETED, FAILED = "completed", "failed"

_STOPPED_AT = re.compile(r"^action batch stopped at index \d+: ")


@dataclass
class ActionResult:
    status: str
    description: str
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class BatchResult:
    actions: list[ActionResult] = field(default_factory=list)
    """The results of the actions that were started."""
    failure: ActionResult | None = None
    """Why the batch stopped. It is the last of `actions`, unless the batch stopped between two."""

    @property
    def completed_count(self) -> int:
        return sum(each.status == COMPLETED for each in self.actions)

    def fail(self, description: str, /, **details: Any) -> None:
        """Records that the next action has failed."""
        self.failure = ActionResult(FAILED, description, details)
        self.actions.append(self.failure)

    def action_state(self, component_ids: list[str]) -> dict[str, Any]:
        """The result in the form of 1.2, for a batch of these actions."""
        total, done = len(component_ids), self.completed_count
        listed = [
            {"index": index, "component_id": component_ids[index], **vars(result)}
            for index, result in enumerate(self.actions)
        ]
        details = {"total_count": total, "completed_count": done, "stopped_index": -1, "actions": listed}
        if self.failure is None:
            counts = f"({total}/{total})" if total else "as noop (0/0)"
            return {
                "status": COMPLETED,
                "description": f"action batch completed {counts}",
                "details": details,
            }
        details["stopped_index"] = done
        for key in ("timeout_seconds", "elapsed_ticks"):
            if key in self.failure.details:
                details[key] = self.failure.details[key]
        description = f"action batch stopped at index {done}: {self.failure.description}"
        return {"status": self.failure.status, "description": description, "details": details}


def read_batch_result(header: ProtoObservationHeader, info: dict[str, Any], count: int) -> BatchResult:
    """The result of a batch of `count` actions, from `info`, or else from the header's `last_actions`."""
    match info.get("action_state"):
        case {"details": {"actions": [*listed]} as details}:
            results = [_read_result(each) for each in listed[:count]]
        case _:
            details = {}
            feedback = HeaderAdditions.FromString(header.SerializeToString()).last_actions
            results = [ActionResult(each.status.lower(), each.description) for each in feedback[:count]]
    status = header.last_action_status.lower()
    if status == COMPLETED:
        # Every action must count as done, even if the server lists fewer, or it would be sent again.
        results += [ActionResult(COMPLETED, "") for _ in range(count - len(results))]
        return BatchResult([ActionResult(COMPLETED, each.description, each.details) for each in results])
    for index, result in enumerate(results):
        if result.status != COMPLETED:
            return BatchResult(results[: index + 1], result)
    reason = _STOPPED_AT.sub("", header.last_action_description)
    return BatchResult(results, ActionResult(status or FAILED, reason, details))


def _read_result(listed: object) -> ActionResult:
    match listed:
        case {"status": str(status), "description": str(description), "details": dict(details)}:
            return ActionResult(status.lower(), description, details)
        case {"status": str(status), "description": str(description)}:
            return ActionResult(status.lower(), description)
    return ActionResult(FAILED, "the server's result for this action is malformed")
