"""Undo where the server, its folder or the batch lets it down."""

import re
import shutil
from functools import partial

import pytest
from support.undoing import World, batch

from gymcraft._errors import GymCraftError
from gymcraft.assistant.undo.watching import Watch
from gymcraft.formats import region
from gymcraft.formats.commands.source import Location


def intercept(desk, monkeypatch, answer):
    """`answer` may reply in the server's place. Gives the list of all that is sent."""
    sent = []

    def send(real, command):
        sent.append(command)
        return answer(command) or real(command)

    for name in ("change", "query"):
        monkeypatch.setattr(desk.game, name, partial(send, getattr(desk.game, name)))
    return sent


def test_a_batch_saves_twice_and_one_without_blocks_never(desk, monkeypatch):
    saves, real = [], desk.game.saver.save
    monkeypatch.setattr(desk.game, "save", lambda: saves.append(real()))
    assert batch(desk, "give @s stick", "time query daytime").count("not undoable") == 1
    assert not saves
    batch(desk, *(f"setblock {x} 80 {x} stone" for x in range(-30, 30, 5)), "give @s stick")
    assert len(saves) == 2


def test_reading_and_failing_leave_no_entry(desk):
    commands = (
        "seed",
        "setblock 0 80 0 air",
        "fill 0 80 0 900 80 0 stone",
        "place structure nonsense",
        "fill x",
    )
    assert "undo" not in batch(
        desk, *commands, "setblock", "clone 1 2", "place", "fill 0 0 0 9999999 0 9999999 air"
    )
    assert desk.ok("undo") == "There is nothing to undo."
    assert not list(desk.folder.rglob("*.blob"))


def test_rcon_alone_says_that_it_needs_the_folder(rented_desk):
    note = batch(rented_desk, "setblock 0 80 0 stone")
    assert "not undoable: undo of blocks needs the server's folder" in note
    assert "needs the server's folder" in rented_desk.ok("undo")


def test_an_error_in_mid_batch_still_completes_the_record(desk):
    start = World(desk)
    with pytest.raises(KeyboardInterrupt), Watch(desk.job()) as watch:
        watch.before("setblock 0 80 0 stone", "", None)
        desk.box.run("setblock 0 80 0 stone")
        raise KeyboardInterrupt
    desk.ok("undo")
    assert start.changes_to(World(desk)) == {} and not desk.questions


def test_a_batch_that_was_cut_short_is_undone_only_with_approval(desk, monkeypatch):
    def gone():
        raise GymCraftError("the server is down")

    start = World(desk)
    with monkeypatch.context() as patch, Watch(desk.job()) as watch:
        watch.before("fill 0 80 0 2 80 2 stone", "", None)
        desk.box.run("fill 0 80 0 2 80 2 stone")
        patch.setattr(desk.game, "save", gone)
    desk.box.run("setblock 12 80 12 bricks")
    desk.fails("undo")
    assert "cut short" in desk.questions[0].reason and World(desk)[0, 80, 0] == "stone"
    desk.approves = True
    desk.ok("undo")
    assert set(start.changes_to(World(desk))) == {(12, 80, 12)}


def test_an_undo_that_fails_midway_goes_on_later(desk, monkeypatch):
    desk.box.run("setblock -28 80 -28 oak_stairs")
    start, job = World(desk), desk.job()
    batch(desk, "setblock -28 80 -28 water", "setblock 28 80 28 stone", job=job)
    batch(desk, "setblock 28 80 28 bricks", job=job)
    replies = [None, None, "Failed to place template"]  # after the later step, and the plug
    with monkeypatch.context() as patch:
        intercept(desk, patch, lambda command: "place template" in command and replies.pop(0))
        assert "Undo again to go on" in desk.fails("undo")
    assert World(desk)[28, 80, 28] == World(desk)[-28, 80, -28] == "stone"
    assert "Left" not in desk.ok("undo") and start.changes_to(World(desk)) == {}


def test_blocks_that_do_not_stay_are_reported(desk, monkeypatch):
    batch(desk, "fill 0 80 0 2 80 0 stone")
    intercept(desk, monkeypatch, lambda command: "place template" in command and "Loaded template")
    answer = desk.ok("undo")
    assert "Restored 0 block(s)" in answer and "3 block(s) did not stay" in answer


def test_unloaded_chunks_are_forced_and_the_owners_marks_stay(any_desk, monkeypatch):
    desk, start = any_desk, World(any_desk)
    batch(desk, "fill -20 80 1 4 80 1 stone")
    desk.box.run("forceload add 0 0")
    slow = ["That position is not loaded"]

    def far_from_players(command):
        if "if loaded" in command:
            return "Test failed"
        if "place template" in command:
            assert desk.box.run("forceload query").result == 3
            return slow and slow.pop()
        return None

    intercept(desk, monkeypatch, far_from_players)
    desk.ok("undo")
    assert start.changes_to(World(desk)) == {}
    assert desk.box.run("forceload query").result == 1 and desk.box.run("forceload query 0 0").ok


def test_a_clone_between_dimensions_is_undone_in_both(desk, monkeypatch):
    """The sandbox has no Nether, so its regions are a copy that the test changes."""
    world, start = desk.box.folder / "world", World(desk)
    nether = shutil.copytree(world / "region", world / "DIM-1/region")
    command = "clone 3 80 3 3 80 3 to the_nether ~8 ~ ~8 replace move"
    desk.box.run("setblock 3 80 3 stone")
    with Watch(desk.job()) as watch:
        watch.before(command, "Steve", Location("minecraft:overworld", (0.5, 80, 0.5), 0, 0))
        desk.box.run("clone 3 80 3 3 80 3 8 80 8 replace move")
        desk.game.saver.save()
        shutil.copytree(world / "region", nether, dirs_exist_ok=True)
        desk.box.run("setblock 8 80 8 air")
        assert watch.after(changed=True) == ""
    sent = intercept(
        desk, monkeypatch, lambda command: "the_nether" in command and "Test passed Loaded template"
    )
    desk.ok("undo")
    assert set(start.changes_to(World(desk))) == {(3, 80, 3)}
    assert any(
        re.fullmatch(r"execute in minecraft:the_nether run place template \S+ 8 80 8", each) for each in sent
    )


def test_a_player_who_moves_under_a_clause_is_noticed(desk):
    with Watch(desk.job()) as watch:
        watch.before("execute at Steve run setblock ~ ~ ~ stone", "", None)
        desk.box.run("tp Steve 20 80 20")
        assert "since the player moved" in watch.after(changed=True)


def test_chunks_that_the_folder_lacks_are_named(desk, monkeypatch):
    desk.game.saver.save()
    monkeypatch.setattr(desk.game, "save", lambda *_: None)
    regions = desk.box.folder / "world/region"
    chunk = region.read_chunk(regions, 0, 0) | {"Status": "minecraft:features"}
    for name, data in region.pack([chunk]):
        (regions / name).write_bytes(data)
    assert "not undoable: blocks in chunks that the world's folder lacked" in batch(
        desk, "setblock 5 80 5 stone"
    )


def test_damaged_blocks_can_be_given_up(desk):
    batch(desk, "setblock 0 80 0 stone")
    batch(desk, "setblock 9 80 9 stone")
    max(desk.folder.rglob("*.blob"), key=lambda path: path.stat().st_mtime_ns).write_bytes(b"PK")
    assert "damaged" in desk.fails("undo")
    assert "Nothing was taken back" in desk.ok("undo", action="forget")
    desk.ok("undo")
    assert (World(desk)[0, 80, 0], World(desk)[9, 80, 9]) == ("air", "stone")
