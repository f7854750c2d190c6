"""Asks the processor for the memory of the worlds that a thread will step next."""

from gymcraft.arrays.kernels.records import SEEN_ENTITIES, WorldBatch
from gymcraft.jit.decorators import kernel
from gymcraft.jit.intrinsics import prefetch
from gymcraft.jit.structs import CACHE_LINE
from gymcraft.world.blocks.get_block import cell_index


@kernel
def prefetch_next_worlds(batch: WorldBatch, first: int) -> None:
    """Prefetches the next worlds while this one is stepped, each pointer one iteration before its target.

    A batch is larger than a core's cache, so without this a step spends most of its time waiting for memory.
    """
    index, after = first + batch.agents, first + 2 * batch.agents
    for line in range(10):
        prefetch(batch.episodes[after + batch.agents], line * CACHE_LINE)
    if after < batch.count:
        for line in range(4):
            prefetch(batch.episodes[after].world, line * CACHE_LINE)
        prefetch(batch.episodes[after].goal, 0)
    if index < batch.count:
        w, seen = batch.episodes[index].world, batch.episodes[index].seen
        for entity in range(w.header.entity_count):
            for line in range(7 if entity < batch.agents else 4):
                prefetch(w.entities[entity], line * CACHE_LINE)
        for line in range(7):
            prefetch(w.containers, line * CACHE_LINE)
        for line in range(3):
            prefetch(batch.self[index], line * CACHE_LINE)
            prefetch(batch.entities[index * SEEN_ENTITIES], line * CACHE_LINE)
        for cell in range(9):
            prefetch(w.palette_ids, cell_index(w, seen.x + cell // 3 - 1, seen.y, seen.z + cell % 3 - 1))
