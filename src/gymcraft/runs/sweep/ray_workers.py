"""Workers on a Ray cluster. Every node needs GymCraft, and none needs the sweep's folder."""

import logging
import os
import re
import socket
from contextlib import suppress
from typing import Any

from gymcraft.runs.sweep.jobs import SweepJob, play_job
from gymcraft.runs.sweep.workers import POLL_SECONDS, FinishedJobs
from gymcraft.util.errors import GymCraftError, missing_extra

_WORKER_LOST_ERRORS = (
    "WorkerCrashedError",
    "NodeDiedError",
    "ObjectLostError",
    "LocalRayletDiedError",
    "OutOfMemoryError",
)


class RayWorkers:
    def __init__(self, address: str, count: int | None) -> None:
        # Under `uv run`, Ray would upload the current folder, and `.env` with it.
        os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ModuleNotFoundError:
            raise missing_extra("--ray", "ray") from None
        _check_reachable(address)
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise _no_cluster(address, error) from None
        self._ray, self._count = ray, count
        self._jobs: dict[Any, SweepJob] = {}
        # More workers than cores suit episodes that wait for a model.
        share = max(0.01, min(1.0, self._cores() / count)) if count else 1.0
        self._play = ray.remote(num_cpus=int(share * 1000) / 1000, max_retries=0)(play_job)

    @property
    def capacity(self) -> int:
        """A few more than the cores, which keeps them busy and lets an autoscaler see the demand."""
        return self._count or 2 + self._cores() * 5 // 4

    def start(self, job: SweepJob) -> None:
        self._jobs[self._play.remote(job)] = job

    def finished(self) -> FinishedJobs:
        done: FinishedJobs = []
        for ref in self._ray.wait(list(self._jobs), timeout=POLL_SECONDS)[0]:
            job = self._jobs.pop(ref)
            try:
                done.append((job, self._ray.get(ref)))
            except tuple(getattr(self._ray.exceptions, name) for name in _WORKER_LOST_ERRORS):
                done.append((job, None))
            except self._ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1][:200]
                raise GymCraftError(
                    f"a Ray worker failed ({cause}); install this GymCraft on every node"
                ) from None
        return done

    def close(self) -> None:
        for ref in self._jobs:
            with suppress(Exception):  # the cluster may be gone
                self._ray.cancel(ref, force=True)
        self._ray.shutdown()

    def _cores(self) -> int:
        return int(self._ray.cluster_resources().get("CPU", 0))


def _check_reachable(address: str) -> None:
    """Fails fast if nothing listens at the address, since Ray itself would retry for minutes."""
    if found := re.fullmatch(r"(?:ray://)?\[?(.+?)\]?:(\d{1,5})", address):
        try:
            socket.create_connection((found[1], int(found[2])), timeout=10).close()
        except (OSError, OverflowError, UnicodeError) as error:
            raise _no_cluster(address, error) from None


def _no_cluster(address: str, error: Exception) -> GymCraftError:
    cause = str(error).strip().partition("\n")[0][:160]
    if "auth" in str(error).lower():
        advice = "set RAY_AUTH_TOKEN to the cluster's"
    else:
        advice = "`ray start` prints the address"
    return GymCraftError(f"cannot join Ray at {address} ({cause}); {advice}")
