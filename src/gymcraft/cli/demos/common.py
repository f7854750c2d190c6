"""The flags that every demo takes, and the environment that they select."""

from contextlib import AbstractContextManager
from typing import Annotated

from typer import Argument, Option

import gymcraft
from gymcraft.cli.options import environments
from gymcraft.protocol.arguments import INT32_MAX
from gymcraft.tasks.registry import find_task

EntityUuid = Annotated[
    str | None,
    Argument(metavar="ENTITY_UUID", help="An environment of a server. Without it: the embedded world."),
]
DemoMaxStepsFlag = Annotated[
    int, Option(min=1, max=INT32_MAX, metavar="N", help="Steps in an episode, at most.")
]
DemoSeedFlag = Annotated[
    int, Option(min=-INT32_MAX - 1, max=INT32_MAX, metavar="N", help="For task and agent.")
]


def open_env(
    task: str, entity_uuid: str | None, address: str | None, any_task: bool = False
) -> AbstractContextManager[gymcraft.ProtocolEnv]:
    environments.check_address(entity_uuid, address, "an ENTITY_UUID")
    return environments.open_env(find_task(task), entity_uuid, address, any_task)
