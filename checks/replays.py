"""Records the planner on the whole task suite, then replays and forks each trace in another process.

uv run python checks/replays.py [SEEDS]
"""

import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from task_suite import ROWS, environment

from gymcraft.agents import Planner
from gymcraft.runs import Setup, TraceWriter, play, read_trace, replay
from gymcraft.runs.replaying import fork


def record(row, seed, folder):
    path = Path(folder) / f"{row.task}-{row.item}-{seed}.jsonl"
    setup = Setup(row.task, seed=seed, options={"item": row.item} if row.item else {})
    with TraceWriter(path) as writer:
        play(environment(row.task), Planner(), setup, writer)
    return path


def check(path):
    """The steps that were compared, and whether a new planner won from half way."""
    trace, again, forked = read_trace(path), [], []
    env, half = environment(trace.setup.task), len(trace.steps) // 2
    replay(env, trace, again.append)
    won = fork(env, trace, half, Planner(), trace.setup, forked.append).success
    for old, new in ((trace.steps, again[1:-1]), (trace.steps[:half], forked[1 : half + 1])):
        assert [vars(step) for step in old] == [vars(step) for step in new], path
    assert all(step.state_hash for step in trace.steps)
    path.unlink()
    return len(trace.steps), won


def main():
    seeds, spawn = range(int(sys.argv[1]) if sys.argv[1:] else 100), multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn) as recorder,
        ProcessPoolExecutor(2, spawn) as checkers,
    ):
        for row in ROWS:
            paths = recorder.map(record, repeat(row), seeds, repeat(folder))
            steps, wins = zip(*checkers.map(check, paths), strict=True)
            print(
                f"{row.label}: {len(steps)} traces and {sum(steps)} hashes equal; {sum(wins)} forks won",
                flush=True,
            )


if __name__ == "__main__":
    main()
