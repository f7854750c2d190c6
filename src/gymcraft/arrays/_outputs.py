"""What the calls of a vector env return. The kernels write straight into new arrays for each call.

Making those and their dictionaries takes as long as stepping dozens of worlds. So it is done one call ahead,
while the other threads are at work.
"""

import collections
import ctypes
from typing import Annotated, Any, NamedTuple

import numpy as np

from gymcraft.arrays._worlds import IMAGES, Worlds
from gymcraft.arrays.kernels.records import WorldBatch
from gymcraft.jit.decorators import entry_on_demand
from gymcraft.jit.structs import POINTER, U8, Record, record
from gymcraft.util.types import Array

Observations = dict[str, Array]

_OUTCOMES = ("reward", "terminated", "truncated")
_MAX_ARRAYS = 24


@record
class DataPointer(Record):
    data: Annotated[list[U8], POINTER]


@record
class ArrayObject(Record):
    """The start of a NumPy array's Python object, as NumPy's C API lays it out."""

    header: Annotated[list[U8], object.__basicsize__]
    data: Annotated[list[U8], POINTER]


@record
class TupleItem(Record):
    array: Annotated[ArrayObject, POINTER]


@record
class TupleObject(Record):
    """A tuple of arrays, as Python's C API lays it out."""

    header: Annotated[list[U8], tuple.__basicsize__]
    items: Annotated[list[TupleItem], _MAX_ARRAYS]


@record
class BatchField(Record):
    pointer: Annotated[DataPointer, POINTER]


@record
class OutputFields(Record):
    """The fields of a `WorldBatch` that point to outputs, and an array for each."""

    arrays: Annotated[TupleObject, POINTER]
    count: int
    fields: Annotated[list[BatchField], _MAX_ARRAYS]


@entry_on_demand
def _point_to_arrays(outputs: OutputFields) -> None:
    """In Python, asking for the address of one array takes longer than this takes for all."""
    for index in range(outputs.count):
        outputs.fields[index].pointer.data = outputs.arrays.items[index].array.data


class Outputs(NamedTuple):
    observations: Observations
    outcomes: tuple[Array, ...]  # the rewards, terminated and truncated, which only a step writes
    infos: dict[str, Any]
    present: Array  # following Gymnasium, each `_key` in `infos` is this mask of the envs that have `key`
    arrays: tuple[Array, ...]  # those that the kernels write
    milestones: Array  # its rows are in `infos`


class OutputWriter:
    def __init__(self, worlds: Worlds, copy: bool) -> None:
        """Without `copy`, the observations are read-only views of the arrays of `worlds`."""
        self._worlds, self._copy = worlds, copy
        self._images = [name for name in IMAGES if name in worlds.observation and copy]
        self._observed = [name for name in worlds.observation if name not in IMAGES and copy]
        self._informed = ["action_mask", "success", "ticks", "seed"] + ["active"] * (worlds.agents > 1)
        self._mask_keys = ["_" + name for name in (*self._informed, "failure_reason", "milestones")]
        self._milestone_keys = [key for name in worlds.milestone_names for key in (name, "_" + name)]
        self._failure_names = np.array(worlds.failure_names, object)
        self._all_envs = np.ones(len(worlds.actions), bool)
        self._views = {name: array.view() for name, array in worlds.observation.items()}
        for view in self._views.values():
            view.flags.writeable = False

        names, models = [*self._observed, *_OUTCOMES, *self._informed], worlds.observation | worlds.results
        self._shapes = [models[name].shape for name in names]
        self._dtypes = [models[name].dtype for name in names]
        self._fields: Any = OutputFields(count=len(names))
        for field, name in zip(self._fields.fields, names, strict=False):
            field.pointer = ctypes.addressof(worlds.batch) + getattr(WorldBatch, name).offset
        self._next = self._new_outputs()
        self._recent: collections.deque[Outputs] = collections.deque(maxlen=2)

    def _prepare_next(self) -> None:
        """The caller has usually dropped the outputs before the last, so they are freed here too."""
        self._recent.append(self._next)
        self._next = self._new_outputs()

    def _new_outputs(self) -> Outputs:
        arrays = tuple(map(np.empty, self._shapes, self._dtypes))
        observations = self._views.copy() if self._copy else {k: v.view() for k, v in self._views.items()}
        observations.update(zip(self._observed, arrays, strict=False))
        first_info = len(arrays) - len(self._informed)
        present, reached = self._all_envs.copy(), self._worlds.results["milestones"].copy()
        infos: dict[str, Any] = dict.fromkeys(self._mask_keys, present)
        infos.update(zip(self._informed, arrays[first_info:], strict=False))
        infos["milestones"] = milestones = dict.fromkeys(self._milestone_keys, present)
        milestones.update(zip(self._worlds.milestone_names, reached, strict=False))
        outcomes = arrays[len(self._observed) : first_info]
        return Outputs(observations, outcomes, infos, present, arrays, reached)

    def run(self, stepping: bool) -> Outputs:
        """As `Worlds.run`, but into outputs that no later call changes."""
        worlds, outputs = self._worlds, self._next
        self._fields.arrays = id(outputs.arrays)
        _point_to_arrays(self._fields)
        images = {name: np.empty_like(worlds.observation[name]) for name in self._images}
        worlds.run(stepping, self._prepare_next, images)
        outputs.observations.update(images)
        outputs.milestones[...] = worlds.results["milestones"]
        outputs.infos["failure_reason"] = self._failure_names.take(worlds.results["failure"])
        return outputs

    def __reduce__(self) -> tuple[Any, ...]:
        return OutputWriter, (self._worlds, self._copy)
