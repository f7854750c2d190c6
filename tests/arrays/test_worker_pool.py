import gc
import signal
import threading
import time
from typing import Annotated

import gymnasium
import pytest

from gymcraft.arrays._worker_pool import Worker, WorkerPool, claim_worlds
from gymcraft.jit.decorators import entry_on_demand
from gymcraft.jit.structs import I64, Record, record

WORLDS = 301


@record
class Visits(Record):
    amount: I64
    totals: Annotated[list[I64], WORLDS]


@entry_on_demand
def visit(visits: Visits, worker: Worker) -> None:
    while claim_worlds(worker):
        for world in range(worker.claim.start, worker.claim.stop):
            visits.totals[world] += visits.amount


@entry_on_demand
def claim_once(worker: Worker) -> bool:
    return claim_worlds(worker)


def visit_all(pool):
    pool.run(visit, visits := Visits(1))
    return set(visits.totals)


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_round_visits_each_world_once_with_its_own_arguments(threads):
    pool, jobs, expected = WorkerPool(WORLDS, threads), (Visits(), Visits()), [0, 0]
    for number in range(1, 600):
        chosen = number // 7 % 2
        jobs[chosen].amount = number
        expected[chosen] += number
        pool.run(visit, jobs[chosen], meanwhile=lambda number=number: time.sleep(1e-4 * (number % 5 == 0)))
        assert [set(each.totals) for each in jobs] == [{total} for total in expected]
    pool.close()


def run_with_busy_helper(pool, then):
    """The helper claims some worlds and calls `then`, by when the caller has started to wait for it."""
    has_claimed = threading.Event()

    def work(worker):
        if worker.index == 0:
            assert has_claimed.wait(60)
        elif claim_once(worker):
            has_claimed.set()
            time.sleep(0.05)
            then(worker)

    pool.run(work)


def test_the_caller_gets_a_helpers_error():
    pool = WorkerPool(WORLDS, 2)
    with pytest.raises(ZeroDivisionError):
        run_with_busy_helper(pool, lambda _: 1 / 0)
    assert visit_all(pool) == {1}
    pool.close()


def test_ctrl_c_leaves_no_helper_at_work():
    pool, finished = WorkerPool(WORLDS, 2), []

    def interrupt(worker):
        signal.raise_signal(signal.SIGINT)
        time.sleep(0.05)
        visit(Visits(), worker)
        finished.append(worker.index)

    with pytest.raises(KeyboardInterrupt):
        run_with_busy_helper(pool, interrupt)
    assert finished == [1] and visit_all(pool) == {1}
    pool.close()


def test_the_threads_of_an_env_that_was_never_closed_end():
    before = set(threading.enumerate())
    envs = gymnasium.make_vec("gymcraft/IronMining-v0", 4, threads=3)
    envs.reset()
    helpers = set(threading.enumerate()) - before
    del envs
    gc.collect()
    for helper in helpers:
        helper.join(60)
    assert len(helpers) == 2 and not any(helper.is_alive() for helper in helpers)
