"""Runs one step's actions in order, under their shared timeout."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from google.protobuf.message import Message

from gymcraft.env_server.actions import HANDLERS
from gymcraft.env_server.actions.outcome import ActionError, ActionResult, PendingResult
from gymcraft.env_server.clock import TICKS_PER_SECOND, Clock
from gymcraft.env_server.context import EnvContext
from gymcraft.jit.structs import clear
from gymcraft.protocol.actions import ACTIONS
from gymcraft.tasks.kernels.goals import count_events
from gymcraft.world.state.records import FETCHING, IDLE, WALKING

MAX_ACTIONS = 1024
_UNLIMITED = 2**62
_DEAD = "agent entity is dead"

ActionRequest = tuple[str, Message | None]  # a component id and its payload


class _InterruptedError(ActionError):
    pass


class ActionRunner:
    def __init__(self, ctx: EnvContext, clock: Clock, timeout: float, is_active: Callable[[], bool]) -> None:
        self._ctx, self._clock, self._timeout, self._is_active = ctx, clock, timeout, is_active
        self._limit = _UNLIMITED
        if timeout > 0:
            self._limit = max(1, math.floor(min(timeout * TICKS_PER_SECOND + 0.5, _UNLIMITED)))
        self._elapsed = 0

    def run(self, requests: Sequence[ActionRequest]) -> dict[str, Any]:
        """Returns the step's `action_state`."""
        total = len(requests)
        reports: list[dict[str, Any]] = []
        details = {"total_count": total, "completed_count": 0, "stopped_index": -1, "actions": reports}
        self._ctx.level.side.walk_cut_short = False
        if problem := self._batch_error(total):
            self._clock.pause(self._ctx.task_state)
            return _state("failed", problem, details | {"stopped_index": 0})
        if not requests:
            self._clock.pause(self._ctx.task_state)
            return _state("completed", "action batch completed as noop (0/0)", details)
        if self._ctx.agent.job.kind != IDLE:  # an action of the mob's own AI, which is cancelled
            clear(self._ctx.agent.job)
        for index, (component_id, payload) in enumerate(requests):
            if self._elapsed >= self._limit:
                error = self._timed_out()
                result = _state("failed", error.description, error.details)
            else:
                result = self._attempt(component_id, payload)
                reports.append({"index": index, "component_id": component_id[:256], **result})
            if result["status"] != "completed":
                details |= {"completed_count": index, "stopped_index": index}
                if "elapsed_ticks" in result["details"]:
                    details |= result["details"]
                reason = f"action batch stopped at index {index}: {result['description']}"
                return _state(result["status"], reason, details)
        details["completed_count"] = total
        return _state("completed", f"action batch completed ({total}/{total})", details)

    def _batch_error(self, total: int) -> str | None:
        if total > 1 and not self._ctx.task_state.options["allow_multiple_actions"]:
            return "multiple actions are disabled for this environment"
        if total > MAX_ACTIONS:
            return f"a batch holds at most {MAX_ACTIONS} actions"
        return _DEAD if total == 0 and self._ctx.agent.health <= 0 else None

    def _attempt(self, component_id: str, payload: Message | None) -> dict[str, Any]:
        try:
            try:
                started = self._start(component_id, payload)
            finally:
                self._run_ticks()  # a rejected action takes a tick too
            done = self._finish(started)
        except ActionError as error:
            status = "interrupted" if isinstance(error, _InterruptedError) else "failed"
            return _state(status, error.description, error.details)
        return _state("completed", done.description, done.details)

    def _start(self, component_id: str, payload: Message | None) -> ActionResult | PendingResult:
        ctx = self._ctx
        if self._elapsed and not self._is_active():
            raise _InterruptedError("the client has gone")
        if ctx.agent.health <= 0:
            raise ActionError(_DEAD)
        if not component_id:
            raise ActionError("action component_id is empty")
        if payload is None:
            raise ActionError("action payload is missing")
        if component_id not in ctx.action_ids:
            raise ActionError("unknown action component", component_id=component_id[:256])
        spec = ACTIONS[component_id]
        if not isinstance(payload, spec.message):
            raise ActionError("unexpected payload type", expected=spec.message.DESCRIPTOR.full_name)
        if problem := spec.problem(payload):
            raise ActionError("payload failed validation", problem=problem)
        return HANDLERS[component_id](ctx, payload)

    def _finish(self, started: ActionResult | PendingResult) -> ActionResult:
        ctx, job = self._ctx, self._ctx.agent.job
        if ctx.agent.health <= 0:
            raise ActionError(_DEAD)
        if job.kind != IDLE:
            ctx.level.side.walk_cut_short = job.kind in (WALKING, FETCHING)
            job.kind = IDLE
            if self._elapsed >= self._limit:
                raise self._timed_out()
            raise _InterruptedError("the client has gone")
        return started if isinstance(started, ActionResult) else started()

    def _run_ticks(self) -> None:
        task_state = self._ctx.task_state
        self._elapsed += self._clock.run(task_state, self._limit - self._elapsed, self._is_active)
        if (menu := self._ctx.menus.open) and menu.cell:
            menu.is_valid()  # records that the menu became invalid, which a later action could hide
        if task_state.level.header.event_count:
            count_events(task_state.level.world, task_state.goal)

    def _timed_out(self) -> ActionError:
        return ActionError("action batch timeout", timeout_seconds=self._timeout, elapsed_ticks=self._elapsed)


def _state(status: str, description: str, details: dict[str, Any]) -> dict[str, Any]:
    return {"status": status, "description": description, "details": details}
