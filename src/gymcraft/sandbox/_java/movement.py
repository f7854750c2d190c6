"""A client's moves, under the game's checks, and the teleports and knockback that the server sends."""

import math
from typing import TYPE_CHECKING

from gymcraft.commands.data.entity_data import turn
from gymcraft.formats.java.packets import Fields
from gymcraft.sandbox._flight import set_flying
from gymcraft.sandbox._java.connection import DisconnectError
from gymcraft.sandbox._java.handler import Handler
from gymcraft.util.geometry import Point
from gymcraft.world.physics.client_movement import accept_move, is_possible_move, possible_movement
from gymcraft.world.state import records as s

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_MAX_STEP_SQUARED = 100  # for each move packet of a tick
_MAX_COUNTED_MOVES = 5  # more in one tick count as one
_RESEND_TICKS = 20  # of a teleport that has not been confirmed
_MAX_FLOATING_TICKS = 80
_SLOWEST_FALL = -0.03125
_MAX_COORDINATES = 3e7, 2e7, 3e7
_PIXEL, _ROUNDING_ERROR = 1 / 16, 1e-9  # in blocks
_VELOCITY_UNIT, _MAX_SPEED = 8000, 3.9
_START_SNEAKING, _STOP_SNEAKING, _LEAVE_BED, _START_SPRINTING, _STOP_SPRINTING = range(5)
_FLYING = 2  # a bit of `abilities`


def encode_velocity(entity: s.Entity) -> dict[str, int]:
    speeds = zip("xyz", (entity.vx, entity.vy, entity.vz), strict=True)
    return {axis: int(max(-_MAX_SPEED, min(speed, _MAX_SPEED)) * _VELOCITY_UNIT) for axis, speed in speeds}


