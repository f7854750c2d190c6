"""Undo in a world where players go on: nothing of theirs is lost, doubled or buried."""

import re
from collections import Counter
from contextlib import closing

import pytest
from support.desk import Desk
from support.stand_ins import stand_in
from support.undoing import (
    CHEST,
    World,
    approving,
    batch,
    furnish,
    items_on_ground,
    position_of,
    set_up,
)

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.sandbox import Sandbox


def test_what_players_do_during_a_command_is_not_its_work(desk):
    set_up(desk.box, f"setblock 21 80 20 {CHEST}")

    def meanwhile(command, outcome):
        if command.startswith("setblock"):
            set_up(
                desk.box,
                f"setblock 20 35 20 {CHEST}",
                f"setblock 20 81 20 {CHEST}",
                "setblock 20 79 20 bricks",
            )
            set_up(desk.box, "item replace block 21 80 20 container.0 with emerald")

    desk._audit = meanwhile
    batch(desk, "setblock 20 80 20 stone")
    built = World(desk)
    desk.ok("undo", job=approving(desk))
    assert set(built.changes_to(World(desk))) == {(20, 80, 20)}


def test_the_record_of_a_chest_is_kept_until_it_is_back(any_desk):
    desk = any_desk
    desk.set(undo={"keep_requests": 2})
    set_up(desk.box, f"setblock 20 80 20 {CHEST}")
    start = World(desk)
    batch(desk, "setblock 20 80 20 air", "setblock 26 80 20 glass")
    set_up(desk.box, "setblock 20 80 20 bricks")
    answer = desk.ok("undo")
    assert "but not all of it" in answer and "chest at 20 80 20 (5 diamond), where there is bricks" in answer
    assert "Nothing of" in desk.ok("undo") and set(start.changes_to(World(desk))) == {(20, 80, 20)}
    for x in range(3):
        batch(desk, f"setblock {x} 85 20 stone")
    assert "3. " in (listed := desk.ok("undo", action="list")) and "items are not back" in listed
    desk.fails("undo", action="forget", request=3)
    assert "gone for good" in desk.questions[0].reason
    set_up(desk.box, "setblock 20 80 20 air", "fill 0 85 20 2 85 20 air")
    assert "Back with their items: chest at 20 80 20 (5 diamond)" in desk.ok("undo", request=3)
    assert start.changes_to(World(desk)) == {} and "3. " not in desk.ok("undo", action="list")


def test_each_position_that_was_left_is_named(desk):
    start = World(desk)
    batch(desk, "fill 20 80 20 26 80 20 stone", f"setblock 20 81 20 {CHEST}")
    set_up(
        desk.box, "fill 22 80 20 23 80 20 gold_block", "item replace block 20 81 20 container.0 with emerald"
    )
    answer = desk.ok("undo", job=approving(desk))
    assert set(start.changes_to(World(desk))) == {(22, 80, 20), (23, 80, 20), (20, 81, 20)}
    assert "Restored 5 block(s)" in answer and "Left 3 block(s)" in answer
    assert "22 80 20 to 23 80 20; 20 81 20" in answer


def test_blocks_that_are_left_do_not_hold_up_older_requests(desk):
    set_up(desk.box, "setblock 20 80 20 gold_block")
    batch(desk, "setblock 26 80 20 stone")
    batch(desk, "setblock 20 80 20 stone")
    set_up(desk.box, "setblock 20 80 20 bricks")
    assert "kept as request 1" in desk.ok("undo")
    desk.ok("undo")
    set_up(desk.box, "setblock 20 80 20 air")
    desk.ok("undo")
    assert (World(desk)[20, 80, 20], World(desk)[26, 80, 20]) == ("gold_block", "air")


