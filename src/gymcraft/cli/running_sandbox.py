"""A sandbox that belongs to a command, and is saved however the command ends."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from gymcraft.cli.terminal.output import raise_interrupt
from gymcraft.util.signals import handle_stop_signals

if TYPE_CHECKING:
    from gymcraft.sandbox import Sandbox


@contextmanager
def running_sandbox(start: Callable[[], "Sandbox"], saving_notice: str) -> Iterator["Sandbox"]:
    """A stop signal interrupts the block, so that the command ends in order before the sandbox saves.

    After a second signal the sandbox saves without waiting for that. No signal interrupts the save.
    """
    from gymcraft.sandbox._shutdown import stop_all

    sandbox = None
    was_announced = is_closing = False

    def announce() -> None:
        nonlocal was_announced
        if not was_announced:
            was_announced = True
            # The terminal may be closed, or the signal may have interrupted another write to it.
            with suppress(OSError, ValueError, RuntimeError):
                print(saving_notice, file=sys.stderr, flush=True)

    def on_signal(number: int, _frame: object) -> None:
        if is_closing:
            return
        if was_announced:
            stop_all()
        elif sandbox:
            announce()
        raise_interrupt(number)

    with handle_stop_signals(on_signal):
        try:
            sandbox = start()
            yield sandbox
        finally:
            is_closing = True
            if sandbox:
                # Scripts read standard error for failures, so an ordinary end is quiet there.
                if isinstance(sys.exception(), KeyboardInterrupt) or (sys.stderr and sys.stderr.isatty()):
                    announce()
                sandbox.close()
