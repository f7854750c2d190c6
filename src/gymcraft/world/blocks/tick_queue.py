"""The queue of scheduled block ticks. It has at most one for each cell, which a hash table finds.

`World.update_buckets` has each chain's first tick, and `update_links` the next, both as an index plus one.
A tick that finds the queue full is not lost: its cell joins the box `Header.postponed`, which is searched for
unstable blocks once there is room again.
"""

from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.world.state.records import Area, World


@kernel
def _bucket(w: World, x: int, y: int, z: int) -> int:
    return (x * 5779 + z * 97 + y) & w.header.limits.updates - 1


@kernel
def _link(w: World, index: int) -> None:
    update = w.updates[index]
    bucket = _bucket(w, update.x, update.y, update.z)
    w.update_links[index], w.update_buckets[bucket] = w.update_buckets[bucket], index + 1


@kernel
def _unlink(w: World, index: int) -> None:
    update = w.updates[index]
    bucket = _bucket(w, update.x, update.y, update.z)
    at = w.update_buckets[bucket] - 1
    if at == index:
        w.update_buckets[bucket] = w.update_links[index]
        return
    while w.update_links[at] - 1 != index:
        at = w.update_links[at] - 1
    w.update_links[at] = w.update_links[index]


@kernel
def _include(start: int, size: int, value: int) -> tuple[int, int]:
    return (min(start, value), max(start + size, value + 1) - min(start, value)) if size else (value, 1)


@kernel
def _postpone(box: Area, x: int, y: int, z: int) -> None:
    box.x, box.size_x = _include(box.x, box.size_x, x)
    box.y, box.size_y = _include(box.y, box.size_y, y)
    box.z, box.size_z = _include(box.z, box.size_z, z)


@kernel
def schedule_tick(w: World, x: int, y: int, z: int, wait: int) -> None:
    header, at = w.header, w.update_buckets[_bucket(w, x, y, z)] - 1
    while at >= 0:
        update = w.updates[at]
        if update.x == x and update.y == y and update.z == z:
            update.wait = min(update.wait, wait)
            return
        at = w.update_links[at] - 1
    if header.update_count == header.limits.updates:
        _postpone(header.postponed, x, y, z)
        return
    update = w.updates[header.update_count]
    update.x, update.y, update.z, update.wait = x, y, z, wait
    _link(w, header.update_count)
    header.update_count += 1


@kernel
def remove_tick(w: World, index: int) -> None:
    """The last one takes its place."""
    w.header.update_count -= 1
    _unlink(w, index)
    if index != w.header.update_count:
        _unlink(w, w.header.update_count)
        w.updates[index] = w.updates[w.header.update_count]
        _link(w, index)


@kernel
def clear_ticks(w: World) -> None:
    while w.header.update_count > 0:
        remove_tick(w, w.header.update_count - 1)


@entry_on_demand
def index_ticks(w: World) -> None:
    """Fills the empty hash table of a world that was just loaded."""
    for index in range(w.header.update_count):
        _link(w, index)
