"""Parses the seeds, tasks and agents of `gymcraft eval`."""

import re
from pathlib import Path

from gymcraft.cli.options.agents import read_agent_spec, refuse_stray_flags
from gymcraft.cli.options.common import AgentModelFlags
from gymcraft.cli.options.key_values import read_options
from gymcraft.protocol.arguments import INT32_MAX
from gymcraft.runs.agent_specs import AgentSpec, normalize_agent_name
from gymcraft.runs.sweep.planning import MAX_EPISODES, SweepTask
from gymcraft.tasks.registry import find_task
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.loading import absolute_reference, parse_code_reference


def read_seeds(text: str) -> list[int]:
    seeds: dict[int, None] = {}
    for part in re.split("[,，]", text):
        found = re.fullmatch(r"\s*(\d{1,10})\s*(?:-\s*(\d{1,10})\s*)?", part)
        if not found or not (first := int(found[1])) <= (last := int(found[2] or first)) <= INT32_MAX:
            raise BadInputError(f"--seeds takes ranges from 0 to {INT32_MAX}, such as 0-99, not {text!r:.80}")
        if len(seeds) + last - first >= MAX_EPISODES:
            raise BadInputError(f"a sweep has at most {MAX_EPISODES:,} episodes; give fewer --seeds")
        seeds |= dict.fromkeys(range(first, last + 1))
    return list(seeds)


def read_sweep_tasks(names: list[str], pairs: list[str], max_steps: int | None) -> list[SweepTask]:
    """An option goes to the tasks that have it."""
    tasks = {absolute_reference(name.strip()): find_task(name) for name in names}
    known = {option.name for task in tasks.values() for option in task.options}
    if stray := [_name(pair) for pair in pairs if _name(pair) not in known]:
        raise unknown("option", stray[0], known)
    sweep_tasks: dict[str, SweepTask] = {}
    for source, task in tasks.items():
        own = [pair for pair in pairs if any(option.name == _name(pair) for option in task.options)]
        if (
            sweep_tasks.setdefault(
                task.name, SweepTask(source, task, read_options(task, own, max_steps))
            ).task
            is not task
        ):
            raise BadInputError(f"two of the tasks are named {task.name}; rename one")
    return list(sweep_tasks.values())


def read_agent_specs(
    agents: list[str], models: list[str], flags: AgentModelFlags
) -> dict[tuple[str, str], AgentSpec]:
    refuse_stray_flags(agents, bool(models), flags)
    specs: dict[tuple[str, str], AgentSpec] = {}
    for agent in map(normalize_agent_name, agents):
        if agent == "human":
            raise BadInputError("a person cannot play a sweep; use `gymcraft run --agent human`")
        for model in models if agent == "llm" and models else [""]:
            spec = read_agent_spec(agent, model, flags)
            name = _label(agent), model.strip() or (spec.model.model if spec.model else "")
            if specs.setdefault(name, spec) != spec:
                raise BadInputError(f"two of the agents are named {name[0]}; rename one")
    return specs


def _label(agent: str) -> str:
    """An agent from a file gets the same label whichever folder it is named from."""
    source = parse_code_reference(agent)
    return f"{Path(source.place).name}:{source.name or 'agent'}" if source and source.is_file else agent


def _name(pair: str) -> str:
    return pair.partition("=")[0].strip()
