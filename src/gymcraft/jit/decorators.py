"""Turns annotated functions into Numba kernels: one signature each, compiled on first use, then cached.

Kernels allocate nothing and hold no lock, so worlds can run on plain threads. Numba miscompiles `:=`.
"""

import contextlib
import functools
import gc
import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_origin

from numba import types
from numba.extending import typeof_impl
from xxhash import xxh3_64_digest

from gymcraft.jit.cache import cached, package_files
from gymcraft.jit.linker import compile_entry, compile_inner, dump_entry, load_entry, toolchain
from gymcraft.jit.structs import CHECK_BOUNDS, kernel_type

_F = TypeVar("_F", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}

_entries: list["_Entry"] = []
_rare_entries: list["_Entry"] = []
_on_compile: list[Callable[[], object]] = []


def _numba_type(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if get_origin(hint) is tuple:
        return types.Tuple([_numba_type(part) for part in get_args(hint)])
    if issubclass(hint, tuple):
        return types.BaseTuple.from_types(
            [_numba_type(t) for t in inspect.get_annotations(hint).values()], hint
        )
    return kernel_type(hint)


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def signature(self) -> Any:
        *arguments, result = map(_numba_type, inspect.get_annotations(self.function).values())
        return result(*arguments)

    @functools.cached_property
    def inner(self) -> Any:
        gc.collect(1)  # the compiler's cycles would otherwise pile up to tens of megabytes
        return compile_inner(self.function, self.signature(), _OPTIONS)


class _Inlined(_Kernel):
    @functools.cached_property
    def inner(self) -> Any:
        return compile_inner(self.function, self.signature(), {**_OPTIONS, "forceinline": True})


@typeof_impl.register(_Kernel)  # type: ignore[untyped-decorator]
def _typeof(value: _Kernel, context: Any) -> Any:
    return value.inner


class _Entry(_Kernel):
    _result: Any = None  # owns the machine code

    @functools.cached_property
    def compiled(self) -> Any:
        """The machine code's own entry point, which skips Numba's costly choice among signatures."""
        function = self.function
        own_file = Path(inspect.getfile(function)).read_bytes()  # it may lie outside the package
        sources = [_kernels_digest(), own_file, function.__module__.encode()]
        data = cached(function.__name__, sources, self._compile, _announce)
        self._result = self._result or load_entry(data)
        return self._result.entry_point

    def _compile(self) -> bytes:
        gc.collect()
        self._result = compile_entry(self.function, self.signature(), _OPTIONS)
        return dump_entry(self._result)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)


@functools.cache
def _kernels_digest() -> bytes:
    """An entry holds the code of all that it calls, in whichever file that is."""
    mark = re.compile(rb"\n(@kernel|@entry|@rare_entry|@record|from numba)")
    sources = filter(mark.search, package_files("**/*.py"))
    return xxh3_64_digest(b"\0".join([*sources, f"{toolchain()} {CHECK_BOUNDS}".encode()]))


def kernel(function: _F) -> _F:
    """A function that only other kernels call."""
    return cast(_F, _Kernel(function))


def kernel_inlined(function: _F) -> _F:
    """A kernel that runs for every pixel, where a call would cost as much as its work."""
    return cast(_F, _Inlined(function))


def entry(function: _F) -> _F:
    """A kernel that Python calls too, with positional arguments."""
    _entries.append(_Entry(function))
    return cast(_F, _entries[-1])


def rare_entry(function: _F) -> _F:
    """An entry that a plain arena does without, so that its first run need not wait for it."""
    _rare_entries.append(_Entry(function))
    return cast(_F, _rare_entries[-1])


def entry_on_demand(function: _F) -> _F:
    """An entry that the protocol never needs, so `compile_all` leaves it alone."""
    return cast(_F, _Entry(function))


def compile_all(*, rare: bool) -> None:
    """Readies the kernels that have been imported, so that no later call waits for the compiler."""
    for each in _entries + _rare_entries * rare:
        each.compiled  # noqa: B018


def _announce() -> None:
    while _on_compile:
        _on_compile.pop()()


@contextlib.contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Calls back once if this process or another must compile kernels, and not when they only load."""
    _on_compile.append(callback)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):  # it has been called
            _on_compile.remove(callback)
