"""The `gymcraft` command. Each subcommand imports what is heavy only when it runs."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.cli import _check, _run, _serve, _tasks
from gymcraft.cli._terminal import never_fail_to_encode, say_error

_INTERRUPTED = 130

_app = typer.Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
_app.command()(_run.run)
_app.command()(_serve.serve)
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
    # The imports make many objects that all stay, and looking through them would slow a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    never_fail_to_encode()
    sys.exit(_exit_code(arguments))


def _exit_code(arguments: Sequence[str] | None) -> int:
    try:
        return typer.main.get_command(_app).main(arguments, "gymcraft", standalone_mode=False) or 0
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "gymcraft")
        message = error.format_message()
        say_error(message if message.endswith("?") else f"{message.rstrip('.')}; see `{command} --help`")
        return error.exit_code
    except GymCraftError as error:
        say_error(str(error))
        return 2 if isinstance(error, BadInputError) else 1
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
