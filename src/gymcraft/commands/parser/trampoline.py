"""Runs nested commands without recursion.

Functions may call one another deeper than Python's stack allows. So code that runs further commands is a
generator: it yields their `Work`, and is sent the result.
"""

from collections.abc import Generator
from typing import Any, TypeVar

_T = TypeVar("_T")
Work = Generator["Work[Any]", Any, _T]


class ChainTooLongError(Exception):
    """Aborts a command, and all that it started, at the game rule maxCommandChainLength."""


def drive(work: Work[_T]) -> _T:
    stack: list[Work[Any]] = [work]
    value: Any = None
    error: Exception | None = None
    while stack:
        try:
            inner = stack[-1].throw(error) if error else stack[-1].send(value)
        except StopIteration as stop:
            stack.pop()
            value, error = stop.value, None
        except ChainTooLongError:
            raise
        except Exception as raised:
            stack.pop()
            error = raised
        else:
            stack.append(inner)
            value, error = None, None
    if error:
        raise error
    result: _T = value
    return result
