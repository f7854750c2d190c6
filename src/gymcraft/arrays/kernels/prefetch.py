"""Prefetches the memory of the next worlds in a batch while the current one is stepped.

A batch is larger than a core's cache, so without this a step spends most of its time waiting for memory.
"""

from gymcraft.arrays.kernels.records import SEEN_ENTITIES, WorldBatch
from gymcraft.jit.decorators import kernel
from gymcraft.jit.intrinsics import prefetch
from gymcraft.jit.structs import CACHE_LINE
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.state.records import AGENT


@kernel
def prefetch_next_worlds(batch: WorldBatch, index: int) -> None:
    """Prefetches each pointer one iteration before its target."""
    for line in range(8):
        prefetch(batch.episodes[index + 3], line * CACHE_LINE)
    if index + 2 < batch.count:
        for line in range(3):
            prefetch(batch.episodes[index + 2].world, line * CACHE_LINE)
        prefetch(batch.episodes[index + 2].goal, 0)
    if index + 1 < batch.count:
        w, seen = batch.episodes[index + 1].world, batch.episodes[index + 1].seen
        for entity in range(w.header.entity_count):
            for line in range(7 if entity == AGENT else 4):
                prefetch(w.entities[entity], line * CACHE_LINE)
        for line in range(6):
            prefetch(w.containers, line * CACHE_LINE)
        for line in range(3):
            prefetch(batch.self[index + 1], line * CACHE_LINE)
            prefetch(batch.entities[(index + 1) * SEEN_ENTITIES], line * CACHE_LINE)
        for cell in range(9):
            prefetch(w.blocks, 2 * cell_index(w, seen.x + cell // 3 - 1, seen.y, seen.z + cell % 3 - 1))
