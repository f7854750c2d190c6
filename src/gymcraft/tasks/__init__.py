"""The tasks: one file each, and one line here."""

from gymcraft._errors import unknown
from gymcraft.tasks import iron_mining, parkour_mob, simple_mob
from gymcraft.tasks.options import Option
from gymcraft.tasks.task import Task

__all__ = ["TASKS", "Option", "Task", "find_task"]

TASKS = {task.name: task for task in (iron_mining.TASK, parkour_mob.TASK, simple_mob.TASK)}


def find_task(name: str) -> Task:
    key = str(name).strip().lower().removeprefix("gymcraft:")
    if key not in TASKS:
        raise unknown("task", key, TASKS)
    return TASKS[key]
