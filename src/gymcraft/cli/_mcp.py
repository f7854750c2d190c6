"""`gymcraft mcp`: lets an MCP client play a task."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from gymcraft.cli import _flags as flags


def mcp(
    name: Annotated[str, Argument(metavar="TASK", help=flags.TASK_HELP)] = "iron_mining",
    seed: flags.Seed = None,
    options: flags.Options = None,
    goal: flags.Goal = None,
    max_steps: flags.MaxSteps = None,
    skills: Annotated[
        bool, Option("--skills", help="Add craft, mine and the other skills as tools.")
    ] = False,
    trace: flags.TraceFile = None,
    connect: flags.Connect = None,
    address: flags.Address = None,
) -> None:
    """Serve a task to an MCP client, over standard input and output."""
    from gymcraft.cli._options import read_options
    from gymcraft.cli._places import check_address, open_env
    from gymcraft.cli._players import read_limits
    from gymcraft.runs import Setup, TraceWriter
    from gymcraft.runs.mcp.server import GameServer
    from gymcraft.runs.mcp.session import Session
    from gymcraft.runs.players import prompt_for
    from gymcraft.tasks import find_task

    check_address(connect, address)
    task, limits = find_task(name), read_limits(goal, max_steps)
    chosen, prompt = read_options(task, options or [], max_steps), prompt_for(task, limits.goal)
    agent = {"name": "mcp", "task": prompt, "skills": skills}
    setup = Setup(task.name, task.version, seed or 0, chosen, agent, limits.goal, max_steps)
    with ExitStack() as stack:
        watchers = (stack.enter_context(TraceWriter(trace)),) if trace else ()
        remote = stack.enter_context(open_env(task, connect, address)) if connect is not None else None

        def begin() -> Session:
            if remote:
                return Session(remote, replace(setup, task_version=None), skills, watchers)
            return Session(stack.enter_context(open_env(task, None, None)), setup, skills, watchers)

        GameServer(begin, prompt, task.actions, skills=skills, pictures=remote is None).serve()
