import ctypes
import dis
import enum
import importlib
import os
import re
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import gymcraft
from gymcraft.jit import fingerprint as fingerprints
from gymcraft.jit.fingerprint import fingerprint
from gymcraft.tasks.goal import Op

CONSTANTS = """
import enum
from math import floor as rounded
from typing import NamedTuple
import numpy as np

IMPORTED = 11
QUALIFIED = 12
UNUSED = 13
STEPS = (14, 15)
TABLE = np.arange(2000) == 1000

class Kind(enum.IntEnum):
    FIRST = 16

class Pair(NamedTuple):
    left: int
    right: int
"""
KERNELS = '''
from typing import Annotated
import constants
from constants import IMPORTED, STEPS, TABLE, Kind, Pair, rounded
from gymcraft.jit.decorators import entry_on_demand, kernel, kernel_inlined
from gymcraft.jit.structs import POINTER, U8, Record, record

@record
class Leaf(Record):
    padding: Annotated[list[U8], 17]
    value: int

@record
class Root(Record):
    leaves: Annotated[list[Leaf], POINTER]

@kernel
def callee(number: float) -> tuple[int, int]:
    """A docstring."""
    total = IMPORTED + constants.QUALIFIED + STEPS[1] + Kind.FIRST + 18  # a comment
    return total + TABLE[0], Pair(rounded(number), 0).left

@kernel
def unrelated() -> int:
    return 19

@entry_on_demand  # or compile_all would compile every variant in later tests
def main(root: Root) -> int:
    return callee(root.leaves[0].value)[0]
'''


@pytest.fixture
def key_after(monkeypatch):
    def key(old="", new=""):
        assert old in CONSTANTS + KERNELS
        for name, source in (("constants", CONSTANTS), ("kernels", KERNELS)):
            monkeypatch.setitem(sys.modules, name, ModuleType(name))
            exec(source.replace(old, new), vars(sys.modules[name]))
        return fingerprint(sys.modules["kernels"].main)

    return key


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[(str(number), "99") for number in (11, 12, 15, 16, 17, 18, 1000)],
        ("11", "11.0"),
        ("import floor", "import ceil"),
        ("left: int\n    right: int", "right: int\n    left: int"),
        ("left: int", "left: float"),
        ("value: int", "value: U8"),
        ("number: float", "number: int"),
        ("tuple[int, int]", "tuple[int, float]"),
        ("total + TABLE", "total - TABLE"),
        ("@kernel\ndef callee", "@kernel_inlined\ndef callee"),
    ],
)
def test_the_key_changes_with_whatever_is_compiled_in(key_after, old, new):
    assert key_after(old, new) != key_after()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A docstring.", "Another,\n    of two lines."),
        ("# a comment", "\n    # another"),
        ("total", "result"),
        ("13", "99"),
        ("19", "99"),
    ],
)
def test_the_key_ignores_what_is_not(key_after, old, new):
    assert key_after(old, new) == key_after()


def test_the_key_ignores_which_module_first_made_an_array_class(key_after, monkeypatch):
    before = key_after()
    monkeypatch.setattr(ctypes.c_uint8 * 17, "__module__", "elsewhere")
    assert key_after() == before


def engine_kernels():
    package = Path(gymcraft.__file__).parent
    for path in sorted(package.rglob("*.py")):
        if re.search(rb"\n@(kernel|entry|rare_entry)", path.read_bytes()):
            module = importlib.import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
            for value in list(vars(module).values()):
                if hasattr(value, "py_func") and value.py_func.__module__ == module.__name__:
                    yield value


def globals_read(function):
    """Each as its namespace and name. This decodes the bytecode, which is too slow for the key itself."""
    value = None
    for instruction in dis.get_instructions(function):
        name, namespace = instruction.argval, {}
        if instruction.opname == "LOAD_GLOBAL":
            namespace = function.__globals__
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            namespace = vars(value) if value.__name__ not in ("math", "numpy") else {}
        value = namespace.get(name) if namespace else None
        if value is not None:
            yield namespace, name


def changed(value):
    if isinstance(value, enum.EnumType):
        other = enum.IntEnum(value.__name__, {member.name: member + 1 for member in value})
        other.__module__ = value.__module__
        return other
    if isinstance(value, tuple):
        return (*value[:-1], changed(value[-1]))
    if isinstance(value, np.ndarray):
        return np.where(np.arange(value.size).reshape(value.shape) == value.size - 1, value == 0, value)
    assert isinstance(value, int | float | np.number), f"check that the key covers {value!r}"
    return type(value)(0 if value else 1)


def test_every_constant_that_the_engine_reads_is_in_the_key(monkeypatch):
    describe = fingerprints._describe_definition.__wrapped__  # without its memo
    constants = []
    for kernel in engine_kernels():
        description, references = describe(kernel)
        for namespace, name in {name: (space, name) for space, name in globals_read(kernel.py_func)}.values():
            value = namespace[name]
            if hasattr(value, "py_func"):
                assert value in references
            elif isinstance(value, enum.EnumType) or not (callable(value) or isinstance(value, ModuleType)):
                constants.append(value)
                with monkeypatch.context() as patch:
                    patch.setitem(namespace, name, changed(value))
                    assert describe(kernel)[0] != description, f"{kernel.py_func.__name__} misses {name}"
    assert len(constants) > 500 and any(value is Op for value in constants)


def test_the_keys_are_the_same_in_another_process():
    code = f"""
import runpy, sys
test = runpy.run_path({__file__!r})
sys.stdout.buffer.write(b"".join(map(test["fingerprint"], test["engine_kernels"]())))
"""
    other = subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": "1"})
    is_same = other == b"".join(map(fingerprint, engine_kernels()))  # too long for pytest to compare
    assert is_same
