"""What the single and the vector env have in common."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from gymcraft.arrays._spaces import SELF_NAMES
from gymcraft.arrays._vocabulary import Vocabulary
from gymcraft.arrays._worlds import Worlds
from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Array

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 20}


class ArrayEnvBase:
    self_names = SELF_NAMES
    """The entries of the observation `self`."""

    _worlds: Worlds
    _has_begun = False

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
        if not self._has_begun:
            raise ResetNeeded("call reset() first")

    def _seed_world(self, index: int, seed: int | None, rng: np.random.Generator) -> None:
        """Without a seed, a world continues the sequence of seeds that its last seed began."""
        if seed is not None:
            if not isinstance(seed, int | np.integer) or seed < 0:
                raise BadInputError(f"a seed is a whole number from 0 up, not {seed!r:.80}")
            self._worlds.next_seeds[index] = int(seed) % 2**63
        elif not self._has_begun:
            self._worlds.next_seeds[index] = rng.integers(2**31)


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
