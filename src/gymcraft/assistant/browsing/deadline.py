"""A tool's time limit, together with the event that cancels it."""

import threading
import time

from gymcraft.util.errors import GymCraftError


class Deadline:
    def __init__(self, seconds: float, stop: threading.Event) -> None:
        self._seconds, self._end, self._stop = seconds, time.monotonic() + seconds, stop

    def part(self, seconds: float) -> "Deadline":
        """A shorter deadline for one step, which leaves time for the others."""
        return Deadline(max(0, min(seconds, self._end - time.monotonic())), self._stop)

    def check_stopped(self) -> None:
        if self._stop.is_set():
            raise GymCraftError("stopped")

    def check(self) -> None:
        self.check_stopped()
        if time.monotonic() >= self._end:
            raise GymCraftError(f"timed out after {self._seconds:.0f} s")
