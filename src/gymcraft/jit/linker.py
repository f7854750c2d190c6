"""Makes LLVM optimise each kernel once, as part of the entry that calls it.

By default Numba optimises and emits every function together with all that it calls, so a deep tree of
small kernels is compiled many times over. This module relies on Numba's private API, which is why
pyproject.toml caps Numba's version.
"""

import pickle
import sys
from collections.abc import Callable
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba import types
from numba.core import compiler, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing import make_concrete_template


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout  # the passes over the whole module do all the rest

    def _optimize_final_module(self) -> None:
        # With internal linkage LLVM inlines more and drops Numba's error codes, which is a fifth faster.
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def add_linking_library(self, library: Any) -> None:
        super().add_linking_library(library)
        if isinstance(library, _InnerLibrary):
            # The linker drops what nothing calls yet, so a callee must come after all its callers.
            needed = [*self._linking_libraries, *library._linking_libraries]
            self._linking_libraries: list[Any] = list(dict.fromkeys(reversed(needed)))[::-1]


class _InnerLibrary(_EntryLibrary):
    def finalize(self) -> None:
        self._finalized = True
        self._bitcode = super()._get_module_for_linking().as_bitcode()  # a tenth of the modules' size
        self._final_module = self._shared_module = None

    def _get_module_for_linking(self) -> Any:
        return binding.parse_bitcode(self._bitcode)


class _EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def compile_entry(function: Callable[..., Any], signature: Any, options: dict[str, Any]) -> Any:
    """Compiles to machine code, which Python calls through the result's `entry_point`."""
    dispatcher = numba.njit(signature, nogil=True, pipeline_class=_EntryCompiler, **options)(function)
    return dispatcher.overloads[signature.args]


def dump_entry(result: Any) -> bytes:
    """Numba's own cache is keyed on a file's path and date, so each install would compile again."""
    if result.library.has_dynamic_globals:
        raise TypeError(f"{result.fndesc.qualname} holds an address, such as that of a large global array")
    return bytes(serialize.dumps(result._reduce()))


def load_entry(data: bytes) -> Any:
    with global_compiler_lock:
        return compiler.CompileResult._rebuild(cpu_target.target_context, *pickle.loads(data))


def toolchain() -> str:
    """The versions and the CPU features that machine code depends on."""
    with global_compiler_lock:
        machine = cpu_target.target_context.codegen().magic_tuple()
    versions = f"{numba.__version__} {llvmlite.__version__} {np.__version__}"
    return f"{sys.implementation.cache_tag} {versions} {machine}"


def compile_inner(function: Callable[..., Any], signature: Any, options: dict[str, Any]) -> Any:
    """Compiles to LLVM IR only. Returns the Numba type through which other kernels call the function."""
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {**options, "nopython": True, "no_cpython_wrapper": True})
    flags.no_compile = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _InnerLibrary(target.codegen(), function.__qualname__)
    result = compiler.compile_extra(
        typing, target, function, signature.args, signature.return_type, flags, {}, library
    )
    target.insert_user_function(function, result.fndesc, [library])
    return types.Function(make_concrete_template(function.__qualname__, function, [signature]))
