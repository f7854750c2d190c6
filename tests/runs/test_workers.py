import multiprocessing
import os
import signal
import sys
from contextlib import closing

import pytest

from gymcraft.runs import Setup
from gymcraft.runs.agent_specs import AgentSpec
from gymcraft.runs.sweep.jobs import EpisodeKey, SweepJob
from gymcraft.runs.sweep.workers import LocalWorkers


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_a_worker_is_deaf_to_ctrl_c_from_its_very_start():
    job = SweepJob(EpisodeKey("no_task", "random", "", 0), "no_task", AgentSpec("random"), Setup("no_task"))
    with closing(LocalWorkers(1)) as workers:
        workers.start(job)
        (worker,) = (each for each in multiprocessing.active_children() if each.name == "gymcraft-worker")
        os.kill(worker.pid, signal.SIGINT)
        while not (finished := workers.finished()):
            pass
    assert "unknown task" in str(finished[0][1])
