"""GymCraft puts agents into Minecraft."""

import typing as _typing

from gymcraft import tasks  # registers their Gymnasium ids
from gymcraft.client import GymCraftEnv, make_action, make_step_request, single_action, unpack_observation
from gymcraft.llm import LLMEnvConfig, LLMGymCraftEnv
from gymcraft.protocol.connection import (
    Deadlines,
    ServerError,
    ServerTimeoutError,
    ServerUnavailableError,
    UnsupportedServerError,
)
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.util.errors import BadInputError, GymCraftError

if _typing.TYPE_CHECKING:
    from pathlib import Path

    from gymcraft.arrays.pettingzoo import ArrayParallelEnv
    from gymcraft.runs.text_env import TextEnv

__all__ = [
    "BadInputError",
    "Deadlines",
    "GymCraftEnv",
    "GymCraftError",
    "LLMEnvConfig",
    "LLMGymCraftEnv",
    "ProtocolEnv",
    "ServerError",
    "ServerTimeoutError",
    "ServerUnavailableError",
    "UnsupportedServerError",
    "make",
    "make_action",
    "make_step_request",
    "make_text",
    "parallel_env",
    "single_action",
    "tasks",
    "unpack_observation",
]


def make(task: "str | Path | tasks.Task") -> ProtocolEnv:
    """An environment for `task` in this process, with the interface of `GymCraftEnv`.

    Besides a name it takes a `Task`, `file.py` or `module:NAME`.
    """
    from gymcraft.env_server.environment import Environment  # loads Numba
    from gymcraft.env_server.local import LocalEnv

    return LocalEnv(Environment(tasks.registry.find_task(task)))


def make_text(
    task: "str | Path | tasks.Task",
    *,
    tier: str | None = None,
    images: bool = False,
    prompt: str | None = None,
    goal: str | None = None,
    **options: _typing.Any,
) -> "TextEnv":
    """An environment for `task` that gives a model's messages and takes its replies, as `run` and `eval` do.

    `tier` is raw, assisted or skills, and by default the task's own. `prompt` replaces the task's, and `goal`
    is an item to get in place of the task's goal. Further keywords are the task's options.
    """
    from gymcraft.runs.text_env import TextEnv

    found = tasks.registry.find_task(task)
    return TextEnv(make(found), found, tier=tier, images=images, prompt=prompt, goal=goal, options=options)


def parallel_env(
    task: "str | Path | tasks.Task", agents: int = 2, **options: _typing.Any
) -> "ArrayParallelEnv":
    """A world of `task` with several agents, by PettingZoo's parallel API. It needs the extra `pettingzoo`.

    It takes the options of `gymnasium.make`.
    """
    from gymcraft.arrays.pettingzoo import ArrayParallelEnv  # loads Numba

    return ArrayParallelEnv(tasks.registry.find_task(task), agents, **options)
