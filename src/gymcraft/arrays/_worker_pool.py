"""Shares a batch's worlds among threads.

Each thread has its own range of worlds, which therefore stay in its CPU cache. When it has finished them it
steals from the others, since a reset takes as long as hundreds of steps, and a thread may wake late.
"""

import ctypes
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from gymcraft.arrays.kernels.records import ActionRow
from gymcraft.jit.decorators import kernel
from gymcraft.jit.intrinsics import atomic_increment
from gymcraft.jit.structs import I64, POINTER, Record, lazy_zeros, record
from gymcraft.tasks.options import MAX_AGENTS
from gymcraft.world.state.records import NONE, Scratch


@record
class WorldRange(Record):
    next: I64
    stop: I64
    padding: Annotated[list[I64], 14]  # keeps two threads' counters out of one cache line


@record
class Worker(Record):
    """The state of one worker thread."""

    ranges: Annotated[list[WorldRange], POINTER]
    range_count: int
    own: int  # the index of this thread's range
    emptied: int  # how many ranges it has found empty in this round
    actions: Annotated[list[ActionRow], MAX_AGENTS]  # of the world that it steps
    scratch: Scratch


@kernel
def next_world(worker: Worker) -> int:
    """Claims a world that no thread has taken in this round. Returns NONE when none is left."""
    while worker.emptied < worker.range_count:
        worlds = worker.ranges[(worker.own + worker.emptied) % worker.range_count]
        index: int = atomic_increment(worlds)
        if index < worlds.stop:
            return index
        worker.emptied += 1
    worker.emptied = 0
    return NONE


class WorkerPool:
    """The caller's thread, and `threads - 1` more."""

    def __init__(self, worlds: int, threads: int) -> None:
        self._ranges = (WorldRange * threads)()
        self.workers = [lazy_zeros(Worker) for _ in range(threads)]
        for own, (each, worker) in enumerate(zip(self._ranges, self.workers, strict=True)):
            each.next, each.stop = worlds * own // threads, worlds * (own + 1) // threads
            worker.ranges, worker.range_count, worker.own = ctypes.addressof(self._ranges), threads, own
        self._initial_ranges = bytes(self._ranges)
        self._range_bytes = memoryview(self._ranges).cast("B")
        self._pool: ThreadPoolExecutor | None = None
        self._pool_pid = 0

    def run(self, work: Callable[..., None], *arguments: Any) -> None:
        """Calls `work(*arguments, worker)` on every thread, and waits for them all."""
        self._range_bytes[:] = self._initial_ranges
        if len(self.workers) == 1:
            work(*arguments, self.workers[0])
            return
        if self._pool is None or self._pool_pid != os.getpid():  # threads do not survive a fork
            self._pool, self._pool_pid = ThreadPoolExecutor(len(self.workers) - 1, "gymcraft"), os.getpid()
        futures = [self._pool.submit(work, *arguments, worker) for worker in self.workers[1:]]
        try:
            work(*arguments, self.workers[0])
        finally:
            for future in futures:
                future.result()

    def close(self) -> None:
        if self._pool and self._pool_pid == os.getpid():
            self._pool.shutdown()
        self._pool = None
