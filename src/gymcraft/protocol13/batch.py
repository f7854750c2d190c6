"""Runs a batch of 1.2 in as many steps of a 1.3 server as it needs, and reports them as one."""

import json
import math
import time
from collections.abc import Sequence
from itertools import takewhile

from gymcraft.gym.action.action_pb2 import ProtoMcAction
from gymcraft.gym.action.components.close_menu_pb2 import ProtoCloseMenu
from gymcraft.gym.action.components.move_menu_item_pb2 import Move, ProtoMoveMenuItem
from gymcraft.gym.action.components.open_menu_pb2 import ProtoOpenMenu
from gymcraft.gym.action.components.use_item_pb2 import ProtoUseItem
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation
from gymcraft.gym.rpc.env_service_pb2 import StepRequest, StepResponse
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import HEALTH_LOG
from gymcraft.protocol13.action_state import COMPLETED, FAILED, ActionResult, BatchResult
from gymcraft.protocol13.actions import has_arrived, pack_action, read_payload
from gymcraft.protocol13.main_hand import MAIN_HAND, CannotHoldError, HandSwap
from gymcraft.protocol13.session import ServerStep, Session
from gymcraft.type_info import (
    ACTION_CLOSE_MENU,
    ACTION_MOVE_MENU_ITEM,
    ACTION_OPEN_MENU,
    ACTION_USE_ITEM,
    OBS_MENU,
)

_TICKS_PER_SECOND = 20
_MENU_TIMEOUT_SECONDS = 1.0
_INVALID_SLOT = -1


