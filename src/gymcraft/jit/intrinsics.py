"""Processor instructions that Python cannot express. Only kernels can call them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """The number of zero bits below the lowest set bit: 64 for zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def atomic_add(typing_context: Any, record: Any, amount: Any) -> Any:
    """Adds to a record's first field, which must be an I64, and returns its previous value."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counter = builder.bitcast(arguments[0], ir.IntType(64).as_pointer())
        return builder.atomic_rmw("add", counter, arguments[1], "seq_cst")

    return types.int64(record, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def atomic_load(typing_context: Any, record: Any) -> Any:
    """Reads what `atomic_add` changes. What another thread wrote before that change is then visible too."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counter = builder.bitcast(arguments[0], ir.IntType(64).as_pointer())
        return builder.load_atomic(counter, "seq_cst", 8)

    return types.int64(record), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, data: Any, offset: Any) -> Any:
    """Starts loading the byte at `offset` of a record or an array into the CPU cache. It need not exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        options = map(cgutils.int32_t, (0, 3, 1))  # for reading, into every cache level, as data
        builder.call(function, [builder.gep(arguments[0], [arguments[1]]), *options])
        return context.get_dummy_value()

    return types.none(data, types.int64), generate
