"""A fast path for movement on flat ground with no obstacles, which is the usual case.

The result equals that of `movement.move`, mostly without reading blocks, which is the main cost in a batch.
"""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import EACH_LAYER, LAYER, flags_between, small_box_flags, small_box_index
from gymcraft.world.physics.collision import EPSILON
from gymcraft.world.state.records import NONE, Entity, World
from gymcraft.world.tables.schema import CUBE, SOLID, SPECIAL

_OBSTRUCTED = -1


@kernel
def _floor_flags(w: World, e: Entity, x0: int, z0: int, x1: int, z1: int) -> int:
    """The flags of the floor under some columns, or all flags if the columns are obstructed."""
    y = e.footprint.y
    top = math.ceil(y + e.height)
    first = small_box_index(w, x0, y - 1, z0, x1, top, z1)
    if first == NONE:
        floor, body = flags_between(w, x0, y - 1, z0, x1, y, z1), flags_between(w, x0, y, z0, x1, top, z1)
    else:
        a, b, c, d = small_box_flags(w, first, x1 - x0 - 1, z1 - z0 - 1)
        floor, body = (a | b | c | d) & 0xFFFF, (a | b | c | d) >> LAYER & ~(-1 << LAYER * (top - y))
    return _OBSTRUCTED if body & (SOLID | SPECIAL) * EACH_LAYER else floor


@kernel
def check_flat_ground(w: World, e: Entity) -> None:
    """Sets `on_the_flat`."""
    y, half, last = math.floor(e.y), e.width / 2 - EPSILON, e.footprint
    if not e.on_ground or y != e.y or e.crouching or e.touching & SPECIAL:
        e.on_the_flat = False
        return
    x0 = math.floor(e.x - half)
    z0 = math.floor(e.z - half)
    x1 = math.ceil(e.x + half)
    z1 = math.ceil(e.z + half)
    changes = w.header.block_changes + 1 & 0x7FFFFFFF
    moved = (x0 ^ last.x) | (z0 ^ last.z) | (y ^ last.y) | (x1 - x0 ^ last.size_x) | (z1 - z0 ^ last.size_z)
    if moved | (changes ^ last.changes):  # XOR and OR compare all six values with one branch
        last.changes, last.x, last.z, last.y, last.size_x, last.size_z = changes, x0, z0, y, x1 - x0, z1 - z0
        e.plain_footprint = _floor_flags(w, e, x0, z0, x1, z1) & (CUBE | SPECIAL) == CUBE
    e.on_the_flat = e.plain_footprint


@kernel
def move_on_flat(w: World, e: Entity) -> bool:
    """Moves an entity on flat ground, unless it would meet an obstacle. Returns whether it moved."""
    half, last = e.width / 2 - EPSILON, e.footprint
    x0 = min(last.x, math.floor(e.x + e.vx - half))
    x1 = max(last.x + last.size_x, math.ceil(e.x + e.vx + half))
    z0 = min(last.z, math.floor(e.z + e.vz - half))
    z1 = max(last.z + last.size_z, math.ceil(e.z + e.vz + half))
    if x1 - x0 + z1 - z0 > last.size_x + last.size_z and _floor_flags(w, e, x0, z0, x1, z1) & SPECIAL:
        return False
    e.x, e.z, e.hit_wall = e.x + e.vx, e.z + e.vz, False
    return True
