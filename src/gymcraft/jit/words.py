"""Lets kernels handle many cells of a byte array at once. A word is eight, the first in its lowest byte."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WORD_SIZE = 8
EVERY_BYTE = 0x0101010101010101  # a byte times this fills a word

_WORD, _BYTES = ir.IntType(64), ir.VectorType(ir.IntType(8), WORD_SIZE)


def _address(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset], inbounds=True), _WORD.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load_word(typing_context: Any, data: Any, offset: Any) -> Any:
    """The offset is in bytes, and need not be aligned."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(builder, *arguments), align=1)

    return types.int64(data, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store_word(typing_context: Any, data: Any, offset: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(builder, *arguments[:2]), align=1)
        return context.get_dummy_value()

    return types.none(data, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def equal_bytes(typing_context: Any, a: Any, b: Any) -> Any:
    """A mask with 0xFF in each byte in which two words are equal."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_equal = builder.icmp_unsigned("==", *(builder.bitcast(word, _BYTES) for word in arguments))
        return builder.bitcast(builder.sext(is_equal, _BYTES), _WORD)

    return types.int64(types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def copy_bytes(typing_context: Any, data: Any, offset: Any, source: Any, count: Any) -> Any:
    """Copies the start of `source` into `data`. With a constant count, that is a few vector instructions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.raw_memcpy(builder, builder.gep(arguments[0], [arguments[1]]), *arguments[2:], 1)
        return context.get_dummy_value()

    return types.none(data, types.int64, source, types.int64), generate
