"""Flying, in creative and spectator mode. It sets the velocity before each tick, which overrides gravity."""

import math

from gymcraft.commands import Console
from gymcraft.util.trigonometry import sin_cos
from gymcraft.world.physics.travel import KEY_STRENGTH
from gymcraft.world.state import records as s

_ACCELERATION = 0.05  # twice that while sprinting
_CLIMB_SPEED = 0.375  # blocks a tick


def set_flying(console: Console, player: s.Entity, is_wanted: bool) -> None:
    if is_wanted and console.mode_of(player) in ("creative", "spectator"):
        console.notes_of(player)["flying"] = True
        player.on_ground = False
    else:
        console.notes_of(player).pop("flying", None)


def tick_flight(console: Console, player: s.Entity) -> None:
    """Turns movement input into flight. Jumping rises, sneaking sinks, and landing ends it."""
    if not console.is_flying(player):
        return
    if player.on_ground:
        set_flying(console, player, False)
        return
    keys, (sin, cos) = player.keys, sin_cos(player.yaw)
    push = _ACCELERATION * KEY_STRENGTH * (1 + keys.sprint) / max(1.0, math.hypot(keys.forward, keys.left))
    player.vx += (keys.left * cos - keys.forward * sin) * push
    player.vz += (keys.forward * cos + keys.left * sin) * push
    player.vy, player.fall_distance = _CLIMB_SPEED * (keys.jump - keys.sneak), 0.0
    player.keys = s.MovementInput()
