"""The `gymcraft` command. Each subcommand imports its heavy dependencies only when it runs."""

from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from gymcraft.cli.commands import (
    ask,
    assist,
    check,
    doctor,
    evaluate,
    export,
    key,
    mcp,
    replay,
    run,
    sandbox,
    serve,
    tasks,
    tool,
)
from gymcraft.cli.program import new_program, run_program

_app = new_program()
_app.command()(run.run)
_app.command("eval")(evaluate.evaluate)
_app.command()(replay.replay)
_app.command()(export.export)
_app.command()(mcp.mcp)
_app.command()(serve.serve)
_app.command()(sandbox.sandbox)
_app.command()(assist.assist)
_app.command()(ask.ask)
_app.command()(tool.tool)
_app.command()(doctor.doctor)
_app.command()(key.key)
_app.command()(tasks.tasks)
_app.command()(check.check)


@_app.callback(invoke_without_command=True)
def _gymcraft(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """GymCraft puts agents into Minecraft. To watch one: gymcraft run iron_mining"""
    if version:
        from importlib import metadata

        print("gymcraft", metadata.version("gymcraft"), flush=True)
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help(), flush=True)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    run_program(_app, "gymcraft", arguments)