def test_undoing_a_flattening_asks_about_the_house_on_it(any_desk):
    desk = any_desk
    set_up(desk.box, "fill 14 74 14 26 83 26 stone")
    batch(desk, "fill 15 76 15 25 83 25 air")
    desk.box.join("Alex")
    set_up(
        desk.box,
        "fill 18 76 18 22 80 22 oak_planks hollow",
        f"setblock 19 77 19 {CHEST}",
        "tp Alex 20.5 77 20.5",
    )
    house = World(desk)
    desk.fails("undo")
    [question] = desk.questions
    assert "somebody has built there since" in question.reason and "where Alex is" in question.reason
    assert "98 oak_planks, 1 chest" in question.detail and "Move Alex to safe ground" in question.detail
    assert house.changes_to(World(desk)) == {}
    assert "Moved Alex to safe ground" in desk.ok("undo", job=approving(desk))
    x, y, z = (int(each) for each in position_of(desk.box, "Alex"))
    world = World(desk)
    assert [world[x, y + dy, z] == "air" for dy in (-1, 0, 1)] == [False, True, True]
    assert {was for was, *_ in house.changes_to(world).values()} == {"air"}
    desk.ok("undo", action="redo", job=approving(desk))
    assert house.changes_to(World(desk)) == {}


def test_the_asker_is_lifted_out_of_a_pit_that_is_filled_again(desk):
    set_up(desk.box, "fill 14 74 14 26 80 26 stone")
    batch(desk, "fill 18 76 18 22 80 22 air")
    set_up(desk.box, "tp Steve 20.5 76 20.5")
    assert "Moved Steve" in desk.ok("undo") and position_of(desk.box, "Steve")[1] == 81


def test_the_floor_under_a_players_torch_stays(any_desk):
    batch(any_desk, "fill 20 80 20 22 80 20 stone")
    set_up(any_desk.box, "setblock 21 81 20 torch")
    any_desk.ok("undo", job=approving(any_desk))
    any_desk.box.step(5)
    world = World(any_desk)
    assert [world[20, 80, 20], world[21, 80, 20], world[21, 81, 20]] == ["air", "stone", "torch"]


def test_an_undo_in_a_full_world_can_be_repeated(desk, monkeypatch):
    set_up(desk.box, f"fill 20 80 20 23 80 23 {CHEST}")
    start = World(desk)
    batch(desk, "fill 20 80 20 23 80 23 air")
    header = desk.box._server.level.header
    monkeypatch.setattr(header.limits, "containers", header.container_count)
    set_up(desk.box, f"fill -30 85 10 -27 85 13 {CHEST}")
    with pytest.raises(AssertionError, match=r"is not complete.*The world is full"):
        desk.ok("undo")
    set_up(desk.box, "fill -30 85 10 -27 85 13 air")
    assert "Restored 16 block(s)" in desk.ok("undo") and start.changes_to(World(desk)) == {}


def test_chests_that_come_back_empty_are_reported_and_kept(desk, monkeypatch):
    set_up(desk.box, f"fill 20 80 20 23 80 23 {CHEST}")
    start = World(desk)
    batch(desk, "fill 20 80 20 23 80 23 air")
    with monkeypatch.context() as patch:  # a server that places the blocks without their items
        patch.setattr("gymcraft.world.storage.paste.fill_containers", lambda *_: [])
        answer, world = desk.ok("undo"), World(desk)
    assert all(world.data[20 + x, 80, 20 + z]["Items"] == [] for x in range(4) for z in range(4))
    assert "16 block(s) or their contents did not come back: chest at 20 80 20 (5 diamond)" in answer
    assert "Restored" not in answer
    assert "Restored 16 block(s)" in desk.ok("undo") and start.changes_to(World(desk)) == {}


