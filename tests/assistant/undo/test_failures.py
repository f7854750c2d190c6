"""Undo where the server, its folder or the batch lets it down."""

import re
from functools import partial

import pytest
from support.undoing import CHEST, World, approving, batch, run, set_up

from gymcraft.remote.errors import UnreachableError

LONG_BOOK = "written_book[custom_data={text:'%s'}]" % ("x" * 900)


def intercept(desk, monkeypatch, answer):
    """`answer` may reply in the server's place. Gives the list of all that is sent."""
    sent = []

    def send(real, command, *expected):
        sent.append(command)
        return answer(command) or real(command, *expected)

    def passes(real, conditions):
        sent.append(command := f"execute {conditions}")
        reply = answer(command)
        return reply.startswith("Test passed") if reply else real(conditions)

    for name in ("change", "query"):
        monkeypatch.setattr(desk.game.commands, name, partial(send, getattr(desk.game.commands, name)))
    if desk.game.is_lan:  # where a test is no query
        monkeypatch.setattr(desk.game.commands, "passes", partial(passes, desk.game.commands.passes))
    return sent


def go_down_after_the_command(desk, patch):
    def down(_):
        raise UnreachableError("the server is down")

    patch.setattr(desk, "_audit", lambda *_: intercept(desk, patch, down))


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


def test_a_command_is_not_sent_to_chunks_that_could_not_be_looked_at(desk, monkeypatch):
    """They might be loaded by the time that it runs."""
    intercept(
        desk, monkeypatch, lambda command: "if blocks 16 64 16" in command and "That position is not loaded"
    )
    assert "not loaded" in desk.fails("execute_commands", commands=["fill 10 80 20 20 80 20 stone"])
    assert World(desk)[10, 80, 20] == "air"


def test_an_interrupt_in_mid_batch_still_completes_the_record(desk):
    def interrupt(*_):
        raise KeyboardInterrupt

    start, job = World(desk), approving(desk, audit=interrupt)
    with pytest.raises(KeyboardInterrupt):
        batch(desk, "setblock 0 80 0 stone", "setblock 0 82 0 stone", job=job)
    assert "Restored 1 block" in desk.ok("undo")
    assert start.changes_to(World(desk)) == {} and not desk.questions


def test_a_fill_that_was_cut_short_is_undone_from_its_plan(desk, monkeypatch):
    start = World(desk)
    with monkeypatch.context() as patch:
        go_down_after_the_command(desk, patch)
        assert "could not be read afterwards" in batch(desk, "fill 20 80 20 22 80 22 stone")
    set_up(desk.box, "setblock 20 83 20 bricks")
    desk.ok("undo")
    assert set(start.changes_to(World(desk))) == {(20, 83, 20)} and not desk.questions


def test_a_structure_that_was_cut_short_is_undone_only_with_approval(desk, monkeypatch):
    start = World(desk)
    with monkeypatch.context() as patch:
        go_down_after_the_command(desk, patch)
        batch(desk, "place structure igloo -18 64 18")
    built = World(desk)
    desk.fails("undo")
    assert "cut short" in desk.questions[0].reason and built.changes_to(World(desk)) == {}
    desk.ok("undo", job=approving(desk))
    assert start.changes_to(built) and start.changes_to(World(desk)) == {}


def test_an_undo_that_fails_midway_goes_on_later(desk, monkeypatch):
    set_up(desk.box, "setblock -28 80 -28 gold_block")
    start, job = World(desk), desk.job()
    batch(desk, f"setblock -28 80 -28 {CHEST}", "setblock 28 80 28 stone", job=job)
    batch(desk, "setblock 28 80 28 bricks", job=job)
    replies = [None, None, "Failed to place template"]  # after the later step, and the chest's placeholder
    with monkeypatch.context() as patch:
        intercept(desk, patch, lambda command: "place template" in command and replies.pop(0))
        assert "Undo again to go on" in desk.fails("undo")
    assert World(desk)[28, 80, 28] == World(desk)[-28, 80, -28] == "stone"
    assert "Left" not in desk.ok("undo") and start.changes_to(World(desk)) == {}


