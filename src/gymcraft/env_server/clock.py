"""Clocks that run the world's ticks, either at full speed or at twenty a second."""

import time
from collections.abc import Callable

from gymcraft.tasks.kernels.goals import count_events
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.state.records import IDLE
from gymcraft.world.tick import advance

TICKS_PER_SECOND = 20
_MAX_TICKS_PER_CALL = 2000  # Ctrl-C and disconnected clients are only noticed between kernel calls


class Clock:
    """The world waits between steps, and runs at full speed in them."""

    def restart(self) -> None:
        pass

    def catch_up(self, task_state: TaskState) -> None:
        """Runs the ticks that have come due since the last call."""

    def run(self, task_state: TaskState, limit: int, is_active: Callable[[], bool]) -> int:
        """Runs at least one tick, until the action ends, `limit` ticks have passed or the client has gone."""
        passed = self._advance(task_state, limit, True)
        while passed < limit and task_state.level.agent.job.kind != IDLE and is_active():
            count_events(task_state.level.world, task_state.goal)
            passed += self._advance(task_state, limit - passed, True)
        return passed

    def pause(self, task_state: TaskState) -> None:
        """Runs one tick with no action in it."""
        self._advance(task_state, 1, False)

    def _advance(self, task_state: TaskState, limit: int, acting: bool) -> int:
        return advance(task_state.level.world, min(limit, _MAX_TICKS_PER_CALL), acting)


class WatchedClock(Clock):
    """Calls `watch` with the elapsed ticks at least once in `every` ticks. Results are unaffected."""

    def __init__(self, watch: Callable[[int], object], every: int) -> None:
        self._watch, self._every = watch, every

    def _advance(self, task_state: TaskState, limit: int, acting: bool) -> int:
        passed = super()._advance(
            task_state, min(limit, self._every - task_state.level.header.tick % self._every), acting
        )
        self._watch(passed)
        return passed


class RealClock(Clock):
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._last_tick = time.monotonic()

    def catch_up(self, task_state: TaskState) -> None:
        due = int((time.monotonic() - self._last_tick) * TICKS_PER_SECOND)
        self._last_tick += due / TICKS_PER_SECOND
        due = min(due, 60 * TICKS_PER_SECOND)  # after a suspend, skip the rest, as the game does
        while due > 0:
            due -= advance(task_state.level.world, due, False)
            count_events(task_state.level.world, task_state.goal)

    def _advance(self, task_state: TaskState, limit: int, acting: bool) -> int:
        self._last_tick += 1 / TICKS_PER_SECOND
        time.sleep(max(0.0, self._last_tick - time.monotonic()))
        return advance(task_state.level.world, 1, acting)
