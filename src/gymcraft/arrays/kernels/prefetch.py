"""Asks the processor for the memory of the worlds that a thread will step next.

A batch is larger than a core's cache, so without this a step spends most of its time waiting for memory.
"""

from gymcraft.arrays.kernels.records import SEEN_ENTITIES, WorldBatch
from gymcraft.jit.decorators import kernel
from gymcraft.jit.intrinsics import prefetch, trailing_zeros
from gymcraft.jit.structs import CACHE_LINE
from gymcraft.world.state.records import MASK_ROWS, THINK_TICKS, World


@kernel
def _rows_in_use(w: World) -> int:
    return ~(-1 << min(w.header.entity_count, MASK_ROWS))


@kernel
def _prefetch_world(w: World) -> None:
    for line in range(12):
        prefetch(w, line * CACHE_LINE)
    for line in range(4):
        prefetch(w.header, line * CACHE_LINE)


@kernel
def _prefetch_entities(w: World) -> None:
    rows = (
        ~w.resting.rows | w.resting.thinking[w.header.tick % THINK_TICKS] | w.resting.undead
    ) & _rows_in_use(w)
    while rows:
        for line in range(7):
            prefetch(w.entities[trailing_zeros(rows)], line * CACHE_LINE)
        rows &= rows - 1
    for line in range(7):
        prefetch(w.containers, line * CACHE_LINE)
    for index in range(1, 4):
        prefetch(w.containers[index], 0)


@kernel
def _prefetch_blocks(w: World) -> None:
    """The four columns nearest to each entity that is awake."""
    area, rows = w.header.area, ~w.resting.rows & _rows_in_use(w)
    while rows:
        e = w.entities[trailing_zeros(rows)]
        x, y, z = int(e.x - area.x - 0.5), int(e.y - area.y), int(e.z - area.z - 0.5)
        first = (x * area.size_z + z) * area.size_y + y
        for column in (0, 1, area.size_z, area.size_z + 1):
            prefetch(w.palette_ids, first + column * area.size_y)
        rows &= rows - 1


@kernel
def prefetch_next_worlds(batch: WorldBatch, first: int) -> None:
    """Each pointer is fetched one world before what it points to."""
    index, agents = first + batch.agents, batch.agents
    for line in range(10):
        prefetch(batch.episodes[index + 3 * agents], line * CACHE_LINE)
    if index + 2 * agents < batch.count:
        _prefetch_world(batch.episodes[index + 2 * agents].world)
    if index + agents < batch.count:
        _prefetch_entities(batch.episodes[index + agents].world)
    if index < batch.count:
        _prefetch_blocks(batch.episodes[index].world)
        prefetch(batch.episodes[index].goal, 0)
        for line in range(3):
            prefetch(batch.self[index], line * CACHE_LINE)
            prefetch(batch.entities[index * SEEN_ENTITIES], line * CACHE_LINE)
