"""Turns annotated functions into Numba kernels: one signature each, compiled on first use, then cached.

Kernels allocate nothing and release the GIL, so worlds can run on ordinary threads. They have no closures,
comprehensions, `raise` or recursion. Do not use `:=` in a kernel: Numba miscompiles it.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from gymcraft.jit.build import machine_code_of
from gymcraft.jit.kernel import Kernel
from gymcraft.jit.linker import MachineCode

_F = TypeVar("_F", bound=Callable[..., Any])

_entries: list["_Entry"] = []
_rare_entries: list["_Entry"] = []


class _Inlined(Kernel):
    is_inlined = True


class _Entry(Kernel):
    machine_code: MachineCode | None = None

    @functools.cached_property
    def compiled(self) -> Any:
        self.machine_code = self.machine_code or machine_code_of([self])[self]
        return self.machine_code.entry_point(self.function, self.symbol, self.signature)

    # A property, so that a call goes straight to the machine code, with no Python function in between.
    __call__ = property(operator.attrgetter("compiled"))


def kernel(function: _F) -> _F:
    """A function that only other kernels call."""
    return cast(_F, Kernel(function))


def kernel_inlined(function: _F) -> _F:
    """A kernel that is always inlined: for per-pixel code, where a call would cost as much as the work."""
    return cast(_F, _Inlined(function))


def entry(function: _F) -> _F:
    """A kernel that Python can call too, with positional arguments only."""
    _entries.append(_Entry(function))
    return cast(_F, _entries[-1])


def rare_entry(function: _F) -> _F:
    """An entry that simple tasks never call, so `compile_all` compiles it only when asked to."""
    _rare_entries.append(_Entry(function))
    return cast(_F, _rare_entries[-1])


def entry_on_demand(function: _F) -> _F:
    """An entry that the protocol never needs, so `compile_all` skips it."""
    return cast(_F, _Entry(function))


def compile_all(*, rare: bool, also: Iterable[object] = ()) -> None:
    """Compiles or loads the entries imported so far, so that no later call waits for the compiler.

    Any entries in `also` are included, whatever their kind.
    """
    chosen = [*_entries, *(_rare_entries if rare else ()), *also]
    entries = dict.fromkeys(each for each in chosen if isinstance(each, _Entry) and not each.machine_code)
    machine_code = machine_code_of(list(entries))
    for each in entries:
        each.machine_code = machine_code[each]
        each.compiled  # noqa: B018
