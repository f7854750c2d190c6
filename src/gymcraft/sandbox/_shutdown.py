"""Saves the running sandboxes when the process is about to be ended without `atexit`."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from gymcraft.sandbox._windows import call_before_termination
from gymcraft.util.signals import defer_stop_signals, stop_signals

# Each stops one sandbox and returns once it has saved. They run in signal handlers, so they take no lock.
_stop_functions: list[Callable[[], None]] = []

if sys.platform != "win32":
    os.register_at_fork(after_in_child=_stop_functions.clear)  # a child has no server threads


def register(stop: Callable[[], None]) -> None:
    """Only signals that would kill the process get a handler. The program's own handlers stay."""
    _stop_functions.append(stop)
    for number in stop_signals():
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _save_and_die)
    if sys.platform == "win32":
        call_before_termination(stop_all)


def unregister(stop: Callable[[], None]) -> None:
    with suppress(ValueError):  # it was closed before
        _stop_functions.remove(stop)
    if not _stop_functions:
        for number in stop_signals():
            if signal.getsignal(number) is _save_and_die:
                signal.signal(number, signal.SIG_DFL)


def stop_all() -> None:
    """Returns once every sandbox of this process has saved. A failure is left for its `close` to raise."""
    with defer_stop_signals():
        for stop in list(_stop_functions):
            stop()


def _save_and_die(number: int, _frame: object) -> None:
    try:
        stop_all()
    finally:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
