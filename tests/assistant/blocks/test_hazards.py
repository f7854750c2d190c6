"""What a command that changes blocks asks about first, and what it does not."""

import gzip
import json
import shutil

import pytest
from support.undoing import (
    CHEST,
    World,
    batch,
    furnish,
    position_of,
    question_about,
    run,
    set_up,
)

from gymcraft.formats import nbt, structure
from gymcraft.formats.block_volume import BlockState, BlockVolume, empty_cells

HOUSE = [
    "fill ~3 ~-1 ~-3 ~9 ~3 ~3 oak_planks hollow",
    "fill ~2 ~4 ~-4 ~10 ~4 ~4 oak_slab",
    "fill ~9 ~1 ~-1 ~9 ~2 ~1 glass_pane",
    "setblock ~3 ~ ~ oak_door[half=lower,facing=east]",
    "setblock ~3 ~1 ~ oak_door[half=upper,facing=east]",
    "setblock ~4 ~ ~2 torch",
    "setblock ~8 ~ ~2 chest",
    "setblock ~7 ~ ~-2 red_bed[part=foot,facing=east]",
    "setblock ~8 ~ ~-2 red_bed[part=head,facing=east]",
]


def platform(box, *players):
    """Of stone, at y 79, with Steve at -25 80 15 and the other players at 20 80 20."""
    set_up(box, "gamerule doMobSpawning false", "fill -31 79 8 31 79 31 stone", "tp Steve -24.5 80 15.5")
    for name in players:
        box.join(name)
        set_up(box, f"tp {name} 20.5 80 20.5")


def save_template(box, name, size):
    cells = empty_cells(size)
    cells[:] = 0
    path = box.folder / f"world/generated/mine/structures/{name}.nbt"
    path.parent.mkdir(parents=True)
    path.write_bytes(structure.dumps(BlockVolume([BlockState("minecraft:bricks")], cells)))


@pytest.mark.parametrize(
    "command",
    [
        "fill 2 71 2 3 72 4 air",
        "setblock 3 71 3 chest[facing=east]",
        "setblock 3 71 3 air destroy",
        "clone 20 80 20 20 80 20 3 71 3",
        "fill 2 70 2 9 72 9 stone replace chest",
        "execute positioned 3 70 3 run setblock ~ ~1 ~ glass",
    ],
)
def test_a_full_chest_is_named_before_it_is_lost(any_desk, command):
    furnish(any_desk.box)
    assert "1 container(s) with items: chest at 3 71 3 (5 diamond)" in question_about(any_desk, command)


def test_a_structure_asks_about_the_chests_in_its_reach(desk):
    save_template(desk.box, "block", (3, 3, 3))
    set_up(desk.box, f"setblock 22 82 22 {CHEST}")
    assert "may destroy 1 container" in question_about(desk, "place template mine:block 20 80 20")
    assert "barrel" not in question_about(desk, "place structure igloo 20 80 20")
    desk.questions.clear()
    run(desk, "place template mine:block 23 80 20")


def test_with_rcon_alone_chests_are_named_too(rented_desk):
    set_up(rented_desk.box, f"fill 20 80 20 23 80 23 {CHEST}")
    assert "16 container(s)" in question_about(rented_desk, "fill 18 78 18 25 82 25 air")


def test_the_result_lists_what_was_destroyed(any_desk):
    furnish(any_desk.box)
    text = batch(any_desk, "fill 2 71 2 9 72 7 air")
    assert "Destroyed 3 container(s)" in text and "chest at 3 71 3 (5 diamond)" in text
    assert "hopper at 5 71 3 (2 stick)" in text and "4 oak_fence" in text


def test_what_leaves_the_contents_alone_does_not_ask(any_desk):
    furnish(any_desk.box)
    run(
        any_desk,
        "setblock 6 71 3 air",
        "fill 2 71 2 9 71 4 glass keep",
        "fill 2 70 2 9 72 9 air replace #fences",
    )
    run(any_desk, "clone 3 71 3 3 71 3 20 80 20 replace move")
    assert "diamond" in str(World(any_desk).data[20, 80, 20])


def test_cloning_a_full_chest_asks(desk):
    furnish(desk.box)
    assert "doubles the items" in question_about(desk, "clone 3 71 3 3 71 3 20 80 20")


def test_a_chest_that_is_filled_while_the_owner_decides_is_asked_about_too(desk):
    set_up(desk.box, f"setblock 20 80 20 {CHEST}")

    def approve(question):
        desk.questions.append(question)
        desk.box.run(f"setblock 21 80 20 {CHEST} keep")

    desk._approve = approve
    desk.ok("execute_commands", commands=["fill 20 80 20 21 80 20 stone"])
    assert ["21 80 20" in each.reason for each in desk.questions] == [False, True]


