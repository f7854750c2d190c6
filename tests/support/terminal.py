"""For tests of the command line."""

import sys

PROGRAM = [sys.executable, "-m", "gymcraft"]


def refusal(result):
    code, _, errors = result
    assert code != 0
    (line,) = errors
    return line
