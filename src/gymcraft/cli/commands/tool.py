"""`gymcraft tool`: one call of one of the assistant's tools, with no model."""

import json
import sys
from typing import Annotated, Any

from typer import Argument, Option

from gymcraft.cli.options import servers as flags
from gymcraft.cli.terminal.output import print_json, print_text
from gymcraft.util.errors import BadInputError, GymCraftError, unknown
from gymcraft.util.text import decode_text

_MAX_BYTES = 4 << 20


def tool(
    name: Annotated[str, Argument(metavar="[NAME]", help="With none, the tools are listed.")] = "",
    arguments: Annotated[
        str, Argument(metavar="[JSON]", help="An object of arguments, or - to read it from standard input.")
    ] = "{}",
    folder: flags.ServerFolderFlag = None,
    game: flags.GameFlag = False,
    lan: flags.LanFlag = "",
    rcon: flags.RconFlag = "",
    password: flags.PasswordFlag = "",
    player: flags.PlayerFlag = "",
    yes: flags.YesFlag = False,
    as_json: Annotated[bool, Option("--json", help="Print ok and text as one JSON line.")] = False,
) -> int:
    """Call one of the assistant's tools, with no model."""
    from gymcraft.assistant.job import Asker
    from gymcraft.assistant.tools import TOOLS
    from gymcraft.cli.terminal.approval_prompt import make_approver, stopped_by_ctrl_c

    if not name:
        return _list_tools(as_json)
    if name not in TOOLS:
        raise unknown("tool", name, TOOLS)
    given = _read_arguments(arguments)
    with flags.open_assistant(flags.ServerFlags(folder, rcon, password, lan, game)) as (assistant, _):
        job = assistant.job(Asker("terminal", player), name, make_approver(yes))
        with stopped_by_ctrl_c(job.stop):
            result = assistant.call(job, name, given)
    if as_json:
        print_json({"ok": result.ok, "text": result.text})
    elif result.ok:
        print_text(result.text)
    else:
        raise GymCraftError(result.text)
    return 0 if result.ok else 1


def _list_tools(as_json: bool) -> int:
    from gymcraft.assistant.tools import TOOLS
    from gymcraft.cli.terminal.screen import Screen

    screen = Screen()
    for each in TOOLS.values():
        if as_json:
            print(json.dumps({"name": each.name, "help": each.help, "schema": each.schema}))
        else:
            screen.line((each.name, "bold"), " ", (each.signature, "cyan"))
            screen.line(each.help, lead=("  ",))
    return 0


def _read_arguments(text: str) -> dict[str, Any]:
    if text == "-":
        if len(data := sys.stdin.buffer.read(_MAX_BYTES + 1)) > _MAX_BYTES:
            raise BadInputError(f"the arguments may have at most {_MAX_BYTES >> 20} MiB")
        text = decode_text(data, "the input").text
    try:
        if isinstance(given := json.loads(text), dict):
            return given
    except (ValueError, RecursionError):
        pass
    raise BadInputError(
        """the arguments must be a JSON object, such as '{"item": "torch"}'; """
        "if your shell eats the quotes, pass - and pipe it in"
    )
