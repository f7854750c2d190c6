"""Describes everything that Numba compiles into an entry, for use as its cache key.

That is the bytecode of the entry and of every kernel that it reaches, the value of each global that they
read, and the layout of their records. Comments, the text of docstrings and other kernels do not count, so an
edit recompiles only the entries that it affects.
"""

import ctypes
import enum
import functools
import inspect
import math
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any, get_args

import numpy as np

from gymcraft.jit.line_tables import LINE_TABLES
from gymcraft.jit.structs import Record

_LITERALS = (int, float, complex, str, bytes, frozenset, range, slice, enum.Enum, np.generic, np.dtype)


def fingerprint(kernel: Any) -> bytes:
    descriptions, pending, seen = [], [kernel], {kernel}
    while pending:
        description, references = _describe_definition(pending.pop())
        descriptions.append(description)
        for reference in references:
            if reference not in seen:
                seen.add(reference)
                pending.append(reference)
    return "\n".join(descriptions).encode()


@functools.cache
def _describe_definition(definition: Any) -> tuple[str, list[Any]]:
    """Describes one kernel or record class, and lists the others that it refers to."""
    parts: list[Any]
    if isinstance(definition, type) and issubclass(definition, Record):
        parts = [definition, *getattr(definition, "_fields_", ())]
    else:
        function = definition.py_func
        parts = [definition, type(definition), *function.__annotations__.values()]
        if LINE_TABLES:
            parts += [function.__code__.co_firstlineno, function.__code__.co_linetable]
        parts += [cell.cell_contents for cell in function.__closure__ or ()]
        parts += _code_parts(function.__code__, function.__globals__, function.__doc__)
    references: list[Any] = []
    return _describe(tuple(parts), references), references


def _code_parts(code: CodeType, namespace: dict[str, Any], docstring: str | None) -> Iterator[Any]:
    yield (code.co_code + code.co_exceptiontable).hex()
    yield " ".join(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_parts(constant, namespace, None)
        else:
            yield None if constant is docstring else constant
    yield from _globals_named(code.co_names, namespace, {math, np})  # their versions are in the key


def _globals_named(names: tuple[str, ...], namespace: dict[str, Any], skipped: set[Any]) -> Iterator[Any]:
    """Includes `module.NAME`. The names mix globals with attributes, so this may give more than is read."""
    for name in names:
        if name in namespace:
            value = namespace[name]
            yield name, value
            if isinstance(value, ModuleType) and value not in skipped:
                yield from _globals_named(names, vars(value), {*skipped, value})


def _describe(value: Any, references: list[Any]) -> str:
    """The same text in every process. A kernel or a record class is only named, and added to `references`."""
    if value is None or isinstance(value, _LITERALS):
        return repr(value)
    if isinstance(value, tuple):
        items = ", ".join([_describe(item, references) for item in value])
        return f"{getattr(value, '_fields', '')}({items})"
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    if isinstance(value, type):
        if issubclass(value, ctypes.Array):  # not by name: its module is whichever first made such an array
            return "array" + _describe((value._type_, value._length_), references)
        return _name(value) + _describe(_class_parts(value, references), references)
    if hasattr(value, "py_func"):
        references.append(value)
        return _name(value.py_func)
    return _name(value) + _describe(get_args(value), references)  # a function, or a hint like tuple[int, int]


def _class_parts(cls: Any, references: list[Any]) -> tuple[Any, ...]:
    if issubclass(cls, Record):
        references.append(cls)
    elif issubclass(cls, enum.Enum):
        return tuple(cls.__members__.items())
    elif hasattr(cls, "_field_defaults"):  # a named tuple
        return cls._fields, *inspect.get_annotations(cls).values(), *cls._field_defaults.items()
    elif hasattr(cls, "_pointee_"):
        return (cls._pointee_,)
    return ()


def _name(value: Any) -> str:
    return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"
