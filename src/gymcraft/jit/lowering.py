"""Turns one kernel's typed SSA form into LLVM bitcode, in which other kernels are only declared.

Numba implements each operation. Its variables would live on the stack, though, and its calls would unpack a
whole exception state. Without those there is less than half as much IR to build, print, parse and optimise.
"""

import copy
import functools
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding
from llvmlite.ir import Module
from numba import types
from numba.core import callconv, cgutils, compiler, funcdesc, ir, lowering
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing import make_concrete_template

from gymcraft.jit.frontend import TypedFunction, infer_types, typing_context
from gymcraft.jit.line_tables import LINE_TABLES, LineTable


def compile_kernel(function: Callable[..., Any], symbol: str, signature: Any, inlined: bool) -> bytes:
    with _library(symbol) as library:
        typed = infer_types(function, signature)
        lower = _Lower(_target_context(), library, _descriptor(function, symbol, signature, typed), typed.ir)
        lower.lower_normal_function(lower.fndesc)
        if inlined:
            lower.function.attributes.add("alwaysinline")
        library.add_ir_module(lower.module)
        return library.bitcode(exported=symbol)


def compile_wrapper(function: Callable[..., Any], symbol: str, signature: Any) -> bytes:
    """The C function through which Python calls a kernel, without the GIL."""
    with _library(symbol) as library:
        descriptor = _descriptor(function, symbol, signature)
        environment = Environment.from_fndesc(descriptor)
        _target_context().create_cpython_wrapper(library, descriptor, environment, None, release_gil=True)
        return library.bitcode(exported=descriptor.llvm_cpython_wrapper_name)


