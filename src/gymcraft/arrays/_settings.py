"""Reads the keyword arguments of `gymnasium.make`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gymcraft.arrays._seed_cycle import read_seeds
from gymcraft.arrays.kernels.records import DEFAULT_VIEW_RADIUS
from gymcraft.tasks import Option, Task
from gymcraft.tasks.task import VOCABULARY_LISTS
from gymcraft.util.errors import BadInputError, unknown

NO_LIMIT = 2**31 - 1

Size = tuple[int, int]  # height, width


@dataclass(frozen=True)
class ArraySettings:
    actions: str
    ticks_per_step: int
    max_ticks: int
    max_steps: int
    break_speed: float
    dense_reward: bool
    view_radius: int
    pixels: bool
    depth: bool
    picture_size: Size
    render_mode: str | None
    render_size: Size
    camera: str
    seeds: Sequence[int] | None
    lists: dict[str, tuple[str, ...]]  # the parts of the vocabulary that the caller or the task gave
    task_options: dict[str, Any]

    @property
    def option_names(self) -> set[str]:
        return {*vars(self), *VOCABULARY_LISTS, *self.task_options}


def one_of(*names: str) -> Callable[[str], str]:
    def clean(name: str) -> str:
        if (key := name.strip().lower()) not in names:
            raise unknown("value", key, names)
        return key

    return clean


def read_settings(task: Task, given: Mapping[str, Any]) -> ArraySettings:
    """A protocol step is a whole action, so the task's own `max_steps` counts only if it is given."""
    rest = {name: to_python_scalar(value) for name, value in given.items()}
    options = (
        Option("actions", "full", "", clean=one_of("full", "discrete")),
        Option("ticks_per_step", 1, "", most=1200),
        Option("max_ticks", task.max_ticks, ""),
        Option("dense_reward", False, ""),
        Option("view_radius", DEFAULT_VIEW_RADIUS, "", most=15),
        Option("pixels", False, ""),
        Option("depth", False, ""),
        Option("camera", "first_person", "", clean=one_of("first_person", "overview")),
    )
    values: dict[str, Any] = {o.name: o.read(rest.pop(o.name, o.default)) for o in options}
    values["max_steps"] = Option("max_steps", NO_LIMIT, "").read(rest.pop("max_steps", NO_LIMIT))
    values["break_speed"] = _break_speed(rest.pop("break_speed", 1))
    values["picture_size"] = _size("picture_size", rest.pop("picture_size", 64))
    values["render_size"] = _size("render_size", rest.pop("render_size", (270, 480)))
    values["seeds"] = read_seeds(rest.pop("seeds", None))
    values["render_mode"] = rest.pop("render_mode", None)
    if values["render_mode"] not in (None, "rgb_array"):
        raise BadInputError(f"render_mode must be None or 'rgb_array', not {values['render_mode']!r:.80}")
    own_lists = dict(task.vocabulary)
    if "items" in rest:  # the task's usable items need not be among these
        own_lists.pop("usable", None)
    rest = own_lists | rest
    lists = {name: _names(name, rest.pop(name)) for name in VOCABULARY_LISTS if name in rest}
    known = [*values, *VOCABULARY_LISTS, *(option.name for option in task.options)]
    if unknown_names := [name for name in rest if name not in known]:
        raise unknown(f"{task.name} option", unknown_names[0], set(known))
    if rest.get("commands"):
        raise BadInputError(
            "option commands is for gymcraft.make; for arrays, write the scene as a task of your own"
        )
    if any(option.name == "max_ticks" for option in task.own_options):
        rest["max_ticks"] = values["max_ticks"]
    return ArraySettings(**values, lists=lists, task_options=task.read_options(rest))


def to_python_scalar(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def reject_reset_options(options: Mapping[str, Any] | None) -> None:
    if options:
        name = next(iter(options))
        raise BadInputError(
            f"reset takes no option {name!r:.80}, since options shape the spaces; give it to gymnasium.make"
        )


def _break_speed(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0.01 <= value <= 10_000:
        raise BadInputError(f"option break_speed must be a number from 0.01 to 10000, not {value!r:.80}")
    return float(value)


def _size(name: str, value: Any) -> Size:
    sides = value if isinstance(value, tuple | list) else (value, value)
    if len(sides) != 2:
        raise BadInputError(f"option {name} must be a number or (height, width), not {value!r:.80}")
    height, width = (
        int(Option(name, 64, "", least=8, most=2048).read(to_python_scalar(side))) for side in sides
    )
    return height, width


def _names(name: str, value: Any) -> tuple[str, ...]:
    if (
        isinstance(value, str)
        or not isinstance(value, Sequence)
        or not all(isinstance(v, str) for v in value)
    ):
        raise BadInputError(f"option {name} must be a list of names, not {value!r:.80}")
    return tuple(value)
