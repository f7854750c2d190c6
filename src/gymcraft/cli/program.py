"""What the console scripts share: their start, their one-line errors and their exit codes."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

from gymcraft.cli.terminal.output import print_error, replace_encoding_errors
from gymcraft.util.errors import BadInputError, GymCraftError

_INTERRUPTED = 130


def new_program() -> typer.Typer:
    return typer.Typer(
        add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
    )


def run_program(app: typer.Typer, name: str, arguments: Sequence[str] | None) -> NoReturn:
    # The imports create many long-lived objects, and garbage collecting over them would slow a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    replace_encoding_errors()
    sys.exit(_exit_code(app, name, arguments))


def _exit_code(app: typer.Typer, name: str, arguments: Sequence[str] | None) -> int:
    try:
        return typer.main.get_command(app).main(arguments, name, standalone_mode=False) or 0
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", name)
        message = error.format_message()
        print_error(message if message.endswith("?") else f"{message.rstrip('.')}; see `{command} --help`")
        return error.exit_code
    except GymCraftError as error:
        print_error(str(error))
        return 2 if isinstance(error, BadInputError) else 1
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
