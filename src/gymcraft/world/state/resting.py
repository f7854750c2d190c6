"""Which mobs and dropped items are at rest, so that a tick need not visit them.

One rests while it stands still, touches nobody and nothing affects it. It wakes every THINK_TICKS, for its AI
or to merge or despawn, and whenever anything happens that might concern it. So resting never changes the
game, and is no part of a world's state. Entities rest only while the world has a valid grid.
"""

import math

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.structs import clear
from gymcraft.world.state.caches import THINK_TICKS
from gymcraft.world.state.entity_grid import MAX_WIDTH, build_grid, has_row, next_row, rows_in_use, rows_near
from gymcraft.world.state.records import World


@kernel
def _wake(w: World, rows: int) -> None:
    """An entity's age catches up when it wakes. If its turn in this tick is still to come, it ages then."""
    rows &= w.resting.rows & ~w.grid.unused
    w.resting.rows ^= rows
    while rows:
        index = trailing_zeros(rows)
        ticks = w.header.tick - w.resting.since[index] & 0xFF
        w.entities[index].age += ticks - has_row(w.resting.unvisited, index)
        rows &= rows - 1


@entry_on_demand
def wake_all(w: World) -> None:
    """Call it when a block changes, and before an entity appears or is changed outside its own turn."""
    if w.grid.is_valid:
        _wake(w, w.resting.rows)
        clear(w.resting)
        w.grid.is_valid = False


@kernel
def next_awake(w: World, index: int) -> int:
    return next_row(~w.resting.rows, index)


@kernel
def _touching_rows(w: World, index: int) -> int:
    """The living entities that overlap this one when seen from above, with itself if there are any."""
    e, near, rows = w.entities[index], rows_near(w, index, math.ceil(MAX_WIDTH), w.grid.living), 0
    while near:
        other = w.entities[trailing_zeros(near)]
        reach = (e.width + other.width) / 2
        if (abs(other.x - e.x) < reach) & (abs(other.z - e.z) < reach):
            rows |= 1 << index | 1 << trailing_zeros(near)
        near &= near - 1
    return rows


@kernel
def wake_due(w: World, is_sunny: bool) -> None:
    """Wakes the mobs that something has walked into, that think in this tick, or that the sun may burn."""
    if not w.grid.is_valid:
        build_grid(w)
        w.resting.rows = w.grid.unused * w.grid.is_valid
    if w.grid.is_valid:
        resting, touching = w.resting, 0
        awake = w.grid.living & ~resting.rows
        while awake:
            touching |= _touching_rows(w, trailing_zeros(awake))
            awake &= awake - 1
        resting.apart = rows_in_use(w) & ~touching
        resting.due = resting.rows & (
            resting.thinking[w.header.tick % THINK_TICKS] | resting.flammable * is_sunny
        )
        _wake(w, touching | resting.due)


@kernel
def rest_again(w: World, index: int) -> None:
    """Lets a mob whose AI had nothing to do skip the rest of the tick, if it was at rest before."""
    if has_row(w.resting.due & w.resting.apart, index):
        w.resting.rows |= 1 << index
        w.resting.since[index] = w.header.tick


@kernel
def rest(w: World, index: int, ticks: int, is_flammable: bool) -> None:
    """Lets a row rest, unless it touched somebody at the start of this tick.

    It wakes at every tick that is `ticks` from now, give or take a multiple of THINK_TICKS.
    """
    resting = w.resting
    if has_row(resting.apart, index):
        resting.rows |= 1 << index
        resting.since[index] = w.header.tick
        resting.thinking[(w.header.tick + ticks) % THINK_TICKS] |= 1 << index
        resting.flammable |= int(is_flammable) << index