class BatchRunner:
    """Runs one batch. No action is sent twice, and an error of any call ends the batch at once."""

    def __init__(self, session: Session, request: StepRequest) -> None:
        self._session = session
        self._actions = list(request.actions)
        self._timeout = request.timeout_seconds
        self._max_ticks = math.inf
        if 0 < self._timeout < math.inf:
            self._max_ticks = max(1, math.floor(self._timeout * _TICKS_PER_SECOND + 0.5))
        self._elapsed_ticks = 0
        self._steps: list[ServerStep] = []
        self._result = BatchResult()
        self._opened_menu = False

    def run(self) -> StepResponse:
        limit = self._session.max_actions
        if 0 < limit < len(self._actions):
            return self._refuse_length(limit)
        if not self._actions:
            self._result = self._send([], self._timeout)
        while not self._result.failure and (rest := self._actions[len(self._result.actions) :]):
            self._run_next(rest)
        return self._response()

    def _refuse_length(self, limit: int) -> StepResponse:
        """The server would see only parts of the batch, so the client applies the limit."""
        reason = f"a step holds at most {limit} actions (max_actions_per_step)"
        if limit == 1:
            reason = "multiple actions are disabled for this environment"
        self._result.failure = ActionResult(FAILED, reason)
        return self._response(reason)

    def _run_next(self, rest: list[ProtoMcAction]) -> None:
        """Runs the first of `rest`, and the following actions that need the same item in the hand."""
        slot = self._slot_to_hold(rest[0])
        actions = list(takewhile(lambda each: self._slot_to_hold(each) == slot, rest))
        if self._elapsed_ticks >= self._max_ticks:
            details = {"timeout_seconds": self._timeout, "elapsed_ticks": self._elapsed_ticks}
            self._result.failure = ActionResult(FAILED, "action batch timeout", details)
        elif slot == _INVALID_SLOT:
            self._result.fail("payload failed validation")
        elif slot == MAIN_HAND:
            self._run_actions(actions)
            self._accept_arrival()
        else:
            self._use_from_slot(slot, actions)

    def _slot_to_hold(self, action: ProtoMcAction) -> int:
        use = read_payload(action, ACTION_USE_ITEM, ProtoUseItem)
        if use is None or not self._session.offers(ACTION_USE_ITEM):
            return MAIN_HAND
        return _INVALID_SLOT if ACTIONS[ACTION_USE_ITEM].problem(use) else use.slot_id

    def _run_actions(self, actions: list[ProtoMcAction], inserted: Sequence[ProtoMcAction] = ()) -> bool:
        """Runs the user's `actions` after the `inserted` ones, and returns whether those completed."""
        seconds = self._timeout
        if self._steps and self._max_ticks < math.inf:
            seconds = (self._max_ticks - self._elapsed_ticks + len(inserted)) / _TICKS_PER_SECOND
        is_first, first_tick, start = not self._steps, self._session.tick, time.monotonic()
        result = self._send([*inserted, *actions], seconds)
        ticks = self._session.tick - first_tick - len(inserted)
        if is_first:  # the world has also run since the observation of the previous batch
            ticks = min(ticks, round((time.monotonic() - start) * _TICKS_PER_SECOND))
        self._elapsed_ticks += max(ticks, result.completed_count - len(inserted))
        if result.failure and result.completed_count < len(inserted):
            self._result.fail(f"use item failed: {result.failure.description}", **result.failure.details)
            return False
        self._result.actions += result.actions[len(inserted) :]
        self._result.failure = result.failure
        return True

    def _accept_arrival(self) -> None:
        """Completes a walk that has failed only because 1.3.3 also measures height."""
        result, me = self._result, self._session.me
        if not (me and result.actions and result.actions[-1].status == FAILED):
            return
        action = self._actions[len(result.actions) - 1]
        if self._session.offers(action.component_id) and has_arrived(action, me):
            result.actions[-1] = ActionResult(COMPLETED, "reached target")
            result.failure = None

    def _use_from_slot(self, slot: int, uses: list[ProtoMcAction]) -> None:
        """Moves the slot's item to the main hand, uses it there, and moves it back."""
        first = len(self._result.actions)
        try:
            menu = self._open_menu()
            swap = HandSwap(menu, slot)
        except CannotHoldError as error:
            self._result.fail(str(error), slot_id=slot)
            self._tidy_up([])
            return
        reached_hand = self._run_actions(uses, [_move_action(menu, swap.moves_to_hand)])
        for result in self._result.actions[first:]:
            if "slot_id" in result.details:
                result.details["slot_id"] = slot
        if problem := self._move_back(swap, reached_hand):
            self._report_rearranged(slot, problem, first)

    def _move_back(self, swap: HandSwap, reached_hand: bool) -> str | None:
        """Returns why the items could not be moved back, if so."""
        try:
            menu = self._open_menu()
        except CannotHoldError as error:
            return str(error)
        moves = swap.moves_back(menu, reached_hand)
        result = self._tidy_up([_move_action(menu, moves)] if moves else [])
        if moves and result.failure and not result.completed_count:
            return result.failure.description
        return None

    def _report_rearranged(self, slot: int, problem: str, first: int) -> None:
        """Fails the last use, since later actions would run with the wrong item in the hand."""
        result = self._result
        if len(result.actions) > first:
            last = result.actions.pop()
        else:
            last = result.failure or ActionResult(FAILED, "use item failed")
        note = f"the items of slot {slot} and the main hand could not be moved back: {problem}"
        result.fail(f"{last.description}; {note}", **last.details)

    def _open_menu(self) -> ProtoMenuObservation:
        """The open menu, or else the agent's own. Every menu shows the agent's slots."""
        session = self._session
        for needed in (ACTION_OPEN_MENU, ACTION_MOVE_MENU_ITEM, OBS_MENU):
            if not session.offers(needed):
                raise CannotHoldError(
                    f"use item failed: GymCraft 1.3 uses only slot 0, and this environment has no {needed}"
                )
        if session.menu is None:
            self._send([], _MENU_TIMEOUT_SECONDS)
        if not (session.menu and session.menu.open):
            opening = pack_action(ACTION_OPEN_MENU, ProtoOpenMenu(self={}))
            if failure := self._send([opening], _MENU_TIMEOUT_SECONDS).failure:
                raise CannotHoldError(failure.description)
            self._opened_menu = True
        if not (session.menu and session.menu.open):
            raise CannotHoldError("use item failed: the server does not show the agent's inventory")
        return session.menu

    def _tidy_up(self, actions: list[ProtoMcAction]) -> BatchResult:
        """Runs `actions`, and then closes the menu if the user did not open it."""
        menu = self._session.menu
        if self._opened_menu and menu and menu.open and self._session.offers(ACTION_CLOSE_MENU):
            actions = [*actions, pack_action(ACTION_CLOSE_MENU, ProtoCloseMenu(session_id=menu.session_id))]
        self._opened_menu = False
        return self._send(actions, _MENU_TIMEOUT_SECONDS) if actions else BatchResult()

    def _send(self, actions: list[ProtoMcAction], seconds: float) -> BatchResult:
        """Takes one step, or two if an inserted action puts the batch over the limit."""
        result = BatchResult()
        parts = [actions[:1], actions[1:]] if 0 < self._session.max_actions < len(actions) else [actions]
        for part in parts:
            step = self._session.step(part, seconds)
            self._steps.append(step)
            result.actions += step.result.actions
            result.failure = step.result.failure
            if result.failure:
                break
        return result

    def _response(self, description: str = "") -> StepResponse:
        if not self._steps:  # a batch that the client has refused takes a tick and gives an observation too
            self._send([], _MENU_TIMEOUT_SECONDS)
        last = self._steps[-1]
        state = self._result.action_state([each.component_id for each in self._actions])
        state["description"] = description or state["description"]
        response = StepResponse(
            observation=last.observation,
            reward=sum(step.reward for step in self._steps),
            terminated=any(step.terminated for step in self._steps),
            truncated=last.truncated,
            info=json.dumps(last.info | {"action_state": state}),
        )
        header, components = response.observation.header, response.observation.components
        header.last_action_status = state["status"].upper()
        header.last_action_description = state["description"]
        if HEALTH_LOG in components:  # joining encoded messages joins their lists
            seen = [step.observation.components for step in self._steps]
            logs = [each[HEALTH_LOG].value for each in seen if HEALTH_LOG in each]
            components[HEALTH_LOG].value = b"".join(logs)
        return response


def _move_action(menu: ProtoMenuObservation, moves: list[Move]) -> ProtoMcAction:
    return pack_action(ACTION_MOVE_MENU_ITEM, ProtoMoveMenuItem(session_id=menu.session_id, moves=moves))
