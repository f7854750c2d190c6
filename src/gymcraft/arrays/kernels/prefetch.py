"""Asks the processor for the memory of the worlds that a thread is about to step.

In a batch that outgrows the CPU's caches, each step would otherwise wait for one cache line after another.
"""

import ctypes

from gymcraft.arrays.kernels.records import VIEW_LAYERS, WorldBatch
from gymcraft.jit.decorators import kernel
from gymcraft.jit.intrinsics import prefetch, trailing_zeros
from gymcraft.jit.structs import CACHE_LINE
from gymcraft.jit.words import WORD_SIZE
from gymcraft.world.state.caches import MASK_ROWS, THINK_TICKS
from gymcraft.world.state.entity_grid import rows_in_use
from gymcraft.world.state.records import Waypoint, World

_WAYPOINT_SIZE = ctypes.sizeof(Waypoint)


@kernel
def _prefetch_world(w: World) -> None:
    for line in range(16):
        prefetch(w, line * CACHE_LINE)
    for line in range(4):
        prefetch(w.header, line * CACHE_LINE)
    prefetch(w.header.limits, 0)


@kernel
def _prefetch_entities(w: World) -> None:
    for index in range(min(w.header.entity_count, MASK_ROWS)):  # any may be near enough to be looked at
        prefetch(w.entities[index], 0)
    rows = (~w.resting.rows | w.resting.thinking[w.header.tick % THINK_TICKS]) & rows_in_use(w)
    while rows:
        for line in range(1, 8):
            prefetch(w.entities[trailing_zeros(rows)], line * CACHE_LINE)
        rows &= rows - 1
    for line in range(7):
        prefetch(w.containers, line * CACHE_LINE)
    for index in range(1, min(w.header.container_count, 8)):
        prefetch(w.containers[index], 0)


@kernel
def _prefetch_surroundings(w: World) -> None:
    """For each entity that is awake, its next waypoint and the four nearest columns."""
    area, rows = w.header.area, ~w.resting.rows & rows_in_use(w)
    while rows:
        e = w.entities[trailing_zeros(rows)]
        prefetch(e.route.waypoints, e.route.next * _WAYPOINT_SIZE)
        x, y, z = int(e.x - area.x - 0.5), int(e.y - area.y), int(e.z - area.z - 0.5)
        first = (x * area.size_z + z) * area.size_y + y
        for column in (0, 1, area.size_z, area.size_z + 1):
            prefetch(w.palette_ids, first + column * area.size_y)
        rows &= rows - 1


@kernel
def prefetch_worlds(batch: WorldBatch, start: int, stop: int) -> None:
    """Each pass reads what the one before has asked for. The arguments are rows of `batch.episodes`."""
    for index in range(start, stop):
        episode = batch.episodes[index]
        for line in range(10):
            prefetch(episode, line * CACHE_LINE)
        prefetch(episode.holdings.action_mask, batch.vocab.mask_size - 1)
        prefetch(episode.holdings.item_counts, 0)
        prefetch(episode.goal, 0)
        _prefetch_world(episode.world)
    for index in range(start, stop, batch.agents):
        _prefetch_entities(batch.episodes[index].world)
    for index in range(start, stop, batch.agents):
        _prefetch_surroundings(batch.episodes[index].world)


@kernel
def prefetch_views(batch: WorldBatch, start: int, stop: int) -> None:
    """What `write_blocks` reads and writes for these rows."""
    columns = (2 * batch.view_radius + 1) ** 2
    for offset in range(start * columns * WORD_SIZE, stop * columns * WORD_SIZE, CACHE_LINE):
        prefetch(batch.column_cache, offset)
    for offset in range(start * columns * VIEW_LAYERS, stop * columns * VIEW_LAYERS, CACHE_LINE):
        prefetch(batch.blocks, offset)
