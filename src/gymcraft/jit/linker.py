"""Links kernels' bitcode, optimises it as a whole, and loads the machine code.

By default Numba optimises and emits every function together with all that it calls, so a deep tree of
small kernels is compiled many times over.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba import _dynfunc
from numba.core import codegen, itanium_mangler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import cpu_target

from gymcraft.jit.lowering import environment_symbol
from gymcraft.jit.structs import class_symbols

_LINKED_AT_ONCE = 16

loaded: dict[bytes, "MachineCode"] = {}  # by object file


def link(modules: Sequence[bytes], exported: set[str]) -> bytes:
    """Returns an object file."""
    with global_compiler_lock, binding.create_context() as context, _merge(modules, context) as module:
        # With internal linkage LLVM inlines more and drops Numba's error codes, which is a fifth faster.
        for function in module.functions:
            if function.is_declaration and function.name.startswith("_ZN"):  # loading would end the process
                raise TypeError(f"{function.name} is called, but not by a global name")
            if not function.is_declaration and function.name not in exported:
                function.linkage = binding.Linkage.internal
        generator = cpu_target.target_context.codegen()
        with generator._pass_builder() as builder, builder.getModulePassManager() as passes:
            passes.run(module, builder)
        return bytes(generator._tm.emit_object(module))


def _merge(modules: Sequence[bytes], context: Any) -> Any:
    """In groups, because each link takes time in proportion to all that has been linked before."""
    if len(modules) == 1:
        return binding.parse_bitcode(modules[0], context)
    size = -(-len(modules) // _LINKED_AT_ONCE)
    merged = _merge(modules[:size], context)
    for start in range(size, len(modules), size):
        merged.link_in(_merge(modules[start : start + size], context))
    return merged


class MachineCode:
    """A loaded object file. Each has an engine of its own, so that several may define the same symbol."""

    def __init__(self, object_file: bytes) -> None:
        self.object_file = object_file
        with global_compiler_lock:
            cpu_target.target_context  # registers the symbols of Numba's runtime  # noqa: B018
            self._generator = codegen.JITCPUCodegen("gymcraft")
            self.engine = self._generator._engine._ee
            self.engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
            self.engine.finalize_object()
        self._environment = Environment({})

    def address_of(self, symbol: str) -> int:
        return int(self.engine.get_function_address(symbol))

    def entry_point(self, function: Callable[..., Any], symbol: str, signature: Any) -> Any:
        """A built-in function, which skips Numba's slow dispatch on argument types."""
        with global_compiler_lock:
            variables = {environment_symbol(symbol): self._environment, **class_symbols(signature.args)}
            for name, value in variables.items():
                self._generator.set_env(name, value)
            address = self.address_of(wrapper_symbol(symbol))
        module = sys.modules[__name__]
        return _dynfunc.make_function(module, function.__name__, "", address, self._environment, self)


def load(object_file: bytes) -> MachineCode:
    if object_file not in loaded:
        loaded[object_file] = MachineCode(object_file)
    return loaded[object_file]


def wrapper_symbol(symbol: str) -> str:
    return str(itanium_mangler.prepend_namespace(symbol, ns="cpython"))


def toolchain() -> str:
    """The versions and the CPU features that machine code depends on."""
    with global_compiler_lock:
        machine = cpu_target.target_context.codegen().magic_tuple()
    versions = f"{numba.__version__} {llvmlite.__version__} {np.__version__}"
    return f"{sys.implementation.cache_tag} {versions} {machine}"
