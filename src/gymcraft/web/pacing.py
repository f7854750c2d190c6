"""Slows an episode down to the speed that its viewers chose."""

import math
import time
from collections.abc import Callable

from gymcraft.env_server.clock import TICKS_PER_SECOND

SPEEDS = (0.5, 1, 2, 4, 16)

_GRACE_SECONDS = 5.0  # time for a page to come back, as in a reload
_POLL_SECONDS = 0.04


class Pacer:
    """Any thread may set `speed` and `is_paused`. With no page left, nothing waits."""

    def __init__(self, pages: Callable[[], int]) -> None:
        self._pages = pages
        self.speed, self.is_paused = 1.0, False
        self._due, self._missed_at = -math.inf, math.inf

    def wait_for_a_page(self) -> None:
        self._sleep_while(lambda: not self._pages())
        self._due = time.monotonic()

    def wait(self, ticks: int) -> None:
        """Waits until these ticks have taken their real time. The agent's thinking time is not caught up."""
        self._due = max(self._due + ticks / TICKS_PER_SECOND / self.speed, time.monotonic() - _POLL_SECONDS)
        self._sleep_while(lambda: self._is_watched() and not self._may_continue())

    def wait_until_closed(self) -> None:
        self._sleep_while(self._is_watched)

    def _may_continue(self) -> bool:
        return not self.is_paused and self._pages() > 0 and time.monotonic() >= self._due

    def _is_watched(self) -> bool:
        self._missed_at = math.inf if self._pages() else min(self._missed_at, time.monotonic())
        return time.monotonic() - self._missed_at < _GRACE_SECONDS

    def _sleep_while(self, condition: Callable[[], bool]) -> None:
        while condition():  # short sleeps, since Ctrl-C does not interrupt a lock wait on Windows
            left = self._due - time.monotonic()
            time.sleep(left if 0 < left < _POLL_SECONDS else _POLL_SECONDS)
