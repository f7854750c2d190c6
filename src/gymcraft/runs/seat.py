"""One of several agents in an episode. It plays on a thread of its own, and never touches the world."""

import queue
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gymcraft.agents import Agent
from gymcraft.env_server.batch import ActionRequest
from gymcraft.env_server.environment import Environment, ResetResult, StepResult
from gymcraft.env_server.local import LocalEnv
from gymcraft.runs.episode import Episode
from gymcraft.runs.records import Setup, Step, TraceRecord

_POLL_SECONDS = 0.05  # Ctrl-C does not interrupt a lock wait on Windows


class StepRequest(NamedTuple):
    actions: Sequence[ActionRequest]
    timeout: float


class _Dismissed(BaseException):
    """Unwinds an agent's thread. An agent's own `except Exception` does not catch it."""


class Seat(LocalEnv):
    """The agent's thread sends each step to run and each step to record, and waits for the answer."""

    def __init__(self, environment: Environment, number: int, setup: Setup, state_hash: str) -> None:
        """`environment` has been reset."""
        super().__init__(environment, number)
        self.number, self.last_hash = number, state_hash
        self.error: BaseException | None = None
        self._messages: queue.SimpleQueue[StepRequest | Step | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._is_dismissed = False
        self.episode = Episode(self, setup, (self._send_step,))

    def start(self, agent: Agent) -> None:
        self.episode.start_clock()  # a watcher may have waited for its page meanwhile
        # A daemon, since nothing can interrupt an agent that hangs.
        threading.Thread(target=self._play, args=(agent,), name="gymcraft-agent", daemon=True).start()

    def receive(self) -> StepRequest | Step | None:
        """The agent's next message, or None once it has stopped."""
        while True:
            with suppress(queue.Empty):
                return self._messages.get(timeout=_POLL_SECONDS)

    def answer(self, result: StepResult | None = None) -> None:
        self._answers.put(result)

    def close(self) -> None:
        """The thread ends at its next message."""
        self._is_dismissed = True
        self.answer()

    def state_hash(self) -> str:
        return self.last_hash

    def _play(self, agent: Agent) -> None:
        try:
            self.episode.play(agent)
        except BaseException as error:
            self.error = error
            if isinstance(error, Exception):
                with suppress(_Dismissed):
                    self.episode.record_unyielded_step()  # the others' steps would not replay without it
        finally:
            self._messages.put(None)

    def _reset(self, seed: int | None, options: Mapping[str, Any] | None) -> ResetResult:
        return self.environment.first_observation(self.number)

    def _step(self, requests: Sequence[ActionRequest], timeout: float) -> StepResult:
        self.episode.expect_steps(0)
        result: StepResult = self._send(StepRequest(requests, timeout))
        return result

    def _send_step(self, record: TraceRecord) -> None:
        if isinstance(record, Step):
            self._send(record)

    def _send(self, message: StepRequest | Step) -> Any:
        game = self.episode.game
        seconds_left = game.deadline - time.monotonic()
        self._messages.put(message)
        answer = None if self._is_dismissed else self._answers.get()
        if self._is_dismissed:
            raise _Dismissed
        game.deadline = time.monotonic() + seconds_left  # the others' time does not count against it
        return answer
