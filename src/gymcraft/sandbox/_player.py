"""A sandbox player, controlled from Python or from the web page's first-person view."""

import math
from collections.abc import Callable
from typing import TypeVar

from gymcraft.commands import Console
from gymcraft.commands.data.entity_data import turn
from gymcraft.sandbox._controls import Controls
from gymcraft.sandbox._game_modes import keeping_item_in_creative
from gymcraft.sandbox._loop import Loop
from gymcraft.sandbox._player_controller import PlayerController
from gymcraft.sandbox._player_list import Shown
from gymcraft.sandbox._server import SandboxServer
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.entities.lifecycle import look_at
from gymcraft.world.inventory.player_slots import HOTBAR, select_slot, storage_indexes
from gymcraft.world.player.held_items import hold_slot
from gymcraft.world.player.mouse import (
    crosshair_target,
    left_click,
)
from gymcraft.world.player.use_item import use_in_air, use_on_block, use_on_mob
from gymcraft.world.render.render_snapshot import RenderSnapshot
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level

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
        """Selects the hotbar slot that has the item, or swaps it into the main hand from elsewhere."""
        self._act(lambda level, body: _hold(level, body, item))

    def hit(self) -> bool:
        """Left-clicks. Returns whether a mob or player was under the crosshair and in reach."""
        return self._click(lambda _, body: _hit(self._server.console, body))

    def use(self, block: tuple[int, int, int] | None = None) -> bool:
        """Right-clicks on a block, or else on the mob under the crosshair or on nothing. Whether it worked.

        Eating, drawing a bow, blocking and sleeping go on over the next ticks.
        """
        statistics = self._server.statistics
        return self._click(lambda level, body: _use(level, body, block) or statistics.count_right_click(body))

    def screen(self) -> list[Shown]:
        """What the player has been shown since the last call."""

        def take(*_: object) -> list[Shown]:
            screen = self._server.player_list.screens[self.name]
            return [screen.popleft() for _ in range(len(screen))]

        return self._act(take)

    def leave(self) -> None:
        self._loop.call(lambda: self._server.leave(self.name))

    def _click(self, action: Callable[[Level, s.Entity], bool]) -> bool:
        """The clicks of a spectator, or of a player on the death screen, do nothing."""
        return self._act(
            lambda level, body: (
                body.health > 0 and level.player_of(body).mode != s.SPECTATOR and action(level, body)
            )
        )

    def _act(self, action: Callable[[Level, s.Entity], _T]) -> _T:
        def job() -> _T:
            result = action(self._server.level, self._server.player_list.online(self.name))
            self._server.process_events()
            return result

        return self._loop.call(job)


def _finite(*numbers: float) -> list[float]:
    if not all(math.isfinite(number) and abs(number) < 1e9 for number in numbers):
        raise BadInputError(f"a player cannot look towards {numbers}")
    return [float(number) for number in numbers]


class FirstPersonView:
    """Any thread may use it. The controls take effect from the first rendered frame on."""

    def __init__(self, player: Player) -> None:
        self._name, self._server, self._loop = player.name, player._server, player._loop
        self.controls = Controls()

    def moment(self) -> RenderSnapshot:
        return self._loop.call(self._snapshot)

    def _snapshot(self) -> RenderSnapshot:
        player_list = self._server.player_list
        player = player_list.online(self._name)
        if self._name not in player_list.controllers:
            player_list.controllers[self._name] = PlayerController(self._server.console, self.controls)
        if not isinstance(controller := player_list.controllers[self._name], PlayerController):
            raise BadInputError(f"{self._name} is played in a game client")
        if controller.apply_pending_input(player):
            self._server.process_events()
        return controller.snapshot(player)


def _hit(console: Console, player: s.Entity) -> bool:
    level = console.level
    aim = crosshair_target(level, player)
    if aim.mob != s.NONE and not console.spares(player, level.entities[aim.mob]):
        left_click(level.world, player, aim)
    return aim.mob != s.NONE


def _hold(level: Level, player: s.Entity, item: str) -> None:
    wanted, inventory = level.rules.items[item].id, level.containers[player.inventory]
    slots = inventory.slots
    indexes = storage_indexes(level, player)
    carried = (inventory.hand, *indexes, s.OFF_HAND)
    slot = next((slot for slot in carried if slots[slot].item == wanted), None)
    if slot is None:
        raise BadInputError(f"the player has no {item} to hold; give one first")
    if slot == inventory.hand:
        return
    if slot in indexes[:HOTBAR]:
        select_slot(level, player, indexes.index(slot))
    else:
        hold_slot(level.world, player, slot)


def _use(level: Level, player: s.Entity, block: Cell | None) -> bool:
    world, stack = level.world, level.held_by(player)
    with keeping_item_in_creative(level, player):
        if block is not None:
            is_near = math.dist(block, (player.x, player.y, player.z)) < 8
            return is_near and use_on_block(world, player, stack, *block) == s.DONE
        mob, facing = crosshair_target(level, player).mob, (player.yaw, player.pitch)
        has_worked = mob != s.NONE and use_on_mob(world, player, stack, level.entities[mob]) == s.DONE
        player.yaw, player.pitch = facing
        hand = level.inventory_of(player).hand
        return has_worked or use_in_air(world, player, hand, level.effect_of(stack)) == s.DONE
