"""The option `seeds`: a set of seeds that the worlds of a batch go through in turn."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Array

_MAX_SEED = 2**62


def read_seeds(value: Any) -> Sequence[int] | None:
    """A range stays one, since it may be very long. A set is sorted."""
    if value is None:
        return None
    seeds = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(seeds, Sequence | Set) and seeds:
        checked = (seeds[0], seeds[-1]) if isinstance(seeds, range) else seeds
        if all(_is_seed(seed) for seed in checked):
            if isinstance(seeds, range):
                return seeds
            return tuple(map(int, sorted(seeds) if isinstance(seeds, Set) else seeds))
    raise BadInputError(
        f"option seeds must be a range or a list of whole numbers from 0 up, such as range(1000), "
        f"not {value!r:.80}"
    )


def _is_seed(value: Any) -> bool:
    return (
        isinstance(value, int | np.integer) and not isinstance(value, bool) and 0 <= int(value) <= _MAX_SEED
    )


class SeedCycle:
    """With n worlds, each takes every n-th seed, so the order does not depend on when episodes end."""

    def __init__(self, seeds: Sequence[int], worlds: int) -> None:
        self._seeds = seeds
        self.positions = np.zeros(worlds, np.int64)  # of each world's next seed

    def start(self, world: int, seed: int, offset: int) -> None:
        """Starts `offset` places after `seed`. A seed outside the set stands for a position in it."""
        position = self._seeds.index(seed) if seed in self._seeds else seed
        self.positions[world] = (position + offset) % len(self._seeds)

    def deal(self, due: Array, next_seeds: Array) -> None:
        """Gives each world that is due for a reset its next seed."""
        for world in due.nonzero()[0].tolist():
            position = int(self.positions[world])
            next_seeds[world] = self._seeds[position]
            self.positions[world] = (position + len(self.positions)) % len(self._seeds)
