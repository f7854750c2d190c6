"""A function to be compiled: its one signature, and the symbol by which other kernels call it."""

import dis
import functools
import inspect
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, get_args, get_origin

from numba import types
from numba.extending import typeof_impl
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from gymcraft.jit.cache import package_files
from gymcraft.jit.fingerprint import fingerprint
from gymcraft.jit.line_tables import LINE_TABLES
from gymcraft.jit.linker import toolchain
from gymcraft.jit.lowering import declare_kernel
from gymcraft.jit.structs import CHECK_BOUNDS, kernel_type

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}


class Kernel:
    is_inlined = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, function.__name__
        self.py_func = function  # as on Numba's own dispatchers; `fingerprint` recognises a kernel by it

    @functools.cached_property
    def signature(self) -> Any:
        *arguments, result = map(_numba_type, inspect.get_annotations(self.function).values())
        return result(*arguments)

    @functools.cached_property
    def symbol(self) -> str:
        """Its name in bitcode, mangled as in C++. It holds the fingerprint, so it is a key for the cache."""
        digest = xxh3_64_hexdigest(_compiler_version() + fingerprint(self))
        return f"_ZN{len(self.name)}{self.name}17h{digest}E"

    @functools.cached_property
    def declaration(self) -> Any:
        return declare_kernel(self.symbol, self.signature)

    @functools.cached_property
    def callees(self) -> list["Kernel"]:
        """Once for each call site."""
        return [each for each in _values_read(self.function) if isinstance(each, Kernel)]

    @functools.cached_property
    def size(self) -> int:
        """In bytecode instructions. Opcode 0 is padding, whose amount differs between versions of Python."""
        return sum(map(bool, self.function.__code__.co_code[::2]))


@typeof_impl.register(Kernel)  # type: ignore[untyped-decorator]
def _typeof(value: Kernel, context: Any) -> Any:
    return value.declaration


def _values_read(function: Callable[..., Any]) -> Iterator[Any]:
    """What each instruction reads from the globals, the closure or a module."""
    closure = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    value = None
    for instruction in dis.get_instructions(function):
        if instruction.opname == "LOAD_GLOBAL":
            value = function.__globals__.get(instruction.argval)
        elif instruction.opname == "LOAD_DEREF":
            value = closure[instruction.argval].cell_contents
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, instruction.argval, None)
        elif instruction.opname == "EXTENDED_ARG":
            continue
        else:
            value = None
        yield value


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


@functools.cache
def _compiler_version() -> bytes:
    """What the machine code depends on besides the kernels: this folder, the toolchain and the options."""
    options = f"{toolchain()} {CHECK_BOUNDS} {LINE_TABLES}"
    return xxh3_64_digest(b"\0".join([*package_files("jit/*.py"), options.encode()]))