def test_one_question_has_the_reasons_of_commands_and_blocks(desk):
    set_up(desk.box, f"setblock 20 80 20 {CHEST}")
    reason = question_about(desk, "op Alex", "setblock 20 80 20 air")
    assert "op Alex" in reason and "chest at 20 80 20" in reason


def test_blocks_are_looked_at_where_a_teleport_has_led(desk):
    platform(desk.box)
    set_up(desk.box, f"setblock 22 80 20 {CHEST}")
    text = desk.fails("execute_commands", commands=["tp @s 20 80 20", "setblock ~2 ~ ~ air"])
    assert "Not run: 2" in text and "chest at 22 80 20" in desk.questions[0].reason
    assert World(desk)[22, 80, 20].startswith("chest")


@pytest.mark.parametrize(
    "clauses",
    ["at @e[type=pig]", "positioned as @r", "as @e[type=pig] at @s", "at @e[type=pig] in overworld"],
)
def test_a_place_that_cannot_be_known_asks(desk, clauses):
    desk.box.run("summon pig 20 80 20")
    command = f"execute {clauses} run setblock ~ ~3 ~ gold_block"
    assert "cannot be known beforehand" in question_about(desk, command)
    assert "not undoable" in batch(desk, command) and desk.ok("undo") == "There is nothing to undo."


def test_a_reach_past_the_limit_asks(desk):
    set_up(desk.box, "gamerule commandModificationBlockLimit 2000000")
    assert "over 1089 chunks" in question_about(desk, "fill -300 80 -300 300 80 300 glass")


def test_a_template_of_unknown_size_asks(rented_desk):
    save_template(rented_desk.box, "block", (3, 3, 3))
    assert "size of its template" in question_about(rented_desk, "place template mine:block 20 80 20")


@pytest.mark.parametrize("any_desk", ["paper-1.21.1"], indirect=True)
def test_blocks_that_cannot_be_read_since_saving_is_off_ask(any_desk):
    desk, start = any_desk, World(any_desk)
    shutil.rmtree(desk.box.folder / "world/region")
    desk.game.commands.change("save-off")
    desk.fails("execute_commands", commands=["place structure village_plains -14 64 14"])
    assert "saving is turned off" in desk.questions[0].reason and desk.stand_in.flushes_while_off == 0
    assert start.changes_to(World(desk)) == {}


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("setblock 20 81 20 stone", "where Alex is"),
        ("execute at Alex run fill ~-1 ~ ~-1 ~1 ~2 ~1 glass outline", "where Alex is"),
        ("execute as @a at @s run setblock ~ ~ ~ cobweb", "where Alex is"),
        ("fill 19 79 19 21 79 21 air", "where Alex is"),
        ("setblock 20 87 20 anvil", "where Alex is"),
        ("setblock 23 80 20 fire", "fire near Alex"),
        ("setblock 20 87 20 lava", "lava or fire near Alex"),
        ("setblock ~1 ~ ~ lava", "lava or fire near Steve"),
    ],
)
def test_blocks_at_a_player_ask(desk, command, reason):
    platform(desk.box, "Alex")
    assert reason in question_about(desk, command)


def test_blocks_at_a_player_ask_on_every_server(any_desk):
    platform(any_desk.box, "Alex")
    assert "where Alex is" in question_about(any_desk, "fill 18 80 18 22 83 22 stone")


@pytest.mark.parametrize(
    "command",
    [
        "fill ~-2 ~ ~-2 ~2 ~3 ~2 stone",
        "fill ~-1 ~-1 ~-1 ~1 ~-1 ~1 air",
        "setblock ~ ~6 ~ anvil",
        "setblock ~ ~-1 ~ magma_block",
    ],
)
def test_the_asker_is_moved_out_of_harms_way(desk, command):
    platform(desk.box)
    assert "Moved Steve to safe ground" in run(desk, command)
    spot = position_of(desk.box, "Steve")
    desk.box.step(100)
    assert position_of(desk.box, "Steve") == spot != (-24.5, 80, 15.5)
    assert desk.box.run("execute if entity @a[nbt={Health:20f}]").ok


def test_another_players_build_asks_and_the_assistants_own_does_not(desk):
    platform(desk.box, "Alex")
    set_up(desk.box, "fill 0 80 20 3 80 20 oak_planks", "setblock 8 80 20 torch", "setblock -8 80 22 rail")
    assert "4 oak_planks" in question_about(desk, "fill 0 80 19 4 82 21 air")
    assert "1 torch" in question_about(desk, "setblock 8 79 20 air")
    assert "1 torch" in question_about(desk, "setblock 8 79 20 stone destroy")
    assert "1 torch" in question_about(desk, "setblock 8 79 20 air", "setblock 8 79 20 bricks")
    assert "1 rail" in question_about(desk, "setblock -8 80 19 water")
    desk.questions.clear()
    run(desk, "setblock 8 79 20 bricks")
    run(desk, *HOUSE)
    run(desk, "fill ~9 ~1 ~-1 ~9 ~2 ~1 oak_planks", "fill ~2 ~4 ~-4 ~10 ~4 ~4 air")


