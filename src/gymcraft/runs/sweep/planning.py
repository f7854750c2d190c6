"""Lays a sweep out as jobs, and states the terms that its results depend on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any, NamedTuple

import gymcraft
from gymcraft.runs.agent_specs import BUILT_IN, AgentSpec, EpisodeLimits, source_digest
from gymcraft.runs.sweep.folder import SweepConfig
from gymcraft.runs.sweep.jobs import EpisodeKey, SweepJob
from gymcraft.tasks import Task
from gymcraft.util.errors import BadInputError

MAX_EPISODES = 100_000


class SweepTask(NamedTuple):
    source: str  # by which a worker finds the task
    task: Task
    options: dict[str, Any]


@dataclass(frozen=True)
class Sweep:
    courses: Sequence[SweepTask]
    players: dict[tuple[str, str], AgentSpec]  # by agent and model, as the results name them
    seeds: Sequence[int]
    limits: EpisodeLimits

    def __post_init__(self) -> None:
        if (count := len(self.courses) * len(self.players) * len(self.seeds)) > MAX_EPISODES:
            raise BadInputError(
                f"a sweep has at most {MAX_EPISODES:,} episodes, not {count:,}; run it in parts"
            )

    def jobs(self) -> Iterator[SweepJob]:
        """Seed by seed, so that a sweep that is stopped has played everyone about as often."""
        firsts = [
            SweepJob(
                EpisodeKey(task.name, *name, 0), source, player, player.setup(task, 0, options, self.limits)
            )
            for source, task, options in self.courses
            for name, player in self.players.items()
        ]
        for seed in self.seeds:
            for job in firsts:
                setup = replace(job.setup, seed=seed, agent=job.setup.agent | {"name": job.key.agent})
                yield replace(job, key=job.key._replace(seed=seed), setup=setup)

    def terms(self) -> SweepConfig:
        """It resets each task once, so that the workers need not all compile the engine."""
        tasks = {course.task.name: self._task_terms(course) for course in self.courses}
        agents = {agent: self._agent_terms(player) for (agent, _), player in self.players.items()}
        return SweepConfig(tasks, agents, [metadata.version("gymcraft")])

    def _task_terms(self, course: SweepTask) -> dict[str, Any]:
        task, limits = course.task, self.limits
        with gymcraft.make(task) as env:
            _, info = env.reset(seed=0, options=course.options)
        options, usual = task.read_options(course.options), task.read_options(None)
        return {
            "version": task.version,
            # Without the defaults, so that a later release may add an option.
            "options": {name: value for name, value in options.items() if value != usual[name]},
            "goal": limits.goal,
            "max_steps": limits.max_steps or options.get("max_steps"),
            "milestones": list(info.get("milestones", ())),
        }

    def _agent_terms(self, player: AgentSpec) -> dict[str, Any]:
        terms: dict[str, Any] = {"max_seconds": self.limits.max_seconds}
        if player.model:
            terms |= {name: getattr(player, name) for name in ("prompt", "skills", "append_only", "trials")}
            terms["params"] = player.model.without_key(dict(player.model.params))
        elif player.agent not in BUILT_IN:
            terms["source"] = source_digest(player.agent)
        else:
            return terms
        return terms | {"max_tokens": self.limits.max_tokens}
