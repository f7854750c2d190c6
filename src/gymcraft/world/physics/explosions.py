"""Explosions of TNT and creepers: block destruction, damage and knockback, by the game's formulas."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.util.geometry import Point
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.blocks.set_block import remove_block
from gymcraft.world.entities.health import hurt_with_armor
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.entities.lifecycle import is_full, remove_entity, spawn
from gymcraft.world.entities.shields import block_with_shield
from gymcraft.world.physics.raycast import has_line_of_sight
from gymcraft.world.state.records import NONE, Entity, World
from gymcraft.world.state.resting import wake_all
from gymcraft.world.state.rng import next_float
from gymcraft.world.tables.schema import AIR, EMPTY, WATER

TNT_FUSE = 80


@kernel
def prime_tnt(w: World, x: int, y: int, z: int, fuse: int) -> None:
    remove_block(w, x, y, z, 0)
    index = spawn(w, w.tables.ids.primed_tnt, x + 0.5, y, z + 0.5)
    if index != NONE:
        w.entities[index].age, w.entities[index].vy = TNT_FUSE - fuse, 0.2


@kernel
def _cast_ray(w: World, centre: Point, ray: Point, force: float) -> None:
    """Marks the cells that one ray destroys, relative to the centre's cell and at most 15 from it."""
    x, y, z = centre
    step = 0.3 / math.sqrt(ray[0] * ray[0] + ray[1] * ray[1] + ray[2] * ray[2])
    for _ in range(48):
        cx, cy, cz = math.floor(x), math.floor(y), math.floor(z)
        state = state_at(w, cx, cy, cz)
        if state != AIR:
            resistance = 100.0 if w.tables.flags[state] & WATER else block_of(w, state).blast_resistance
            force -= (resistance + 0.3) * 0.3
        if force <= 0:
            return
        dx, dy, dz = cx - math.floor(centre[0]), cy - math.floor(centre[1]), cz - math.floor(centre[2])
        w.scratch.blasted[dx + 16 << 10 | dy + 16 << 5 | dz + 16] = True
        x, y, z, force = x + ray[0] * step, y + ray[1] * step, z + ray[2] * step, force - 0.225


@kernel
def _exposure(w: World, e: Entity, centre: Point) -> float:
    seen, half = 0, e.width * 0.45
    for point in range(12):
        x, z = e.x + (half if point & 1 else -half), e.z + (half if point & 2 else -half)
        seen += has_line_of_sight(w, (x, e.y + e.height * (0.05 + 0.45 * (point >> 2)), z), centre)
    return seen / 12


@kernel
def _hit_entity(w: World, e: Entity, centre: Point, power: float, cause: int) -> None:
    dx, dy, dz = e.x - centre[0], e.y - centre[1], e.z - centre[2]
    nearness = 1 - math.sqrt(dx * dx + dy * dy + dz * dz) / (2 * power)
    if nearness <= 0:
        return
    impact = nearness * _exposure(w, e, centre)
    damage = (impact * impact + impact) * 7 * power + 1
    if e.living and not block_with_shield(w, e, damage, dx, dz):
        hurt_with_armor(w, e, damage, cause)
    dy += e.eye_height
    push = impact / max(1e-4, math.sqrt(dx * dx + dy * dy + dz * dz))
    e.vx, e.vy, e.vz = e.vx + dx * push, e.vy + dy * push, e.vz + dz * push
    if e.type == w.tables.item_type and damage >= 5:
        remove_entity(w, e)


@kernel
def explode(w: World, source: Entity, power: float) -> None:
    """Removes the source, or kills it if it is a player's body."""
    centre, cause, all_drop = (source.x, source.y + 0.06, source.z), source.id, not source.living
    breaks_blocks = w.header.settings.mob_griefing or not source.living
    wake_all(w)
    if source.player:
        source.health = 0.0
    else:
        remove_entity(w, source)
    clear(w.scratch.blasted)
    for ray in range(16**3):
        x, y, z = (ray >> 8) - 7.5, (ray >> 4 & 15) - 7.5, (ray & 15) - 7.5
        if max(abs(x), max(abs(y), abs(z))) == 7.5:
            _cast_ray(w, centre, (x, y, z), power * (0.7 + 0.6 * next_float(w)))
    for index in range(w.header.entity_count):
        if w.entities[index].id != 0:
            _hit_entity(w, w.entities[index], centre, power, cause)
    cx, cy, cz = math.floor(centre[0]) - 16, math.floor(centre[1]) - 16, math.floor(centre[2]) - 16
    for cell in range(32**3):
        if w.scratch.blasted[cell] and breaks_blocks and not is_full(w):
            _destroy_block(
                w, cx + (cell >> 10), cy + (cell >> 5 & 31), cz + (cell & 31), 1.0 if all_drop else 1 / power
            )


@kernel
def _destroy_block(w: World, x: int, y: int, z: int, drop_chance: float) -> None:
    state = state_at(w, x, y, z)
    if state == w.tables.ids.tnt:
        prime_tnt(w, x, y, z, 10 + int(next_float(w) * 20))
    elif not w.tables.flags[state] & EMPTY:
        loot = remove_block(w, x, y, z, 0)
        if next_float(w) < drop_chance:
            drop_loot(w, loot, x, y, z)
