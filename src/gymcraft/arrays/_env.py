"""One world as a Gymnasium env, and what the vector env has in common with it."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from gymcraft.arrays._agent_row import AgentRow, ArrayObservation
from gymcraft.arrays._settings import reject_reset_options
from gymcraft.arrays._spaces import SELF_NAMES
from gymcraft.arrays._vocabulary import Vocabulary
from gymcraft.arrays._worlds import Worlds
from gymcraft.tasks import Task
from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Array

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 20}


class ArrayEnvBase:
    self_names = SELF_NAMES
    """The entries of the observation `self`."""

    _worlds: Worlds
    _has_reset = False

    @property
    def vocabulary(self) -> Vocabulary:
        return self._worlds.vocabulary

    @property
    def action_names(self) -> tuple[str, ...]:
        """The parts of a full action, or the actions of the discrete set."""
        return self._worlds.action_names

    @property
    def milestone_names(self) -> tuple[str, ...]:
        return self._worlds.milestone_names

    def _require_reset(self) -> None:
        if not self._has_reset:
            raise ResetNeeded("call reset() first")

    def _seed_world(self, index: int, seed: int | None, rng: np.random.Generator, offset: int = 0) -> None:
        """Without a seed, a world continues the sequence of seeds that its last seed began."""
        if seed is not None:
            if not isinstance(seed, int | np.integer) or seed < 0:
                raise BadInputError(f"a seed is a whole number from 0 up, not {seed!r:.80}")
            self._worlds.set_seed(index, int(seed), offset)
        elif not self._has_reset:
            self._worlds.set_seed(index, int(rng.integers(2**31)))


def copy_actions(given: Any, target: Array) -> None:
    try:
        actions = np.asarray(given)
    except ValueError:
        raise BadInputError(f"actions must have the shape {target.shape}, not {given!r:.80}") from None
    if actions.shape != target.shape:
        raise BadInputError(f"actions must have the shape {target.shape}, not {actions.shape}")
    if actions.dtype.kind not in "iub":
        raise BadInputError(f"actions must be whole numbers, not {actions.dtype}")
    target[...] = actions


class ArrayEnv(ArrayEnvBase, gymnasium.Env[ArrayObservation, Any]):
    metadata = METADATA

    def __init__(self, task: str | Task, **options: Any) -> None:
        self._worlds = Worlds(task, options, 1, 1)
        if self._worlds.agents > 1:
            raise BadInputError(
                f"this world has {self._worlds.agents} agents; use gymcraft.parallel_env or make_vec"
            )
        self._row = AgentRow(self._worlds, 0)
        self.action_space, self.observation_space = self._worlds.action_space, self._worlds.observation_space
        self.render_mode = self._worlds.settings.render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ArrayObservation, dict[str, Any]]:
        reject_reset_options(options)
        self._seed_world(0, seed, self.np_random)
        super().reset(seed=None if seed is None else int(seed))
        self._worlds.due[0] = self._has_reset = True
        self._worlds.run(stepping=False)
        return self._row.observation(), self._row.info()

    def step(self, action: Any) -> tuple[ArrayObservation, float, bool, bool, dict[str, Any]]:
        self._require_reset()
        worlds, row = self._worlds, self._row
        copy_actions(action, row.action)
        worlds.due[0] = False  # only the caller resets a single env
        worlds.run(stepping=True)
        terminated, truncated = row.result("terminated"), row.result("truncated")
        return row.observation(), row.result("reward"), terminated, truncated, row.info()

    def action_masks(self) -> Array:
        """`info["action_mask"]` as booleans, under the name that sb3-contrib expects."""
        self._require_reset()
        mask: Array = self._worlds.action_masks()[0]
        return mask

    def render(self) -> Any:
        self._require_reset()
        return self._worlds.cameras.render(0) if self.render_mode else None
