"""The `gymcraft` command. Each subcommand imports what is heavy only when it runs."""

from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from gymcraft.cli import (
    _ask,
    _assist,
    _check,
    _doctor,
    _eval,
    _export,
    _key,
    _mcp,
    _replay,
    _run,
    _sandbox,
    _serve,
    _tasks,
    _tool,
)
from gymcraft.cli._program import new_program, run_program

_app = new_program()
_app.command()(_run.run)
_app.command("eval")(_eval.evaluate)
_app.command()(_replay.replay)
_app.command()(_export.export)
_app.command()(_mcp.mcp)
_app.command()(_serve.serve)
_app.command()(_sandbox.sandbox)
_app.command()(_assist.assist)
_app.command()(_ask.ask)
_app.command()(_tool.tool)
_app.command()(_doctor.doctor)
_app.command()(_key.key)
_app.command()(_tasks.tasks)
_app.command()(_check.check)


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
