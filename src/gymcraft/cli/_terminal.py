"""Writing to terminals of any width and code page, and to pipes."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Control characters, which could move the cursor or retitle the window, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def never_fail_to_encode() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def harmless(text: str) -> str:
    """`text` with nothing left in it that a terminal would obey."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say_error(message: str) -> None:
    print("error:", " ".join(harmless(message).split()), file=sys.stderr)


@contextmanager
def compile_notice() -> Iterator[None]:
    """Explains the wait, if kernels turn out to need compiling."""
    from gymcraft.world.compiling import on_compile

    notice = "Compiling the engine. This can take a minute, but only the first time."
    with on_compile(lambda: print(notice, file=sys.stderr, flush=True)):
        yield
