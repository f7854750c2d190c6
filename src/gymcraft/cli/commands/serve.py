"""`gymcraft serve`: tasks behind the GymCraft protocol, over gRPC."""

import json
from contextlib import ExitStack, suppress
from typing import Annotated

from typer import Argument, Option


def serve(
    tasks: Annotated[
        list[str], Argument(metavar="TASK...", help="Names from `gymcraft tasks`, FILE.py or MODULE:NAME.")
    ],
    copies: Annotated[int, Option(min=1, metavar="N", help="Worlds for each task.")] = 1,
    agents: Annotated[
        int | None, Option(metavar="N", help="Agents in each world. By default, as many as the task has.")
    ] = None,
    wait: Annotated[
        float,
        Option(
            min=0, metavar="SECONDS", help="How long a world of several agents waits for one's next step."
        ),
    ] = 5.0,
    port: Annotated[int, Option(min=0, max=65535, metavar="P", help="0 takes a free port.")] = 50051,
    host: Annotated[str, Option(metavar="H", help="Where to listen. There is no password.")] = "127.0.0.1",
    realtime: Annotated[
        bool, Option("--realtime", help="Run 20 ticks a second, also between steps.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the address and envs as one JSON line.")] = False,
) -> None:
    """Serve tasks to GymCraft clients, until Ctrl-C."""
    from gymcraft.env_server.server import EnvServer

    with ExitStack() as stack:
        server = stack.enter_context(
            EnvServer(
                tasks,
                copies=copies,
                host=host,
                port=port,
                realtime=realtime,
                agents=agents,
                patience=wait,
            )
        )
        if as_json:
            envs = [env._asdict() for env in server.envs]
            lines = [json.dumps({"address": server.address, "envs": envs})]
        else:
            first, shared = server.envs[0], {env.world for env in server.envs if env.agent}
            connect = f"--connect {first.uuid} --address {server.address}"
            lines = [
                f"Serving on {server.address}. Ctrl-C stops.",
                *(
                    f"  {env.uuid}  {env.task}"
                    + f"  world {env.world}, agent_{env.agent}" * (env.world in shared)
                    for env in server.envs
                ),
                f"Try: gymcraft run {tasks[0]} --agent human {connect}",
            ]
        with suppress(KeyboardInterrupt):  # the usual way to stop, and no failure
            print(*lines, sep="\n", flush=True)
            server.wait()
