"""The `gymcraft-demo` command: the demos of GymCraft 1.2.1, by their names and flags.

A demo is one function here and one registration below. It imports what is heavy only when it runs.
"""

from collections.abc import Sequence
from typing import NoReturn

import typer

from gymcraft.cli.demos import models, parkour
from gymcraft.cli.program import new_program, run_program

_app = new_program()
_app.command()(parkour.parkour)
_app.command()(models.llm_chat)
_app.command()(models.iron_mining)
_app.command()(models.iron_golem_warden)


@_app.callback(invoke_without_command=True)
def _demos(context: typer.Context) -> None:
    """The demos of GymCraft. To see an agent learn: gymcraft-demo parkour"""
    if context.invoked_subcommand is None:
        print(context.get_help(), flush=True)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    run_program(_app, "gymcraft-demo", arguments)
