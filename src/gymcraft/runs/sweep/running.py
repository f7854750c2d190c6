"""Runs the jobs that have no result in the folder yet."""

from collections import Counter, deque
from collections.abc import Callable, Iterable

from gymcraft.runs.sweep.folder import ResultRow, SweepFolder, UnfinishedRow
from gymcraft.runs.sweep.jobs import EpisodeKey, SweepJob, SweepOutcome
from gymcraft.runs.sweep.workers import Workers
from gymcraft.util.errors import GymCraftError

_TRIES = 3  # of an episode whose worker dies
_FAILURES_IN_A_ROW = 5  # of a model's service, before its other episodes are left for the next run


class SweepRunner:
    """`report` is called for each episode once it has a result, or is given up for this run."""

    def __init__(
        self,
        folder: SweepFolder,
        jobs: Iterable[SweepJob],
        report: Callable[[ResultRow | UnfinishedRow], None],
    ) -> None:
        self._folder, self._report = folder, report
        self._waiting = deque(jobs)
        self._worker_deaths: Counter[EpisodeKey] = Counter()
        self._failures: Counter[str] = Counter()  # by player
        self._running = 0
        for job in self._waiting:
            folder.unfinished.setdefault(job.key, UnfinishedRow(**job.key._asdict(), reason="not_played"))

    def run(self, workers: Workers) -> None:
        while self._waiting or self._running:
            self._dispatch(workers)
            for job, outcome in workers.finished() if self._running else ():
                self._running -= 1
                if isinstance(outcome, GymCraftError):
                    raise outcome
                self._handle_outcome(job, outcome, workers)

    def _dispatch(self, workers: Workers) -> None:
        capacity = workers.capacity
        while self._waiting and self._running < capacity:
            job = self._waiting.popleft()
            if self._failures[job.key.player] >= _FAILURES_IN_A_ROW:
                self._report(self._folder.unfinished[job.key])
            else:
                workers.start(job)
                self._running += 1

    def _handle_outcome(self, job: SweepJob, outcome: SweepOutcome | None, workers: Workers) -> None:
        key, folder, named = job.key, self._folder, job.key._asdict()
        if outcome is None:
            self._worker_deaths[key] += 1
            if self._worker_deaths[key] < _TRIES:
                self._waiting.appendleft(job)
                return
            message = f"a worker died {_TRIES} times in {key.task}; check the memory, or try `gymcraft run`"
            folder.unfinished[key] = UnfinishedRow(**named, reason="worker_lost", message=message)
        elif outcome.result.reason == "provider_error":
            self._failures[key.player] += _FAILURES_IN_A_ROW if outcome.is_permanent else 1
            folder.unfinished[key] = UnfinishedRow(
                **named, reason="provider_error", message=outcome.result.message
            )
        else:
            self._failures[key.player] = 0
            self._dispatch(workers)  # no worker waits for the disk
            if model := job.agent_spec.model:
                folder.add_address(key.model, model.without_key(model.address))
            folder.add(key, outcome)
        self._report(folder.rows.get(key) or folder.unfinished[key])