def test_blocks_that_do_not_come_back_are_reported(desk, monkeypatch):
    batch(desk, "fill 0 80 0 2 80 0 stone")
    intercept(desk, monkeypatch, lambda command: "place template" in command and "Loaded template")
    answer = desk.ok("undo")
    assert (
        "Restored" not in answer and "3 block(s) or their contents did not come back: 0 80 0 to 2" in answer
    )


def test_unloaded_chunks_are_forced_and_the_owners_marks_stay(any_desk, monkeypatch):
    desk, start = any_desk, World(any_desk)
    batch(desk, "fill -20 80 8 4 80 8 stone")
    desk.box.run("forceload add 0 0")

    def far_from_players(command):
        columns = re.findall(r"if blocks (-?\d+) 64 (-?\d+)", command)
        if not all(desk.box.run(f"forceload query {x} {z}").ok for x, z in columns):
            return "That position is not loaded"
        return None

    sent = intercept(desk, monkeypatch, far_from_players)
    desk.ok("undo")
    assert start.changes_to(World(desk)) == {} and sum("forceload add" in each for each in sent) == 2
    assert desk.box.run("forceload query").result == 1 and desk.box.run("forceload query 0 0").ok


@pytest.mark.parametrize("any_desk", ["paper-1.21.1"], indirect=True)
def test_blocks_in_one_of_papers_extra_worlds_are_undone(any_desk):
    desk, start = any_desk, World(any_desk)
    desk.stand_in.add_world("survival")
    desk.stand_in.move_to_world("Steve", "survival")
    batch(desk, "fill -31 30 8 0 59 31 glass")
    desk.ok("undo")
    assert desk.stand_in.flushes > 1 and start.changes_to(World(desk)) == {}
    assert all("minecraft:survival" in each for each in desk.stand_in.received if "place template" in each)


def test_a_command_stays_where_it_was_looked_at_while_the_player_walks_on(desk):
    set_up(desk.box, "tp Steve 20 85 20", f"setblock -20 80 20 {CHEST}")
    job = approving(desk, audit=lambda *_: desk.box.run("tp Steve -20 85 20"))
    batch(desk, "give @s stick", "execute at @s run setblock ~ ~-5 ~ stone", job=job)
    assert (World(desk)[20, 80, 20], World(desk)[-20, 80, 20][:5]) == ("stone", "chest")


def test_a_command_at_several_players_is_not_sent_once_one_has_left(desk):
    desk.box.join("Alex")
    set_up(desk.box, "tp Steve 20 88 20", "tp Alex 10 88 20", f"setblock -20 80 20 {CHEST}")
    job = approving(desk, audit=lambda *_: desk.box.run("tp Alex -20 88 20"))
    assert "has moved" in batch(desk, "give @s stick", "execute at @a run setblock ~ ~-8 ~ stone", job=job)
    assert World(desk)[-20, 80, 20].startswith("chest")


def test_with_rcon_alone_a_copy_in_memory_lasts_until_a_reload(rented_desk):
    """No command can spell so long a book, so a structure block copies its chest."""
    desk = rented_desk
    set_up(desk.box, "setblock 20 80 20 chest", f"item replace block 20 80 20 container.0 with {LONG_BOOK}")
    start = World(desk)
    assert "until the next reload or restart" in batch(desk, "fill 20 80 20 21 80 20 stone")
    desk.ok("undo")
    assert start.changes_to(World(desk)) == {}
    batch(desk, "fill 20 80 20 21 80 20 stone")
    set_up(desk.box, "reload")
    answer = desk.ok("undo")
    assert "cannot come back" in answer and "chest at 20 80 20" in answer
    assert set(start.changes_to(World(desk))) == {(20, 80, 20)}


def test_damaged_blocks_can_be_given_up(desk):
    run(desk, "setblock 0 80 0 stone")
    [older] = desk.folder.glob("undo/*.blob")
    run(desk, "setblock 9 80 9 stone")
    [blob] = set(desk.folder.glob("undo/*.blob")) - {older}
    blob.write_bytes(blob.read_bytes()[:-1])
    assert "damaged" in desk.fails("undo")
    assert "Nothing was taken back" in desk.ok("undo", action="forget", job=approving(desk))
    desk.ok("undo")
    assert (World(desk)[0, 80, 0], World(desk)[9, 80, 9]) == ("air", "stone")
