"""One agent's step: its actions in order, under their shared timeout. Each is started, and then polled."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from google.protobuf.message import Message

from gymcraft.env_server.actions import HANDLERS
from gymcraft.env_server.actions.outcome import ActionError, ActionResult, PendingResult
from gymcraft.env_server.clock import TICKS_PER_SECOND
from gymcraft.env_server.context import EnvContext
from gymcraft.jit.structs import clear
from gymcraft.protocol.actions import ACTIONS
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.state.records import FETCHING, IDLE, WALKING

MAX_ACTIONS = 1024
UNLIMITED = 2**62
_DEAD = "agent entity is dead"

ActionRequest = tuple[str, Message | None]  # a component id and its payload
ActionState = dict[str, Any]  # a status, a description and details


class _InterruptedError(ActionError):
    pass


class ActionRunner:
    """Call `start`, run at most `ticks_left` ticks, and call `poll`, until that returns the outcome."""

    def __init__(
        self,
        ctx: EnvContext,
        requests: Sequence[ActionRequest],
        timeout: float,
        is_active: Callable[[], bool],
    ) -> None:
        self._ctx, self._requests, self._timeout, self._is_active = ctx, requests, timeout, is_active
        self._problem = self._batch_error(len(requests))
        self._is_pause = bool(self._problem or not requests)  # one tick passes, with no action in it
        self.ticks_left = 1 if self._is_pause else UNLIMITED
        if timeout > 0 and not self._is_pause:
            self.ticks_left = max(1, math.floor(min(timeout * TICKS_PER_SECOND + 0.5, UNLIMITED)))
        self._elapsed = 0
        self._reports: list[ActionState] = []
        self._started: ActionResult | PendingResult | ActionState | None = None  # the last if it was refused

    @property
    def current_index(self) -> int | None:
        """Which of its actions has been started, and has no result yet."""
        return None if self._started is None else len(self._reports)

    def start(self) -> None:
        """Starts the next action, unless one is running."""
        if self._started is not None:
            return
        ctx = self._ctx
        ctx.state.walk_cut_short = False
        if self._is_pause:
            return
        if not self._reports and ctx.job.kind != IDLE:  # an action of the mob's own AI is cancelled
            clear(ctx.job)
        ctx.player.acting = True
        try:
            self._started = self._start(*self._requests[len(self._reports)])
        except ActionError as error:  # a rejected action takes a tick too
            self._started = _failure(error)
        except WorldFullError as error:
            self._started = _state("failed", str(error), {})

    def poll(self, ticks: int) -> ActionState | None:
        """The step's `action_state`, once it has ended."""
        self._elapsed += ticks
        self.ticks_left -= ticks
        if self._problem:
            return self._end("failed", self._problem, {"stopped_index": 0})
        if self._is_pause:
            return self._end("completed", "action batch completed as noop (0/0)", {})
        if self._ctx.job.kind != IDLE and self.ticks_left > 0 and self._is_active():
            return None
        if (menu := self._ctx.menus.open) and menu.cell:
            menu.is_valid()  # records that the menu became invalid, which a later action could hide
        result, total = self._report(self._result()), len(self._requests)
        if result["status"] != "completed":
            return self._stop(len(self._reports) - 1, result)
        if len(self._reports) == total:
            return self._end(
                "completed", f"action batch completed ({total}/{total})", {"completed_count": total}
            )
        return None if self.ticks_left > 0 else self._stop(len(self._reports), _failure(self._timed_out()))

    def interrupt(self, reason: str) -> ActionState:
        """Ends the step from outside."""
        result, index = _failure(_InterruptedError(reason)), len(self._reports)
        if self._started is not None:
            self._ctx.job.kind = IDLE
            self._report(result)
        return self._stop(index, result)

    def _batch_error(self, total: int) -> str | None:
        episode = self._ctx.episode
        if episode.has_ended and episode.options["agents"] > 1 and self._ctx.agent.health > 0:
            return "this agent's episode has ended"
        if total > 1 and not episode.options["allow_multiple_actions"]:
            return "multiple actions are disabled for this environment"
        if total > MAX_ACTIONS:
            return f"a batch holds at most {MAX_ACTIONS} actions"
        return _DEAD if total == 0 and self._ctx.agent.health <= 0 else None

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

    def _result(self) -> ActionState:
        assert self._started is not None
        if isinstance(self._started, dict):
            return self._started
        try:
            done = self._finish(self._started)
        except ActionError as error:
            return _failure(error)
        return _state("completed", done.description, done.details)

    def _finish(self, started: ActionResult | PendingResult) -> ActionResult:
        ctx, job = self._ctx, self._ctx.job
        if ctx.agent.health <= 0:
            raise ActionError(_DEAD)
        if job.kind != IDLE:
            ctx.state.walk_cut_short = job.kind in (WALKING, FETCHING)
            job.kind = IDLE
            if self.ticks_left <= 0:
                raise self._timed_out()
            raise _InterruptedError("the client has gone")
        return started if isinstance(started, ActionResult) else started()

    def _report(self, result: ActionState) -> ActionState:
        index, self._started = len(self._reports), None
        self._reports.append({"index": index, "component_id": self._requests[index][0][:256], **result})
        return result

    def _stop(self, index: int, result: ActionState) -> ActionState:
        details = {"completed_count": index, "stopped_index": index}
        if "elapsed_ticks" in result["details"]:
            details |= result["details"]
        return self._end(
            result["status"], f"action batch stopped at index {index}: {result['description']}", details
        )

    def _end(self, status: str, description: str, details: dict[str, Any]) -> ActionState:
        self._ctx.player.acting = False
        total = len(self._requests)
        defaults = {"total_count": total, "completed_count": 0, "stopped_index": -1, "actions": self._reports}
        return _state(status, description, defaults | details)

    def _timed_out(self) -> ActionError:
        return ActionError("action batch timeout", timeout_seconds=self._timeout, elapsed_ticks=self._elapsed)


def _failure(error: ActionError) -> ActionState:
    status = "interrupted" if isinstance(error, _InterruptedError) else "failed"
    return _state(status, error.description, error.details)


def _state(status: str, description: str, details: dict[str, Any]) -> ActionState:
    return {"status": status, "description": description, "details": details}
