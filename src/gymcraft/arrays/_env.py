"""One world, as a Gymnasium env."""

from typing import Any

import gymnasium

from gymcraft.arrays._base import METADATA, ArrayEnvBase, copy_actions
from gymcraft.arrays._settings import reject_reset_options
from gymcraft.arrays._worlds import Worlds
from gymcraft.tasks import Task
from gymcraft.util.types import Array

ArrayObservation = dict[str, Any]


class ArrayEnv(ArrayEnvBase, gymnasium.Env[ArrayObservation, Any]):
    metadata = METADATA

    def __init__(self, task: str | Task, **options: Any) -> None:
        self._worlds = Worlds(task, options, 1, 1)
        self.action_space, self.observation_space = self._worlds.action_space, self._worlds.observation_space
        self.render_mode = self._worlds.settings.render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ArrayObservation, dict[str, Any]]:
        reject_reset_options(options)
        self._seed_world(0, seed, self.np_random)
        super().reset(seed=None if seed is None else int(seed))
        self._worlds.due[0] = self._has_begun = True
        self._worlds.restart_due()
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[ArrayObservation, float, bool, bool, dict[str, Any]]:
        self._require_reset()
        worlds, results = self._worlds, self._worlds.results
        copy_actions(action, worlds.actions[0, ...])
        worlds.due[0] = False  # only the caller resets a single env
        worlds.step()
        outcome = results["reward"].item(), results["terminated"].item(), results["truncated"].item()
        return self._observation(), *outcome, self._info()

    def action_masks(self) -> Array:
        """`info["action_mask"]` as booleans, under the name that sb3-contrib expects."""
        self._require_reset()
        mask: Array = self._worlds.results["action_mask"][0].astype(bool)
        return mask

    def render(self) -> Any:
        self._require_reset()
        return self._worlds.cameras.render(0) if self.render_mode else None

    def _observation(self) -> ArrayObservation:
        arrays = self._worlds.observation
        return {name: array[0].copy() if array.ndim > 1 else array[0] for name, array in arrays.items()}

    def _info(self) -> dict[str, Any]:
        worlds, results = self._worlds, self._worlds.results
        return {
            "action_mask": results["action_mask"][0].copy(),
            "milestones": dict(zip(worlds.milestone_names, results["milestones"][0].tolist(), strict=True)),
            "success": results["success"].item(),
            "failure_reason": worlds.failure_names[results["failure"].item()],
            "ticks": results["ticks"].item(),
            "seed": results["seed"].item(),
        }
