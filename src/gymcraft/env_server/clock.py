"""Clocks that run the world's ticks, either at full speed or at twenty a second."""

import time
from collections.abc import Callable

from gymcraft.tasks.task_state import TaskState
from gymcraft.world.state.level import Level
from gymcraft.world.tick import advance

TICKS_PER_SECOND = 20
_MAX_TICKS_PER_CALL = 2000  # Ctrl-C and disconnected clients are only noticed between kernel calls


class Clock:
    """The world waits between steps, and runs at full speed in them."""

    def restart(self) -> None:
        pass

    def catch_up(self, task_state: TaskState) -> None:
        """Runs the ticks that have come due since the last call."""

    def seconds_to_next_tick(self) -> float:
        return 0.0

    def run(self, level: Level, limit: int) -> int:
        """Runs from one to `limit` ticks, and stops when an action ends. Returns how many."""
        return advance(level, min(limit, _MAX_TICKS_PER_CALL))


class WatchedClock(Clock):
    """Calls `watch` with the elapsed ticks at least once in `every` ticks. Results are unaffected."""

    def __init__(self, watch: Callable[[int], object], every: int) -> None:
        self._watch, self._every = watch, every

    def run(self, level: Level, limit: int) -> int:
        passed = super().run(level, min(limit, self._every - level.header.tick % self._every))
        self._watch(passed)
        return passed


class AnnouncingClock(Clock):
    """Calls `announce` with the most ticks that may pass, and then runs them exactly as `Clock` does."""

    def __init__(self, announce: Callable[[int], object]) -> None:
        self._announce = announce

    def run(self, level: Level, limit: int) -> int:
        self._announce(limit)
        return super().run(level, limit)


class RealClock(Clock):
    """The caller waits for `seconds_to_next_tick` before each `run`."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._last_tick = time.monotonic()

    def catch_up(self, task_state: TaskState) -> None:
        due = int((time.monotonic() - self._last_tick) * TICKS_PER_SECOND)
        self._last_tick += due / TICKS_PER_SECOND
        due = min(due, 60 * TICKS_PER_SECOND)  # after a suspend, skip the rest, as the game does
        due = task_state.limit_to_budget(due)
        while due > 0:
            due -= advance(task_state.level, due)
            task_state.count_events()

    def seconds_to_next_tick(self) -> float:
        return self._last_tick + 1 / TICKS_PER_SECOND - time.monotonic()

    def run(self, level: Level, limit: int) -> int:
        self._last_tick += 1 / TICKS_PER_SECOND
        return advance(level, 1)
