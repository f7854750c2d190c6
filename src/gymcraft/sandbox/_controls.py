"""The input of a player on the web page, on its way to the server thread."""

import threading
from collections import deque
from typing import Literal, NamedTuple

from gymcraft.world.inventory.container_menu import ClickType

# With `stay_crouched` a player who crouches goes on doing so, and one who flies does not sink.
MovementKey = Literal[
    "forward", "back", "left", "right", "jump", "sneak", "stay_crouched", "sprint", "hit", "use", "drop"
]
_MAX_ACTIONS = 1024  # that wait for the server thread


class SlotClick(NamedTuple):
    menu: int  # its number
    slot: int
    button: int
    type: ClickType


class ButtonClick(NamedTuple):
    menu: int
    button: int


ScreenCommand = Literal["inventory", "close", "respawn"]
ScreenAction = ScreenCommand | SlotClick | ButtonClick


class Controls:
    """Keyboard and mouse input. Any thread may write it, and the server thread reads it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._down: frozenset[MovementKey] = frozenset()
        self._pressed: frozenset[MovementKey] = frozenset()
        self._turn = 0.0, 0.0
        self._slot: int | None = None
        self._scroll = 0
        self._actions: deque[ScreenAction] = deque(maxlen=_MAX_ACTIONS)
        self.open_pages = 0

    def connect(self) -> None:
        with self._lock:
            self.open_pages += 1

    def disconnect(self) -> None:
        """The last page to go closes the menu."""
        with self._lock:
            self.open_pages -= 1
            if not self.open_pages:
                self._actions.append("close")

    def request(self, action: ScreenAction) -> None:
        with self._lock:
            self._actions.append(action)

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

    def take_actions(self) -> list[ScreenAction]:
        with self._lock:
            return [self._actions.popleft() for _ in range(len(self._actions))]
