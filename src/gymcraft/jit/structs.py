"""Records that Python and the kernels read by the same field names.

A record is a C struct. Python sees it through ctypes, NumPy through `dtype_of`, and a kernel gets one
pointer to it. Numba's own structured arrays would do, but they cost 6 µs a record in every call from
Python, and their size in the argument list slows both the compiler and the compiled code.

In a kernel every integer field reads as int64 and every floating-point one as float64, whatever is stored.
"""

import contextlib
import ctypes
import functools
import mmap
import operator
import os
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import NativeValue, lower_builtin, models, register_model, unbox

U8 = Annotated[int, ctypes.c_uint8]
I16 = Annotated[int, ctypes.c_int16]
U16 = Annotated[int, ctypes.c_uint16]
I64 = Annotated[int, ctypes.c_int64]
F32 = Annotated[float, ctypes.c_float]
POINTER = "pointer"  # marks a field that holds the address of a record, or of a list of any length

CACHE_LINE = 64
CHECK_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK") == "1"

_ITEM = "item"  # one name for `_tag`, since lists of different types may share their memory
_SCALARS = {int: ctypes.c_int32, float: ctypes.c_double, bool: ctypes.c_bool}
_R = TypeVar("_R", bound="Record")


class Record(ctypes.Structure):
    """The base of a class decorated with `@record`."""


def record(cls: type[_R]) -> type[_R]:
    """Lays out a class from its annotations. `Annotated[list[T], n]` is an array of n."""
    cls._fields_ = [(name, _ctype(hint)) for name, hint in cls.__annotations__.items()]
    return cls


def _ctype(hint: Any) -> Any:
    if get_origin(hint) is not Annotated:
        return _SCALARS.get(hint, hint)
    base, metadata = get_args(hint)
    if metadata == POINTER:
        target = _ctype(get_args(base)[0]) * 0 if get_origin(base) is list else base
        return type("Pointer", (ctypes.c_void_p,), {"_pointee_": target})
    return _ctype(get_args(base)[0]) * metadata if isinstance(metadata, int) else metadata


@functools.cache
def dtype_of(ctype: Any) -> np.dtype[Any]:
    if issubclass(ctype, ctypes.Array):
        row = dtype_of(ctype._type_)
        return np.dtype((row.base, (ctype._length_, *row.shape)))
    if issubclass(ctype, Record):
        return np.dtype([(field[0], dtype_of(field[1])) for field in ctype._fields_], align=True)
    scalar: np.dtype[Any] = np.dtype(ctype)
    return scalar


def as_array(data: Any) -> np.ndarray[Any, Any]:
    """A NumPy view of an array field, or of a record as an array of one."""
    ctype: Any = data._type_ if isinstance(data, ctypes.Array) else type(data)
    return np.frombuffer(data, dtype_of(ctype))


def lazy_zeros(ctype: Any, offset: int = 0) -> Any:
    """A zeroed record or array whose pages are allocated on first use. ctypes would write to all of them.

    It starts `offset` bytes into a page.
    """
    # Not NumPy's zeros, which ask for huge pages, and write to all of any memory that malloc reuses.
    pages = mmap.mmap(-1, offset + ctypes.sizeof(ctype), access=mmap.ACCESS_COPY)
    with contextlib.suppress(AttributeError, OSError):  # some Linux systems give huge pages unasked
        pages.madvise(mmap.MADV_NOHUGEPAGE)
    return ctype.from_buffer(pages, offset)


def clear(data: Any) -> None:
    """Sets a record or an array to zero, in Python or in a kernel."""
    ctypes.memset(ctypes.addressof(data), 0, ctypes.sizeof(data))


def is_zero(data: Any) -> bool:
    """Whether a record or an array is all zero, in Python or in a kernel."""
    return not any(bytes(data))


class _Ref(types.Type):  # type: ignore[misc]
    """The address of a record or an array."""

    def __init__(self, ctype: Any) -> None:
        self.ctype = ctype
        super().__init__(_name(ctype))

    @property
    def key(self) -> Any:
        return self.ctype


def _name(ctype: Any) -> str:
    if issubclass(ctype, ctypes.Array):
        return f"{_name(ctype._type_)}[{ctype._length_}]"
    return f"{ctype.__module__}.{ctype.__name__}"


def _class_symbol(name: str) -> str:
    return f"gymcraft_class_{name.encode().hex()}"


def class_symbols(arguments: Iterable[Any]) -> dict[str, Any]:
    """The variables from which an entry reads its arguments' classes, whose addresses differ by process."""
    return {_class_symbol(each.name): each.ctype for each in arguments if isinstance(each, _Ref)}


@functools.cache
def kernel_type(ctype: Any) -> Any:
    """The Numba type that a value of this layout has in a kernel."""
    if hasattr(ctype, "_vector_"):  # see simd.py
        return ctype._vector_
    ctype = getattr(ctype, "_pointee_", ctype)
    if issubclass(ctype, Record | ctypes.Array):
        return _Ref(ctype)
    return {"b": types.boolean, "f": types.float64}.get(np.dtype(ctype).kind, types.int64)


@functools.cache
def _field(ref: _Ref, name: str) -> Any:
    return dict(getattr(ref.ctype, "_fields_", ())).get(name)


register_model(_Ref)(models.OpaqueModel)


