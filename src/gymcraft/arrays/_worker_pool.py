"""Shares a batch's worlds among threads.

Each has a range of its own, which so stays in its processor's cache. When that is done it helps the others,
since a reset takes as long as hundreds of steps, and a thread may wake late.
"""

import ctypes
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from gymcraft.arrays.kernels.records import ActionRow
from gymcraft.jit.decorators import kernel
from gymcraft.jit.intrinsics import atomic_increment
from gymcraft.jit.structs import I64, POINTER, Record, record, untouched
from gymcraft.world.state.records import NONE, Scratch


@record
class WorldRange(Record):
    next: I64
    stop: I64
    padding: Annotated[list[I64], 14]  # keeps two threads' counters out of one cache line


@record
class WorkShare(Record):
    """One thread's own."""

    ranges: Annotated[list[WorldRange], POINTER]
    range_count: int
    own: int
    emptied: int
    action: ActionRow
    scratch: Scratch


@kernel
def next_world(share: WorkShare) -> int:
    """One that no thread has had in this round, or NONE."""
    while share.emptied < share.range_count:
        worlds = share.ranges[(share.own + share.emptied) % share.range_count]
        index: int = atomic_increment(worlds)
        if index < worlds.stop:
            return index
        share.emptied += 1
    share.emptied = 0
    return NONE


class WorkerPool:
    """The caller's thread, and `threads - 1` more."""

    def __init__(self, worlds: int, threads: int) -> None:
        self._ranges = (WorldRange * threads)()
        self.shares = [untouched(WorkShare) for _ in range(threads)]
        for own, (each, share) in enumerate(zip(self._ranges, self.shares, strict=True)):
            each.next, each.stop = worlds * own // threads, worlds * (own + 1) // threads
            share.ranges, share.range_count, share.own = ctypes.addressof(self._ranges), threads, own
        self._fresh_ranges = bytes(self._ranges)
        self._range_bytes = memoryview(self._ranges).cast("B")
        self._pool: ThreadPoolExecutor | None = None
        self._pool_process = 0

    def run(self, work: Callable[..., None], *arguments: Any) -> None:
        """Calls `work(*arguments, share)` on every thread, and waits for them all."""
        self._range_bytes[:] = self._fresh_ranges
        if len(self.shares) == 1:
            work(*arguments, self.shares[0])
            return
        if self._pool is None or self._pool_process != os.getpid():  # a fork leaves the threads behind
            self._pool, self._pool_process = ThreadPoolExecutor(len(self.shares) - 1, "gymcraft"), os.getpid()
        helpers = [self._pool.submit(work, *arguments, share) for share in self.shares[1:]]
        try:
            work(*arguments, self.shares[0])
        finally:
            for helper in helpers:
                helper.result()

    def close(self) -> None:
        if self._pool and self._pool_process == os.getpid():
            self._pool.shutdown()
        self._pool = None
