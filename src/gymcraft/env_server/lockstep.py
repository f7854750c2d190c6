"""Lets each client of a served world reset and step from a thread of its own.

Ticks pass only while every agent has a step running. When one's step ends, the others' actions pause until it
sends its next. The result therefore depends on the agents' actions alone, and not on how long they think.
"""

import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gymcraft.env_server.batch import ActionRequest
from gymcraft.env_server.environment import Environment, ResetResult, StepResult
from gymcraft.util.errors import BadInputError, GymCraftError

_POLL_SECONDS = 0.2  # how soon a waiting step notices that its client has gone


class Lockstep:
    def __init__(self, environment: Environment, patience: float = math.inf) -> None:
        """After `patience` seconds the world goes on without an agent, who stands still meanwhile."""
        self.environment, self._patience = environment, patience
        self.agents: int = environment.options["agents"]
        self.lock = threading.Condition()
        self._results: dict[int, StepResult] = {}  # that their agents have yet to get
        self._joined: set[int] = set()  # who has reset or stepped in this episode
        self._finished: set[int] = set()  # who has been told that its episode has ended
        self._absent: set[int] = set()  # for whom the world does not wait
        self._waiting_since = time.monotonic()

    def reset(
        self, agent: int, seed: int | None, options: Mapping[str, Any] | None, is_active: Callable[[], bool]
    ) -> ResetResult:
        """Joins another agent's new episode, if this one has had no part in it and asks for the same.

        An agent who has finished first waits for the others to finish too.
        """
        environment, given = self.environment, {} if options is None else options
        chosen = environment.task.read_options(
            {"agents": self.agents, **given} if isinstance(given, Mapping) else given
        )
        if chosen["agents"] != self.agents:
            raise BadInputError(f"this world has {self.agents} agents, which a reset cannot change")
        with self.lock:
            while agent in self._finished and self._is_anyone_playing():
                self.lock.wait(_POLL_SECONDS)
                if not is_active():
                    raise GymCraftError("the client has gone")
            is_same = seed in (None, environment.seed) and (chosen == environment.options or not given)
            if not (is_same and self._joined and agent not in self._joined and not self._finished):
                self._restart(agent, seed, chosen)
            self._results.pop(agent, None)
            self._arrive(agent)
            return environment.first_observation(agent)

    def step(
        self, agent: int, requests: Sequence[ActionRequest], timeout: float, is_active: Callable[[], bool]
    ) -> StepResult:
        environment = self.environment
        with self.lock:
            while agent in environment.running:  # two calls for one agent take turns
                self.lock.wait(_POLL_SECONDS)
            if agent not in self._results:  # or else another agent has reset the world
                self._arrive(agent)
                environment.begin_step(agent, requests, timeout, is_active)
            while agent not in self._results:
                if not (seconds := self._seconds_to_wait()):
                    self._deliver(environment.advance())
                elif is_active():
                    self.lock.wait(min(seconds, _POLL_SECONDS))
                else:
                    self._deliver({agent: environment.interrupt(agent, "the client has gone")})
            return self._results.pop(agent)

    def leave(self, agent: int) -> None:
        """The others no longer wait for this agent."""
        with self.lock:
            self._absent.add(agent)
            self.lock.notify_all()

    def _is_anyone_playing(self) -> bool:
        playing = self._joined - self._finished - self._absent
        is_patient = time.monotonic() < self._waiting_since + self._patience
        return bool(playing) and (is_patient or bool(self.environment.running))

    def _arrive(self, agent: int) -> None:
        if not self.environment.running:
            self._waiting_since = time.monotonic()
        self._joined.add(agent)
        self._absent.discard(agent)

    def _restart(self, agent: int, seed: int | None, options: dict[str, Any]) -> None:
        """Each agent who is still playing gets a last result, so that it loses no reward."""
        for other in sorted({*self._joined - self._finished - {agent}, *self.environment.running}):
            view, reward, terminated, _, info = self.environment.interrupt(other, "the world was reset")
            self._results[other] = view, reward, terminated, not terminated, info
        self._joined, self._finished, self._absent = set(), set(), set()
        self.lock.notify_all()
        self.environment.reset(seed, options)

    def _seconds_to_wait(self) -> float:
        """For the agents who are thinking, or for the clock."""
        running = self.environment.running
        if len(running) < self.agents:
            thinking = set(range(self.agents)) - running.keys() - self._absent - self._finished
            if thinking and (left := self._waiting_since + self._patience - time.monotonic()) > 0:
                return left
            self._absent |= thinking
        return max(0.0, self.environment.clock.seconds_to_next_tick())

    def _deliver(self, results: dict[int, StepResult]) -> None:
        if results:
            self._results |= results
            self._finished.update(agent for agent, result in results.items() if result[2] or result[3])
            self._waiting_since = time.monotonic()
            self.lock.notify_all()
