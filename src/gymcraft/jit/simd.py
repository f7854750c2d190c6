"""Vectors for kernels: `LANES` numbers of 32 bits, which one instruction works on together (SIMD).

They behave like short NumPy arrays. Operators work lane by lane, a plain number stands for itself in every
lane, a comparison gives a `Mask`, and a vector of indexes gathers from a record's array. A record can have
`Floats` and `Ints` as fields. They are LLVM's own vectors, so they compile for any processor.

simd.pyi lists the operations.
"""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable

LANES = 8


class _Vector(types.Type):
    def __init__(self, name: str, lane: Any, scalar: Any) -> None:
        """`lane` is the type that a lane is stored as, and `scalar` the one that it is read as."""
        super().__init__(name)
        self.lane, self.scalar = lane, scalar

    def can_convert_from(self, typing_context: Any, other: Any) -> Any:
        return Conversion.safe if _common_type(self, other) == self else None


class _Addresses(types.Type):
    """A record or an array for each lane."""

    def __init__(self, scalar: Any) -> None:
        super().__init__(f"Addresses({scalar})")
        self.scalar = scalar


_MASK = _Vector("Mask", types.boolean, types.boolean)
_INTS = _Vector("Ints", types.int32, types.int64)
_FLOATS = _Vector("Floats", types.float32, types.float64)


class Floats(ctypes.c_float * LANES):
    _vector_ = _FLOATS


class Ints(ctypes.c_int32 * LANES):
    _vector_ = _INTS


class Mask:
    _vector_ = _MASK


FloatsLike, IntsLike = Floats, Ints  # a kernel converts its arguments, so only mypy tells them apart


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        lane = manager.lookup(vector.lane).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


@register_model(_Addresses)
class _AddressesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, addresses: _Addresses) -> None:
        super().__init__(manager, addresses, ir.ArrayType(cgutils.voidptr_t, LANES))


def _vector_of(kind: Any) -> _Vector | None:
    """The vector that holds values of this type, if any does."""
    if isinstance(kind, _Vector):
        return kind
    vectors = {types.Boolean: _MASK, types.Integer: _INTS, types.Float: _FLOATS}
    return next((vector for scalar, vector in vectors.items() if isinstance(kind, scalar)), None)


def _common_type(*kinds: Any) -> _Vector | None:
    """As in Python, truth values widen to integers, and integers to floats."""
    vectors = [_vector_of(kind) for kind in kinds]
    return None if None in vectors else max(vectors, key=[_MASK, _INTS, _FLOATS].index)


# Conversions.


@lower_cast(types.Boolean, _Vector)
@lower_cast(types.Number, _Vector)
def _broadcast(context: Any, builder: Any, source: Any, target: _Vector, value: Any) -> Any:
    empty = context.get_value_type(target)(ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, source, target.lane), _lane(0))
    return builder.shuffle_vector(first, empty, context.get_constant_null(_INTS))


@lower_cast(_Vector, _Vector)
def _convert(context: Any, builder: Any, source: _Vector, target: _Vector, value: Any) -> Any:
    if source == _MASK:
        return builder.select(value, *(_constant(context, target, number) for number in (1, 0)))
    return (builder.sitofp if target == _FLOATS else builder.fptosi)(value, context.get_value_type(target))


def _define_constructor(cls: Any) -> None:
    type_callable(cls)(lambda context: lambda value: _vector_of(value) and cls._vector_)

    @lower_builtin(cls, types.Any)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], signature.args[0], cls._vector_)


_define_constructor(Floats)
_define_constructor(Ints)


def _constant(context: Any, vector: _Vector, number: int) -> Any:
    return context.get_value_type(vector)([number] * LANES)


def _lane(number: int) -> Any:
    return cgutils.int32_t(number)


# Operators.


def _define_operator(function: Any, emitters: dict[_Vector, Callable[..., Any]], result: Any = None) -> None:
    """`emitters` has the instruction for each type of operands. The result is of that type by default."""

    def resolve(*operands: Any) -> Any:
        common = any(isinstance(each, _Vector) for each in operands) and _common_type(*operands)
        return (result or common)(*[common] * len(operands)) if common in emitters else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emitters[signature.args[0]](builder, *arguments)

    if function in (operator.neg, operator.invert, abs):
        type_callable(function)(lambda context: lambda a: resolve(a))
        lower_builtin(function, _Vector)(lower)
    else:
        type_callable(function)(lambda context: lambda a, b: resolve(a, b))
        lower_builtin(function, _Vector, _Vector)(lower)


def _call_llvm(builder: Any, name: str, floats: Any) -> Any:
    kind = ir.FunctionType(floats.type, [floats.type])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, [floats])


def _comparison(symbol: str) -> dict[_Vector, Callable[..., Any]]:
    compare_floats = _Builder.fcmp_unordered if symbol == "!=" else _Builder.fcmp_ordered
    return {
        _INTS: lambda builder, a, b: builder.icmp_signed(symbol, a, b),
        _FLOATS: lambda builder, a, b: compare_floats(builder, symbol, a, b),
    }


_Builder = ir.IRBuilder
_ARITHMETIC = {
    "add": {_INTS: _Builder.add, _FLOATS: _Builder.fadd},
    "sub": {_INTS: _Builder.sub, _FLOATS: _Builder.fsub},
    "mul": {_INTS: _Builder.mul, _FLOATS: _Builder.fmul},
    "truediv": {_FLOATS: _Builder.fdiv},
    "lshift": {_INTS: _Builder.shl},
    "rshift": {_INTS: _Builder.ashr},
    "and": {_INTS: _Builder.and_, _MASK: _Builder.and_},
    "or": {_INTS: _Builder.or_, _MASK: _Builder.or_},
    "xor": {_INTS: _Builder.xor, _MASK: _Builder.xor},
}
for _name, _emitters in _ARITHMETIC.items():
    _define_operator(getattr(operator, f"__{_name}__"), _emitters)
    _define_operator(getattr(operator, f"__i{_name}__"), _emitters)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_operator(getattr(operator, _name), _comparison(_symbol), _MASK)
