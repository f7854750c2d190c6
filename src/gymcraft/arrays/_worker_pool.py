"""Shares a batch's worlds among threads, in rounds that visit each world once.

Each thread has its own range of worlds, which therefore stay in its CPU cache. When it has finished them it
steals from the others, since a reset takes as long as hundreds of steps, and a thread may wake late.

Waking a thread takes as long as dozens of steps, so a helper stays in its kernel for a moment after a round,
and spins until the next. The caller's thread waits only for the helpers that have joined its round.
"""

import ctypes
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, NamedTuple

from gymcraft.arrays.kernels.records import ActionRow
from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.intrinsics import atomic_add, atomic_load
from gymcraft.jit.structs import I64, POINTER, Record, clear, lazy_zeros, record
from gymcraft.tasks.options import MAX_AGENTS
from gymcraft.world.state.records import Scratch

MAX_THREADS = 256
_MAX_SPINS = 60_000  # 0.13 ms on an AMD EPYC
_MAX_CLAIM = 16  # worlds


@record
class Counter(Record):
    value: I64
    padding: Annotated[list[I64], 15]  # keeps two threads' counters out of one cache line


@record
class Round(Record):
    """What the threads share."""

    phase: Counter  # odd while a round is open to helpers, and higher for each round
    joined: Counter  # how many helpers are at work
    next_worlds: Annotated[list[Counter], MAX_THREADS]  # of each thread's range
    worlds: int
    threads: int
    job: I64  # the number of the job that this round runs


@record
class Claim(Record):
    """How far a thread is in a round."""

    phase: I64  # of the last round that it joined
    has_joined: bool  # and has not left it yet
    ranges_left: int  # that it has not found empty
    start: int  # of the worlds that it has claimed last
    stop: int
    spins: Counter


@record
class Worker(Record):
    """The state of one thread. That with the index 0 is the caller's."""

    round: Annotated[Round, POINTER]
    index: int
    job: I64  # the number of the job whose kernel it is in
    claim: Claim
    actions: Annotated[list[ActionRow], MAX_AGENTS]  # of the world that it steps
    scratch: Scratch


@kernel
def _range_start(shared: Round, thread: int) -> int:
    return shared.worlds * thread // shared.threads


@kernel
def _spin(claim: Claim) -> bool:
    """Whether to go on waiting. The atomic addition sets the pace, as a plain one would be too quick."""
    spins: int = atomic_add(claim.spins, 1)
    return spins < _MAX_SPINS


@entry_on_demand
def _open_round(caller: Worker, job: int) -> None:
    shared = caller.round
    for thread in range(shared.threads):
        shared.next_worlds[thread].value = _range_start(shared, thread)
    clear(caller.claim)
    caller.claim.ranges_left, shared.job = shared.threads, job
    atomic_add(shared.phase, 1)


@entry_on_demand
def _close_round(caller: Worker) -> bool:
    """Returns whether all helpers have left it. Only the first call of a round spins for them."""
    shared = caller.round
    atomic_add(shared.phase, shared.phase.value & 1)
    while atomic_load(shared.joined) > 0:
        if not _spin(caller.claim):
            return False
    return True


@kernel
def _leave_round(helper: Worker) -> None:
    if helper.claim.has_joined:
        helper.claim.has_joined = False
        atomic_add(helper.round.joined, -1)


@kernel
def _join_next_round(helper: Worker) -> bool:
    """Returns False if none opens soon, or if it is for another kernel."""
    shared, claim = helper.round, helper.claim
    _leave_round(helper)
    claim.spins.value = 0
    while _spin(claim):
        phase = atomic_load(shared.phase)
        if phase & 1 == 0 or phase == claim.phase:
            continue
        claim.has_joined = True
        atomic_add(shared.joined, 1)
        is_open = atomic_load(shared.phase) == phase  # if it still is, the caller will wait for this helper
        if is_open and shared.job == helper.job:
            claim.phase, claim.ranges_left = phase, shared.threads
            return True
        _leave_round(helper)
        if is_open:
            break
    return False


