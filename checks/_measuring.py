"""What the checks of rough use share: commands in processes of their own, memory, and the final table."""

import ctypes
import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import psutil

MIB = 1 << 20
GYMCRAFT = (sys.executable, "-m", "gymcraft")


def one_heap() -> None:
    """Else glibc fills a heap for each of several threads, which levels off but looks like a leak."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).mallopt(-8, 1)  # M_ARENA_MAX


def resident() -> float:
    """The MiB that this process holds, once it has given back what is free."""
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss / MIB


@contextmanager
def serving(*arguments: str, **popen: Any) -> Iterator[tuple[subprocess.Popen[bytes], str, list[dict]]]:
    """`gymcraft serve` on a free port: its process, its address and its environments."""
    command = [*GYMCRAFT, "serve", *arguments, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **popen) as process:
        try:
            ready = json.loads(process.stdout.readline())
            yield process, ready["address"], ready["envs"]
        finally:
            process.kill()


def within(seconds: float, is_done: Callable[[], object]) -> bool:
    end = time.monotonic() + seconds
    while not (done := bool(is_done())) and time.monotonic() < end:
        time.sleep(0.05)
    return done


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def conclude(problems: Sequence[str]) -> NoReturn:
    sys.exit("\n".join(f"FAILED: {each}" for each in problems) or 0)
