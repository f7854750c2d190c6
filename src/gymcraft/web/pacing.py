"""Holds an episode to the pace that its audience wants."""

import math
import time
from collections.abc import Callable

from gymcraft.env_server.clock import TICKS_PER_SECOND

SPEEDS = (0.5, 1, 2, 4, 16)

_GRACE = 5.0  # seconds in which a page may come back, as it does in a reload
_NAP = 0.04


class Pace:
    """Any thread may set `speed` and `is_paused`. With no page left, nothing waits."""

    def __init__(self, pages: Callable[[], int]) -> None:
        self._pages = pages
        self.speed, self.is_paused = 1.0, False
        self._due, self._missed_at = -math.inf, math.inf

    def wait_for_a_page(self) -> None:
        self._nap_while(lambda: not self._pages())
        self._due = time.monotonic()

    def wait(self, ticks: int) -> None:
        """Until these ticks have had their time. What the agent took to think is not made up for."""
        self._due = max(self._due + ticks / TICKS_PER_SECOND / self.speed, time.monotonic() - _NAP)
        self._nap_while(
            lambda: (
                self._is_watched() and (self.is_paused or not self._pages() or time.monotonic() < self._due)
            )
        )

    def wait_until_closed(self) -> None:
        self._nap_while(self._is_watched)

    def _is_watched(self) -> bool:
        self._missed_at = math.inf if self._pages() else min(self._missed_at, time.monotonic())
        return time.monotonic() - self._missed_at < _GRACE

    def _nap_while(self, condition: Callable[[], bool]) -> None:
        while condition():  # by naps, since Ctrl-C does not end a wait for a lock on Windows
            left = self._due - time.monotonic()
            time.sleep(left if 0 < left < _NAP else _NAP)