class Movement(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self.is_sneaking = self.is_sprinting = False
        self._known_pose = self._pose()  # as the client has it
        self._tick_start = self._position()
        self._teleport_id = self._moves_this_tick = self._floating_ticks = 0
        self._teleported_at: int | None = None  # the tick of a teleport that has not been confirmed
        self._is_floating = False

    @property
    def awaits_teleport(self) -> bool:
        return self._teleported_at is not None or self._pose() != self._known_pose

    def start(self) -> None:
        self.is_sneaking = self.is_sprinting = False
        self.teleport()

    def apply_input(self) -> None:
        """The world forgets the keys after each tick."""
        self.body.keys = s.MovementInput(0, 0, False, self.is_sneaking, self.is_sprinting)

    def send_changes(self) -> None:
        body, tick = self.body, self.level.header.tick
        is_overdue = self._teleported_at is not None and tick - self._teleported_at > _RESEND_TICKS
        if is_overdue or self._pose() != self._known_pose:
            self.teleport()
        was_hit = any(event.kind == s.HURT and event.victim == body.id for event in self.server.events)
        if was_hit and (body.vx or body.vy or body.vz):
            self.send("entity_velocity", entityId=body.id, velocity=encode_velocity(body))
        body.vx = body.vy = body.vz = 0.0  # the client applies currents and other bodies' pushes by itself
        self.apply_input()
        self._tick_start, self._moves_this_tick = self._position(), 0
        self._floating_ticks = self._floating_ticks + 1 if self._is_floating and body.health > 0 else 0
        if self._floating_ticks > _MAX_FLOATING_TICKS:
            raise DisconnectError("multiplayer.disconnect.flying")

    def on_teleport_confirm(self, fields: Fields) -> None:
        if fields["teleportId"] == self._teleport_id:
            if self._teleported_at is None:
                raise DisconnectError("multiplayer.disconnect.invalid_player_movement")
            self._teleported_at = None

    def on_position_look(self, fields: Fields) -> None:
        known = zip(("x", "y", "z", "yaw", "pitch"), self._known_pose, strict=True)
        x, y, z, yaw, pitch = pose = [fields.get(name, value) for name, value in known]
        if not all(map(math.isfinite, pose)):
            raise DisconnectError("multiplayer.disconnect.invalid_player_movement")
        if self._pose() != self._known_pose:  # a command or an ender pearl has moved the body
            self.teleport()
        if self._teleported_at is not None or self.body.health <= 0:
            return
        turn(self.body, yaw, pitch)
        if self.body.job.kind != s.SLEEPING:
            x, y, z = (
                max(-most, min(at, most)) for at, most in zip((x, y, z), _MAX_COORDINATES, strict=True)
            )
            self._move((x, y, z), fields["onGround"])
        self._known_pose = self._pose()

    on_position = on_look = on_flying = on_position_look

    def on_entity_action(self, fields: Fields) -> None:
        action = fields["actionId"]
        if action in (_START_SNEAKING, _STOP_SNEAKING):
            self.is_sneaking = action == _START_SNEAKING
        elif action in (_START_SPRINTING, _STOP_SPRINTING):
            self.is_sprinting = action == _START_SPRINTING
        elif action == _LEAVE_BED and self.body.job.kind == s.SLEEPING:
            self.body.job.kind = s.IDLE
        self.apply_input()

    def on_abilities(self, fields: Fields) -> None:
        set_flying(self.console, self.body, bool(fields["flags"] & _FLYING))

    def _move(self, target: Point, on_ground: bool) -> None:
        self._moves_this_tick += 1
        moves = self._moves_this_tick if self._moves_this_tick <= _MAX_COUNTED_MOVES else 1
        if math.dist(self._tick_start, target) ** 2 > _MAX_STEP_SQUARED * moves:
            self._pull_back("too quickly")
        elif is_possible_move(self.level.world, self.body, *target):
            self._accept(target, on_ground)
        elif self._overlaps_by_rounding() and math.dist(stop := self._stop_before(target), target) < 1:
            self._accept(stop, on_ground)
        else:
            self._pull_back("wrongly")

    def _accept(self, target: Point, on_ground: bool) -> None:
        rise = target[1] - self.body.y
        accept_move(self.level.world, self.body, *target, on_ground)
        self._is_floating = rise >= _SLOWEST_FALL and not self._may_fly() and self._has_only_air_around()

    def _overlaps_by_rounding(self) -> bool:
        """Since 2.3 - 0.3 is less than 2, mineflayer takes itself to be in a wall there, and walks on.

        To pull it back would leave it stuck in mid-jump. So the body waits at the wall until it can follow.
        """
        sides = ((sign * at + self.body.width / 2) for at in (self.body.x, self.body.z) for sign in (1, -1))
        return any(0 < side % _PIXEL < _ROUNDING_ERROR for side in sides)

    def _stop_before(self, target: Point) -> Point:
        start = self._position()
        wanted = (to - at for at, to in zip(start, target, strict=True))
        steps = possible_movement(self.level.world, self.body, *wanted)
        x, y, z = (at + step * (abs(step) > _ROUNDING_ERROR) for at, step in zip(start, steps, strict=True))
        return x, y, z

    def _pull_back(self, how: str) -> None:
        self.server.game.log(f"{self.player.name} moved {how}!", "WARN")
        self.teleport()

    def teleport(self) -> None:
        """Puts the client where its body is."""
        x, y, z, yaw, pitch = self._known_pose = self._pose()
        self._teleport_id, self._teleported_at = self._teleport_id + 1, self.level.header.tick
        self._tick_start, self._is_floating = (x, y, z), False
        self.send("position", x=x, y=y, z=z, yaw=yaw, pitch=pitch, flags=0, teleportId=self._teleport_id)

    def _may_fly(self) -> bool:
        return self.server.game.properties.allow_flight or self.player.mode in (s.CREATIVE, s.SPECTATOR)

    def _has_only_air_around(self) -> bool:
        body, half = self.body, self.body.width / 2 + 0.0625
        low = body.x - half, body.y - 0.6125, body.z - half
        high = body.x + half, body.y + body.height + 0.0625, body.z + half
        x, y, z = (
            slice(max(0, math.floor(start) - corner), max(0, math.floor(stop) + 1 - corner))
            for start, stop, corner in zip(low, high, self.level.corner, strict=True)
        )
        return not self.level.blocks[x, y, z].any()

    def _position(self) -> Point:
        return self.body.x, self.body.y, self.body.z

    def _pose(self) -> tuple[float, float, float, float, float]:
        return *self._position(), self.body.yaw, self.body.pitch
