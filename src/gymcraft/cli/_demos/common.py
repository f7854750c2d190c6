"""The flags that every demo takes, and the environment that they name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Argument, Option

import gymcraft
from gymcraft._arguments import INT32_MAX
from gymcraft._errors import BadInputError
from gymcraft.cli._terminal import compile_notice

_ADDRESS = "localhost:50051"

EntityUuid = Annotated[
    str | None,
    Argument(metavar="ENTITY_UUID", help="An environment of a server. Without it: the embedded world."),
]
Address = Annotated[str | None, Option(metavar="A", help=f"That server.  [default: {_ADDRESS}]")]
MaxSteps = Annotated[int, Option(min=1, max=INT32_MAX, metavar="N", help="Steps in an episode, at most.")]
Seed = Annotated[int, Option(min=-INT32_MAX - 1, max=INT32_MAX, metavar="N", help="For task and agent.")]


@contextmanager
def open_env(task: str, entity_uuid: str | None, address: str | None) -> Iterator[gymcraft.ProtocolEnv]:
    """The server's environment, which must play `task`; or with no UUID, `task` in this process."""
    if entity_uuid is None:
        if address is not None:
            raise BadInputError(f"--address needs an ENTITY_UUID; `gymcraft serve {task}` prints one")
        with compile_notice(), gymcraft.make(task) as env:
            yield env
        return
    with gymcraft.GymCraftEnv(entity_uuid.strip(), _ADDRESS if address is None else address) as env:
        found = str(env.remote_metadata.get("env_type_id", "")).removeprefix("gymcraft:")
        if found != task:
            raise BadInputError(
                f"the environment {env.entity_uuid} plays {found!r:.80}, not {task!r}; "
                "give another UUID, or none for the embedded world"
            )
        yield env
