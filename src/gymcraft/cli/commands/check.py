"""`gymcraft check`: validates a task."""

import warnings
from typing import Annotated

from typer import Argument, Exit

from gymcraft.cli.options.common import TASK_HELP, OptionsFlag
from gymcraft.util.text import escape_controls


def check(
    name: Annotated[str, Argument(metavar="TASK", help=TASK_HELP)], options: OptionsFlag = None
) -> None:
    """Say what is unsound about a task of your own."""
    from gymcraft.cli.options.key_values import read_options
    from gymcraft.tasks import check_task
    from gymcraft.tasks.registry import find_task

    task = find_task(name)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default", UserWarning)
        problems = check_task(task, read_options(task, options or []))
    lines = [*problems, *dict.fromkeys(f"warning: {each.message}" for each in caught)]
    for line in lines or ["no problems found"]:
        print(f"{task.name}: {escape_controls(line)}", flush=True)
    if problems:
        raise Exit(1)
