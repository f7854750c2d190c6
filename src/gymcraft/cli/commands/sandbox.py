"""`gymcraft sandbox`: the embedded world as a dedicated server."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gymcraft.cli.options.servers import JavaPortFlag
from gymcraft.cli.running_sandbox import running_sandbox
from gymcraft.util.text import escape_controls


def sandbox(
    folder: Annotated[Path, Argument(metavar="DIR", help="An empty folder, or an earlier sandbox.")],
    port: Annotated[
        int | None,
        Option(
            min=0,
            max=65535,
            metavar="P",
            help="RCON's. 0 takes a free port. [default: as last time, or 25575]",
        ),
    ] = None,
    java_port: JavaPortFlag = None,
    host: Annotated[
        str,
        Option(
            metavar="H", help="Where to listen. RCON is not encrypted, and game clients need a whitelist."
        ),
    ] = "127.0.0.1",
    seed: Annotated[int | None, Option(metavar="N", help="Of a new world. Random by default.")] = None,
    size: Annotated[int, Option(min=64, max=256, metavar="N", help="The width of a new world.")] = 256,
    as_json: Annotated[
        bool, Option("--json", help="Print rcon, password and java as one JSON line.")
    ] = False,
) -> None:
    """Run a world that looks like a Minecraft server, until Ctrl-C."""
    from gymcraft.sandbox import Sandbox

    start = partial(Sandbox, folder, port=port, host=host, seed=seed, size=size, java_port=java_port)
    with running_sandbox(start, "The sandbox is saving its world...") as box:
        if as_json:
            ready = {"rcon": box.address, "password": box.password, "folder": str(box.folder)}
            text = json.dumps({**ready, "java": box.java_address} if box.java_address else ready)
        else:
            text = escape_controls(
                f"A sandbox is running in {box.folder}, with Steve online. Ctrl-C saves and stops.\n"
                f"RCON is on {box.address}; its password is in server.properties."
            )
            if box.java_address:
                text += f"\nClients of Java Edition 1.21.1 can join at {box.java_address}."
        with suppress(KeyboardInterrupt):  # the usual way to stop, and no failure
            print(text, flush=True)
            box.wait()