@unbox(_Ref)  # type: ignore[untyped-decorator]
def _unbox(ref: _Ref, obj: Any, c: Any) -> Any:
    """Takes a record's address from a Python argument. Any other buffer would be read as the wrong layout."""
    variable = c.context.declare_env_global(c.builder.module, _class_symbol(ref.name))
    buffer, expected = c.pyapi.alloca_buffer(), c.builder.load(variable)
    found = c.pyapi.get_type(obj)
    with c.builder.if_else(c.builder.icmp_unsigned("==", found, expected)) as (matches, differs):
        with matches:
            c.pyapi.get_buffer(obj, buffer)
        with differs:
            c.pyapi.err_format("PyExc_TypeError", "a kernel expected %R, but got %R", expected, found)
    address = c.builder.load(c.builder.bitcast(buffer, cgutils.voidptr_t.as_pointer()))  # its first field
    return NativeValue(
        address, is_error=c.pyapi.c_api_error(), cleanup=lambda: c.pyapi.release_buffer(buffer)
    )


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Ref

    def generic_resolve(self, ref: _Ref, name: str) -> Any:
        ctype = _field(ref, name)
        return ctype and kernel_type(ctype)


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, kws: Any) -> Any:
        if isinstance(args[0], _Ref) and isinstance(args[1], types.Integer):
            return kernel_type(args[0].ctype._type_)(args[0], types.int64)
        return None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, kws: Any) -> Any:
        if isinstance(args[0], _Ref) and isinstance(args[1], types.Integer):
            return types.none(args[0], types.int64, kernel_type(args[0].ctype._type_))
        return None


@infer_global(clear)
class _Clear(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, kws: Any) -> Any:
        return types.none(*args)


@infer_global(is_zero)
class _IsZero(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, kws: Any) -> Any:
        return types.boolean(*args)


@functools.cache
def _stored_type(ctype: Any) -> Any:
    return getattr(types, np.dtype(ctype).name.replace("bool", "boolean"))


def _tag(builder: Any, access: Any, name: str) -> Any:
    """Tells LLVM that accesses with different names never overlap, so it need not read a field again."""
    add, offset = builder.module.add_metadata, ir.IntType(64)(0)
    kind = add([name, add(["gymcraft"]), offset])
    access.set_metadata("tbaa", add([kind, kind, offset]))
    return access


def _load(context: Any, builder: Any, address: Any, ctype: Any, name: str) -> Any:
    if hasattr(ctype, "_vector_"):
        vector = context.get_value_type(ctype._vector_)
        return _tag(builder, builder.load(address, typ=vector, align=ctypes.alignment(ctype)), name)
    if issubclass(ctype, Record | ctypes.Array):
        return address
    if hasattr(ctype, "_pointee_"):
        return _tag(builder, builder.load(address, typ=cgutils.voidptr_t), name)
    stored = _stored_type(ctype)
    model = context.data_model_manager[stored]
    value = model.from_data(builder, _tag(builder, builder.load(address, typ=model.get_data_type()), name))
    return context.cast(builder, value, stored, kernel_type(ctype))


def _store(context: Any, builder: Any, address: Any, ctype: Any, value: Any, name: str) -> None:
    if hasattr(ctype, "_vector_"):
        typed = builder.bitcast(address, value.type.as_pointer())
        _tag(builder, builder.store(value, typed, align=ctypes.alignment(ctype)), name)
        return
    if issubclass(ctype, Record | ctypes.Array):
        cgutils.raw_memmove(builder, address, value, cgutils.intp_t(ctypes.sizeof(ctype)), 1)
        return
    if not hasattr(ctype, "_pointee_"):
        stored = _stored_type(ctype)
        value = context.cast(builder, value, kernel_type(ctype), stored)
        value = context.data_model_manager[stored].as_data(builder, value)
    _tag(builder, builder.store(value, builder.bitcast(address, value.type.as_pointer())), name)


def _field_address(builder: Any, ref: _Ref, base: Any, name: str) -> Any:
    return builder.gep(base, [cgutils.intp_t(getattr(ref.ctype, name).offset)], inbounds=True)


def _item_address(context: Any, builder: Any, array: Any, base: Any, index: Any) -> Any:
    if CHECK_BOUNDS and array._length_:
        with builder.if_then(builder.icmp_unsigned(">=", index, index.type(array._length_)), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, (f"index out of {_name(array)}",))
    offset = builder.mul(index, ir.Constant(index.type, ctypes.sizeof(array._type_)))
    return builder.gep(base, [offset], inbounds=True)


@lower_getattr_generic(_Ref)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, ref: _Ref, base: Any, name: str) -> Any:
    address = _field_address(builder, ref, base, name)
    return _load(context, builder, address, _field(ref, name), f"{ref.name}.{name}")


@lower_setattr_generic(_Ref)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    ctype = _field(sig.args[0], name)
    value = context.cast(builder, args[1], sig.args[1], kernel_type(ctype))
    address = _field_address(builder, sig.args[0], args[0], name)
    _store(context, builder, address, ctype, value, f"{sig.args[0].name}.{name}")


@lower_builtin(operator.getitem, _Ref, types.Integer)  # type: ignore[untyped-decorator]
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    array = sig.args[0].ctype
    return _load(context, builder, _item_address(context, builder, array, *args), array._type_, _ITEM)


@lower_builtin(operator.setitem, _Ref, types.Integer, types.Any)  # type: ignore[untyped-decorator]
def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    array = sig.args[0].ctype
    _store(context, builder, _item_address(context, builder, array, *args[:2]), array._type_, args[2], _ITEM)
    return context.get_dummy_value()


@lower_builtin(clear, _Ref)  # type: ignore[untyped-decorator]
def _clear(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    cgutils.memset(builder, args[0], cgutils.intp_t(ctypes.sizeof(sig.args[0].ctype)), 0)
    return context.get_dummy_value()


@lower_builtin(is_zero, _Ref)  # type: ignore[untyped-decorator]
def _is_zero(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    integer = ir.IntType(8 * ctypes.sizeof(sig.args[0].ctype))  # as wide as the whole record
    value = builder.load(builder.bitcast(args[0], integer.as_pointer()), align=1)
    return builder.icmp_unsigned("==", value, integer(0))
