"""Scheduled block ticks: fluids flow, sand and gravel fall, fire burns out and unsupported plants drop."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.fluids import tick_fluid
from gymcraft.world.blocks.get_block import flags_at, state_at
from gymcraft.world.blocks.set_block import is_obstructed, remove_block, set_block
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import AIR, EMPTY, FALLS, FIRE, LAVA, NEEDS_FLOOR, REPLACEABLE, SOLID, WATER


@kernel
def _tick_block(w: World, x: int, y: int, z: int) -> None:
    state, below = state_at(w, x, y, z), flags_at(w, x, y - 1, z)
    flags, next_y = w.tables.flags[state], y - 1
    while flags & FALLS and below & EMPTY and flags_at(w, x, next_y, z) & (WATER | LAVA):
        if not flags_at(w, x, next_y - 1, z) & REPLACEABLE:
            break
        next_y -= 1  # sinks through a fluid in one step, so that it replaces only the last cell
    if flags & (WATER | LAVA):
        tick_fluid(w, flags & (WATER | LAVA), x, y, z)
    elif flags & FIRE:
        set_block(w, x, y, z, AIR)
    elif flags & FALLS and below & REPLACEABLE and not is_obstructed(w, state, x, next_y, z):
        set_block(w, x, y, z, AIR)
        set_block(w, x, next_y, z, state)
    elif (flags & FALLS and not below & SOLID) or (flags & NEEDS_FLOOR and below & EMPTY):
        drop_loot(w, remove_block(w, x, y, z, 0), x, y, z)  # like sand on a torch; here also on an entity


@kernel
def run_scheduled_ticks(w: World) -> None:
    header = w.header
    for index in range(header.update_count):
        header.updates[index].wait -= 1
    for index in range(header.update_count - 1, -1, -1):
        update = header.updates[index]
        if update.wait <= 0:
            x, y, z = update.x, update.y, update.z
            header.update_count -= 1
            header.updates[index] = header.updates[header.update_count]
            _tick_block(w, x, y, z)
