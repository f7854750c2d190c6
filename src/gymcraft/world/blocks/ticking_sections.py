"""Which sections of a world get random ticks.

The game picks random cells in every section of every loaded chunk. Here only the sections in which something
may grow, dry out or decay are marked for that, so a world without any spends no time on it. A world has at
most 16 sections along each axis, so their bits fit in the header, however many plants there are.
"""

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.world.blocks.get_block import cell_index, state_at
from gymcraft.world.state.records import NONE, SECTIONS_PER_AXIS, World

_LEAST_SIZE = 4


@kernel
def section_size(w: World) -> tuple[int, int, int]:
    area = w.header.area
    return (
        max(_LEAST_SIZE, (area.size_x - 1) // SECTIONS_PER_AXIS + 1),
        max(_LEAST_SIZE, (area.size_y - 1) // SECTIONS_PER_AXIS + 1),
        max(_LEAST_SIZE, (area.size_z - 1) // SECTIONS_PER_AXIS + 1),
    )


@kernel
def section_corner(w: World, section: int) -> tuple[int, int, int]:
    area, (size_x, size_y, size_z) = w.header.area, section_size(w)
    x, y, z = section >> 8, section >> 4 & 15, section & 15
    return area.x + x * size_x, area.y + y * size_y, area.z + z * size_z


@kernel
def set_ticking(w: World, section: int, is_ticking: bool) -> None:
    bits = w.header.ticking.bits
    if (bits[section >> 6] >> (section & 63) & 1 != 0) != is_ticking:
        bits[section >> 6] ^= 1 << (section & 63)
        w.header.ticking_count += 1 if is_ticking else -1


@kernel
def mark_if_ticking(w: World, x: int, y: int, z: int) -> None:
    """Marks a cell's section if its block takes random ticks."""
    if w.tables.states[state_at(w, x, y, z)].ticks_randomly and cell_index(w, x, y, z) != NONE:
        area, (size_x, size_y, size_z) = w.header.area, section_size(w)
        set_ticking(
            w, (x - area.x) // size_x << 8 | (y - area.y) // size_y << 4 | (z - area.z) // size_z, True
        )


@entry_on_demand
def mark_ticking_in(w: World, x: int, y: int, z: int, size_x: int, size_y: int, size_z: int) -> None:
    for at_x in range(x, x + size_x):
        for at_z in range(z, z + size_z):
            for at_y in range(y, y + size_y):
                mark_if_ticking(w, at_x, at_y, at_z)