_define_operator(operator.neg, {_INTS: _Builder.neg, _FLOATS: _Builder.fneg})
_define_operator(operator.invert, {_INTS: _Builder.not_, _MASK: _Builder.not_})
_define_operator(abs, {_FLOATS: lambda builder, a: _call_llvm(builder, "fabs", a)})


# Functions.


def _function(signature: Any, emit: Callable[..., Any]) -> Any:
    """What an intrinsic returns: its signature, and the code that it stands for."""
    return signature, lambda context, builder, signature, arguments: emit(builder, *arguments)


def _choose(symbol: str, a: Any, b: Any) -> Any:
    common = _common_type(a, b)
    compare = _comparison(symbol)[common]
    return _function(
        common(common, common), lambda builder, a, b: builder.select(compare(builder, a, b), a, b)
    )


@intrinsic
def minimum(typing_context: Any, a: Any, b: Any) -> Any:
    return _choose("<", a, b)


@intrinsic
def maximum(typing_context: Any, a: Any, b: Any) -> Any:
    return _choose(">", a, b)


@intrinsic
def where(typing_context: Any, mask: Any, a: Any, b: Any) -> Any:
    common = _common_type(a, b)
    return _function(common(_MASK, common, common), _Builder.select)


@intrinsic
def floor(typing_context: Any, a: Any) -> Any:
    return _function(_FLOATS(_FLOATS), lambda builder, a: _call_llvm(builder, "floor", a))


@intrinsic
def sqrt(typing_context: Any, a: Any) -> Any:
    return _function(_FLOATS(_FLOATS), lambda builder, a: _call_llvm(builder, "sqrt", a))


@intrinsic
def multiply_high(typing_context: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        wide = ir.VectorType(ir.IntType(64), LANES)
        product = builder.mul(builder.sext(a, wide), builder.sext(b, wide))
        return builder.trunc(builder.ashr(product, wide([32] * LANES)), a.type)

    return _function(_INTS(_INTS, _INTS), emit)


@intrinsic
def lane_numbers(typing_context: Any) -> Any:
    return _function(_INTS(), lambda builder: ir.VectorType(cgutils.int32_t, LANES)(list(range(LANES))))


@intrinsic
def bits_of(typing_context: Any, mask: Any) -> Any:
    def emit(builder: Any, mask: Any) -> Any:
        return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), ir.IntType(64))

    return _function(types.int64(_MASK), emit)


@intrinsic
def any_of(typing_context: Any, mask: Any) -> Any:
    def emit(builder: Any, mask: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(mask, ir.IntType(LANES)))

    return _function(types.boolean(_MASK), emit)


# Indexing. A gather is an ordinary load for each lane, since few processors have a faster instruction. In a
# chain of gathers, LLVM therefore makes a vector only of the last one's results.


def _gathered(scalar: Any) -> Any:
    return _vector_of(scalar) or _Addresses(scalar)


def _item_signature(typing_context: Any, array: Any) -> Any:
    array = array.scalar if isinstance(array, _Addresses) else array
    return typing_context.resolve_function_type(operator.getitem, (array, types.int64), {})


@type_callable(operator.getitem)
def _type_item(typing_context: Any) -> Any:
    def resolve(array: Any, index: Any) -> Any:
        if isinstance(array, _Vector):
            return array.scalar(array, types.int64) if isinstance(index, types.Integer) else None
        if index == _INTS or isinstance(array, _Addresses):
            return _gathered(_item_signature(typing_context, array).return_type)(array, _INTS)
        return None

    return resolve


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Addresses

    def generic_resolve(self, records: _Addresses, name: str) -> Any:
        field = self.context.resolve_getattr(records.scalar, name)
        return field and _gathered(field)


def _pack(context: Any, builder: Any, scalar: Any, values: list[Any]) -> Any:
    vector = _vector_of(scalar)
    if vector is None:
        return cgutils.pack_array(builder, values)
    packed = context.get_value_type(vector)(ir.Undefined)
    for lane, value in enumerate(values):
        packed = builder.insert_element(
            packed, context.cast(builder, value, scalar, vector.lane), _lane(lane)
        )
    return packed


@lower_builtin(operator.getitem, _Vector, types.Integer)
def _get_lane(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = signature.args[0]
    return context.cast(builder, builder.extract_element(*arguments), vector.lane, vector.scalar)


@lower_builtin(operator.getitem, types.Any, _Vector)
def _gather_items(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (arrays, indexes), is_shared = arguments, not isinstance(signature.args[0], _Addresses)
    item = _item_signature(context.typing_context, signature.args[0])
    get_item, values = context.get_function(operator.getitem, item), []
    for lane in range(LANES):
        index = builder.zext(builder.extract_element(indexes, _lane(lane)), ir.IntType(64))
        values.append(
            get_item(builder, (arrays if is_shared else builder.extract_value(arrays, lane), index))
        )
    return _pack(context, builder, item.return_type, values)


@lower_getattr_generic(_Addresses)
def _gather_fields(context: Any, builder: Any, records: _Addresses, addresses: Any, name: str) -> Any:
    get_field = context.get_getattr(records.scalar, name)
    each_record = cgutils.unpack_tuple(builder, addresses, LANES)
    values = [get_field(context, builder, records.scalar, each, name) for each in each_record]
    return _pack(context, builder, context.typing_context.resolve_getattr(records.scalar, name), values)
