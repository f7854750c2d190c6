"""The signals that ask a program to stop, and temporary handlers for them."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

SignalHandler = Callable[[int, FrameType | None], object]

# SIGHUP is a closed terminal, SIGQUIT is Ctrl-\, and SIGBREAK is Ctrl-Break on Windows.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


def stop_signals() -> list[signal.Signals]:
    """This platform's stop signals. Empty outside the main thread, where handlers cannot be set."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]


@contextmanager
def handle_stop_signals(handler: SignalHandler) -> Iterator[None]:
    """Calls `handler` for each stop signal that arrives during the block."""
    with ExitStack() as stack:
        for number in stop_signals():
            previous = signal.getsignal(number)
            if previous is None:  # set outside Python, so it could not be restored
                continue
            # nohup ignores SIGHUP on purpose. A shell ignores SIGINT in every background job, asked or not.
            if previous == signal.SIG_IGN and number != signal.SIGINT:
                continue
            stack.callback(signal.signal, number, previous)
            signal.signal(number, handler)
        yield


@contextmanager
def defer_stop_signals() -> Iterator[None]:
    """Stop signals cannot interrupt the block. Each kind that arrived is delivered once, after it."""
    received: list[int] = []
    try:
        with handle_stop_signals(lambda number, _: received.append(number)):
            yield
    finally:
        # Ctrl-C comes last, since its exception would skip the others.
        for number in sorted(set(received), key=lambda number: number == signal.SIGINT):
            signal.raise_signal(number)
