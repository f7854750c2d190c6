"""The native batch as a Stable-Baselines3 `VecEnv`. It needs the extra `sb3`."""

import time
from collections.abc import Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from gymcraft.arrays._outputs import Observations
from gymcraft.arrays._vector import ArrayVectorEnv
from gymcraft.tasks.registry import TASKS
from gymcraft.util.errors import BadInputError, missing_extra
from gymcraft.util.types import Array

try:
    from stable_baselines3.common.vec_env import VecEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(str(missing_extra(__name__, "sb3")), name=error.name) from error

__all__ = ["GymCraftVecEnv"]


class GymCraftVecEnv(VecEnv):  # type: ignore[misc]
    """Takes the options of `gymnasium.make_vec`. A world's info is empty unless its episode just ended."""

    def __init__(self, env_id: str, num_envs: int = 1, **options: Any) -> None:
        """`env_id` may also be a task's name, as it must be for a task of several agents."""
        mode = AutoresetMode.SAME_STEP
        if "gymcraft/" in env_id:
            made = gymnasium.make_vec(env_id, num_envs, "vector_entry_point", autoreset_mode=mode, **options)
        elif env_id in TASKS:
            made = ArrayVectorEnv(env_id, num_envs, autoreset_mode=mode, **options)
        else:
            raise BadInputError(f"{env_id} is not an id of GymCraft's, such as gymcraft/ChopTree-v0")
        self._batch = batch = cast(ArrayVectorEnv, made)
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, int)
        self._started = time.monotonic()
        super().__init__(num_envs, batch.single_observation_space, batch.single_action_space)

    def reset(self) -> Observations:
        options = next((each for each in self._options if each), None)
        observations, _ = self._batch.reset(seed=self._seeds, options=options)
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observations, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, batched = self._batch.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in np.flatnonzero(ended):
            infos[index] = self._final_info(int(index), batched, bool(truncated[index]))
        self._returns[ended], self._lengths[ended] = 0, 0
        return observations, rewards.astype(np.float32), ended, infos

    def _final_info(self, index: int, batched: dict[str, Any], truncated: bool) -> dict[str, Any]:
        last, seconds = batched["final_info"], round(time.monotonic() - self._started, 6)
        return {
            "terminal_observation": batched["final_obs"][index],
            "TimeLimit.truncated": truncated,
            "episode": {"r": float(self._returns[index]), "l": int(self._lengths[index]), "t": seconds},
            "is_success": bool(last["success"][index]),
            "failure_reason": last["failure_reason"][index],
            "milestones": {
                name: bool(last["milestones"][name][index]) for name in self._batch.milestone_names
            },
        }

    def action_masks(self) -> Array:
        """A row of booleans for each world, which sb3-contrib's MaskablePPO reads."""
        return self._batch.action_masks()

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise BadInputError(f"the worlds of a batch have only action_masks and render, not {method_name}")
        answers = getattr(self._batch, method_name)()
        return [None if answers is None else answers[index] for index in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        name = f"single_{attr_name}" if attr_name in ("action_space", "observation_space") else attr_name
        return [getattr(self._batch, name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise BadInputError(f"{attr_name} cannot be set on a batch; give options to GymCraftVecEnv")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """Reports itself as a Monitor, since it fills in `info["episode"]` as one does."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._batch.close()
