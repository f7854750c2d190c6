"""Errors that name a user's mistake, and the nearest valid name for a mistyped one."""

import difflib
from collections.abc import Iterable


class GymCraftError(Exception):
    """A failure whose message is one line that gives the cause and how to fix it."""


class BadInputError(GymCraftError, ValueError):
    """A wrong name, option or file."""


def unknown(kind: str, name: str, known: Iterable[str]) -> BadInputError:
    """The error for a `name` that is not among the `known` ones."""
    names = sorted(known)
    shown = name if len(name) <= 80 else name[:80] + "..."
    problem = f"unknown {kind} {shown!r}"
    if nearest := difflib.get_close_matches(shown.lower(), names, n=1):
        return BadInputError(f"{problem}; did you mean {nearest[0]!r}?")
    if 0 < len(names) <= 20:
        return BadInputError(f"{problem}; choose from {', '.join(names)}")
    return BadInputError(problem)


def check_version(what: object, found: object, newest: int) -> None:
    """Raises unless `found` is a version of a stored format from 1 to `newest`."""
    if type(found) is not int or found < 1:
        raise BadInputError(f"{what} is damaged: {found!r:.20} is not the version of its format")
    if found > newest:
        raise BadInputError(f"{what} has format {found}, which needs a newer GymCraft; upgrade to open it")


def missing_extra(what: str, extra: str) -> GymCraftError:
    return GymCraftError(
        f'{what} needs the extra {extra}; in the GymCraft folder, run: pip install ".[{extra}]"'
        f" (with uv: uv run --extra {extra} ...)"
    )
