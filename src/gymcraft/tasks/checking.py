"""Checks a user's task for common mistakes."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from gymcraft.tasks.goal import Op
from gymcraft.tasks.options import item_or_tag, mob, placeable_block
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.task import Options, Task
from gymcraft.util.errors import BadInputError


def check_task(
    task: Task | str | Path, options: Options | None = None, seeds: Iterable[int] = (0, 1, 2)
) -> list[str]:
    """The problems of a task, one sentence each. The list is empty if none was found.

    The task is played for a few seconds on each seed, which cannot show that it can be won. An item that does
    nothing in the embedded world is no problem by itself, so it gives a `UserWarning` instead.
    """
    from gymcraft.tasks.trial_run import trial_run_problems  # these load Numba
    from gymcraft.tasks.useless_items import useless_item_warnings

    task, problems = find_task(task), []
    chosen = task.read_options(options)
    try:
        for problem in _static_problems(task, chosen):
            problems.append(problem)
        for seed in seeds:
            if found := list(trial_run_problems(task, chosen, seed)):
                problems += [f"with seed {seed}, {problem}" for problem in found]
                break
        useless = list(useless_item_warnings(task, chosen))
    except BadInputError as error:
        problems.append(str(error))
    except Exception as error:
        problems.append(f"the task's own code raised {type(error).__name__}: {error}")
    else:
        for text in useless:
            warnings.warn(text, stacklevel=2)
    return problems


def _static_problems(task: Task, options: Options) -> Iterator[str]:
    """The problems that can be found without building a world."""
    for field in ("summary", "prompt"):
        if not getattr(task, field).strip():
            yield f"the {field} is empty"
    for option in task.own_options:
        option.read(option.default)
    for field in ("scene", "goal", "told"):
        make = getattr(task, field)
        if len({repr(make(options)) for _ in range(16)}) > 1:
            yield f"{field} gives different results for the same options; leave all chance to the seed"
    goal = task.goal(options)
    for name, count in Counter(line.name for line in goal if line.name).items():
        if count > 1:
            yield f"{count} lines of the goal are named {name!r}"
    if goal and not any(line.op in (Op.SUCCESS, Op.MILESTONE, Op.REWARD) for line in goal):
        yield "the goal has no success, milestone or reward line, so the task cannot be won"
    has_limit = "max_steps" in options or "max_ticks" in options
    if goal and not has_limit and not any(line.op == Op.CUTOFF for line in goal):
        yield "an episode may never end; add max_steps(N) to own_options"
    spellings = {"item": item_or_tag, "kill": mob, "open": placeable_block}
    for key, name in task.told(options).items():
        if key in spellings and name != spellings[key](name):
            yield f"told says {name!r}, but agents look for the full id {spellings[key](name)!r}"
