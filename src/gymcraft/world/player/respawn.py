"""Finding safe ground for a player, and respawning."""

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.get_block import cell_index, flags_at
from gymcraft.world.blocks.set_block import is_obstructed, set_block
from gymcraft.world.physics.collision import NO_OBSTACLE, Box, highest_obstacle
from gymcraft.world.physics.movement import update_touching
from gymcraft.world.state.records import NONE, Entity, World
from gymcraft.world.tables.schema import AIR, DANGEROUS, LAVA, SOLID, WATER

_HARMLESS_DROP = 3
_LAVA_REACH = 3  # how far it flows on level ground


@kernel
def _is_near_lava(w: World, x: int, y: int, z: int) -> bool:
    flags = 0
    for dx in range(-_LAVA_REACH, _LAVA_REACH + 1):
        for dz in range(-_LAVA_REACH, _LAVA_REACH + 1):
            for up in range(3):
                flags |= flags_at(w, x + dx, y + up, z + dz)
    return flags & LAVA != 0


@kernel
def _is_safe(w: World, x: int, y: int, z: int, alone: bool) -> bool:
    floor, room = flags_at(w, x, y - 1, z), flags_at(w, x, y, z) | flags_at(w, x, y + 1, z)
    if floor & (SOLID | DANGEROUS) != SOLID or room & (SOLID | WATER | LAVA | DANGEROUS):
        return False
    if highest_obstacle(w, Box(x + 0.2, y + 0.0, z + 0.2, x + 0.8, y + 1.0, z + 0.8)) != NO_OBSTACLE:
        return False  # a fence or a wall reaches into the cell above it
    return not (_is_near_lava(w, x, y, z) or (alone and is_obstructed(w, w.tables.ids.stone, x, y, z)))


@kernel
def _safe_height(w: World, x: int, y: int, z: int, anywhere: bool, alone: bool) -> int:
    """How far above the world's bottom one can stand in a column, or NONE.

    It is the first safe place from a little below y upwards or, with `anywhere`, the highest one.
    """
    area = w.header.area
    if cell_index(w, x, area.y, z) == NONE:
        return NONE
    start = max(1, min(y - area.y, area.size_y))
    for height in range(start, area.size_y + 1):
        if _is_safe(w, x, area.y + height, z, alone):
            return height
        if height == start and not flags_at(w, x, area.y + height, z) & (SOLID | WATER | LAVA | DANGEROUS):
            break  # in the open, so the ground is below
    for height in range(start - 1, 0 if anywhere else max(0, start - 1 - _HARMLESS_DROP), -1):
        if _is_safe(w, x, area.y + height, z, alone):
            return height
    for height in range(area.size_y, start if anywhere else area.size_y, -1):
        if _is_safe(w, x, area.y + height, z, alone):
            return height
    return NONE


@kernel
def find_safe_ground(w: World, x: int, y: int, z: int, alone: bool) -> tuple[bool, int, int, int]:
    """The nearest cell to stand in, and whether there is one. With `alone`, nobody stands there yet.

    Ground at about the same height or above comes first, so that a shaft does not trap the player.
    """
    area = w.header.area
    x, z = max(area.x, min(x, area.x + area.size_x - 1)), max(area.z, min(z, area.z + area.size_z - 1))
    for anywhere in range(2):
        for ring in range(max(area.size_x, area.size_z) if anywhere else 16):
            for dx in range(-ring, ring + 1):
                for dz in range(-ring, ring + 1, 1 if abs(dx) == ring else 2 * ring):
                    height = _safe_height(w, x + dx, y, z + dz, anywhere == 1, alone)
                    if height != NONE:
                        return True, x + dx, area.y + height, z + dz
    y = max(area.y + 1, min(y, area.y + area.size_y - 2))
    while flags_at(w, x, y, z) & (WATER | LAVA):
        y += 1  # to the surface
    return False, x, y, z


@kernel
def move_to_cell(w: World, e: Entity, x: int, y: int, z: int) -> None:
    e.x, e.y, e.z = x + 0.5, y, z + 0.5
    clear(e.footprint)
    update_touching(w, e)


@entry_on_demand
def respawn(w: World, e: Entity) -> None:
    """Restores a player, on safe ground near its spawn point. A world with none gets a block to stand on."""
    player = w.header.players[e.player - 1]
    spawn = player.spawn if player.has_spawn else w.header.spawn
    is_found, x, y, z = find_safe_ground(w, spawn[0], spawn[1], spawn[2], False)
    for up in range(0 if is_found else 3):
        set_block(w, x, y - 1 + up, z, AIR if up > 0 else w.tables.ids.stone)
    clear(e.job)
    clear(e.route)
    clear(e.mind)
    clear(e.effect_levels)
    clear(e.effect_ticks)
    e.health, e.saturation, player.dead = w.tables.entities[e.type].max_health, 5.0, False
    e.hunger = e.food_timer = e.fire_ticks = e.breath_used = e.hurt_cooldown = 0
    e.exhaustion = e.fall_distance = e.vx = e.vy = e.vz = 0.0
    e.on_ground = False
    move_to_cell(w, e, x, y, z)
