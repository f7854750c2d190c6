"""Reads a task's options from `--option K=V`."""

import json
from typing import Any

from gymcraft._errors import BadInputError, unknown
from gymcraft.tasks import Task


def read_options(task: Task, pairs: list[str], max_steps: int | None = None) -> dict[str, Any]:
    """Those that were given, once they have been checked."""
    defaults = {option.name: option.default for option in task.options}
    options: dict[str, Any] = {}
    if max_steps and "max_steps" in defaults:
        options["max_steps"] = max_steps
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if name not in defaults:  # the protocol would ignore it
            raise unknown(f"{task.name} option", name, defaults)
        if not equals:
            raise BadInputError(f"--option {name} has no value; write --option {name}=VALUE")
        options[name] = text if isinstance(defaults[name], str) else _value(text)
    task.read_options(options)
    return options


def _value(text: str) -> Any:
    """JSON where it is, with `True` and `TRUE` too; else the text itself."""
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        return text
