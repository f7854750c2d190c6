"""GymCraft puts agents into Minecraft."""

from gymcraft._env import ProtocolEnv
from gymcraft._errors import BadInputError, GymCraftError

__all__ = ["BadInputError", "GymCraftError", "ProtocolEnv", "make"]


def make(task: str) -> ProtocolEnv:
    """An environment for `task` in this process, with the interface of `GymCraftEnv`."""
    from gymcraft.host.local import LocalEnv  # loads Numba

    return LocalEnv(task)
