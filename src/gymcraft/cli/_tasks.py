"""`gymcraft tasks`: what there is to play."""

import json
from typing import Annotated

from typer import Option


def tasks(
    as_json: Annotated[bool, Option("--json", help="Print the tasks as one JSON line.")] = False,
) -> None:
    """List the tasks and their options."""
    from gymcraft.cli._screen import Screen
    from gymcraft.tasks import TASKS

    if as_json:
        rows = [
            {"name": task.name, "version": task.version, "summary": task.summary}
            | {"options": {option.name: option.default for option in task.options}}
            for task in TASKS.values()
        ]
        print(json.dumps({"tasks": rows}), flush=True)
        return
    screen = Screen()
    everywhere = [
        each
        for each in next(iter(TASKS.values())).options
        if all(each in task.options for task in TASKS.values())
    ]
    sections = [
        (task.name, task.summary, [each for each in task.options if each not in everywhere])
        for task in TASKS.values()
    ]
    for name, summary, options in [*sections, ("Every task", "takes these too.", everywhere)]:
        screen.line((name, "bold"), f"  {summary}")
        for option in options:
            screen.line(
                (f"{option.name}={_as_typed(option.default)}", "cyan"), f"  {option.help}", lead=("  ",)
            )
        screen.line()
    screen.line("Play one: gymcraft run TASK --option NAME=VALUE")


def _as_typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
