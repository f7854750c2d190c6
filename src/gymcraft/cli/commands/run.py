"""`gymcraft run`: its flags."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gymcraft.cli.options import common as flags
from gymcraft.cli.options import page
from gymcraft.util.errors import BadInputError


@flags.with_model_flags
def run(
    name: Annotated[str | None, Argument(metavar="TASK", help=flags.TASK_HELP)] = None,
    agent: Annotated[
        str, Option(metavar="NAME", help="planner, llm, blind, random, human, remote, or MODULE:NAME.")
    ] = "planner",
    agent_count: flags.AgentsFlag = None,
    other_agent: flags.OtherAgent = None,
    other_model: flags.OtherModel = None,
    seed: flags.SeedFlag = None,
    options: flags.OptionsFlag = None,
    goal: flags.GoalFlag = None,
    max_steps: flags.MaxStepsFlag = None,
    max_tokens: flags.MaxTokens = None,
    max_seconds: flags.MaxSeconds = None,
    trace: flags.TraceFile = None,
    gif: flags.Gif = None,
    view: flags.GifViewFlag = None,
    watch: Annotated[bool, Option("--watch", help="Show the episode live, on a local page.")] = False,
    port: page.Port = None,
    no_browser: page.NoBrowser = False,
    origin: Annotated[Path | None, Option("--from", metavar="TRACE", help="Go on from a trace.")] = None,
    step: Annotated[
        int | None, Option(min=0, metavar="N", help="From this step of it, not its last.")
    ] = None,
    connect: flags.Connect = None,
    address: flags.Address = None,
    java_port: flags.BotPort = None,
    as_json: Annotated[bool, Option("--json", help="Print only the result, as one JSON line.")] = False,
    model: flags.ModelFlag = None,
    tier: flags.TierFlag = None,
    *,
    llm: flags.AgentModelFlags,
) -> None:
    """Play one episode of a task."""
    from gymcraft.cli.commands.run_episode import RunOptions, run_episode, run_fork
    from gymcraft.cli.options.agents import (
        read_agent_spec,
        read_bot_port,
        read_limits,
        read_others,
        refuse_unused_llm_flags,
        with_others,
    )
    from gymcraft.cli.options.key_values import with_agents

    llm = replace(llm, tier=tier)
    others, options = read_others(other_agent, other_model, llm), with_agents(options, agent_count)
    refuse_unused_llm_flags([agent], model is not None, llm, others)
    spec = with_others(read_agent_spec(agent, model, llm), others, llm)
    limits = read_limits(goal, max_steps, max_tokens, max_seconds)
    unusable = {
        "--trace": trace, "--from": origin, "--gif": gif, "--watch": watch, "--connect": connect,
        "--other-agent": other_agent, "--other-model": other_model,
    }  # fmt: skip
    bot_port = read_bot_port(spec.agent == "remote", java_port, unusable)
    run_options = RunOptions(trace, gif, view, connect, address, as_json, watch, port, no_browser, bot_port)
    if origin is not None:
        if seed is not None or options or llm.trials:
            raise BadInputError(
                "--from goes on in the trace's own world; drop --seed, --option, --agents and --trials"
            )
        run_fork(origin, step, name, spec, limits, run_options)
    elif step is not None:
        raise BadInputError("--step needs --from TRACE")
    elif name is None:
        raise BadInputError("name a TASK, as in `gymcraft run iron_mining`, or go on --from a trace")
    else:
        run_episode(name, seed or 0, options, spec, limits, run_options)
