"""`gymcraft run`: validates all the options, and only then starts the engine and plays."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gymcraft.agents import Agent, Game, LLMAgent, Turns
from gymcraft.agents.human import HumanAgent
from gymcraft.cli.commands.run_remote import run_remote
from gymcraft.cli.options.environments import (
    check_address,
    open_env,
    refuse_same_file,
    set_up_camera,
    task_of_trace,
)
from gymcraft.cli.options.key_values import read_options
from gymcraft.cli.options.page import open_browser
from gymcraft.cli.terminal.episode_view import EpisodeView
from gymcraft.cli.terminal.output import print_json, print_text
from gymcraft.cli.terminal.screen import Screen
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.runs import Result, Setup, TraceWriter, read_trace
from gymcraft.runs.agent_specs import AgentSpec, EpisodeLimits
from gymcraft.runs.episode import Watcher
from gymcraft.runs.records import TraceRecord, json_fields
from gymcraft.runs.replaying import fork, fork_team, last_step, steps_until
from gymcraft.tasks import Task
from gymcraft.tasks.registry import find_task
from gymcraft.util.errors import BadInputError

if TYPE_CHECKING:
    from gymcraft.web.watch import WatchPage


@dataclass(frozen=True)
class RunOptions:
    """Where an episode is played, and how it is shown and recorded."""

    trace: Path | None = None
    gif: Path | None = None
    view: str | None = None
    connect: str | None = None
    address: str | None = None
    as_json: bool = False
    watch: bool = False
    port: int | None = None
    no_browser: bool = False
    bot_port: int | None = None  # only for the remote agent

    def __post_init__(self) -> None:
        check_address(self.connect, self.address)
        refuse_same_file(trace=self.trace, gif=self.gif)
        if not self.watch and (self.port is not None or self.no_browser):
            raise BadInputError(f"{'--no-browser' if self.no_browser else '--port'} needs --watch")
        if self.gif is None and self.view is not None:
            raise BadInputError("--gif-view needs --gif FILE")
        if self.gif is not None and self.connect is not None:
            raise BadInputError(
                "--gif cannot film with --connect, since a server sends no pictures; drop one"
            )


def run_episode(
    name: str, seed: int, pairs: list[str], spec: AgentSpec, limits: EpisodeLimits, run_options: RunOptions
) -> None:
    task = find_task(name)
    setup = spec.setup(task, seed, read_options(task, pairs, limits.max_steps), limits)
    if run_options.bot_port is None:
        _run(task, spec, setup, run_options, spec.play)
    else:
        run_remote(task, setup, run_options.bot_port, run_options.as_json)


def run_fork(
    path: Path,
    step: int | None,
    name: str | None,
    spec: AgentSpec,
    limits: EpisodeLimits,
    run_options: RunOptions,
) -> None:
    refuse_same_file(from_=path, trace=run_options.trace)
    trace = read_trace(path)
    old, task = trace.setup, task_of_trace(trace.setup, name)
    start = step if step is not None else last_step(trace)
    steps_until(trace, start)
    if limits.max_steps is not None and limits.max_steps < start:
        raise BadInputError(f"--max-steps counts from the episode's start, so it must be at least {start}")
    options = old.options | read_options(task, [], limits.max_steps)
    spec = replace(spec, prompt=spec.prompt or (None if limits.goal else old.agent.get("task")))
    limits = replace(limits, goal=limits.goal or old.goal, max_steps=limits.max_steps or old.max_steps)
    setup = spec.setup(task, old.seed, options, limits)
    if old.agents and run_options.connect is not None:
        raise BadInputError("--connect plays one agent, and the trace has several; drop it")

    def play(env: ProtocolEnv, agents: list[Agent], setup: Setup, *watchers: Watcher) -> Result:
        if old.agents:
            return fork_team(env, trace, start, agents, setup, *watchers)
        return fork(env, trace, start, agents[0], setup, *watchers)

    _run(task, spec, setup if old.agents else replace(setup, agents=[]), run_options, play)


def _run(
    task: Task, spec: AgentSpec, setup: Setup, run_options: RunOptions, play: Callable[..., Result]
) -> None:
    """`play` takes the environment, the agents, the setup and the watchers."""

    def print_if_interrupted(record: TraceRecord) -> None:
        if isinstance(record, Result) and record.reason == "interrupted":
            print_json(json_fields(record))

    if run_options.connect is not None:  # the server's other agents have clients of their own
        if spec.images:
            raise BadInputError("--images does not work with --connect, since a server sends no pictures")
        setup = replace(setup, task_version=None, agents=[])
    if spec.others and not setup.agents:
        advice = "add --agents 2" if run_options.connect is None else "--connect plays only one"
        raise BadInputError(f"--other-agent and --other-model need several agents; {advice}")
    spec.check_team(setup)
    human = _human_agent(setup.agent["task"], setup.agent["tier"]) if spec.agent == "human" else None
    with _page(task, run_options) as watch:
        with (
            _open_env_and_watchers(task, run_options, watch) as (env, watchers),
            spec.create_agents(setup, human) as agents,
        ):
            watchers.append(
                print_if_interrupted if run_options.as_json else EpisodeView(Screen(), task.summary)
            )
            if watch:
                watchers.append(watch)
                _announce_page(watch, agents, run_options)
            result = play(env, agents, setup, *watchers)
        if run_options.as_json:
            print_json(json_fields(result))
        if watch:
            with suppress(KeyboardInterrupt):  # the episode is over, so nothing is interrupted
                print("Close the page, or press Ctrl-C.", file=sys.stderr, flush=True)
                watch.wait_until_closed()


def _page(task: Task, run_options: RunOptions) -> AbstractContextManager["WatchPage | None"]:
    if not run_options.watch:
        return nullcontext()
    from gymcraft.web.watch import WatchPage  # loads the web server and the renderer

    return WatchPage(task.summary, run_options.port)


def _announce_page(watch: "WatchPage", agents: list[Agent], run_options: RunOptions) -> None:
    for number, agent in enumerate(agents):
        if isinstance(agent, LLMAgent):
            agent.on_delta = partial(watch.on_delta, number)
    print(f"Watch at {watch.url}\nThe episode begins once that page is open.", file=sys.stderr, flush=True)
    if not run_options.no_browser:
        open_browser(watch.url)


@contextmanager
def _open_env_and_watchers(
    task: Task, run_options: RunOptions, watch: "WatchPage | None"
) -> Iterator[tuple[ProtocolEnv, list[Watcher]]]:
    with ExitStack() as stack:
        watchers: list[Watcher] = (
            [stack.enter_context(TraceWriter(run_options.trace))] if run_options.trace else []
        )
        if run_options.gif or (watch and run_options.connect is None):
            camera, recorders = set_up_camera(task, run_options.gif, run_options.view, is_live=bool(watch))
            if watch:
                watch.attach_camera(camera)
            yield camera.env, watchers + recorders
        else:
            yield stack.enter_context(open_env(task, run_options.connect, run_options.address)), watchers


def _human_agent(prompt: str, tier: str) -> Agent:
    from gymcraft.cli.terminal.keyboard import CommandCompleter, line_reader

    def agent(game: Game) -> Turns:
        read = line_reader("command-history.txt", CommandCompleter(game.actions, tier))
        return HumanAgent(prompt, read, print_text, tier)(game)

    return agent
