"""The `gymcraft-demo` command: the demos of GymCraft 1.2.1, with the same names, flags and log lines.

Each demo imports its heavy dependencies only when it runs.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Argument, Context, Option

import gymcraft
from gymcraft.cli.options import environments
from gymcraft.cli.options.common import (
    Address,
    AgentModelFlags,
    ApiKeyFlag,
    BaseUrlFlag,
    ModelFlag,
    Prompt,
    TraceFile,
)
from gymcraft.cli.program import new_program, run_program
from gymcraft.protocol.arguments import INT32_MAX
from gymcraft.tasks.registry import find_task

EntityUuid = Annotated[
    str | None,
    Argument(metavar="ENTITY_UUID", help="An environment of a server. Without it: the embedded world."),
]
DemoMaxStepsFlag = Annotated[
    int, Option(min=1, max=INT32_MAX, metavar="N", help="Steps in an episode, at most.")
]
DemoSeedFlag = Annotated[
    int, Option(min=-INT32_MAX - 1, max=INT32_MAX, metavar="N", help="For task and agent.")
]

_app = new_program()


def _open_env(
    task: str, entity_uuid: str | None, address: str | None, any_task: bool = False
) -> AbstractContextManager[gymcraft.ProtocolEnv]:
    environments.check_address(entity_uuid, address, "an ENTITY_UUID")
    return environments.open_env(find_task(task), entity_uuid, address, any_task)


@_app.command()
def parkour(
    entity_uuid: EntityUuid = None,
    address: Address = None,
    block: Annotated[str, Option(metavar="ID", help="The block to climb on.")] = "minecraft:stone",
    block_count: Annotated[int, Option(min=1, metavar="N", help="Allow 4 for each block of height.")] = 32,
    target_height: Annotated[int, Option(min=1, metavar="N", help="How many blocks to climb.")] = 8,
    episodes: Annotated[int, Option(min=1, metavar="N", help="Episodes of training.")] = 200,
    max_steps: DemoMaxStepsFlag = 256,
    alpha: Annotated[float, Option(metavar="X", help="The learning rate, 0 to 1.")] = 0.2,
    gamma: Annotated[float, Option(metavar="X", help="The discount, 0 to 1.")] = 0.95,
    epsilon: Annotated[float, Option(metavar="X", help="The share of random actions, 0 to 1.")] = 0.2,
    seed: DemoSeedFlag = 0,
    log_interval: Annotated[int, Option(min=1, metavar="N", help="Episodes between log lines.")] = 10,
) -> None:
    """Learn to climb on placed blocks, by tabular Q-learning."""
    from gymcraft.agents import QLearner

    learner = QLearner(alpha=alpha, gamma=gamma, epsilon=epsilon, seed=seed)
    options = {
        "disable_vanilla_ai": True,
        "block": block.strip().lower(),
        "block_count": block_count,
        "target_height": target_height,
        "max_steps": max_steps,
    }
    with _open_env("parkour_mob", entity_uuid, address) as env:
        wins = 0
        for number in range(1, episodes + 1):
            episode = learner.train(env, options)
            wins += episode.success
            if number % log_interval == 0:
                rate = wins / number
                print(f"episode={number} reward={episode.reward:+.3f} success_rate={rate:.3f}", flush=True)
        print(f"training complete: episodes={episodes} success_rate={wins / episodes:.3f}", flush=True)
        success, reward, steps, height = learner.evaluate(env, options)
        outcome = f"success={str(success).lower()} reward={reward:+.3f} steps={steps} height={height:.2f}"
        print(f"greedy policy: {outcome}", flush=True)


@_app.command()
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
    flags = AgentModelFlags(task=prompt, base_url=base_url, api_key=api_key)
    _play(None, entity_uuid, address, max_steps, seed, model, flags, None, disable_vanilla_ai)


@_app.command()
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
    flags = AgentModelFlags(task=prompt, base_url=base_url, api_key=api_key)
    _play("iron_mining", entity_uuid, address, max_steps, seed, model, flags, trace)


@_app.command()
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
    flags = AgentModelFlags(task=prompt, base_url=base_url, api_key=api_key, trials=max_trials)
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
        env = stack.enter_context(_open_env(task.name, uuid, address, any_task=name is None))
        setup = setup if uuid is None else replace(setup, task=environments.task_name(env), task_version=None)
        view = EpisodeView(Screen(), flags.task or task.summary)
        agent = stack.enter_context(spec.create_agent(setup))
        play_trials(env, agent, setup, *writers, view, trials=spec.trials)


@_app.callback(invoke_without_command=True)
def _demos(context: Context) -> None:
    """The demos of GymCraft. To see an agent learn: gymcraft-demo parkour"""
    if context.invoked_subcommand is None:
        print(context.get_help(), flush=True)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    run_program(_app, "gymcraft-demo", arguments)
