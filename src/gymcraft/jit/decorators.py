"""Turns annotated functions into Numba kernels: one signature each, compiled on first use, then cached.

Kernels allocate nothing and release the GIL, so worlds can run on ordinary threads. Do not use `:=` in a
kernel: Numba miscompiles it.
"""

import contextlib
import functools
import gc
import inspect
import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast, get_args, get_origin

from numba import types
from numba.extending import typeof_impl

from gymcraft.jit.cache import cached, package_files
from gymcraft.jit.fingerprint import fingerprint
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
        self.py_func = function  # as on Numba's own dispatchers; `fingerprint` recognises a kernel by it

    def signature(self) -> Any:
        *arguments, result = map(_numba_type, inspect.get_annotations(self.function).values())
        return result(*arguments)

    @functools.cached_property
    def inner(self) -> Any:
        gc.collect(1)  # the compiler's reference cycles would otherwise grow to tens of megabytes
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
        """The machine code's entry point, which skips Numba's slow dispatch on argument types."""
        self.signature()  # registers the record classes that the machine code links to
        key = [_compiler_version(), fingerprint(self)]
        data = cached(self.function.__name__, key, self._compile, _notify_compiling)
        self._result = self._result or load_entry(data)
        return self._result.entry_point

    def _compile(self) -> bytes:
        gc.collect()
        self._result = compile_entry(self.function, self.signature(), _OPTIONS)
        return dump_entry(self._result)

    # A property, so that a call goes straight to the machine code, with no Python function in between.
    __call__ = property(operator.attrgetter("compiled"))


@functools.cache
def _compiler_version() -> bytes:
    """What the machine code depends on besides the kernels: this folder, the toolchain and the options."""
    return b"\0".join([*package_files("jit/*.py"), f"{toolchain()} {CHECK_BOUNDS}".encode()])


def kernel(function: _F) -> _F:
    """A function that only other kernels call."""
    return cast(_F, _Kernel(function))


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


def compile_all(*, rare: bool) -> None:
    """Compiles or loads the entries imported so far, so that no later call waits for the compiler."""
    for each in [*_entries, *_rare_entries] if rare else _entries:
        each.compiled  # noqa: B018


def _notify_compiling() -> None:
    while _on_compile:
        _on_compile.pop()()


@contextlib.contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Calls back once if an entry is missing from the cache, whichever process then compiles it."""
    _on_compile.append(callback)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):  # it has been called
            _on_compile.remove(callback)
