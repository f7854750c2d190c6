"""Bone meal on crops, saplings and grass."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.crops import fertilize_crop
from gymcraft.world.blocks.farmland import has_soil
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.blocks.set_block import set_block
from gymcraft.world.blocks.trees import advance_sapling
from gymcraft.world.state.records import World
from gymcraft.world.state.rng import next_float, next_int
from gymcraft.world.tables.schema import AIR, CROP, GRASS_BLOCK, SAPLING

_SAPLING_CHANCE = 0.45


@kernel
def _is_grass_block(w: World, x: int, y: int, z: int) -> bool:
    return block_of(w, state_at(w, x, y, z)).kind == GRASS_BLOCK


@kernel
def _spread_grass(w: World, x: int, y: int, z: int) -> None:
    """Grass grows at the ends of 128 random walks over the grass blocks, of up to 7 steps."""
    for walk in range(128):
        at_x, at_z, steps = x, z, walk // 16
        while steps > 0 and _is_grass_block(w, at_x, y, at_z):
            at_x, at_z, steps = at_x + next_int(w, -1, 1), at_z + next_int(w, -1, 1), steps - 1
        if _is_grass_block(w, at_x, y, at_z) and state_at(w, at_x, y + 1, at_z) == AIR:
            set_block(w, at_x, y + 1, at_z, w.tables.ids.short_grass)


@kernel
def fertilize(w: World, x: int, y: int, z: int) -> bool:
    """Returns whether the block takes the bone meal, which need not make it grow."""
    state = state_at(w, x, y, z)
    kind = block_of(w, state).kind
    if not has_soil(w, state, x, y, z):
        return False
    if kind == CROP and w.tables.states[state].ticks_randomly:
        fertilize_crop(w, x, y, z)
    elif kind == SAPLING:
        if next_float(w) < _SAPLING_CHANCE:
            advance_sapling(w, x, y, z)
    elif kind == GRASS_BLOCK and state_at(w, x, y + 1, z) == AIR:
        _spread_grass(w, x, y, z)
    else:
        return False
    return True
