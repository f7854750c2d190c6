"""Compiled kernels give what Python gives, where control flow joins and where calls fail."""

import itertools
import math
from typing import NamedTuple

import pytest

from gymcraft.jit.decorators import entry_on_demand, kernel

STEPS = (3, 5, 8)


class Pair(NamedTuple):
    count: int
    weight: float


@entry_on_demand
def swaps(a: int, b: int) -> tuple[int, int]:
    for _ in range(a % 5):
        a, b = b, a
    return a, b


@entry_on_demand
def widens(a: int, b: int) -> float:
    total = 0
    while a > 0:
        a -= 1
        if a == b:
            continue
        if a + b == 7:
            break
        total += a / 4 if a % 2 else b
    return total


@entry_on_demand
def sets_on_one_path(a: int, b: int) -> int:
    if a > b:
        difference = a - b
    return difference if a > b else -1


@kernel
def _pair(a: int, b: int) -> Pair:
    return Pair(max(a, b) ** 2, math.sqrt(abs(a)))


@entry_on_demand
def calls(a: int, b: int) -> tuple[int, float, bool]:
    pair = _pair(*divmod(a * 7, 3))
    return pair[0] + min(a, b), pair.weight, a in STEPS and not 0 < b < 4


@pytest.mark.parametrize("compiled", [swaps, widens, sets_on_one_path, calls], ids=lambda each: each.name)
def test_a_kernel_gives_what_python_gives(compiled, monkeypatch):
    arguments = list(itertools.product(range(-2, 9), repeat=2))
    results = [compiled(*each) for each in arguments]
    monkeypatch.setitem(globals(), "_pair", _pair.function)
    assert results == [compiled.function(*each) for each in arguments]


@kernel
def _step(index: int) -> int:
    return STEPS[index]


@entry_on_demand
def twice_the_step(index: int) -> int:
    return 2 * _step(index)


def test_an_error_in_a_callee_reaches_python():
    assert twice_the_step(1) == 10
    with pytest.raises(IndexError):
        twice_the_step(3)


def test_a_mistyped_kernel_is_refused_with_its_line():
    @entry_on_demand
    def mistyped(a: int) -> int:
        return _step(a, a)

    with pytest.raises(Exception, match=r"test_lowering\.py\", line \d+"):
        mistyped(0)
