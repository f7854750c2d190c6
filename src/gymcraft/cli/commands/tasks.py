"""`gymcraft tasks`: lists the tasks."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gymcraft.cli.terminal.output import print_error, print_json
from gymcraft.util.errors import BadInputError

if TYPE_CHECKING:
    from gymcraft.tasks import Task


def tasks(
    as_json: Annotated[bool, Option("--json", help="Print the tasks as one JSON line.")] = False,
) -> None:
    """List the tasks and their options."""
    from gymcraft.cli.terminal.screen import Screen
    from gymcraft.tasks.options import COMMON_OPTIONS

    known = _all_tasks()
    if as_json:
        rows = [
            {"name": task.name, "version": task.version, "summary": task.summary}
            | {"options": {option.name: option.default for option in task.options}}
            for task in known
        ]
        print_json({"tasks": rows})
        return
    screen = Screen()
    sections = [(task.name, task.summary, task.own_options) for task in known]
    for name, summary, options in [*sections, ("Every task", "takes these too.", COMMON_OPTIONS)]:
        screen.line((name, "bold"), f"  {summary}")
        for option in options:
            screen.line(
                (f"{option.name}={_as_typed(option.default)}", "cyan"), f"  {option.help}", lead=("  ",)
            )
        screen.line()
    screen.line("Play one: gymcraft run TASK --option NAME=VALUE")


def _all_tasks() -> "list[Task]":
    from gymcraft.tasks.registry import TASKS, find_task, installed_tasks

    known = list(TASKS.values())
    for name in sorted(installed_tasks()):
        try:
            known.append(find_task(name))
        except BadInputError as error:  # one broken package must not hide the rest
            print_error(f"the installed task {name} is left out: {error}")
    return known


def _as_typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
