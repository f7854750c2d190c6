"""Keyboard and mouse input. Any thread may write it, and the server thread reads it."""

import threading
from typing import Literal

MovementKey = Literal[
    "forward", "back", "left", "right", "jump", "sneak", "sprint", "hit", "use", "drop", "row"
]


class Controls:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._down: frozenset[MovementKey] = frozenset()
        self._pressed: frozenset[MovementKey] = frozenset()
        self._turn = 0.0, 0.0
        self._slot: int | None = None
        self._scroll = 0

    def hold(self, keys: frozenset[MovementKey]) -> None:
        """Sets the keys that are held down."""
        with self._lock:
            self._down, self._pressed = keys, self._pressed | (keys - self._down)

    def turn(self, right: float, down: float) -> None:
        with self._lock:
            self._turn = self._turn[0] + right, self._turn[1] + down

    def choose(self, slot: int | None, scroll: int) -> None:
        with self._lock:
            if slot is not None:
                self._slot, self._scroll = slot, 0
            self._scroll += scroll

    def take_keys(self) -> tuple[frozenset[MovementKey], frozenset[MovementKey]]:
        """The keys held this tick, and those newly pressed. A tap between two ticks is in both."""
        with self._lock:
            pressed, self._pressed = self._pressed, frozenset()
            return self._down | pressed, pressed

    def take_turn(self) -> tuple[float, float]:
        with self._lock:
            turn, self._turn = self._turn, (0.0, 0.0)
            return turn

    def take_slot(self, chosen: int) -> int:
        with self._lock:
            slot = (chosen if self._slot is None else self._slot) + self._scroll
            self._slot, self._scroll = None, 0
            return slot
