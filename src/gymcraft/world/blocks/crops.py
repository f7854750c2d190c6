"""The growth of wheat, carrots, potatoes and beetroots, by the game's formula."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import block_of, state_at, with_age
from gymcraft.world.blocks.light import MAX_LIGHT, has_light
from gymcraft.world.blocks.set_block import set_block
from gymcraft.world.state.records import World
from gymcraft.world.state.rng import next_int
from gymcraft.world.tables.schema import FARMLAND

GROWING_LIGHT = 9


@kernel
def _growth_speed(w: World, crop: int, x: int, y: int, z: int) -> float:
    """Farmland under and around a crop helps, moist farmland more. Its own kind helps only in a row."""
    speed, along_x, along_z = 1.0, False, False
    for dx in range(-1, 2):
        for dz in range(-1, 2):
            below = state_at(w, x + dx, y - 1, z + dz)
            if block_of(w, below).kind == FARMLAND:
                worth = 3.0 if w.tables.states[below].age > 0 else 1.0
                speed += worth if dx == 0 and dz == 0 else worth / 4
            if w.tables.states[state_at(w, x + dx, y, z + dz)].block == crop:
                along_x, along_z = along_x or dx != 0, along_z or dz != 0
    return speed / 2 if along_x and along_z else speed


@kernel
def _grow(w: World, x: int, y: int, z: int, ages: int) -> None:
    state = state_at(w, x, y, z)
    age = min(w.tables.states[state].age + ages, block_of(w, state).max_age)
    set_block(w, x, y, z, with_age(w, state, age))


@kernel
def tick_crop(w: World, x: int, y: int, z: int) -> None:
    """A random tick. As in the game, the night does not darken the sky for crops."""
    crop = w.tables.states[state_at(w, x, y, z)].block
    if crop == w.tables.ids.beetroots and next_int(w, 0, 2) == 0:
        return
    is_lucky = next_int(w, 0, int(25 / _growth_speed(w, crop, x, y, z))) == 0
    if is_lucky and has_light(w, x, y, z, GROWING_LIGHT, MAX_LIGHT):
        _grow(w, x, y, z, 1)


@kernel
def fertilize_crop(w: World, x: int, y: int, z: int) -> None:
    is_beetroots = w.tables.states[state_at(w, x, y, z)].block == w.tables.ids.beetroots
    _grow(w, x, y, z, next_int(w, 2, 5) // (3 if is_beetroots else 1))