@pytest.mark.parametrize(
    "command",
    [
        "setblock 5 70 5 air",  # under the torch
        "setblock 3 70 5 air",  # under the door
        "setblock 3 72 5 air",
        "setblock 3 71 3 air destroy",
        "fill 2 70 2 9 72 7 air destroy",
        "fill 2 70 2 9 72 7 air",
        "fill 2 70 2 9 72 7 stone",
        "clone 2 70 2 9 75 9 20 80 20 replace move",
    ],
)
def test_undo_neither_spills_nor_doubles(any_desk, command):
    desk = any_desk
    set_up(desk.box, "gamerule doMobSpawning false", "tp Steve -20 70 20")
    furnish(desk.box)
    start = World(desk)
    batch(desk, command)
    desk.box.step(10)
    desk.ok("undo")
    desk.box.step(10)
    assert start.changes_to(World(desk)) == {} and not items_on_ground(desk.box)


def test_what_the_assistant_built_goes_without_drops(any_desk):
    start = World(any_desk)
    door = [f"setblock 22 {y} 20 oak_door[half={half}]" for y, half in ((81, "lower"), (82, "upper"))]
    batch(any_desk, "fill 20 80 20 24 80 20 stone", "setblock 20 81 20 torch", *door)
    batch(any_desk, 'setblock 24 85 24 dropper{Items:[{Slot:0b,id:"minecraft:egg",count:3}]}')
    any_desk.ok("undo"), any_desk.ok("undo")
    any_desk.box.step(10)
    assert start.changes_to(World(any_desk)) == {} and not items_on_ground(any_desk.box)


def test_a_container_that_spills_when_it_is_replaced_is_not_doubled(any_desk):
    """On Forge 1.20.1 the dropper stands for a mod's."""
    set_up(any_desk.box, 'setblock 20 80 20 dropper{Items:[{Slot:0b,id:"minecraft:egg",count:3}]}')
    start = World(any_desk)
    batch(any_desk, "setblock 20 80 20 stone")
    any_desk.ok("undo")
    assert start.changes_to(World(any_desk)) == {} and not items_on_ground(any_desk.box)


def test_a_block_whose_drops_were_picked_up_comes_back_only_with_approval(any_desk):
    desk = any_desk
    furnish(desk.box)
    start = World(desk)
    batch(desk, "setblock 3 71 3 air destroy", "setblock 9 70 2 air")
    set_up(desk.box, 'kill @e[type=item,nbt={Item:{id:"minecraft:diamond"}}]', "give Steve diamond 5")
    answer = desk.ok("undo")
    assert "would then exist twice: chest at 3 71 3 (5 diamond)" in answer
    assert set(start.changes_to(World(desk))) == {(3, 71, 3)} and items_on_ground(desk.box) == Counter(
        chest=1
    )
    desk.fails("undo")
    assert "may exist twice" in desk.questions[0].reason
    desk.ok("undo", job=approving(desk))
    assert start.changes_to(World(desk)) == {} and not items_on_ground(desk.box)


def test_a_moved_chest_that_was_used_since_is_not_doubled(any_desk):
    set_up(any_desk.box, f"setblock 20 80 20 {CHEST}", "setblock 21 80 20 gold_block")
    batch(any_desk, "clone 20 80 20 21 80 20 20 80 28 replace move")
    set_up(any_desk.box, "item replace block 20 80 28 container.3 with diamond 2")
    any_desk.ok("undo", job=approving(any_desk))
    world = World(any_desk)
    assert [world[20, 80, 20], world[21, 80, 20], world[21, 80, 28]] == ["air", "gold_block", "air"]
    assert "'count': 2" in str(world.data[20, 80, 28])


def test_redo_asks_before_it_destroys_a_chest_again(desk):
    set_up(desk.box, f"setblock 20 80 20 {CHEST}")
    batch(desk, "setblock 20 80 20 stone")
    desk.ok("undo")
    desk.fails("undo", action="redo")
    assert "chest at 20 80 20 (5 diamond)" in desk.questions[0].reason


