"""`gymcraft eval`: its flags."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from gymcraft.cli.options import common as flags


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
            "--agent", metavar="NAME", help="planner, llm, blind, random or MODULE:NAME. May be repeated."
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
    as_json: Annotated[bool, Option("--json", help="Print the table as one JSON line.")] = False,
    prompt: flags.Prompt = None,
    models: Annotated[
        list[str] | None, Option("--model", metavar="NAME", help="llm: NAME or PRESET:NAME. May be repeated.")
    ] = None,
    base_url: flags.BaseUrlFlag = None,
    api_key: flags.ApiKeyFlag = None,
    params: flags.ParamsFlag = None,
    tiers: Annotated[
        list[str] | None, Option("--tier", metavar="TIER", help=f"May be repeated. {flags.TIER_HELP}")
    ] = None,
    skills: flags.Skills = False,
    images: flags.Images = False,
    grammar: flags.Grammar = False,
    append_only: flags.AppendOnly = False,
    trials: flags.Trials = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
) -> None:
    """Play tasks x seeds x agents x models, and report on them."""
    from gymcraft.cli.commands.evaluate_sweep import read_agent_specs, read_seeds, read_sweep_tasks, run_sweep
    from gymcraft.cli.options.agents import read_limits, read_others
    from gymcraft.cli.options.key_values import with_agents
    from gymcraft.runs.sweep.planning import Sweep

    llm = flags.AgentModelFlags(
        task=prompt,
        base_url=base_url,
        api_key=api_key,
        param=params,
        tier=tiers[0] if tiers else None,
        skills=skills,
        images=images,
        grammar=grammar,
        append_only=append_only,
        trials=trials,
        timeout=timeout,
        retries=retries,
    )
    others = read_others(other_agent, other_model, llm)
    sweep = Sweep(
        read_sweep_tasks(names, with_agents(options, agent_count), max_steps),
        read_agent_specs(agents or ["llm" if models else "planner"], models or [], tiers or [], llm, others),
        read_seeds(seeds, split),
        read_limits(goal, max_steps, max_tokens, max_seconds),
    )
    if not run_sweep(sweep, out, workers, ray, as_json):
        raise Exit(1)
