"""Tasks behind Gymnasium's spaces: see docs/rl.md. `gymnasium.make` and `make_vec` build these."""

from gymcraft.arrays._env import ArrayEnv
from gymcraft.arrays._vector import ArrayVectorEnv

__all__ = ["ArrayEnv", "ArrayVectorEnv"]