def test_all_of_a_large_structure_is_undone(tmp_path):
    """The sandbox has no ancient city, so one block 116 away from its place stands for it."""
    with (
        Sandbox(tmp_path / "server", port=0, seed=1, size=128, realtime=False) as box,
        closing(stand_in("paper-1.21.1", box)) as server,
        closing(connect(GameFolder(box.folder))) as game,
    ):
        desk, answer = Desk(game, tmp_path / "desk", box), server.answer
        server.answer = lambda line: answer(
            re.sub("place structure.*", "setblock 56 86 0 deepslate_bricks", line)
        )
        batch(desk, "place structure ancient_city -60 64 0")
        assert box.run("execute if block 56 86 0 deepslate_bricks").ok
        desk.ok("undo")
        assert box.run("execute if block 56 86 0 air").ok


@pytest.mark.parametrize(
    ("fluid", "theirs", "reason"),
    [
        ("lava", "tp Alex 21.5 76 21.5", "lava or fire near Alex"),
        ("water", "setblock 24 76 21 torch", "1 torch"),
        ("lava", "setblock 24 76 21 oak_planks", "set fire"),
    ],
)
def test_undo_asks_before_a_fluid_that_comes_back_reaches_somebody(desk, fluid, theirs, reason):
    desk.box.join("Alex")
    set_up(desk.box, "fill 12 70 12 30 86 30 stone", f"setblock 21 85 21 {fluid}", "tp Alex -20 80 20")
    batch(desk, "setblock 21 85 21 air")
    set_up(desk.box, "fill 21 76 21 21 84 21 air", "fill 21 76 21 24 77 21 air", theirs)
    desk.fails("undo")
    assert reason in desk.questions[0].reason and World(desk)[21, 85, 21] == "air"


def test_requests_in_the_wrong_order_lose_and_double_nothing(desk):
    set_up(desk.box, f"setblock 20 85 10 {CHEST}", "fill 10 85 20 12 85 22 oak_log")
    start = World(desk)
    for z in (10, 15):
        batch(desk, f"clone 20 85 {z} 20 85 {z} 20 85 {z + 5} replace move")
    for block in ("air", "glass"):
        batch(desk, f"fill 10 85 20 12 85 22 {block}")
    for number, later in ((2, "glass"), (4, "20 85 20 replace move")):
        assert "so undo it first: " in (answer := desk.ok("undo", request=number)) and later in answer
    assert all(desk.ok("undo").startswith("Undid") for _ in range(4))
    assert start.changes_to(World(desk)) == {} and not desk.questions


def test_redo_does_not_double_a_chest_that_was_taken_away(desk):
    set_up(desk.box, f"setblock 20 85 10 {CHEST}")
    batch(desk, "clone 20 85 10 20 85 10 20 85 20 replace move")
    desk.ok("undo")
    set_up(desk.box, "setblock 20 85 10 air")
    assert "exist twice" in desk.ok("undo", action="redo")
    desk.fails("undo", action="redo")
    assert World(desk)[20, 85, 20] == "air"


def test_what_a_player_has_smelted_in_the_assistants_furnace_stays(desk):
    batch(desk, 'setblock 20 85 20 furnace{Items:[{Slot:1b,id:"minecraft:coal",count:16}]}')
    set_up(desk.box, "item replace block 20 85 20 container.0 with raw_gold")
    desk.box.step(300)
    desk.ok("undo")
    assert "gold_ingot" in str(World(desk).data[20, 85, 20])


def test_undo_takes_no_item_that_lay_there_before(desk):
    set_up(desk.box, "fill 15 80 15 25 80 25 glass", "setblock 20 81 20 gold_block")
    set_up(desk.box, 'summon item 24 81 24 {Item:{id:"minecraft:gold_block",count:64}}')
    batch(desk, "setblock 20 81 20 air destroy")
    set_up(desk.box, "kill @e[type=item,x=20,y=81,z=20,distance=..2]")
    assert "exist twice" in desk.ok("undo") and items_on_ground(desk.box) == Counter(gold_block=64)
