"""Scheduled block ticks: fluids flow, sand falls, fire burns out, plants drop and leaves look for a log."""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.farmland import has_soil
from gymcraft.world.blocks.fluids import tick_fluid
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.blocks.set_block import (
    FALL_TICKS,
    FIRE_TICKS,
    LAVA_TICKS,
    WATER_TICKS,
    remove_block,
    set_block,
)
from gymcraft.world.blocks.tick_queue import remove_tick, schedule_tick
from gymcraft.world.blocks.trees import settled_leaves
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.entities.lifecycle import is_full
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import (
    AIR,
    EMPTY,
    FALLS,
    FIRE,
    LAVA,
    LEAVES,
    NEEDS_FLOOR,
    REPLACEABLE,
    SOLID,
    STEP_X,
    STEP_Y,
    STEP_Z,
    UP,
    WATER,
)

UNSTABLE = WATER | LAVA | FALLS | FIRE | NEEDS_FLOOR


@kernel
def _are_unsettled_leaves(w: World, x: int, y: int, z: int) -> bool:
    state = state_at(w, x, y, z)
    return block_of(w, state).kind == LEAVES and settled_leaves(w, x, y, z) != state


@kernel
def _tick_block(w: World, x: int, y: int, z: int) -> None:
    if _are_unsettled_leaves(w, x, y, z):
        set_block(w, x, y, z, settled_leaves(w, x, y, z))
    state, below = state_at(w, x, y, z), flags_at(w, x, y - 1, z)
    flags, next_y = w.tables.flags[state], y - 1
    while flags & FALLS and below & EMPTY and flags_at(w, x, next_y, z) & (WATER | LAVA):
        if not flags_at(w, x, next_y - 1, z) & REPLACEABLE:
            break
        next_y -= 1  # sinks through a fluid in one step, so that it replaces only the last cell
    if flags & (WATER | LAVA):
        tick_fluid(w, flags & (WATER | LAVA), x, y, z)
    elif flags & FIRE and w.header.settings.fire_tick:
        set_block(w, x, y, z, AIR)
    elif flags & FIRE:
        schedule_tick(w, x, y, z, FIRE_TICKS)
    elif flags & FALLS and below & REPLACEABLE:
        set_block(w, x, y, z, AIR)
        set_block(w, x, next_y, z, state)
    elif (flags & FALLS and not below & SOLID) or (
        flags & NEEDS_FLOOR and (below & EMPTY or not has_soil(w, state, x, y, z))
    ):
        if is_full(w):
            schedule_tick(w, x, y, z, FALL_TICKS)
        else:
            drop_loot(w, remove_block(w, x, y, z, 0), x, y, z)  # like sand on a torch


@kernel
def _tick_delay(w: World, x: int, y: int, z: int, flags: int) -> int:
    """The ticks until a block should flow, fall or burn out; 0 if it is stable."""
    if flags & (FALLS | NEEDS_FLOOR):
        is_supported = flags_at(w, x, y - 1, z) & (SOLID | flags & NEEDS_FLOOR) != 0
        return 0 if is_supported and has_soil(w, state_at(w, x, y, z), x, y, z) else FALL_TICKS
    if flags & FIRE:
        return FIRE_TICKS
    can_flow = w.tables.states[state_in(w, cell_index(w, x, y, z))].fluid_ninths < 8
    for side in range(6):
        beside = flags_at(w, x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side])
        can_flow |= beside & (SOLID | flags & (WATER | LAVA)) == 0 and (
            side != UP or beside & (WATER | LAVA) != 0
        )
    return (LAVA_TICKS if flags & LAVA else WATER_TICKS) * can_flow


@kernel
def schedule_if_unstable(w: World, x: int, y: int, z: int, kinds: int) -> None:
    """`kinds` has the flags of UNSTABLE that count."""
    flags = flags_at(w, x, y, z) & kinds
    wait = _tick_delay(w, x, y, z, flags) if flags else 0
    if _are_unsettled_leaves(w, x, y, z):
        wait = 1
    if wait > 0:
        schedule_tick(w, x, y, z, wait)


@kernel
def _schedule_postponed(w: World) -> None:
    box = w.header.postponed
    x0, y0, z0, x1, y1, z1 = box.x, box.y, box.z, box.x + box.size_x, box.y + box.size_y, box.z + box.size_z
    clear(box)
    for x in range(x0, x1):
        for z in range(z0, z1):
            for y in range(y0, y1):
                schedule_if_unstable(w, x, y, z, UNSTABLE)


@kernel
def run_scheduled_ticks(w: World) -> None:
    header = w.header
    for index in range(header.update_count):
        w.updates[index].wait -= 1
    for index in range(header.update_count - 1, -1, -1):
        update = w.updates[index]
        if update.wait <= 0:
            x, y, z = update.x, update.y, update.z
            remove_tick(w, index)
            _tick_block(w, x, y, z)
    if header.postponed.size_x > 0 and header.update_count < header.limits.updates // 2:
        _schedule_postponed(w)
