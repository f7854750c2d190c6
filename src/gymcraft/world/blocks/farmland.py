"""Farmland: its moisture, and how it turns back into dirt."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_between, state_at
from gymcraft.world.blocks.palette import put_state
from gymcraft.world.blocks.tick_queue import schedule_tick
from gymcraft.world.state.journal import note_blocks
from gymcraft.world.state.records import Entity, World
from gymcraft.world.state.resting import wake_all
from gymcraft.world.state.rng import next_float
from gymcraft.world.tables.schema import DOWN, WATER

WATER_RANGE = 4
_LEAST_TRAMPLING_VOLUME = 0.512


@kernel
def is_near_water(w: World, x: int, y: int, z: int) -> bool:
    x0, z0, width = x - WATER_RANGE, z - WATER_RANGE, 2 * WATER_RANGE + 1
    return flags_between(w, x0, y, z0, x0 + width, y + 2, z0 + width) & WATER != 0


@kernel
def has_soil(w: World, state: int, x: int, y: int, z: int) -> bool:
    """Whether the block under a cell suits this state. Only crops and saplings are particular."""
    needed = block_of(w, state).needs_soil
    if needed == 0 or w.tables.states[state].other_half == DOWN:
        return True
    return block_of(w, state_at(w, x, y - 1, z)).soil & needed != 0


@kernel
def turn_to_dirt(w: World, x: int, y: int, z: int) -> None:
    """Dirt is a little higher than farmland, so whatever stands on it is lifted. The crop then drops."""
    put_state(w, cell_index(w, x, y, z), w.tables.ids.dirt)
    w.header.block_changes += 1
    wake_all(w)
    note_blocks(w, x, y, z, 1, 1, 1)
    schedule_tick(w, x, y + 1, z, 1)
    for index in range(w.header.entity_count):
        e = w.entities[index]
        is_above = max(abs(e.x - x - 0.5), abs(e.z - z - 0.5)) < (1 + e.width) / 2
        if e.id != 0 and is_above and y + 0.9 < e.y < y + 1:
            e.y = y + 1.0


@kernel
def trample(w: World, e: Entity, x: int, y: int, z: int) -> None:
    """For an entity that has just landed on farmland. Chickens and babies are too small."""
    is_large = e.living and e.width * e.width * e.height > _LEAST_TRAMPLING_VOLUME
    if (
        is_large
        and (e.player != 0 or w.header.settings.mob_griefing)
        and next_float(w) < e.fall_distance - 0.5
    ):
        turn_to_dirt(w, x, y, z)
