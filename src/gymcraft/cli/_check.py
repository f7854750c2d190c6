"""`gymcraft check`: whether a task is sound."""

from typing import Annotated

from typer import Argument, Exit, Option

from gymcraft.cli._terminal import compile_notice, harmless


def check(
    name: Annotated[str, Argument(metavar="TASK", help="A name, FILE.py or MODULE:NAME.")],
    option: Annotated[
        list[str] | None, Option(metavar="K=V", help="A task's option. May be repeated.")
    ] = None,
) -> None:
    """Say what is unsound about a task of your own."""
    from gymcraft.cli._options import read_options
    from gymcraft.tasks import check_task, find_task

    task = find_task(name)
    with compile_notice():
        problems = check_task(task, read_options(task, option or []))
    for line in problems or ["no problems found"]:
        print(f"{task.name}: {harmless(line)}", flush=True)
    if problems:
        raise Exit(1)
