"""The demos in which a language model plays: `llm-chat`, `iron-mining` and `iron-golem-warden`."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from gymcraft.cli.demos.common import DemoMaxStepsFlag, DemoSeedFlag, EntityUuid, open_env
from gymcraft.cli.options.common import (
    Address,
    AgentModelFlags,
    ApiKeyFlag,
    BaseUrlFlag,
    ModelFlag,
    Prompt,
    TraceFile,
)
from gymcraft.cli.options.environments import task_name
from gymcraft.tasks.registry import find_task


def llm_chat(
    prompt: Annotated[str, Option("--task", metavar="TEXT", help="What the model should do.")],
    entity_uuid: EntityUuid = None,
    address: Address = None,
    max_steps: DemoMaxStepsFlag = 64,
    seed: DemoSeedFlag = 0,
    model: ModelFlag = None,
    base_url: BaseUrlFlag = None,
    api_key: ApiKeyFlag = None,
    disable_vanilla_ai: Annotated[bool, Option(help="Keep a mob's own AI from moving it.")] = True,
) -> None:
    """Have a model follow your words, in any environment."""
    flags = AgentModelFlags(prompt, base_url, api_key)
    _play(None, entity_uuid, address, max_steps, seed, model, flags, None, disable_vanilla_ai)


def iron_mining(
    entity_uuid: EntityUuid = None,
    address: Address = None,
    max_steps: DemoMaxStepsFlag = 64,
    seed: DemoSeedFlag = 0,
    prompt: Prompt = None,
    model: ModelFlag = None,
    base_url: BaseUrlFlag = None,
    api_key: ApiKeyFlag = None,
    trace: TraceFile = None,
) -> None:
    """Have a model go from empty hands to raw iron."""
    _play(
        "iron_mining",
        entity_uuid,
        address,
        max_steps,
        seed,
        model,
        AgentModelFlags(prompt, base_url, api_key),
        trace,
    )


def iron_golem_warden(
    entity_uuid: EntityUuid = None,
    address: Address = None,
    max_steps: DemoMaxStepsFlag = 256,
    seed: DemoSeedFlag = 0,
    prompt: Prompt = None,
    model: ModelFlag = None,
    base_url: BaseUrlFlag = None,
    api_key: ApiKeyFlag = None,
    trace: TraceFile = None,
    max_trials: Annotated[int, Option(min=1, max=1000, metavar="N", help="It reflects between them.")] = 20,
) -> None:
    """Have a model beat a warden with an iron golem, learning from each try."""
    flags = AgentModelFlags(prompt, base_url, api_key, trials=max_trials)
    _play("iron_golem_warden", entity_uuid, address, max_steps, seed, model, flags, trace)


def _play(
    name: str | None,
    uuid: str | None,
    address: str | None,
    max_steps: int,
    seed: int,
    model: str | None,
    flags: AgentModelFlags,
    trace: Path | None,
    disable_vanilla_ai: bool = True,
) -> None:
    """With no `name`, plays the server's task, or else `simple_mob`."""
    from gymcraft.cli.options.agents import read_agent_spec, read_limits
    from gymcraft.cli.terminal.episode_view import EpisodeView
    from gymcraft.cli.terminal.screen import Screen
    from gymcraft.runs import TraceWriter
    from gymcraft.runs.reflexion import play_trials

    task, spec = find_task(name or "simple_mob"), read_agent_spec("llm", model, flags)
    options = {"disable_vanilla_ai": disable_vanilla_ai, "max_steps": max_steps}
    setup = spec.setup(task, seed, options, read_limits(None, max_steps))
    with ExitStack() as stack:
        writers = [stack.enter_context(TraceWriter(trace))] if trace else []
        env = stack.enter_context(open_env(task.name, uuid, address, any_task=name is None))
        setup = setup if uuid is None else replace(setup, task=task_name(env), task_version=None)
        view = EpisodeView(Screen(), flags.task or task.summary)
        play_trials(env, stack.enter_context(spec.ready(setup)), setup, *writers, view, trials=spec.trials)
