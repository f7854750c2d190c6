"""Random block ticks: crops and saplings grow, farmland dries or is watered, and leaves decay.

As in the game, a cell gets `randomTickSpeed` of them in 4,096 ticks on average.
"""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.world.blocks.crops import GROWING_LIGHT, tick_crop
from gymcraft.world.blocks.farmland import has_soil, is_near_water, turn_to_dirt
from gymcraft.world.blocks.get_block import block_of, state_at, with_age
from gymcraft.world.blocks.light import has_light, sees_sky, sky_light
from gymcraft.world.blocks.set_block import remove_block, set_block
from gymcraft.world.blocks.ticking_sections import section_corner, section_size, set_ticking
from gymcraft.world.blocks.trees import advance_sapling
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.entities.lifecycle import is_full
from gymcraft.world.state.records import SECTIONS_PER_AXIS, TickingSections, World
from gymcraft.world.state.rng import next_int
from gymcraft.world.tables.schema import CROP, FARMLAND, LEAVES, SAPLING

PERIOD = 4096
_SECTIONS = SECTIONS_PER_AXIS**3
_TICKS_PER_CHECK = 16  # the random ticks after which a section is checked for anything left to do, on average


@kernel
def _may_change(w: World, x: int, y: int, z: int) -> bool:
    state = state_at(w, x, y, z)
    row, block = w.tables.states[state], block_of(w, state)
    if not row.ticks_randomly:
        return False
    if block.kind == FARMLAND:
        return row.age < block.max_age or not is_near_water(w, x, y, z)
    return True


@kernel
def _is_idle(w: World, section: int) -> bool:
    (x0, y0, z0), (size_x, size_y, size_z) = section_corner(w, section), section_size(w)
    for x in range(x0, x0 + size_x):
        for z in range(z0, z0 + size_z):
            for y in range(y0, y0 + size_y):
                if _may_change(w, x, y, z):
                    return False
    return True


@kernel
def _tick_farmland(w: World, x: int, y: int, z: int) -> None:
    state = state_at(w, x, y, z)
    moisture, most = w.tables.states[state].age, block_of(w, state).max_age
    if is_near_water(w, x, y, z) or (w.header.raining and sees_sky(w, x, y + 1, z)):
        if moisture < most:
            set_block(w, x, y, z, with_age(w, state, most))
    elif moisture > 0:
        set_block(w, x, y, z, with_age(w, state, moisture - 1))
    elif not block_of(w, state_at(w, x, y + 1, z)).keeps_farmland:
        turn_to_dirt(w, x, y, z)


@kernel
def _tick_randomly(w: World, x: int, y: int, z: int) -> None:
    state = state_at(w, x, y, z)
    if not (w.tables.states[state].ticks_randomly and has_soil(w, state, x, y, z)):
        return
    kind = block_of(w, state).kind
    if kind == CROP:
        tick_crop(w, x, y, z)
    elif kind == FARMLAND:
        _tick_farmland(w, x, y, z)
    elif kind == LEAVES and not is_full(w):
        drop_loot(w, remove_block(w, x, y, z, 0), x, y, z)
    elif (
        kind == SAPLING and next_int(w, 0, 6) == 0 and has_light(w, x, y + 1, z, GROWING_LIGHT, sky_light(w))
    ):
        advance_sapling(w, x, y, z)


@kernel
def _next_section(ticking: TickingSections) -> int:
    """The marked sections take turns. There must be one."""
    section = (ticking.last + 1) % _SECTIONS
    while ticking.bits[section >> 6] >> (section & 63) == 0:
        section = ((section | 63) + 1) % _SECTIONS
    return section + trailing_zeros(ticking.bits[section >> 6] >> (section & 63))  # type: ignore[no-any-return]


@kernel
def run_random_ticks(w: World) -> None:
    header, ticking = w.header, w.header.ticking
    size_x, size_y, size_z = section_size(w)
    speed = max(0, min(header.settings.random_tick_speed, PERIOD))
    credit = ticking.credit + header.ticking_count * size_x * size_y * size_z * speed
    ticking.credit = credit % PERIOD
    for _ in range(credit // PERIOD):
        if header.ticking_count == 0:
            return
        ticking.last = _next_section(ticking)
        x, y, z = section_corner(w, ticking.last)
        cell = next_int(w, 0, size_x * size_y * size_z - 1)
        _tick_randomly(w, x + cell // size_y // size_z, y + cell % size_y, z + cell // size_y % size_z)
        if next_int(w, 1, _TICKS_PER_CHECK) == 1 and _is_idle(w, ticking.last):
            set_ticking(w, ticking.last, False)
