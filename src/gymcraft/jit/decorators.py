"""Turns annotated functions into Numba kernels: one signature each, compiled on first use, then cached.

Kernels allocate nothing and release the GIL, so worlds can run on ordinary threads. Do not use `:=` in a
kernel: Numba miscompiles it.
"""

import contextlib
import functools
import gc
import inspect
import logging
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast, get_args, get_origin

from numba import types
from numba.extending import typeof_impl
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from gymcraft.jit import cache
from gymcraft.jit.fingerprint import dependencies, fingerprint
from gymcraft.jit.line_tables import LINE_TABLES
from gymcraft.jit.linker import MachineCode, link, load, toolchain
from gymcraft.jit.lowering import compile_kernel, compile_wrapper, declare_kernel
from gymcraft.jit.structs import CHECK_BOUNDS, kernel_type
from gymcraft.util.compile_progress import CompileProgress, show_compile_progress

_F = TypeVar("_F", bound=Callable[..., Any])
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}
_LOWERING_SECONDS, _LINKING_SECONDS = 2e-5, 2e-5  # for a byte of bytecode; estimates for the progress bar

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
        self.py_func = function  # as on Numba's own dispatchers; `fingerprint` recognises a kernel by it
        self.name, self.size = function.__name__, len(function.__code__.co_code)

    @functools.cached_property
    def signature(self) -> Any:
        *arguments, result = map(_numba_type, inspect.get_annotations(self.function).values())
        return result(*arguments)

    @functools.cached_property
    def symbol(self) -> str:
        """Its name in bitcode and its key in the cache, mangled as in C++."""
        digest = xxh3_64_hexdigest(_compiler_version() + fingerprint(self))
        return f"_ZN{len(self.name)}{self.name}17h{digest}E"

    @functools.cached_property
    def declaration(self) -> Any:
        return declare_kernel(self.symbol, self.signature)

    @property
    def bitcode_key(self) -> list[bytes]:
        return [b"bitcode", self.symbol.encode()]

    def compile(self) -> bytes:
        bitcode = compile_kernel(self.function, self.symbol, self.signature, isinstance(self, _Inlined))
        cache.write(self.name, self.bitcode_key, bitcode)
        return bitcode


class _Inlined(_Kernel):
    pass


@typeof_impl.register(_Kernel)  # type: ignore[untyped-decorator]
def _typeof(value: _Kernel, context: Any) -> Any:
    return value.declaration


class _Entry(_Kernel):
    machine_code: MachineCode | None = None

    @functools.cached_property
    def compiled(self) -> Any:
        _prepare([self])
        assert self.machine_code
        return self.machine_code.entry_point(self.function, self.symbol, self.signature)

    # A property, so that a call goes straight to the machine code, with no Python function in between.
    __call__ = property(operator.attrgetter("compiled"))


def _prepare(entries: Iterable[_Entry]) -> None:
    """Gives the entries their machine code. Those that the cache lacks are compiled into one object file.

    The kernels that they share are then optimised once. For each entry, the cache notes the file that has it.
    """
    missing = []
    read_object_file = functools.cache(lambda key: cache.read("code", [key]))
    for each in entries:
        if not each.machine_code:
            key = cache.read(each.name, [each.symbol.encode()])
            if key and (object_file := read_object_file(key)):
                each.machine_code = load(object_file)
            else:
                missing.append(each)
    if not missing:
        return
    key = " ".join(sorted(each.symbol for each in missing)).encode()
    for each in missing:
        cache.write(each.name, [each.symbol.encode()], key)
    with show_compile_progress() as progress:
        object_file = cache.cached("code", [key], lambda: _compile(missing, progress))
    for each in missing:
        each.machine_code = load(object_file)


def _compile(entries: list[_Entry], progress: CompileProgress) -> bytes:
    kernels = {each.symbol: each for each in dependencies(*entries) if isinstance(each, _Kernel)}.values()
    bitcode = {each: cache.read(each.name, each.bitcode_key) for each in kernels}
    missing = [each for each in kernels if bitcode[each] is None]
    logging.getLogger(__name__).debug("Compiling %d of %d kernels", len(missing), len(kernels))
    linking = sum(each.size for each in kernels) * _LINKING_SECONDS
    progress.begin(sum(each.size for each in missing) * _LOWERING_SECONDS + linking)
    with _collecting_by_hand():
        for each in missing:
            progress.next_step(each.size * _LOWERING_SECONDS)
            bitcode[each] = each.compile()
            gc.collect(0)
        progress.next_step(linking)
        wrappers = [compile_wrapper(each.function, each.symbol, each.signature) for each in entries]
    return link([*filter(None, bitcode.values()), *wrappers], [each.symbol for each in entries])


@contextlib.contextmanager
def _collecting_by_hand() -> Iterator[None]:
    """All that a kernel's compilation allocates lives until its end, so an earlier collection is wasted."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@functools.cache
def _compiler_version() -> bytes:
    """What the machine code depends on besides the kernels: this folder, the toolchain and the options."""
    options = f"{toolchain()} {CHECK_BOUNDS} {LINE_TABLES}"
    return xxh3_64_digest(b"\0".join([*cache.package_files("jit/*.py"), options.encode()]))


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


def compile_all(*, rare: bool, also: Iterable[object] = ()) -> None:
    """Compiles or loads the entries imported so far, so that no later call waits for the compiler.

    Any entries in `also` are included, whatever their kind.
    """
    chosen = [*_entries, *(_rare_entries if rare else ()), *also]
    entries = dict.fromkeys(each for each in chosen if isinstance(each, _Entry))
    _prepare(entries)
    for each in entries:
        each.compiled  # noqa: B018
