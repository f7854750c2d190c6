import io
import re
import sys
import time

import pytest

from gymcraft.util import compile_progress
from gymcraft.util.compile_progress import compile_fraction, show_compile_progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def new_process(monkeypatch):
    monkeypatch.setattr(compile_progress, "_has_logged", False)
    monkeypatch.setattr(compile_progress, "_REDRAW_SECONDS", 0.001)
    monkeypatch.setenv("COLUMNS", "80")


def wait_for(pattern):
    deadline = time.monotonic() + 30
    while not re.search(pattern, sys.stderr.getvalue()):
        assert time.monotonic() < deadline, sys.stderr.getvalue()
        time.sleep(0.001)


def test_a_terminal_gets_one_line_that_advances_and_is_erased(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    with show_compile_progress() as progress:
        wait_for("in another process")
        assert compile_fraction() is None
        progress.begin(1000)
        progress.next_step(999.9)
        wait_for(r"\(only once\) \[-{24}\] 0%")
        progress.next_step(0.1)
        wait_for(r"\[#{24}\] 100%")
        assert 0.99 < compile_fraction() <= 1
    assert compile_fraction() is None
    *drawn, erased, rest = sys.stderr.getvalue().split("\r")
    assert erased == " " * max(map(len, drawn)) and not rest and "\n" not in "".join(drawn)


def test_a_log_gets_one_line_and_only_for_a_long_compile(capsys):
    def compile_for(seconds):
        with show_compile_progress() as progress:
            progress.begin(seconds)
        return tuple(capsys.readouterr())

    assert compile_for(0.1) == ("", "")
    assert compile_for(20) == ("", "Compiling the engine (only once). This can take half a minute.\n")
    assert compile_for(20) == ("", "")


def test_a_waiting_worker_leaves_the_terminal_to_the_one_that_compiles(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr("multiprocessing.parent_process", object)
    with show_compile_progress():
        time.sleep(0.05)
    assert sys.stderr.getvalue() == ""


def test_a_missing_or_closed_standard_error_is_no_error(monkeypatch):
    closed = Terminal()
    closed.close()
    for stream in (None, closed):
        monkeypatch.setattr(sys, "stderr", stream)
        with show_compile_progress() as progress:
            progress.begin(20)
            assert compile_fraction() == 0