def test_alone_on_a_server_ones_own_build_does_not_ask(desk):
    set_up(desk.box, "fill 10 80 10 20 82 20 oak_planks")
    assert "Overwrote 363 oak_planks" in run(desk, "fill 10 80 10 20 82 20 air")


def test_an_ordinary_house_on_open_ground_needs_no_approval(any_desk):
    any_desk.box.join("Alex")
    set_up(
        any_desk.box,
        "tp Alex 20 80 -20",
        "execute positioned -24 0 22 positioned over motion_blocking_no_leaves run tp Steve ~ ~ ~",
    )
    start = World(any_desk)
    assert "9 of 9 succeeded" in run(any_desk, *HOUSE)
    any_desk.ok("undo")
    assert start.changes_to(World(any_desk)) == {}


def test_blocks_at_villagers_ask_and_at_wild_animals_do_not(desk):
    platform(desk.box)
    set_up(desk.box, "summon villager 0 80 20", "summon pig 10 80 20")
    assert "a villager" in question_about(desk, "fill -1 80 19 1 82 21 stone")
    desk.questions.clear()
    run(desk, "fill 9 80 19 11 82 21 stone")


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("setblock 0 81 20 redstone_block", "command block at 0 80 20"),
        ("setblock 0 80 22 redstone_torch", "command block at 0 80 20"),
        ("clone 0 80 20 0 80 20 20 80 20", "command block at 20 80 20"),
        ("setblock 11 80 20 redstone_block", "redstone_wire at 10 80 20"),
        ("setblock -10 81 20 lever[powered=true,face=floor]", "tnt at -10 80 20"),
        ("setblock -20 80 28 fire", "set fire to the oak_planks at -22 80 28"),
    ],
)
def test_power_and_fire_that_may_spread_ask(desk, command, reason):
    platform(desk.box)
    blocks = {
        "0 80 20": "command_block",
        "10 80 20": "redstone_wire",
        "-10 80 20": "tnt",
        "-22 80 28": "oak_planks",
    }
    set_up(desk.box, *(f"setblock {at} {block}" for at, block in blocks.items()))
    assert reason in question_about(desk, command)


def test_a_pool_does_not_ask_and_a_flood_does(desk):
    platform(desk.box)
    run(desk, "fill 0 80 20 4 80 24 bricks", "fill 1 80 21 3 80 23 water")
    assert "further than undo can follow" in question_about(desk, "fill -31 86 -31 31 86 0 water")


def test_walls_around_another_player_ask(desk):
    platform(desk.box, "Alex")
    assert "walls around Alex" in question_about(desk, "fill 15 75 15 25 86 25 bedrock outline")


def test_a_player_who_logged_off_there_is_not_buried(desk):
    uuid = "00000000-0000-0000-0000-0000000000a1"
    (desk.box.folder / "world/playerdata").mkdir(exist_ok=True)
    saved = {"Dimension": "minecraft:overworld", "Pos": [20.5, 80.0, 20.5]}
    (desk.box.folder / f"world/playerdata/{uuid}.dat").write_bytes(gzip.compress(nbt.dumps(saved)))
    (desk.box.folder / "usercache.json").write_text(json.dumps([{"name": "Kai", "uuid": uuid}]), "utf-8")
    platform(desk.box)
    assert "Kai, who logged off there" in question_about(desk, "fill 19 80 19 21 82 21 stone")
    desk.questions.clear()
    run(desk, "fill 19 79 19 21 79 21 bricks")


def test_a_build_where_the_assistants_own_used_to_be_asks(desk):
    platform(desk.box, "Alex")
    for block in ("oak_planks", "air"):
        run(desk, f"fill 0 80 20 2 80 22 {block}")
    set_up(desk.box, "fill 0 80 20 2 80 22 oak_planks")
    assert "9 oak_planks" in question_about(desk, "fill 0 80 20 2 80 22 air")


def test_the_result_names_what_loses_its_support_and_every_container(desk):
    platform(desk.box)
    set_up(desk.box, "setblock 0 80 20 torch", *(f"setblock {x} 80 28 {CHEST}" for x in range(0, 20, 2)))
    text = batch(desk, "fill 0 79 20 18 80 28 air replace stone", "fill 0 80 28 18 80 28 air")
    assert "for want of support or in the flow: 1 torch" in text
    assert all(f"{x} 80 28" in text for x in range(0, 20, 2))
