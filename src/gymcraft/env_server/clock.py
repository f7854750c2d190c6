"""When ticks happen: as fast as they can, or twenty in a second."""

import time
from collections.abc import Callable

from gymcraft.tasks.kernels.judge_goal import count_events
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.state.records import IDLE
from gymcraft.world.tick import advance

TICKS_PER_SECOND = 20
_LONGEST_CALL = 2000  # ticks; between calls Ctrl-C is heard, and a client that has gone is noticed


class Clock:
    """The world waits between steps, and runs at full speed in them."""

    def restart(self) -> None:
        pass

    def catch_up(self, play: TaskState) -> None:
        """Runs the ticks that have come due since the last call."""

    def run(self, play: TaskState, most: int, is_wanted: Callable[[], bool]) -> int:
        """Runs one tick, then more until the agent's job ends, `most` have passed or nobody waits."""
        passed = self._advance(play, most, True)
        while passed < most and play.level.agent.job.kind != IDLE and is_wanted():
            count_events(play.level.world, play.goal)
            passed += self._advance(play, most - passed, True)
        return passed

    def pause(self, play: TaskState) -> None:
        """Runs one tick with no action in it."""
        self._advance(play, 1, False)

    def _advance(self, play: TaskState, most: int, acting: bool) -> int:
        return advance(play.level.world, min(most, _LONGEST_CALL), acting)


class WatchedClock(Clock):
    """Stops at least every so many ticks, and tells `watch` how many have passed. The world runs the same."""

    def __init__(self, watch: Callable[[int], object], every: int) -> None:
        self._watch, self._every = watch, every

    def _advance(self, play: TaskState, most: int, acting: bool) -> int:
        passed = super()._advance(play, min(most, self._every - play.level.header.tick % self._every), acting)
        self._watch(passed)
        return passed


class RealClock(Clock):
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._last_tick = time.monotonic()

    def catch_up(self, play: TaskState) -> None:
        due = int((time.monotonic() - self._last_tick) * TICKS_PER_SECOND)
        self._last_tick += due / TICKS_PER_SECOND
        due = min(due, 60 * TICKS_PER_SECOND)  # a machine that slept skips the rest, as the game does
        while due > 0:
            due -= advance(play.level.world, due, False)
            count_events(play.level.world, play.goal)

    def _advance(self, play: TaskState, most: int, acting: bool) -> int:
        self._last_tick += 1 / TICKS_PER_SECOND
        time.sleep(max(0.0, self._last_tick - time.monotonic()))
        return advance(play.level.world, 1, acting)
