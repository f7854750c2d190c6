"""Lays out the memory of a world, alone or in a batch."""

import ctypes
import functools
import mmap
from typing import Any, NamedTuple

import numpy as np

from gymcraft.jit.structs import CACHE_LINE, lazy_zeros
from gymcraft.util.types import Array
from gymcraft.world.state import records as s
from gymcraft.world.state.events import EVENTS_PER_ENTITY


class LevelMemory(NamedTuple):
    world: s.World
    tables: Any  # with the fields of `_tables_type`
    states: Array
    scratch: s.Scratch


@functools.cache
def _tables_type(entities: int, containers: int, updates: int, states: int) -> Any:
    """The tables that grow, in one range of addresses."""
    fields = [
        ("entities", s.Entity * (entities + s.SPARE_ENTITIES)),
        ("containers", s.Container * containers),
        ("events", s.Event * (EVENTS_PER_ENTITY * entities)),
        ("updates", s.ScheduledTick * updates),
        ("update_hash_table", ctypes.c_int32 * (2 * updates)),
        ("states", ctypes.c_uint16 * states),
    ]
    return type("LevelTables", (ctypes.Structure,), {"_fields_": fields})


def own_memory(cells: int, limits: s.Limits) -> LevelMemory:
    tables = lazy_zeros(_tables_type(limits.entities, limits.containers, limits.updates, 0))
    return LevelMemory(s.World(), tables, np.zeros(cells, np.uint16), lazy_zeros(s.Scratch))


def batch_memory(
    count: int, cells: int, limits: s.Limits, scratch: s.Scratch
) -> list[tuple[Array, LevelMemory]]:
    """Each world's palette ids and other memory. All ids and `World` records share one array's huge pages.

    Each world starts at another cache line of a page, and so do its tables. If they all began at the start
    of one, they would compete for a few sets of the CPU's caches.
    """
    ids_start = _lines(ctypes.sizeof(s.World)) * CACHE_LINE
    rows = _aligned_rows(count, (_lines(ids_start + cells) | 1) * CACHE_LINE)
    tables_type, memory = _tables_type(limits.entities, limits.containers, limits.updates, cells), []
    for index, row in enumerate(rows):
        tables = lazy_zeros(tables_type, index * CACHE_LINE % mmap.PAGESIZE)
        states, ids = np.frombuffer(tables.states, np.uint16), row[ids_start : ids_start + cells]
        memory.append((ids, LevelMemory(s.World.from_buffer(row), tables, states, scratch)))
    return memory


def _aligned_rows(count: int, size: int) -> Array:
    data = np.zeros(count * size + CACHE_LINE, np.uint8)
    start = -data.ctypes.data % CACHE_LINE
    return data[start : start + count * size].reshape(count, size)


def _lines(size: int) -> int:
    return -(-size // CACHE_LINE)
