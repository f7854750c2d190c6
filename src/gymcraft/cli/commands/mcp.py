"""`gymcraft mcp`: lets an MCP client play a task, or use the assistant's tools."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from gymcraft.cli.options import common as flags
from gymcraft.cli.options import servers
from gymcraft.util.errors import BadInputError


def mcp(
    name: Annotated[
        str | None, Argument(metavar="[TASK]", help=f"{flags.TASK_HELP}  [default: iron_mining]")
    ] = None,
    seed: flags.SeedFlag = None,
    options: flags.OptionsFlag = None,
    goal: flags.GoalFlag = None,
    max_steps: flags.MaxStepsFlag = None,
    tier: Annotated[
        str | None, Option("--tier", metavar="TIER", help="raw, assisted or skills.  [default: the task's]")
    ] = None,
    skills: flags.Skills = False,
    images: Annotated[bool, Option("--images", help="Add the view to each result.")] = False,
    trace: flags.TraceFile = None,
    connect: flags.Connect = None,
    address: flags.Address = None,
    assistant: Annotated[
        bool, Option("--assistant", help="Serve the assistant's tools, as --server and --game do.")
    ] = False,
    folder: servers.ServerFolderFlag = None,
    game: servers.GameFlag = False,
    lan: servers.LanFlag = "",
    rcon: servers.RconFlag = "",
    password: servers.PasswordFlag = "",
    player: servers.PlayerFlag = "",
    yes: servers.YesFlag = False,
) -> None:
    """Serve a task or the assistant's tools to an MCP client, over standard input and output."""
    if assistant or folder or game or lan or rcon or password or player or yes:
        of_task = name, seed, options, goal, max_steps, tier, trace, connect, address
        if skills or images or any(each is not None for each in of_task):
            raise BadInputError("give either a task and its flags, or the assistant's flags")
        _serve_assistant(servers.ServerFlags(folder, rcon, password, lan, game), player, yes)
        return

    from gymcraft.agents.text.tiers import read_tier
    from gymcraft.cli.options.agents import read_limits
    from gymcraft.cli.options.environments import check_address, open_env
    from gymcraft.cli.options.key_values import read_options
    from gymcraft.mcp.game import GameServer
    from gymcraft.mcp.session import McpSession, SessionLimits
    from gymcraft.runs import Setup, TraceWriter
    from gymcraft.runs.agent_specs import prompt_for
    from gymcraft.tasks.registry import find_task

    check_address(connect, address)
    task, limits = find_task(name or "iron_mining"), read_limits(goal, max_steps)
    chosen, prompt = read_options(task, options or [], max_steps), prompt_for(task, limits.goal)
    if connect is None and (count := task.read_options(chosen)["agents"]) > 1:
        raise BadInputError(
            f"an MCP client plays one agent, and this world has {count}; start `gymcraft serve {task.name} "
            f"--agents {count}`, and give each client one of its UUIDs with --connect"
        )
    if images and connect is not None:
        raise BadInputError("--images does not work with --connect, since a server sends no pictures")
    tier, values, shared = read_tier(tier, skills) or task.tier, task.read_options(chosen), SessionLimits()
    if seed is not None or max_steps or {"max_steps", "max_ticks"} & chosen.keys():
        shared = SessionLimits(
            seed is not None, max_steps or values.get("max_steps"), values.get("max_ticks")
        )
    agent = {"name": "mcp", "tier": tier, "task": prompt}
    setup = Setup(task.name, task.version, seed or 0, chosen, agent, limits.goal, max_steps)
    with ExitStack() as stack:
        watchers = (stack.enter_context(TraceWriter(trace)),) if trace else ()
        remote = stack.enter_context(open_env(task, connect, address)) if connect is not None else None

        def begin() -> McpSession:
            if remote:
                return McpSession(remote, replace(setup, task_version=None), watchers, shared)
            return McpSession(stack.enter_context(open_env(task, None, None)), setup, watchers, shared)

        GameServer(
            begin,
            prompt,
            task.actions,
            tier=tier,
            pictures=remote is None,
            images=images,
            is_seed_fixed=shared.is_seed_fixed,
        ).serve()


def _serve_assistant(server: servers.ServerFlags, player: str, yes: bool) -> None:
    from gymcraft.mcp.assistant import serve_assistant

    with servers.open_assistant(server, may_wait=False) as (assistant, _):
        serve_assistant(assistant, player, approves_all=yes)
