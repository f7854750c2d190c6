"""Two more kinds of kernel. Their names start as the usual ones do, so the cache's hash finds their files."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba.cpython.unsafe import numbers

from gymcraft.world.compiling import _OPTIONS, _Entry, _Kernel
from gymcraft.world.linking import compile_inner

_F = TypeVar("_F", bound=Callable[..., Any])

trailing_zeros: Callable[[int], int] = numbers.trailing_zeros


class _Inlined(_Kernel):
    @functools.cached_property
    def inner(self) -> Any:
        return compile_inner(self.function, self.signature(), {**_OPTIONS, "forceinline": True})


def kernel_inlined(function: _F) -> _F:
    """A kernel that runs for every pixel, where a call would cost as much as its work."""
    return cast(_F, _Inlined(function))


def entry_on_demand(function: _F) -> _F:
    """An entry that `compile_all` leaves alone."""
    return cast(_F, _Entry(function))
