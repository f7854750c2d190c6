"""Runs the block updates that are due: fluids flow, sand falls, fires go out and plants drop."""

from gymcraft.world.blocks import is_obstructed, remove_block, set_block
from gymcraft.world.compiling import kernel
from gymcraft.world.drops import drop_loot
from gymcraft.world.grid import flags_at, state_at
from gymcraft.world.life.fluids import flow
from gymcraft.world.state import World
from gymcraft.world.tables import AIR, EMPTY, FALLS, FIRE, LAVA, NEEDS_FLOOR, REPLACEABLE, SOLID, WATER


@kernel
def _settle(w: World, x: int, y: int, z: int) -> None:
    state, below = state_at(w, x, y, z), flags_at(w, x, y - 1, z)
    flags = w.tables.flags[state]
    if flags & (WATER | LAVA):
        flow(w, flags & (WATER | LAVA), x, y, z)
    elif flags & FIRE:
        set_block(w, x, y, z, AIR)
    elif flags & FALLS and below & REPLACEABLE and not is_obstructed(w, state, x, y - 1, z):
        set_block(w, x, y, z, AIR)
        set_block(w, x, y - 1, z, state)
    elif (flags & FALLS and not below & SOLID) or (flags & NEEDS_FLOOR and below & EMPTY):
        drop_loot(w, remove_block(w, x, y, z, 0), x, y, z)  # as sand does on a torch, and here on a head too


@kernel
def settle_blocks(w: World) -> None:
    header = w.header
    for index in range(header.update_count):
        header.updates[index].wait -= 1
    for index in range(header.update_count - 1, -1, -1):
        update = header.updates[index]
        if update.wait <= 0:
            x, y, z = update.x, update.y, update.z
            header.update_count -= 1
            header.updates[index] = header.updates[header.update_count]
            _settle(w, x, y, z)