@kernel
def _claim_in_this_round(worker: Worker) -> bool:
    """Takes at most a third of what is left of a range, so that the threads finish together."""
    shared, claim = worker.round, worker.claim
    while claim.ranges_left > 0:
        thread = (worker.index + shared.threads - claim.ranges_left) % shared.threads
        counter, stop = shared.next_worlds[thread], _range_start(shared, thread + 1)
        size = max(1, min((stop - atomic_load(counter)) // 3, _MAX_CLAIM))
        start = atomic_add(counter, size)
        if start < stop:
            claim.start, claim.stop = start, min(start + size, stop)
            return True
        claim.ranges_left -= 1
    return False


@kernel
def claim_worlds(worker: Worker) -> bool:
    """Takes the worlds from `claim.start` to `claim.stop`. Returns False when the kernel should return.

    A helper may go on to the next round here, so a kernel must keep nothing that changes between rounds.
    """
    while not _claim_in_this_round(worker):
        if worker.index == 0 or not _join_next_round(worker):
            return False
    return True


class _Job(NamedTuple):
    number: int
    work: Callable[..., None]
    arguments: tuple[Any, ...]


class _Helper:
    """A thread besides the caller's. One call is kept waiting for it, since it may stop spinning any time."""

    def __init__(self, worker: Worker) -> None:
        clear(worker.claim)
        self._worker, self._pid = worker, os.getpid()
        self._executor = ThreadPoolExecutor(1, "gymcraft")
        self._is_called = False

    def call(self, pool: "WorkerPool") -> None:
        if not self._is_called:
            self._is_called = True
            self._executor.submit(self._help, pool)

    def _help(self, pool: "WorkerPool") -> None:
        self._is_called = False
        self._worker.job, work, arguments = pool.job
        try:
            work(*arguments, self._worker)
        except Exception as error:
            pool.errors.append(error)

    def stop(self) -> None:
        if self._pid == os.getpid():
            self._executor.shutdown(cancel_futures=True)


class WorkerPool:
    """The caller's thread, and `threads - 1` helpers."""

    def __init__(self, worlds: int, threads: int) -> None:
        self._round = lazy_zeros(Round)
        self._round.worlds, self._round.threads = worlds, threads
        self.workers = [lazy_zeros(Worker) for _ in range(threads)]
        for index, worker in enumerate(self.workers):
            worker.round, worker.index = ctypes.addressof(self._round), index
        self.job = _Job(0, lambda _: None, ())
        self.errors: list[Exception] = []
        self._helpers: list[_Helper] = []
        self._pid: int | None = None  # of the process that the helpers run in

    def run(
        self, work: Callable[..., None], *arguments: Any, meanwhile: Callable[[], None] | None = None
    ) -> None:
        """Runs a round of `work(*arguments, worker)`, which is a kernel that loops over `claim_worlds`.

        The caller's thread first calls `meanwhile`, while the helpers are already at work.
        """
        caller = self.workers[0]
        if self._pid != os.getpid():  # threads do not survive a fork
            self._start_helpers()
        if work is not self.job.work or arguments != self.job.arguments:
            self.job = _Job(self.job.number + 1, work, arguments)
        try:
            _open_round(caller, self.job.number)
            for helper in self._helpers:
                helper.call(self)
            if meanwhile:
                meanwhile()
            work(*arguments, caller)
            while self._helpers and not _close_round(caller):
                if self.errors:  # a helper that has failed never leaves its round
                    raise self.errors[0]
                time.sleep(0)
        except BaseException:
            self.close()  # so that no helper is still at work after an error or Ctrl-C
            raise

    def _start_helpers(self) -> None:
        self.close()
        self._round.phase.value = self._round.joined.value = 0
        self._helpers, self.errors = [_Helper(worker) for worker in self.workers[1:]], []
        self._pid = os.getpid()

    def close(self) -> None:
        """Waits for the helpers to end. Another round would start new ones."""
        self._pid = None
        for helper in self._helpers:
            helper.stop()
