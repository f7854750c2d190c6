"""A sandbox player, controlled from Python."""

import math
from collections.abc import Callable
from typing import TypeVar

from gymcraft.commands.data.entity_data import turn
from gymcraft.sandbox import _mouse
from gymcraft.sandbox._loop import Loop
from gymcraft.sandbox._player_controller import compile_input_kernels
from gymcraft.sandbox._player_list import Shown
from gymcraft.sandbox._server import SandboxServer
from gymcraft.util.errors import BadInputError
from gymcraft.world.entities.lifecycle import look_at
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Entity

_T = TypeVar("_T")


class Player:
    """Get one from `Sandbox.join`. Any thread may use it."""

    def __init__(self, name: str, server: SandboxServer, loop: Loop) -> None:
        self.name, self._server, self._loop = name, server, loop

    def chat(self, text: str) -> None:
        if text.lstrip().startswith("/"):
            raise BadInputError(
                f"chat is no command; use Sandbox.run('execute as {self.name} at @s run ...')"
            )
        self._loop.call(lambda: self._server.player_list.chat(self.name, text))

    def look(self, yaw: float, pitch: float) -> None:
        """In degrees: yaw 0 is south and 90 west, and pitch 90 is straight down."""
        angles = _finite(yaw, pitch)
        self._act(lambda _, body: turn(body, *angles))

    def look_at(self, x: float, y: float, z: float) -> None:
        self._act(lambda _, body: look_at(body, *_finite(x, y, z)))

    def hold(self, item: str) -> None:
        """Swaps a carried item into the main hand."""
        self._act(lambda level, body: _mouse.hold(level, body, item))

    def hit(self) -> bool:
        """Left-clicks. Returns whether a mob or player was under the crosshair and in reach."""
        compile_input_kernels()
        return self._act(_mouse.hit)

    def use(self, block: tuple[int, int, int] | None = None) -> bool:
        """Right-clicks on a block, to place or open, or on nothing, to eat or throw. Whether it worked."""
        return self._act(lambda level, body: _mouse.use(level, body, block))

    def screen(self) -> list[Shown]:
        """What the player has been shown since the last call."""

        def take(*_: object) -> list[Shown]:
            screen = self._server.player_list.screens[self.name]
            return [screen.popleft() for _ in range(len(screen))]

        return self._act(take)

    def leave(self) -> None:
        self._loop.call(lambda: self._server.player_list.leave(self.name))

    def _act(self, action: Callable[[Level, Entity], _T]) -> _T:
        def job() -> _T:
            result = action(self._server.level, self._server.player_list.online(self.name))
            self._server.process_events()
            return result

        return self._loop.call(job)


def _finite(*numbers: float) -> list[float]:
    if not all(math.isfinite(number) and abs(number) < 1e9 for number in numbers):
        raise BadInputError(f"a player cannot look towards {numbers}")
    return [float(number) for number in numbers]
