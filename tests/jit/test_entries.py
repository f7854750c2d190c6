import os
import subprocess
import sys

import pytest

from gymcraft.jit.decorators import entry_on_demand
from gymcraft.jit.structs import Record, as_array, record

PROGRAM = """
import logging, sys
from typing import Annotated
from gymcraft.jit.decorators import entry
from gymcraft.jit.structs import Record, record

@record
class Row(Record):
    cells: Annotated[list[int], 4]

@entry
def read(row: Row, index: int) -> int:
    return row.cells[index]

logging.basicConfig(stream=sys.stdout, format="%(message).9s")
logging.getLogger("gymcraft.jit").setLevel(logging.DEBUG)
for arguments in ((Row(), 3), (Row(), 4), (Row(), -1), (bytearray(16), 0)):
    try:
        print(read(*arguments))
    except (IndexError, TypeError) as error:
        print(type(error).__name__)
"""


@record
class Source(Record):
    value: int


@record
class Target(Record):
    value: int


@entry_on_demand
def copy(source: Source, target: Target) -> None:
    target.value = source.value


def test_an_entry_refuses_all_but_its_own_record_classes():
    source, target = Source(1), Target(2)
    with pytest.raises(TypeError, match=r"expected .*Source.*, but got .*Target"):
        copy(target, source)
    for wrong in (source, as_array(target), bytearray(4), (Target * 1)(), Target, None, 0):
        with pytest.raises(TypeError, match=r"expected .*Target"):
            copy(source, wrong)
    assert (source.value, target.value) == (1, 2)
    copy(source, target)
    assert target.value == 1


def test_a_refused_call_keeps_no_reference():
    source = Source()
    before = sys.getrefcount(source)
    with pytest.raises(TypeError):
        copy(source, source)
    assert sys.getrefcount(source) == before


def test_types_and_bounds_are_checked_by_compiled_and_by_cached_code(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM, encoding="utf-8")
    command = [sys.executable, tmp_path / "program.py"]
    variables = {**os.environ, "GYMCRAFT_CACHE": str(tmp_path), "NUMBA_BOUNDSCHECK": "1"}
    results = ["0", "IndexError", "IndexError", "TypeError"]
    assert subprocess.check_output(command, env=variables, text=True).split() == ["Compiling", *results]
    assert subprocess.check_output(command, env=variables, text=True).split() == results
