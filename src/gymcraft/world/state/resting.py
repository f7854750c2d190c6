"""Which mobs are at rest, so that a tick need not visit them.

A mob rests while it stands still on flat ground, touches nobody and nothing affects it. It wakes for each of its
AI's updates, and whenever anything happens that might concern it. So resting never changes the game, and is no
part of a world's state. Only the first rows of the entities' table can rest, because each has a bit in a mask.
"""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.structs import clear
from gymcraft.world.state.records import THINK_TICKS, World

RESTING_ROWS = 63  # the sign bit of a mask stays clear, and stands for all further rows


@kernel
def wake_all(w: World) -> None:
    """Call it when a block changes, and when an entity appears or is changed outside its own turn."""
    clear(w.resting)


@kernel
def has_row(mask: int, index: int) -> bool:
    return mask >> min(index, RESTING_ROWS) & 1 != 0


@kernel
def next_awake(w: World, index: int) -> int:
    """The first row from `index` on that is not at rest. It may lie beyond the rows in use."""
    return index + trailing_zeros(~(w.resting.rows >> min(index, RESTING_ROWS)))  # type: ignore[no-any-return]


@kernel
def _overlapping_rows(w: World, index: int) -> int:
    """The living entities that overlap this one when seen from above, with itself if there are any."""
    e, rows = w.entities[index], 0
    for at in range(w.header.entity_count):
        other = w.entities[at]
        reach = (e.width + other.width) / 2
        rows |= int(other.living & (abs(other.x - e.x) < reach) & (abs(other.z - e.z) < reach)) << at
    return rows if rows != 1 << index else 0


@kernel
def wake_due(w: World, is_sunny: bool) -> None:
    """Wakes the mobs that something has walked into, that think in this tick, or that the sun may burn."""
    resting, count = w.resting, w.header.entity_count
    if count > RESTING_ROWS:
        wake_all(w)
        return
    touching, index = 0, next_awake(w, 0)
    while index < count:
        if w.entities[index].living:
            touching |= _overlapping_rows(w, index)
        index = next_awake(w, index + 1)
    resting.apart = ~touching & ~(-1 << count)
    resting.rows &= ~(touching | resting.thinking[w.header.tick % THINK_TICKS] | resting.undead * is_sunny)


@kernel
def rest(w: World, index: int) -> None:
    """Lets an idle mob or an empty row rest, unless it touched somebody at the start of this tick."""
    e, resting = w.entities[index], w.resting
    if has_row(resting.apart, index):
        resting.rows |= 1 << index
        resting.thinking[(w.header.tick - e.age - e.id) % THINK_TICKS] |= int(e.living) << index
        resting.undead |= int(e.living & w.tables.entities[e.type].burns_by_day) << index


@kernel
def age_resting(w: World) -> int:
    """Returns the rows of the mobs that it has aged."""
    rows, aged = w.resting.rows, 0
    while rows:
        e = w.entities[trailing_zeros(rows)]
        e.age += e.living
        aged |= (rows & -rows) * e.living
        rows &= rows - 1
    return aged
