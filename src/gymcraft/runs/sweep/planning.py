"""Expands a sweep into jobs, and collects the settings that its results depend on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import gymcraft
from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs.agent_specs import BUILT_IN, AgentSpec, EpisodeLimits, agent_label, source_digest
from gymcraft.runs.sweep.folder import SweepConfig
from gymcraft.runs.sweep.jobs import EpisodeKey, SweepJob
from gymcraft.runs.sweep.seed_check import has_one_world
from gymcraft.runs.versions import current_release
from gymcraft.tasks import Task
from gymcraft.util.errors import BadInputError

MAX_EPISODES = 100_000


class SweepTask(NamedTuple):
    source: str  # by which a worker finds the task
    task: Task
    options: dict[str, Any]


@dataclass(frozen=True)
class Sweep:
    tasks: Sequence[SweepTask]
    agent_specs: dict[tuple[str, str, str], AgentSpec]  # by agent, model and the tier that was asked for
    seeds: Sequence[int]
    limits: EpisodeLimits

    def __post_init__(self) -> None:
        if (count := len(self.tasks) * len(self.agent_specs) * len(self.seeds)) > MAX_EPISODES:
            raise BadInputError(
                f"a sweep has at most {MAX_EPISODES:,} episodes, not {count:,}; run it in parts"
            )

    @property
    def _others(self) -> AgentSpec | None:
        """They are the same for all agents, whose scores can therefore be compared."""
        return next(iter(self.agent_specs.values())).others

    def jobs(self) -> Iterator[SweepJob]:
        """Ordered by seed, so that an interrupted sweep has run every agent about equally often."""
        templates = []
        for source, task, options in self.tasks:
            for (agent, model, _), spec in self.agent_specs.items():
                key = EpisodeKey(task.name, agent, model, 0, spec.tier_for(task) or "")
                templates.append(SweepJob(key, source, spec, spec.setup(task, 0, options, self.limits)))
        for job in templates:
            job.agent_spec.check_team(job.setup)
        if self._others and not any(job.setup.agents for job in templates):
            raise BadInputError(
                "--other-agent and --other-model need a task with several agents; add --agents 2"
            )
        for seed in self.seeds:
            for job in templates:
                agents = [each | {"name": agent_label(each["name"])} for each in job.setup.agents]
                setup = replace(
                    job.setup, seed=seed, agent=job.setup.agent | {"name": job.key.agent}, agents=agents
                )
                yield replace(job, key=job.key._replace(seed=seed), setup=setup)

    def config(self) -> SweepConfig:
        """The sweep's settings. This resets each task once, so that not every worker compiles the engine."""
        tasks = {entry.task.name: self._task_config(entry) for entry in self.tasks}
        agents = {agent: self._agent_config(spec) for (agent, _, _), spec in self.agent_specs.items()}
        return SweepConfig(tasks, agents, [current_release()], [RULES_VERSION])

    def _task_config(self, entry: SweepTask) -> dict[str, Any]:
        task, limits = entry.task, self.limits
        with gymcraft.make(task) as env:
            _, info = env.reset(seed=0, options=entry.options)
        options, defaults = task.read_options(entry.options), task.read_options(None)
        config: dict[str, Any] = {
            "version": task.version,
            # Without the defaults, so that a later release may add an option.
            "options": {name: value for name, value in options.items() if value != defaults[name]},
            "goal": limits.goal,
            "max_steps": limits.max_steps or options.get("max_steps"),
            "milestones": list(info.get("milestones", ())),
        }
        if task.has_score(options) and not limits.goal:
            config["has_score"] = True
        if has_one_world(task, entry.options):
            config["has_one_world"] = True
        if (others := self._others) and options["agents"] > 1:
            name = others.model.model if others.model else agent_label(others.agent)
            config["others"] = {"name": name, **self._agent_config(others)}
            if tier := others.tier_for(task):
                config["others"]["tier"] = tier
        return config

    def _agent_config(self, spec: AgentSpec) -> dict[str, Any]:
        config: dict[str, Any] = {"max_seconds": self.limits.max_seconds}
        if spec.model:
            config |= {name: getattr(spec, name) for name in ("prompt", "append_only", "trials")}
            config |= {name: True for name in ("images", "grammar") if getattr(spec, name)}
            config["params"] = spec.model.without_key(dict(spec.model.params))
        elif spec.agent not in BUILT_IN:
            config["source"] = source_digest(spec.agent)
        elif spec.agent == "remote":
            return config | {"prompt": spec.prompt}
        else:
            return config
        return config | {"max_tokens": self.limits.max_tokens}
