"""Where Paper, Forge and other versions differ from the sandbox."""

import pytest
from support.desk import Desk
from support.packs import write_pack
from support.stand_ins import RCON_SERVERS
from support.undoing import World, batch, set_up

from gymcraft.remote.errors import UnreachableError
from gymcraft.remote.game import connect

on_paper = pytest.mark.parametrize("any_desk", ["paper-1.21.1"], indirect=True)


def test_giving_too_many_is_a_failure(any_desk):
    job = any_desk.job()
    assert "Can't give more" in any_desk.fails("execute_commands", job=job, commands=["give @s stick 9999"])
    assert not job.progress.is_done


@on_paper
def test_a_plugins_command_has_an_unknown_outcome(any_desk):
    any_desk.set(safety={"allowed_commands": ["warp"]})
    job = any_desk.job()
    text = any_desk.call("execute_commands", job=job, commands=["warp nowhere"]).text
    assert "That warp does not exist" in text and "does not report whether its command worked" in text
    assert not job.progress.is_done


@on_paper
def test_a_large_scan_finds_the_files_of_an_extra_world(any_desk):
    any_desk.stand_in.add_world("survival")
    any_desk.stand_in.move_to_world("Steve", "survival")
    set_up(any_desk.box, "setblock 3 30 3 sponge")
    text = any_desk.ok("scan_blocks", position=[-31, 0, -31], to=[31, 70, 31], find=["sponge"])
    assert "in minecraft:survival" in text and "1 sponge at 3 30 3" in text and any_desk.stand_in.flushes == 1


@pytest.mark.parametrize(
    ("any_desk", "block", "name"),
    [("forge-1.20.1", "short_grass", "grass"), ("vanilla-26.1.2", "pink_petals", "leaf_litter")],
    indirect=["any_desk"],
)
def test_a_look_passes_over_the_thin_blocks_of_other_versions(any_desk, block, name):
    set_up(any_desk.box, "fill 20 79 20 26 79 20 grass_block", f"setblock 22 80 20 {block}")
    set_up(any_desk.box, "setblock 25 80 20 gold_block", "tp Steve 20.5 79.01 20.5 -90 0")
    text = any_desk.ok("get_looking_at")
    assert "Block minecraft:gold_block" in text
    set_up(any_desk.box, "tp Steve 20.5 78.6 20.5 -90 0")
    assert f"Block minecraft:{name}" in any_desk.ok("get_looking_at")


def test_a_scan_uses_the_servers_own_tags(desk):
    write_pack(desk.box.folder / "world", {"minecraft:tags/block/logs": {"values": ["sponge"]}})
    set_up(desk.box, "reload", "setblock 20 85 20 sponge")
    assert "1 sponge" in desk.ok("scan_blocks", position=[20, 85, 20], radius=1, find=["#logs"])


@pytest.mark.parametrize("any_desk", RCON_SERVERS, indirect=True)
def test_no_packet_is_longer_than_a_small_segment(any_desk):
    if server := any_desk.stand_in:
        server.segment = 1200
    any_desk.ok("send_chat_message", message="村" * 1500)
    any_desk.ok("scan_blocks", radius=4)
    any_desk.ok("execute_commands", commands=["say " + "x" * 200, f"tag @s add {'x' * 900}"])
    assert "too long" in any_desk.fails("execute_commands", commands=[f"tag @s add {'x' * 1150}"])
    assert server is None or server.logins == 1


def test_cells_that_a_structure_block_borrowed_are_given_back_after_a_crash(box, tmp_path):
    def new_desk():
        return Desk(connect(None, box.address, box.password, data_folder=tmp_path), tmp_path / "desk", box)

    def go_down_once_it_is_powered(command, *expected):
        if "redstone_block run setblock" in command:
            raise UnreachableError("the server is down")
        return change(command, *expected)

    book = "written_book[custom_data={text:'%s'}]" % ("x" * 900)
    set_up(box, "setblock 20 72 20 chest", f"item replace block 20 72 20 container.0 with {book}")
    first, second = new_desk(), new_desk()
    start, change = World(second), first.game.commands.change
    first.game.commands.change = go_down_once_it_is_powered
    first.fails("execute_commands", commands=["setblock 20 72 20 air"])
    assert len(start.changes_to(World(second))) == 2
    batch(second, "setblock 0 85 0 glass")
    assert set(start.changes_to(World(second))) == {(0, 85, 0)}
    first.game.close(), second.game.close()
