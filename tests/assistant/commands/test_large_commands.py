"""A fill or clone past the game's limit is split, and a batch stops where the rest relies on a failure."""

import numpy as np
import pytest

from gymcraft.assistant.job import Asker

LIMIT = "gamerule commandModificationBlockLimit"


def blocks_of(box):
    return box._server.console.level.blocks.copy()


@pytest.mark.parametrize(
    "command",
    [
        "fill -20 50 -20 20 75 20 glass",
        "fill -20 50 -20 20 75 20 glass hollow",
        "fill -20 50 -20 20 75 20 glass outline",
        "fill -20 50 -20 20 75 20 glass keep",
        "execute at @s run fill ~-20 ~-14 ~-20 ~20 ~11 ~20 gold_block replace #base_stone_overworld",
        "clone -30 10 -30 10 39 10 -20 45 -12",
        "clone -20 30 -20 20 59 20 -23 32 -15 replace force",
        "clone from overworld -20 30 -20 20 59 20 to overworld -15 29 -24 masked move",
    ],
)
def test_the_parts_do_what_the_whole_would_and_are_undone_together(desk, command):
    desk.approves, before = True, blocks_of(desk.box)
    assert "parts" in desk.ok("execute_commands", commands=[command])
    split = blocks_of(desk.box)
    desk.ok("undo")
    assert np.array_equal(blocks_of(desk.box), before)
    desk.box.run(f"{LIMIT} 100000")
    assert "parts" not in desk.ok("execute_commands", commands=[command])
    assert np.array_equal(blocks_of(desk.box), split) and not np.array_equal(split, before)


def test_a_large_fill_works_on_every_server(any_desk):
    any_desk.approves = True
    any_desk.ok("execute_commands", commands=["fill -25 72 -25 24 87 24 glass"])
    assert any_desk.box.run("execute if block -25 72 -25 glass if block 24 87 24 glass").ok


@pytest.mark.parametrize(
    "command",
    [
        "execute if block 0 80 0 air run fill -25 72 -25 24 87 24 glass",
        "execute as Alex run fill -25 72 -25 24 87 24 glass",
        "clone -20 30 -20 20 59 20 -23 32 -15",
        "fill -500 0 -500 500 80 500 glass",
    ],
)
def test_what_splitting_would_change_is_left_to_the_server_to_refuse(desk, command):
    desk.approves, before = True, blocks_of(desk.box)
    desk.fails("execute_commands", commands=[command])
    assert np.array_equal(blocks_of(desk.box), before)


def test_a_guest_keeps_the_games_limit(desk):
    desk.asker = Asker("game", "Steve", is_guest=True)
    desk.set(safety={"guest_commands": ["fill"]})
    assert "Too many blocks" in desk.fails("execute_commands", commands=["fill -25 72 -25 24 87 24 glass"])


@pytest.mark.parametrize(
    ("first", "goes_on"),
    [
        ("tp @s Alex", False),
        ("tp 5 x 5", False),
        ("fill 0 80 0 1 80 1 stoen", False),
        ("clone 900 80 0 901 80 1 0 80 0", False),
        ("place structure no_such_thing", False),
        ("fill 0 80 0 1 80 1 air", True),
        ("execute if block 0 80 0 stone run fill 0 80 0 1 80 1 glass", True),
        ("tp @e[type=warden] @s", True),
        ("give @s no_such_item", True),
        ("setblock 0 80 0 air", True),
    ],
)
def test_building_stops_after_a_failure_that_it_relies_on(desk, first, goes_on):
    desk.approves = True
    text = desk.call("execute_commands", commands=[first, "give @s bread", "setblock ~ 82 ~ glass"]).text
    assert desk.box.run("execute at Steve if block ~ 82 ~ glass").ok == goes_on
    assert ("Not run: 3, since they rely on command 1" in text) != goes_on


@pytest.mark.parametrize(
    "commands",
    [
        ["setblock 0 80 0 glas", "tp @s 0 81 0"],
        ["execute if entity @s run fill 900 80 0 901 80 1 glass", "tp @s 900 81 0"],
        ["tp @s Alex", "summon cow"],
        ["tp @s Alex", "tag @e[distance=..5] add near"],
    ],
)
def test_nobody_is_sent_onto_a_missing_platform_and_nothing_happens_in_the_wrong_place(desk, commands):
    desk.approves = True
    assert "Not run: 2" in desk.fails("execute_commands", commands=commands)
