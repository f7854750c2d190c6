"""`gymcraft eval`: its flags."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from gymcraft.cli.options import common as flags


@flags.with_model_flags
def evaluate(
    names: Annotated[list[str], Argument(metavar="TASK...", help=flags.TASK_HELP)],
    out: Annotated[Path, Option(metavar="DIR", help="A later run plays only what this folder lacks.")],
    seeds: Annotated[str | None, Option(metavar="A-B", help="Such as 0-99, or 1,5,10-19.")] = None,
    split: Annotated[
        str | None, Option(metavar="train|test", help="The published seeds, in place of --seeds.")
    ] = None,
    agents: Annotated[
        list[str] | None,
        Option(
            "--agent",
            metavar="NAME",
            help="planner, llm, blind, random, remote or MODULE:NAME. May be repeated.",
        ),
    ] = None,
    agent_count: flags.AgentsFlag = None,
    other_agent: flags.OtherAgent = None,
    other_model: flags.OtherModel = None,
    options: flags.OptionsFlag = None,
    goal: flags.GoalFlag = None,
    max_steps: flags.MaxStepsFlag = None,
    max_tokens: flags.MaxTokens = None,
    max_seconds: flags.MaxSeconds = None,
    workers: Annotated[
        int | None, Option(min=1, max=10_000, metavar="N", help="Episodes at once.  [default: by the cores]")
    ] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
    java_port: flags.BotPort = None,
    replays: Annotated[
        int, Option(min=0, metavar="N", help="Replay pages for this many lost episodes of each row.")
    ] = 10,
    as_json: Annotated[bool, Option("--json", help="Print the table as one JSON line.")] = False,
    models: Annotated[
        list[str] | None, Option("--model", metavar="NAME", help="llm: NAME or PRESET:NAME. May be repeated.")
    ] = None,
    tiers: Annotated[
        list[str] | None, Option("--tier", metavar="TIER", help=f"May be repeated. {flags.TIER_HELP}")
    ] = None,
    *,
    llm: flags.AgentModelFlags,
) -> None:
    """Play tasks x seeds x agents x models, and report on them."""
    from gymcraft.cli.commands.evaluate_sweep import read_agent_specs, read_seeds, read_sweep_tasks, run_sweep
    from gymcraft.cli.options.agents import read_bot_port, read_limits, read_others
    from gymcraft.cli.options.key_values import with_agents
    from gymcraft.runs.sweep.planning import Sweep

    llm = replace(llm, tier=tiers[0] if tiers else None)
    others = read_others(other_agent, other_model, llm)
    sweep = Sweep(
        read_sweep_tasks(names, with_agents(options, agent_count), max_steps),
        read_agent_specs(agents or ["llm" if models else "planner"], models or [], tiers or [], llm, others),
        read_seeds(seeds, split),
        read_limits(goal, max_steps, max_tokens, max_seconds),
    )
    is_remote = any(spec.agent == "remote" for spec in sweep.agent_specs.values())
    unusable = {
        "--workers": None if workers == 1 else workers,
        "--ray": ray,
        "--other-agent": other_agent,
        "--other-model": other_model,
    }
    bot_port = read_bot_port(is_remote, java_port, unusable)
    if not run_sweep(sweep, out, workers, ray, bot_port, replays, as_json):
        raise Exit(1)