def declare_kernel(symbol: str, signature: Any) -> Any:
    """The Numba type through which kernels call this one, whether or not it has been compiled."""

    def call(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        kind = context.call_conv.get_function_type(signature.return_type, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, kind, symbol)
        result, exception = cgutils.alloca_once(builder, kind.args[0].pointee), builder.function.args[1]
        unpacked = context.get_arg_packer(signature.args).as_arguments(builder, arguments)
        status = builder.call(callee, [result, exception, *unpacked])
        with builder.if_then(builder.icmp_signed("!=", status, callconv.RETCODE_OK), likely=False):
            builder.ret(status)
        return context.get_returned_value(builder, signature.return_type, builder.load(result))

    _target_context().insert_func_defn([(call, call, signature.args)])
    return types.Function(make_concrete_template(symbol, call, [signature]))


def environment_symbol(symbol: str) -> str:
    return f"environment{symbol}"


def _descriptor(
    function: Callable[..., Any], symbol: str, signature: Any, typed: TypedFunction | None = None
) -> Any:
    return funcdesc.FunctionDescriptor(
        native=True,
        modname=function.__module__,
        qualname=function.__qualname__,
        unique_name=symbol,
        doc="",
        typemap=typed and typed.variable_types,
        restype=signature.return_type,
        calltypes=typed and typed.call_types,
        args=function.__code__.co_varnames[: len(signature.args)],
        kws=(),
        mangler=lambda *_, **__: symbol,
        argtypes=signature.args,
        env_name=environment_symbol(symbol),
        global_dict=function.__globals__,
    )


@functools.cache
def _target_context() -> Any:
    """Numba's target context, with memoised lookups."""
    context = copy.copy(cpu_target.target_context)
    context.typing_context = typing_context()
    context.enable_nrt = False
    context.error_model = callconv.create_error_model("numpy", context)
    context.get_function = functools.cache(context.get_function)
    context.get_getattr = functools.cache(context.get_getattr)
    context.get_setattr = functools.cache(context.get_setattr)
    return context


class _Library:
    """Collects a kernel's module, and the helpers that Numba compiles for operations such as `**`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._helpers: list[Any] = []

    def create_ir_module(self, name: str) -> Module:
        return _target_context().codegen()._create_empty_module(name)

    def add_ir_module(self, module: Module) -> None:
        self._module = binding.parse_assembly(cgutils.normalize_ir_text(str(module)))
        if "sqrt" in module.globals:  # the processor's instruction, in place of a call to the C library
            self._module.get_function("sqrt").name = "llvm.sqrt.f64"

    def add_linking_library(self, library: Any) -> None:
        self._helpers.append(library)

    def bitcode(self, exported: str) -> bytes:
        with self._module as module:
            for helper in dict.fromkeys(self._helpers):
                module.link_in(helper._get_module_for_linking(), preserve=True)
            for function in module.functions:  # Numba's names for helpers are unique only in one process
                if not function.is_declaration and function.name != exported:
                    function.linkage = binding.Linkage.internal
            if any(each.name.startswith("numba.dynamic.globals") for each in module.global_variables):
                raise TypeError(f"{self.name} holds an address, such as that of a large global array")
            module.verify()
            return bytes(module.as_bitcode())


@contextmanager
def _library(name: str) -> Iterator[_Library]:
    flags = compiler.Flags()  # which the helpers inherit
    cpu_target.options.parse_as_flags(flags, {"nopython": True, "_nrt": False, "error_model": "numpy"})
    library = _Library(name)
    with global_compiler_lock, ConfigStack().enter(flags), _target_context().push_code_library(library):
        cpu_target.target_context.refresh()  # a module imported since may have registered operations
        yield library


@functools.cache
def _implementation(operation: Any, arguments: Any) -> Any:
    typing = typing_context()
    function = typing.resolve_value_type(operation)
    return _target_context().get_function(function, function.get_call_type(typing, arguments, {}))


class _Lower(lowering.Lower):  # type: ignore[misc]
    """Each of Numba's variables is assigned once, so it can be an LLVM value, and its phis LLVM's phis."""

    def init(self) -> None:
        self._values: dict[str, Any] = {}
        self._phis: list[tuple[int, Any]] = []

    def loadvar(self, name: str) -> Any:
        return self._values[name]

    def lower_function_body(self) -> Any:
        self.pyapi = None
        self._lines = LineTable(self.function, self.func_ir.func_id) if LINE_TABLES else None
        entry = self.builder.block
        self.blkmap = {label: self.function.append_basic_block(f"B{label}") for label in self.blocks}
        ends = {}  # an operation may split its block
        for label in compute_cfg_from_blocks(self.func_ir.blocks).topo_order():
            self.builder.position_at_end(self.blkmap[label])
            for statement in self.func_ir.blocks[label].body:
                self._lower_statement(label, statement)
            ends[label] = self.builder.block
        for label, statement in self._phis:
            self._complete_phi(label, statement, ends)
        return entry

    def _lower_statement(self, label: int, statement: Any) -> None:
        self.loc = statement.loc
        if self._lines:
            self.builder.debug_metadata = self._lines.location(statement.loc.line)
        if not isinstance(statement, ir.Assign):
            self.lower_inst(statement)
            return
        name = statement.target.name
        if isinstance(statement.value, ir.Expr) and statement.value.op == "phi":
            self._values[name] = self.builder.phi(self.context.get_value_type(self.typeof(name)))
            self._phis.append((label, statement))
        else:
            self._values[name] = self.lower_assign(self.typeof(name), statement)

    def _complete_phi(self, label: int, statement: Any, ends: dict[int, Any]) -> None:
        phi, kind = self._values[statement.target.name], self.typeof(statement.target.name)
        for source, variable in zip(
            statement.value.incoming_blocks, statement.value.incoming_values, strict=True
        ):
            self.builder.position_before(ends[source].terminator)
            value = phi.type(None) if variable is ir.UNDEFINED else self._cast_var(variable, kind)
            for _ in range(self.func_ir.blocks[source].terminator.get_targets().count(label)):
                phi.add_incoming(value, ends[source])

    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        result = self._apply(operation, signature, expression.lhs, expression.rhs)
        return self.context.cast(self.builder, result, signature.return_type, result_type)

    def lower_getitem(self, result_type: Any, _: Any, container: Any, index: Any, signature: Any) -> Any:
        result = self._apply(operator.getitem, signature, container, index)
        return self.context.cast(self.builder, result, signature.return_type, result_type)

    def lower_setitem(self, container: Any, index: Any, value: Any, signature: Any) -> None:
        self._apply(operator.setitem, signature, container, index, value)

    def _apply(self, operation: Any, signature: Any, *variables: Any) -> Any:
        arguments = tuple(map(self._cast_var, variables, signature.args))
        return _implementation(operation, signature.args)(self.builder, arguments)
