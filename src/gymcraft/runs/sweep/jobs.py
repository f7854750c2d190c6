"""One episode of a sweep, as a worker gets it and as it comes back."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import gymcraft
from gymcraft.providers import ProviderError
from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs.agent_specs import AgentSpec
from gymcraft.runs.records import Result, Setup, TraceRecord
from gymcraft.runs.trace import trace_line
from gymcraft.tasks.registry import find_task
from gymcraft.util.errors import GymCraftError


class EpisodeKey(NamedTuple):
    """Identifies an episode within a sweep's folder."""

    task: str
    agent: str
    model: str  # empty for other agents
    seed: int
    tier: str = ""  # of a model or the blind agent

    @property
    def player(self) -> str:
        return self.model or self.agent

    @property
    def group(self) -> tuple[str, str, str, str]:
        """The episodes of a group share a row of the table."""
        return self.task, self.agent, self.model, self.tier


@dataclass(frozen=True)
class SweepJob:
    key: EpisodeKey
    task_source: str
    agent_spec: AgentSpec
    setup: Setup
    rules_version: int = RULES_VERSION  # the sweep's; a cluster's node may have another


class SweepOutcome(NamedTuple):
    result: Result
    traces: list[bytes]  # one for each trial; a worker need not share the folder's disk
    is_permanent: bool = False  # a provider's failure that every other request would have too


def play_job(job: SweepJob) -> SweepOutcome | GymCraftError:
    """Runs a job. An error from before the episode begins would affect every job, so it is returned."""
    if job.rules_version != RULES_VERSION:
        return GymCraftError(
            f"a worker has rules version {RULES_VERSION}, not {job.rules_version}; install the same GymCraft"
        )
    traces: list[list[bytes]] = []
    results: list[Result] = []

    def keep(record: TraceRecord) -> None:
        if isinstance(record, Setup):
            traces.append([])
        elif isinstance(record, Result):
            results.append(record)
        traces[-1].append(trace_line(record))

    is_permanent = False
    try:
        env = _environment(job.task_source, job.setup.task_version)
        with job.agent_spec.create_agents(job.setup) as agents:
            result = job.agent_spec.play(env, agents, job.setup, keep)
    except ProviderError as error:
        result, is_permanent = Result(False, 0, 0, 0, "provider_error", str(error)), error.is_permanent
    except Exception as error:
        if not results:
            return GymCraftError(f"a worker cannot begin {job.key.task}: {error}")
        result = results[-1]
    return SweepOutcome(result, [b"".join(lines) for lines in traces], is_permanent)


@functools.cache
def _environment(source: str, version: int | None) -> gymcraft.ProtocolEnv:
    if (task := find_task(source)).version != version:
        raise GymCraftError(
            f"it has version {task.version} of the task, not {version}; install the same GymCraft"
        )
    return gymcraft.make(task)
