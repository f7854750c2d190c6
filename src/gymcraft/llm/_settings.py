"""Checks of the toolkit's settings."""

from numbers import Integral

from gymcraft.util.errors import BadInputError


def require_count(name: str, value: object, *, least: int = 0) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise BadInputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def require_task(task: object) -> str:
    if not isinstance(task, str) or not task.strip():
        raise BadInputError("task must be text that tells the model what to do")
    return task
