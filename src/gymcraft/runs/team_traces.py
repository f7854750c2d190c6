"""The parts of a trace that holds several agents."""

from dataclasses import replace

from gymcraft.runs.records import Setup, Step
from gymcraft.runs.trace import Trace
from gymcraft.tasks.task import agent_name


def agent_names(setup: Setup) -> list[str]:
    """Empty for a trace of one agent."""
    return [agent_name(number) for number in range(len(setup.agents))]


def agent_traces(trace: Trace) -> list[Trace]:
    """Each agent's own description, steps and result. These can be read, but not replayed."""
    setup, steps, result = trace
    return [
        Trace(
            replace(setup, agent=agent, agents=[]),
            [step for step in steps if step.agent == name],
            result.agents.get(name) if result else None,
        )
        for name, agent in zip(agent_names(setup), setup.agents, strict=True)
    ] or [trace]


def replayable_steps(trace: Trace) -> list[Step]:
    """An interrupted run lacks the steps that were running, so what ended during them cannot be replayed."""
    last_lines = {step.agent: at for at, step in enumerate(trace.steps)}
    for at, step in enumerate(trace.steps):
        if any(last_lines.get(name, 0) <= at for name in step.running):
            return trace.steps[:at]
    return trace.steps


def steps_begun(trace: Trace, ended: list[Step], name: str) -> list[Step]:
    """An agent's steps among the trace's first ones, and the step that it was in the middle of."""
    own = [step for step in ended if step.agent == name]
    if ended and name in ended[-1].running:
        running = next(step for step in trace.steps[len(ended) :] if step.agent == name)
        own.append(replace(running, feedback=""))  # it may now end otherwise
    return own
