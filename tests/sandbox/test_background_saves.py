"""The world goes on while a save is written."""

import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.sandbox_queries import holds, run

from gymcraft.formats import nbt
from gymcraft.sandbox import _saving, _server
from gymcraft.world.storage import snapshot

PATIENCE = 30


class SlowDisk:
    """Writes nothing until it is released."""

    def __init__(self, monkeypatch):
        self.is_writing, self.is_released, self.ticks = threading.Event(), threading.Event(), []
        self._write = _saving.write_atomically
        monkeypatch.setattr(_saving, "write_atomically", self.write)

    def write(self, path, data):
        self.is_writing.set()
        assert self.is_released.wait(PATIENCE)
        if path.name == "gymcraft.snapshot":
            self.ticks.append(snapshot.load(data)[0].header.tick)
        self._write(path, data)


@pytest.fixture
def disk(box, monkeypatch):
    return SlowDisk(monkeypatch)


def tick(box):
    """Unlike `step`, it does not wait for saves."""
    box._loop.call(box._server.tick)


@pytest.mark.parametrize("command", ["save-all", "/save-all flush"])
def test_save_all_answers_once_the_files_are_written_and_the_world_goes_on(box, disk, tmp_path, log, command):
    run(box, "setblock 1 80 1 gold_block", "tag Steve add before")
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(box.run, command)
        assert disk.is_writing.wait(PATIENCE)
        run(box, "setblock 1 80 1 iron_block", "tag Steve add after")
        for _ in range(5):
            tick(box)
        assert not answer.done() and "Saved the game" not in str(log())
        disk.is_released.set()
        assert answer.result().messages[-1] == "Saved the game"
    level = snapshot.load((tmp_path / "world" / "gymcraft.snapshot").read_bytes())[0]
    assert (level.header.tick, level.block_at((1, 80, 1)).name) == (0, "minecraft:gold_block")
    assert "before" in str(level.side.notes) and "after" not in str(level.side.notes)


def test_saves_land_in_order_and_closing_waits_for_them(box, disk, start, tmp_path, monkeypatch):
    monkeypatch.setattr(_server, "AUTOSAVE_TICKS", 2)
    for _ in range(5):
        tick(box)
    run(box, "setblock 1 80 1 gold_block", "stop")
    disk.is_released.set()
    box.close()
    assert disk.ticks == [2, 4, 5]
    assert nbt.read(tmp_path / "world" / "level.dat")["Data"]["Time"] == 5
    assert "Save thread" not in [thread.name for thread in threading.enumerate()]
    assert holds(start(), "block 1 80 1 gold_block")


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), MemoryError()])
def test_a_failed_autosave_is_logged_and_the_next_save_works(box, log, monkeypatch, error):
    def fail(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(_server, "AUTOSAVE_TICKS", 2)
        patch.setattr(_saving, "write_atomically", fail)
        box.step(2)
        assert "ERROR]: cannot save" in log()[-1] and log()[-1].endswith(("device", "MemoryError"))
        assert not box.run("save-all").ok and not box.run("execute run save-all").ok
    assert box.run("save-all").ok


def test_a_save_frees_its_copy_of_the_world_without_the_garbage_collector(box, monkeypatch):
    copies, save = [], _saving.save

    def note_and_save(world, level, *rest):
        copies.append(weakref.ref(level))
        save(world, level, *rest)

    monkeypatch.setattr(_saving, "save", note_and_save)
    run(box, "save-all", "save-all", "save-all")
    assert copies[0]() is None
