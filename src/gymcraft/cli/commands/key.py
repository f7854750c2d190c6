"""`gymcraft key`: stores a service's key or an RCON password."""

import getpass
import sys
from typing import Annotated

from typer import Argument

from gymcraft.cli.terminal.output import print_text
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.text import escape_controls


def key(
    service: Annotated[
        str, Argument(metavar="SERVICE", help="A preset such as deepseek, a base URL, or RCON's HOST:PORT.")
    ],
) -> None:
    """Store a key in the system's keyring, or else in a file that only you can read.

    It is asked for, or read from standard input. An empty one removes the stored key.
    """
    from gymcraft.assistant.credentials import speech_account, store_key
    from gymcraft.providers.addresses import host_of
    from gymcraft.providers.presets import PRESETS

    if preset := PRESETS.get(service.strip().lower()):
        service = preset.base_url
    elif ":" not in service:
        raise unknown("preset", service, PRESETS)
    try:
        host = host_of(service.strip() if "//" in service else f"//{service.strip()}")
    except ValueError:
        raise BadInputError("that is no address; give a base URL or HOST:PORT") from None
    if sys.stdin.isatty():
        typed = getpass.getpass(escape_controls(f"The key for {host}: "))
    else:
        typed = sys.stdin.readline(4096)
    secret = typed.removeprefix("\ufeff").strip()
    place = store_key(host, secret)
    if not secret:
        store_key(speech_account(host), "")
    print_text(f"The key for {host} is stored in {place}." if secret else f"No key is stored for {host} now.")
