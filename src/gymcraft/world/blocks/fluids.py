"""Water and lava flow. A fluid's level is 0 at a source, 1 to 7 as it spreads, and 8 where it falls."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import cell_index, flags_at, state_at
from gymcraft.world.blocks.set_block import is_obstructed, remove_block, set_block
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.entities.lifecycle import is_full
from gymcraft.world.state.records import NONE, Entity, World
from gymcraft.world.tables.schema import (
    AIR,
    EMPTY,
    LAVA,
    NEEDS_FLOOR,
    NORTH,
    REPLACEABLE,
    SOLID,
    STEP_X,
    STEP_Y,
    STEP_Z,
    UP,
    WATER,
)

FALLING = 8
DRY = 16  # the level of a cell without the fluid


@kernel
def _source_state(w: World, fluid: int) -> int:
    return w.tables.water if fluid == WATER else w.tables.ids.lava


@kernel
def fluid_level(w: World, fluid: int, x: int, y: int, z: int) -> int:
    """A waterlogged block counts as a source."""
    state = state_at(w, x, y, z)
    if not w.tables.flags[state] & fluid:
        return DRY
    return state - _source_state(w, fluid) if 0 <= state - _source_state(w, fluid) < DRY else 0


@kernel
def _can_flow_into(w: World, fluid: int, x: int, y: int, z: int) -> bool:
    flags = flags_at(w, x, y, z)
    if flags & (WATER | LAVA):
        return 0 < fluid_level(w, fluid, x, y, z) < DRY
    return not flags & SOLID and flags & (REPLACEABLE | NEEDS_FLOOR) != 0 and cell_index(w, x, y, z) != NONE


@kernel
def _new_level(w: World, fluid: int, x: int, y: int, z: int) -> int:
    """The level that a cell should have, given its neighbours."""
    lowest, sources = DRY, 0
    for side in range(NORTH, 6):
        level = fluid_level(w, fluid, x + STEP_X[side], y, z + STEP_Z[side])
        lowest, sources = min(lowest, 0 if level == FALLING else level), sources + (level == 0)
    on_firm_ground = flags_at(w, x, y - 1, z) & SOLID != 0 or fluid_level(w, fluid, x, y - 1, z) == 0
    settings = w.header.settings
    converts = settings.water_source_conversion if fluid == WATER else settings.lava_source_conversion
    if converts and sources >= 2 and on_firm_ground:
        return 0
    if flags_at(w, x, y + 1, z) & fluid:
        return FALLING
    lowest += 1 if fluid == WATER else 2
    return lowest if lowest < FALLING else DRY


@kernel
def _spread_to(w: World, fluid: int, x: int, y: int, z: int) -> None:
    level = _new_level(w, fluid, x, y, z)
    if level != DRY and not flags_at(w, x, y, z) & fluid:
        if fluid == WATER and not flags_at(w, x, y, z) & EMPTY:
            if is_full(w):
                return
            drop_loot(w, remove_block(w, x, y, z, 0), x, y, z)
        set_block(w, x, y, z, _source_state(w, fluid) + level)


@kernel
def _slope_distance(w: World, fluid: int, x: int, y: int, z: int, side: int) -> int:
    """The distance to a drop straight ahead; 5 if there is none nearby, and 6 if that side is blocked."""
    for distance in range(1, 5 if fluid == WATER else 3):
        ax, az = x + distance * STEP_X[side], z + distance * STEP_Z[side]
        if not _can_flow_into(w, fluid, ax, y, az):
            return 5 if distance > 1 else 6
        if _can_flow_into(w, fluid, ax, y - 1, az) or flags_at(w, ax, y - 1, az) & fluid:
            return distance
    return 5


@kernel
def _solidify(w: World, x: int, y: int, z: int, state: int) -> None:
    if not is_obstructed(w, state, x, y, z):
        set_block(w, x, y, z, state)


@kernel
def tick_fluid(w: World, fluid: int, x: int, y: int, z: int) -> None:
    ids, level = w.tables.ids, fluid_level(w, fluid, x, y, z)
    for side in range(UP, 6 if fluid == LAVA else 0):
        if flags_at(w, x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side]) & WATER:
            _solidify(w, x, y, z, ids.obsidian if level == 0 else ids.cobblestone)
            return
    if level != 0 and level != _new_level(w, fluid, x, y, z):
        level = _new_level(w, fluid, x, y, z)
        set_block(w, x, y, z, AIR if level == DRY else _source_state(w, fluid) + level)
    if level == DRY:
        return
    below = flags_at(w, x, y - 1, z)
    if fluid == LAVA and below & WATER and below & EMPTY:
        _solidify(w, x, y - 1, z, ids.stone)
    elif not below & fluid and _can_flow_into(w, fluid, x, y - 1, z):
        _spread_to(w, fluid, x, y - 1, z)
    elif level == 0 or not below & fluid:
        nearest = 5
        for side in range(NORTH, 6):
            nearest = min(nearest, _slope_distance(w, fluid, x, y, z, side))
        for side in range(NORTH, 6):
            if _slope_distance(w, fluid, x, y, z, side) == nearest:
                _spread_to(w, fluid, x + STEP_X[side], y, z + STEP_Z[side])


@kernel
def push_by_current(w: World, e: Entity) -> None:
    if e.water_depth == 0:
        return
    x, y, z = math.floor(e.x), math.floor(e.y), math.floor(e.z)
    here, dx, dz = fluid_level(w, WATER, x, y, z), 0, 0
    for side in range(NORTH, 6 if here < FALLING else 0):
        there = fluid_level(w, WATER, x + STEP_X[side], y, z + STEP_Z[side])
        if there < FALLING:
            dx, dz = dx + STEP_X[side] * (there - here), dz + STEP_Z[side] * (there - here)
    if dx != 0 or dz != 0:
        push = 0.014 * min(1.0, e.water_depth / 0.4) / math.sqrt(dx * dx + dz * dz)
        e.vx, e.vz = e.vx + dx * push, e.vz + dz * push
