"""Finds a task: built in, registered, installed, or defined in a user's file or module."""

import importlib
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium

from gymcraft.tasks.task import Task
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.loading import parse_code_reference

ENTRY_POINTS = "gymcraft.tasks"

_OURS = (
    "iron_mining", "parkour_mob", "iron_golem_warden", "simple_mob", "chop_tree", "navigate", "open_chest",
    "obtain", "obtain_diamond", "fight", "survive_night", "build", "survival", "co_build", "co_craft",
    "duel",
)  # fmt: skip

TASKS: dict[str, Task] = {
    name: importlib.import_module(f"gymcraft.tasks.builtin.{name}").TASK for name in _OURS
}


def _register_with_gymnasium(task: Task, version: int, **options: Any) -> None:
    env_id = f"gymcraft/{task.name.title().replace('_', '')}-v{max(0, version - 1)}"
    gymnasium.registry.pop(env_id, None)
    if any(option.name == "agents" and option.default != 1 for option in task.own_options):
        return  # a Gymnasium env has one agent
    gymnasium.register(
        env_id,
        "gymcraft.arrays:ArrayEnv",
        vector_entry_point="gymcraft.arrays:ArrayVectorEnv",
        # Subprocesses know only the built-in tasks by name.
        kwargs={"task": task.name if task.name in _OURS else task, **options},
    )


for _task in TASKS.values():
    _register_with_gymnasium(_task, _task.version)
_register_with_gymnasium(TASKS["build"], 1, blueprint="any")  # version 1 had only the five fixed blueprints


def register(task: Task) -> Task:
    """Registers a task by name and as a Gymnasium id in this process, replacing one of the same name."""
    if not isinstance(task, Task):
        raise BadInputError(f"register takes a Task, not {task!r:.80}")
    TASKS[_checked_name(task)] = task
    _register_with_gymnasium(task, task.version)
    return task


def find_task(name: "str | Path | Task") -> Task:
    """Finds a task by name, or as `file.py`, `file.py:NAME` or `module:NAME`, which run the user's code."""
    if isinstance(name, Task):
        return name
    text = str(name).strip()
    key = text.lower().removeprefix("gymcraft:")
    if key in TASKS:
        return TASKS[key]
    if (source := parse_code_reference(text)) and (source.is_file or ":" in key):
        return _task_in(source.load(), source.name, source.place if source.is_file else text)
    if key not in installed_tasks():
        raise unknown("task", key, [*TASKS, *installed_tasks()])
    task = find_task(installed_tasks()[key])
    if task.name != key:
        raise BadInputError(f"the entry point {key!r} gives the task {task.name!r}; give both one name")
    return task


def installed_tasks() -> dict[str, str]:
    """The `module:NAME` of each task that an installed package offers, by name. None is imported."""
    from importlib import metadata

    points = metadata.entry_points(group=ENTRY_POINTS)
    return {
        point.name: f"{point.module}:{point.attr or 'TASK'}" for point in points if point.name not in TASKS
    }


def _checked_name(task: Task) -> str:
    if task.name in _OURS and task is not TASKS[task.name]:
        raise BadInputError(f"{task.name} is a task of GymCraft's own; give yours another name")
    return task.name


def _task_in(module: ModuleType, name: str | None, source: str) -> Task:
    tasks = {key: value for key, value in vars(module).items() if isinstance(value, Task)}
    if not tasks:
        raise BadInputError(f"{source} defines no task; write TASK = Task(...) in it")
    if name is None and "TASK" not in tasks and len(tasks) > 1:
        raise BadInputError(f"{source} defines {', '.join(tasks)}; choose one as {source}:NAME")
    name = name or ("TASK" if "TASK" in tasks else next(iter(tasks)))
    if name not in tasks:
        raise unknown(f"task in {source}:", name, tasks)
    _checked_name(tasks[name])
    return tasks[name]
