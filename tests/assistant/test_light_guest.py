"""What the assistant costs a live server: a flush stalls it, and a reload drops recipes."""

import pytest
from support.undoing import World, batch, run, set_up

from gymcraft.assistant.job import Asker
from gymcraft.remote.folder import saver

pytestmark = pytest.mark.parametrize("any_desk", ["forge-1.20.1", "paper-1.21.1"], indirect=True)
LARGE = {"position": [-31, 0, -31], "to": [31, 70, 31]}


def test_small_reads_and_changes_send_no_flush_and_no_reload(any_desk):
    desk, server = any_desk, any_desk.stand_in
    set_up(desk.box, "setblock 1 80 1 oak_stairs[facing=west]", "execute as Steve at @s run tp @s ~ ~ ~ 0 90")
    start = World(desk)
    server.flushes = 0
    assert "clear" in desk.ok("get_world_info").lower()
    assert " at " in desk.ok("get_looking_at")
    assert "air" in desk.ok("scan_blocks", radius=2)
    run(desk, "setblock 1 80 1 gold_block")
    run(desk, "setblock ~3 ~-2 ~ gold_block")
    assert "Restored 1" in desk.ok("undo") and "Restored 1" in desk.ok("undo")
    assert (server.flushes, server.reloads) == (0, 0) and server.largest_packet < 1200
    assert start.changes_to(World(desk)) == {}


def test_a_world_that_was_never_saved_needs_no_flush_either(any_desk):
    for path in any_desk.box.folder.glob("world/region/*"):
        path.unlink()
    any_desk.ok("scan_blocks", radius=2)
    run(any_desk, "setblock ~3 ~-2 ~ gold_block")
    assert "Restored 1" in any_desk.ok("undo") and any_desk.stand_in.flushes == 0


def test_a_misspelt_command_costs_nothing(any_desk):
    any_desk.expect_invalid("ston")
    text = any_desk.fails(
        "execute_commands", commands=["fill -20 40 -20 10 70 10 ston", "setblock 0 80 ston"]
    )
    assert "0 of 2 succeeded" in text and not any_desk.questions
    assert any_desk.stand_in.flushes == 0 and len(any_desk.stand_in.received) < 40


def test_a_scan_never_answers_from_stale_files(any_desk):
    for block in ("gold_block", "bricks"):
        set_up(any_desk.box, f"setblock 0 30 0 {block}")
        assert f"1 {block} at 0 30 0" in any_desk.ok("scan_blocks", position=[1, 30, 1], radius=1)
        assert block in any_desk.ok("scan_blocks", **LARGE, find=[block])


def test_guests_cause_no_flush(any_desk):
    any_desk.asker = Asker("game", "Steve", is_guest=True)
    any_desk.ok("scan_blocks", radius=2)
    any_desk.call("scan_blocks", radius=16)
    assert any_desk.stand_in.flushes == 0


def test_save_off_is_respected(any_desk):
    any_desk.game.commands.change("save-off")
    assert "saving is turned off" in any_desk.call("scan_blocks", **LARGE).text
    batch(any_desk, "fill 10 60 10 16 66 16 glass")
    any_desk.ok("undo")
    assert any_desk.stand_in.flushes == 0


def test_a_slow_save_is_not_repeated_at_once(any_desk, monkeypatch):
    monkeypatch.setattr(saver, "SLOW_SECONDS", 0)
    monkeypatch.setattr(saver, "PAUSE_FACTOR", 1_000_000)
    any_desk.ok("scan_blocks", **LARGE)
    assert "saves slowly" in any_desk.call("scan_blocks", **LARGE).text
    assert any_desk.stand_in.flushes == 1
