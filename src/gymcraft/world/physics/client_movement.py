"""A player whose game client moves the body. The server only checks each move, as the game's does."""

import math

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.world.physics.collision import Box, bounding_box, highest_obstacle, is_free
from gymcraft.world.physics.movement import collide, land_with_fall_damage, update_touching
from gymcraft.world.physics.travel import crouch, in_fluid, is_climbing
from gymcraft.world.state.records import CREATIVE, SPECTATOR, Entity, World
from gymcraft.world.tables.schema import COBWEB

_TOLERANCE = 0.25  # between the client's position and the server's own result, sideways
_MARGIN = 1e-5  # by which a body may reach into a block


@kernel
def update_pose(w: World, e: Entity) -> None:
    """The part of `travel` that remains for the server."""
    if e.keys.sneak or e.crouching:
        crouch(w, e)
    e.jump_delay = max(0, e.jump_delay - 1)
    update_touching(w, e)


@kernel
def _inner_box(e: Entity, x: float, y: float, z: float) -> Box:
    x0, y0, z0, x1, y1, z1 = bounding_box(e, x, y, z)
    return Box(x0 + _MARGIN, y0 + _MARGIN, z0 + _MARGIN, x1 - _MARGIN, y1 - _MARGIN, z1 - _MARGIN)


@kernel
def _enters_a_block(w: World, e: Entity, x: float, y: float, z: float) -> bool:
    """Whether the body would overlap a block that it does not overlap now."""
    x0, y0, z0, x1, y1, z1 = _inner_box(e, e.x, e.y, e.z)
    highest_obstacle(w, _inner_box(e, x, y, z))
    for index in range(w.scratch.box_count):
        low, high = w.scratch.boxes[index].low, w.scratch.boxes[index].high
        if max(low[0] - x1, low[1] - y1, low[2] - z1, x0 - high[0], y0 - high[1], z0 - high[2]) >= 0:
            return True
    return False


@kernel
def _collide_x_first(w: World, e: Entity, dx: float, dy: float, dz: float) -> tuple[float, float, float]:
    x, y = e.x, e.y
    moved_x, moved_y, _ = collide(w, e, dx, dy, 0.0)
    e.x, e.y = x + moved_x, y + moved_y
    _, rise, moved_z = collide(w, e, 0.0, dy - moved_y, dz)
    e.x, e.y = x, y
    return moved_x, moved_y + rise, moved_z


@entry_on_demand
def possible_movement(w: World, e: Entity, dx: float, dy: float, dz: float) -> tuple[float, float, float]:
    """The game moves along the longer axis first, and mineflayer along x. At a corner, either will do."""
    own, other = collide(w, e, dx, dy, dz), _collide_x_first(w, e, dx, dy, dz)
    return own if abs(own[0]) + abs(own[2]) >= abs(other[0]) + abs(other[2]) else other


@entry_on_demand
def is_possible_move(w: World, e: Entity, x: float, y: float, z: float) -> bool:
    mode = w.header.players[e.player - 1].mode
    if mode == SPECTATOR:
        return True
    dx, _, dz = possible_movement(w, e, x - e.x, y - e.y, z - e.z)
    off_x, off_z = x - e.x - dx, z - e.z - dz
    is_wrong = off_x * off_x + off_z * off_z > _TOLERANCE * _TOLERANCE and mode != CREATIVE
    if is_wrong and is_free(w, bounding_box(e, e.x, e.y, e.z)):
        return False
    return not _enters_a_block(w, e, x, y, z)


@entry_on_demand
def accept_move(w: World, e: Entity, x: float, y: float, z: float, on_ground: bool) -> None:
    """Moves the body, with the hunger that it costs. Fall damage follows the client's `on_ground`."""
    dx, dy, dz = x - e.x, y - e.y, z - e.z
    e.x, e.y, e.z, e.on_the_flat = x, y, z, False
    update_touching(w, e)
    if e.on_ground and not on_ground and dy > 0 and not in_fluid(e):
        e.exhaustion, e.jump_delay = e.exhaustion + (0.2 if e.keys.sprint else 0.05), 10
    if in_fluid(e) or (on_ground and e.keys.sprint):
        e.exhaustion += (0.01 if in_fluid(e) else 0.1) * math.sqrt(dx * dx + dz * dz)
    if dy > 0 or e.water_depth > 0 or e.touching & COBWEB or is_climbing(w, e):
        e.fall_distance = 0.0
    if on_ground:
        land_with_fall_damage(w, e)
        e.y = y
    else:
        e.fall_distance -= min(dy, 0.0)
    e.on_ground = on_ground
