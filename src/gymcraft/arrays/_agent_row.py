"""One agent's row of a batch's arrays, as an env with a single world takes and returns it."""

import functools
from typing import Any

from gymcraft.arrays._worlds import Worlds
from gymcraft.arrays.kernels.step import is_terminated

ArrayObservation = dict[str, Any]


class AgentRow:
    """It makes its views once, since making one takes about as long as copying it."""

    def __init__(self, worlds: Worlds, row: int) -> None:
        self._worlds, self._row, results = worlds, row, worlds.results
        self.action = worlds.actions[row, ...]
        self._readers = [
            (name, array[row].copy if array.ndim > 1 else functools.partial(array.__getitem__, row))
            for name, array in worlds.observation.items()
        ]
        self._mask, self._reached = results["action_mask"][row], results["milestones"][:, row]
        self._scalars = {name: array.data for name, array in results.items() if array.ndim == 1}

    def observation(self) -> ArrayObservation:
        return {name: read() for name, read in self._readers}

    def result(self, name: str) -> Any:
        """As a Python number or boolean."""
        return self._scalars[name][self._row]

    def is_terminated(self) -> bool:
        """Unlike the result `terminated`, this does not wait for the other agents to end."""
        return is_terminated(self._worlds.episodes[self._row])

    def info(self) -> dict[str, Any]:
        worlds, scalars, row = self._worlds, self._scalars, self._row
        return {
            "action_mask": self._mask.copy(),
            "milestones": dict(zip(worlds.milestone_names, self._reached.tolist(), strict=True)),
            "success": scalars["success"][row],
            "failure_reason": worlds.failure_names[scalars["failure"][row]],
            "ticks": scalars["ticks"][row],
            "seed": scalars["seed"][row],
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentRow, (self._worlds, self._row)
