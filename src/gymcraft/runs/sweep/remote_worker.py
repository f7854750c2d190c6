"""Plays a sweep's episodes with a bot that joins again for each of them."""

from collections.abc import Callable

from gymcraft.runs.remote_agent import RemoteAgent
from gymcraft.runs.sweep.jobs import SweepJob, SweepOutcome
from gymcraft.runs.sweep.workers import FinishedJobs
from gymcraft.tasks.registry import find_task


class RemoteWorker:
    """A `Workers` of one, in this process. Its `finished` waits for the whole episode."""

    capacity = 1

    def __init__(self, port: int, log: Callable[[str], None]) -> None:
        self._agent = RemoteAgent(port, log)
        self._jobs: list[SweepJob] = []

    def start(self, job: SweepJob) -> None:
        self._jobs.append(job)

    def finished(self) -> FinishedJobs:
        job = self._jobs.pop()
        return [(job, SweepOutcome(self._agent.play(find_task(job.task_source), job.setup), traces=[]))]

    def close(self) -> None:
        self._agent.close()
