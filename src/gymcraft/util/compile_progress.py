"""Tells the user that the engine is being compiled, and how far it is. Only standard error is written to.

A terminal or a notebook gets one line that is redrawn and then erased. That takes only carriage returns,
which notebooks understand, unlike the cursor movements of Rich. A log gets one line from each process that
has much to compile.
"""

import math
import multiprocessing
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_NOTICE = "Compiling the engine (only once)"
_WAITING = "Compiling the engine in another process..."
_WORTH_LOGGING = 1.0  # estimated seconds
_REDRAW_SECONDS = 0.5
_BAR_WIDTH = 24

_active: list["CompileProgress"] = []
_has_logged = False


def compile_fraction() -> float | None:
    """From 0 to 1 while this process compiles, and otherwise None."""
    return next((each.fraction for each in list(_active) if each.has_begun), None)


class CompileProgress:
    """Work is counted in estimated seconds. Until `begin`, this process is waiting for another's work."""

    def __init__(self) -> None:
        self.has_begun = False
        self._total = self._done = self._step = 0.0
        self._began_at = self._step_began_at = 0.0

    def begin(self, total: float) -> None:
        global _has_logged
        self._total, self._began_at = total, time.monotonic()
        self._step_began_at, self.has_begun = self._began_at, True
        if total >= _WORTH_LOGGING and not _has_logged and not _is_watched():
            _has_logged = True
            _write(f"{_NOTICE}. This can take half a minute.\n")

    def next_step(self, work: float) -> None:
        self._done, self._step, self._step_began_at = self._done + self._step, work, time.monotonic()

    @property
    def fraction(self) -> float:
        """LLVM's one long step reports nothing, so a step advances with the clock, at the pace so far."""
        done, step, step_began_at = self._done, self._step, self._step_began_at
        if not step:
            return 0.0
        pace = (done + 1) / (step_began_at - self._began_at + 1)
        return (done + step * math.tanh((time.monotonic() - step_began_at) * pace / step)) / self._total


@contextmanager
def show_compile_progress() -> Iterator[CompileProgress]:
    progress, has_ended = CompileProgress(), threading.Event()
    thread = threading.Thread(None, _draw, "Compile progress", (progress, has_ended), daemon=True)
    thread.start()
    _active.append(progress)
    try:
        yield progress
    finally:
        _active.remove(progress)
        has_ended.set()
        thread.join()


def _draw(progress: CompileProgress, has_ended: threading.Event) -> None:
    width = 0
    while _is_watched() and not has_ended.wait(_REDRAW_SECONDS):
        if line := _line(progress)[: shutil.get_terminal_size().columns - 1]:
            _write(f"\r{line:{width}}")
            width = max(width, len(line))
    if width:
        _write(f"\r{'':{width}}\r")


def _line(progress: CompileProgress) -> str:
    if progress.has_begun:
        fraction = progress.fraction
        return f"{_NOTICE} [{'#' * round(fraction * _BAR_WIDTH):-<{_BAR_WIDTH}}] {fraction:.0%}"
    # A worker shares its terminal with the process that it waits for, and a thread with the other thread.
    return "" if multiprocessing.parent_process() or len(_active) > 1 else _WAITING


def _is_watched() -> bool:
    with suppress(AttributeError, ValueError):  # there is no standard error, or it is closed
        return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
    return False


def _write(text: str) -> None:
    with suppress(AttributeError, ValueError, OSError):
        sys.stderr.write(text)
        sys.stderr.flush()
