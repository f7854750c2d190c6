"""`gymcraft run`: checks all that was asked for, and only then starts the engine and plays."""

import json
from contextlib import ExitStack
from dataclasses import replace

import gymcraft
from gymcraft._env import ProtocolEnv
from gymcraft._errors import BadInputError
from gymcraft.cli._agents import make_player
from gymcraft.cli._options import read_options
from gymcraft.cli._request import RunRequest
from gymcraft.cli._screen import Screen
from gymcraft.cli._show import EpisodeView
from gymcraft.cli._terminal import compile_notice
from gymcraft.client import GymCraftEnv
from gymcraft.rules import vanilla
from gymcraft.runs import Result, Setup, TraceWriter, play
from gymcraft.runs.episode import Watcher
from gymcraft.runs.records import Record
from gymcraft.tasks import Task, find_task

_STEPS_WITHOUT_A_LIMIT = 256  # else a random agent, or a model that costs money, would never stop


def run_episode(request: RunRequest) -> None:
    task = find_task(request.task)
    if request.address is not None and request.connect is None:
        raise BadInputError("--address needs --connect UUID; `gymcraft serve` prints the UUIDs")
    _check_gif(request)
    options = read_options(task, request.options, request.max_steps)
    if request.goal is not None:
        request = replace(request, goal=vanilla().items[request.goal].name)
    agent, settings = make_player(request, task)
    endless = "max_steps" not in task.read_options(options) and settings["name"] != "human"
    setup = Setup(
        task=task.name,
        task_version=task.version if request.connect is None else None,
        seed=request.seed,
        options=options,
        agent=settings,
        goal=request.goal,
        max_steps=request.max_steps or (_STEPS_WITHOUT_A_LIMIT if endless else None),
    )
    with ExitStack() as stack:
        watchers: list[Watcher] = [stack.enter_context(TraceWriter(request.trace))] if request.trace else []
        watchers.append(_print_result if request.as_json else EpisodeView(Screen(), task.summary))
        if request.connect is None:
            stack.enter_context(compile_notice())
            env = stack.enter_context(
                _filmed(task, request, watchers) if request.gif else gymcraft.make(task)
            )
        else:
            env = stack.enter_context(
                GymCraftEnv(request.connect.strip(), request.address or "localhost:50051")
            )
            _check_task(env, task)
        play(env, agent, setup, *watchers)


def _check_gif(request: RunRequest) -> None:
    if request.gif is None:
        if request.gif_view is not None:
            raise BadInputError("--gif-view needs --gif FILE")
    elif request.connect is not None:
        raise BadInputError("--gif cannot film with --connect, since a server sends no pictures; drop one")
    elif request.trace and request.trace.resolve() == request.gif.resolve():
        raise BadInputError("--gif and --trace name the same file; give each its own")


def _filmed(task: Task, request: RunRequest, watchers: list[Watcher]) -> ProtocolEnv:
    """An environment whose film joins the watchers."""
    from gymcraft.runs.filming import Film  # loads the renderer
    from gymcraft.runs.gif import GifWriter

    assert request.gif
    film = Film(
        task, GifWriter(request.gif), "both" if request.gif_view is None else request.gif_view.lower()
    )
    watchers.append(film)
    return film.env


def _check_task(env: ProtocolEnv, task: Task) -> None:
    found = str(env.remote_metadata.get("env_type_id", "")).removeprefix("gymcraft:")
    if found != task.name:
        raise BadInputError(
            f"the environment {env.entity_uuid} plays {found!r:.80}, not {task.name!r}; "
            "name that task, or connect to another UUID"
        )


def _print_result(record: Record) -> None:
    if isinstance(record, Result) and record.reason != "error":
        print(json.dumps(vars(record)), flush=True)
