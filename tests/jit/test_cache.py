import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gymcraft.jit.cache import cached

PROGRAM = """
import logging, sys
from gymcraft.jit.decorators import entry, kernel

@kernel
def factor() -> int:
    return {}

@entry
def times(number: int) -> int:
    return factor() * number

logging.basicConfig(stream=sys.stdout, format="%(message).9s")
logging.getLogger("gymcraft.jit").setLevel(logging.DEBUG)
print(times(7))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GYMCRAFT_CACHE", str(tmp_path / "缓 存"))
    return tmp_path / "缓 存"


def test_a_thing_is_made_again_only_for_other_sources_or_a_damaged_file(folder):
    assert cached("thing", [b"a"], lambda: b"first") == b"first"
    assert cached("thing", [b"a"], lambda: b"second") == b"first"
    (file,) = folder.glob("*.bin")
    assert cached("thing", [b"b"], lambda: b"third") == b"third"
    for damaged in (b"", file.read_bytes()[:-1], file.read_bytes().replace(b"first", b"thirs")):
        file.write_bytes(damaged)
        assert cached("thing", [b"a"], lambda: b"mended") == b"mended"
        assert cached("thing", [b"a"], lambda: b"again") == b"mended"


def test_one_makes_it_for_all_who_ask_at_once():
    makers = []

    def make():
        makers.append(1)
        time.sleep(0.2)
        return b"made"

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: cached("thing", [], make), range(4))) == {b"made"}
    assert len(makers) == 1


def test_a_folder_that_cannot_be_written_costs_one_warning(folder, caplog):
    folder.touch()
    assert [cached("thing", [], lambda: b"made") for _ in range(2)] == [b"made"] * 2
    assert caplog.text.count("set GYMCRAFT_CACHE") == 1


def test_machine_code_goes_by_its_source_and_not_by_its_place(tmp_path):
    def run(name, factor):
        (tmp_path / name).write_text(PROGRAM.format(factor), encoding="utf-8")
        return subprocess.check_output([sys.executable, tmp_path / name], text=True).split()

    assert run("one.py", 2) == ["Compiling", "14"]
    assert run("moved.py", 2) == ["14"]
    assert run("one.py", 3) == ["Compiling", "21"]


def age(folder, days):
    for file in folder.iterdir():
        then = file.stat().st_mtime - days * 24 * 60 * 60
        os.utime(file, (then, then))


def names_in(folder):
    return {file.name.partition("-")[0] for file in folder.iterdir()}


def test_a_new_entry_prunes_those_unused_for_a_month_and_no_other_file(folder):
    for name in ("used", "unused"):
        cached(name, [], lambda: b"made")
    (folder / f".interrupted-{'0' * 16}.bin.{'0' * 32}.tmp").touch()
    (folder / "notes-1.bin").touch()
    (folder / f"undeletable-{'0' * 16}.bin").mkdir()
    age(folder, 20)
    cached("used", [], lambda: b"made again")
    cached("second", [], lambda: b"made")
    assert names_in(folder) == {"used", "unused", ".interrupted", "notes", "undeletable", "second"}
    age(folder, 20)
    cached("third", [], lambda: b"made")
    assert names_in(folder) == {"used", "notes", "undeletable", "second", "third"}
    assert cached("used", [], lambda: b"made again") == b"made"
    assert cached("unused", [], lambda: b"made again") == b"made again"


def test_pruning_never_fails_those_who_share_the_folder(folder, monkeypatch):
    monkeypatch.setattr("gymcraft.jit.cache._MAX_UNUSED", -60)  # even files in use are deleted

    def ask(number):
        content = bytes([number % 3]) * 1000
        return cached("thing", [content], lambda: content) == content

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(ask, range(60)))


SHARING = """
import logging, sys
from gymcraft.jit.decorators import compile_all, entry, kernel

@kernel
def shared() -> int:
    return 2

@entry
def first() -> int:
    return shared() + shared() - 1  # twice, or it would be compiled in the form for a single call site

@entry
def second() -> int:
    return shared() + 2

@entry
def third() -> int:
    return shared() + 3

logging.basicConfig(stream=sys.stdout, format="%(message)s")
logging.getLogger("gymcraft.jit").setLevel(logging.DEBUG)
for source in sys.argv[1:]:
    print(eval(source))
"""


def test_entries_share_their_kernels_and_are_found_however_they_were_compiled(tmp_path, folder):
    def run(*sources):
        command = [sys.executable, "-c", SHARING, *sources]
        return subprocess.check_output(command, text=True).splitlines()

    assert run("first()", "compile_all(rare=False)") == [
        *("Compiling 2 of 2 kernels", "3"),
        *("Compiling 2 of 3 kernels", "None"),
    ]
    assert run("third()", "first()", "second()") == ["5", "3", "4"]
    for file in folder.glob("code-*.bin"):
        file.unlink()
    assert run("first()") == ["Compiling 0 of 2 kernels", "3"]
