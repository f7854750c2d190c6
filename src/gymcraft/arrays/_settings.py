"""Reads the keyword arguments of `gymnasium.make`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gymcraft.tasks import Option, Task
from gymcraft.util.errors import BadInputError, unknown

NEVER = 2**31 - 1
LISTS = ("blocks", "items", "entities", "recipes")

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
    lists: dict[str, tuple[str, ...]]  # the parts of the vocabulary that were given
    task_options: dict[str, Any]


def one_of(*names: str) -> Callable[[str], str]:
    def clean(name: str) -> str:
        if (key := name.strip().lower()) not in names:
            raise unknown("value", key, names)
        return key

    return clean


def read_settings(task: Task, given: Mapping[str, Any]) -> ArraySettings:
    """A protocol step is a whole action, so the task's own `max_steps` counts only if it is given."""
    left = {name: plain(value) for name, value in given.items()}
    options = (
        Option("actions", "full", "", clean=one_of("full", "discrete")),
        Option("ticks_per_step", 1, "", most=1200),
        Option("max_ticks", task.max_ticks, ""),
        Option("dense_reward", False, ""),
        Option("view_radius", 4, "", most=15),
        Option("pixels", False, ""),
        Option("depth", False, ""),
        Option("camera", "first_person", "", clean=one_of("first_person", "overview")),
    )
    read: dict[str, Any] = {o.name: o.read(left.pop(o.name, o.default)) for o in options}
    read["max_steps"] = Option("max_steps", NEVER, "").read(left.pop("max_steps", NEVER))
    read["break_speed"] = _break_speed(left.pop("break_speed", 1))
    read["picture_size"] = _size("picture_size", left.pop("picture_size", 64))
    read["render_size"] = _size("render_size", left.pop("render_size", (270, 480)))
    read["render_mode"] = left.pop("render_mode", None)
    if read["render_mode"] not in (None, "rgb_array"):
        raise BadInputError(f"render_mode must be None or 'rgb_array', not {read['render_mode']!r:.80}")
    lists = {name: _names(name, left.pop(name)) for name in LISTS if name in left}
    known = [*read, *LISTS, *(option.name for option in task.options)]
    if stray := [name for name in left if name not in known]:
        raise unknown(f"{task.name} option", stray[0], set(known))
    if left.get("commands"):
        raise BadInputError(
            "option commands is for gymcraft.make; for arrays, write the scene as a task of your own"
        )
    return ArraySettings(**read, lists=lists, task_options=task.read_options(left))


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def refuse_reset_options(options: Mapping[str, Any] | None) -> None:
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
    height, width = (int(Option(name, 64, "", least=8, most=2048).read(plain(side))) for side in sides)
    return height, width


def _names(name: str, value: Any) -> tuple[str, ...]:
    if (
        isinstance(value, str)
        or not isinstance(value, Sequence)
        or not all(isinstance(v, str) for v in value)
    ):
        raise BadInputError(f"option {name} must be a list of names, not {value!r:.80}")
    return tuple(value)
