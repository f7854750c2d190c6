"""Opens the environment for an episode: in this process, with a camera, or on a server."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import gymcraft
from gymcraft.cli.options.common import ADDRESS
from gymcraft.tasks import Task
from gymcraft.tasks.registry import find_task
from gymcraft.util.errors import BadInputError

if TYPE_CHECKING:
    from gymcraft.runs import Setup
    from gymcraft.runs.camera import EpisodeCamera
    from gymcraft.runs.episode import Watcher


def check_address(uuid: str | None, address: str | None, uuid_flag: str = "--connect UUID") -> None:
    if address is not None and uuid is None:
        raise BadInputError(f"--address needs {uuid_flag}; `gymcraft serve` prints the UUIDs")


@contextmanager
def open_env(
    task: Task, uuid: str | None, address: str | None, any_task: bool = False
) -> Iterator[gymcraft.ProtocolEnv]:
    """The server's environment, which must play `task`; or with no UUID, `task` in this process."""
    if uuid is None:
        with gymcraft.make(task) as env:
            yield env
        return
    with gymcraft.GymCraftEnv(uuid.strip(), ADDRESS if address is None else address) as env:
        if not any_task and task_name(env) != task.name:
            raise BadInputError(
                f"the environment {env.entity_uuid} plays {task_name(env)!r:.80}, not {task.name!r}; "
                "give another UUID, or none for the embedded world"
            )
        yield env


def task_name(env: gymcraft.ProtocolEnv) -> str:
    return str(env.remote_metadata.get("env_type_id", "")).removeprefix("gymcraft:")


def set_up_camera(
    task: Task, gif: Path | None, view: str | None, is_live: bool = False
) -> tuple["EpisodeCamera", list["Watcher"]]:
    """Returns the camera and the watchers that it needs, including the GIF's."""
    from gymcraft.runs.camera import TICKS_PER_FRAME, EpisodeCamera, Recording  # loads the renderer
    from gymcraft.runs.gif import GifWriter

    writer = GifWriter(gif) if gif else None
    every = 1 if is_live else TICKS_PER_FRAME if gif else None
    camera = EpisodeCamera(task, "both" if view is None else view.lower(), every)
    return camera, [camera, Recording(camera, writer)] if writer else [camera]


def task_of_trace(setup: "Setup", source: str | None) -> Task:
    """A trace may come from anyone, so only the command line names code to run."""
    from gymcraft.runs.versions import has_older_rules, refuse_newer_rules

    refuse_newer_rules(setup)
    if source is None and not re.fullmatch(r"\w+", setup.task):
        raise BadInputError(f"the trace's task {setup.task!r:.80} is not a task's name")
    try:
        task = find_task(source or setup.task)
    except BadInputError as error:
        advice = (
            f"the trace is of the task {setup.task}, which is not installed; name its FILE.py as the task"
        )
        raise error if source else BadInputError(advice) from None
    if task.name != setup.task:
        raise BadInputError(f"the trace is of the task {setup.task!r:.80}, not {task.name!r}")
    # New rules can raise a task's version, and the replay shows how far this episode is affected.
    if setup.task_version not in (None, task.version) and not has_older_rules(setup):
        raise BadInputError(
            f"the trace is of version {setup.task_version} of {task.name}, and this is {task.version}"
        )
    return task


def refuse_same_file(**files: Path | None) -> None:
    """Each keyword is the name of a flag."""
    seen: dict[Path, str] = {}
    for flag, path in files.items():
        if path and (other := seen.setdefault(path.resolve(), flag)) != flag:
            names = (name if name.isupper() else f"--{name.rstrip('_')}" for name in (flag, other))
            raise BadInputError(f"{' and '.join(names)} name the same file; give each its own")
