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

import numba
from numba import types
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import typeof_impl

from gymcraft.world.cache import PACKAGE, cache_folder
from gymcraft.world.linking import EntryCompiler, compile_inner, load_cached
from gymcraft.world.records import CHECK_BOUNDS, kernel_type

_F = TypeVar("_F", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}

_entries: list["_Entry"] = []
_rare_entries: list["_Entry"] = []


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
    @functools.cached_property
    def compiled(self) -> Any:
        """The machine code's own entry point, which skips Numba's costly choice among signatures."""
        self.dispatcher = numba.njit(nogil=True, pipeline_class=EntryCompiler, **_OPTIONS)(self.function)
        if folder := _kernel_folder():
            with global_compiler_lock:
                users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
                try:
                    self.dispatcher.enable_caching()
                finally:
                    numba.config.CACHE_DIR = users_folder
            self.loaded = load_cached(self.dispatcher, self.signature())
            if self.loaded:
                return self.loaded.entry_point
        gc.collect()
        return self.dispatcher.compile(self.signature())

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)


@functools.cache
def _kernel_folder() -> Path | None:
    # Numba notices a change only in the file of the cached function, not in those of its callees.
    sources = (path.read_bytes() for path in sorted(PACKAGE.rglob("*.py")))
    kernels = [
        source
        for source in sources
        if re.search(rb"\n(@kernel|@entry|@rare_entry|@record|from numba)", source)
    ]
    return cache_folder("kernels", [*kernels, f"{numba.__version__} {CHECK_BOUNDS}".encode()])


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


class _FirstCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, callback: Callable[[], object]) -> None:
        self._pending = [callback]

    def on_start(self, _: Any) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, _: Any) -> None:
        pass


@contextlib.contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Calls back once if kernels start compiling, and not when they only load from the cache."""
    with event.install_listener("numba:compile", _FirstCompile(callback)):
        yield
