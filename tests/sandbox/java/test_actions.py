"""Digging, placing, using and attacking by a game client, judged by the server's state."""

import pytest
from support.clicking import (
    ABORT,
    DOWN,
    DROP_ITEM,
    DROP_STACK,
    EAST,
    FINISH,
    NORTH,
    RELEASE,
    SOUTH,
    START,
    SWAP_HANDS,
    UP,
    WEST,
    Clicker,
    location,
    name_and_count,
)

from gymcraft.rules import vanilla

AHEAD, FLOOR = (0, 80, 2), (0, 79, 2)


@pytest.fixture
def bot(box, join):
    return Clicker(box, join())


def summon(bot, kind, z, nbt="NoAI:1b"):
    """Returns its id."""
    bot.client.clear()
    bot.run(f"summon {kind} 0.5 80 {z} {{{nbt}}}")
    bot.step()
    kind_id = vanilla().entities[kind].id
    return next(each["entityId"] for each in bot.client.received("spawn_entity") if each["type"] == kind_id)


def test_a_dig_counts_from_70_percent_and_the_engine_drops_wears_and_counts(bot, join):
    watcher = Clicker(bot.box, join())
    watcher.go(3.5, 80, 0.5)
    bot.run("setblock 0 80 2 stone", "scoreboard objectives add mined mined:stone")
    bot.hold("wooden_pickaxe")  # takes 22.5 ticks
    bot.act(START, AHEAD)
    bot.step(15)
    sequence = bot.act(FINISH, AHEAD)
    assert bot.has_block(AHEAD, "air")
    assert bot.test("score @s mined matches 1")
    assert bot.test("entity @e[nbt={Item:{id:'minecraft:cobblestone'}}]")
    assert bot.count("wooden_pickaxe[damage=1]") == 1
    bot.client.clear()
    bot.step()
    names = [name for name, _ in bot.client.packets]
    assert bot.client.last("acknowledge_player_digging") == {"sequenceId": sequence}
    assert any("block_change" in name for name in names[: names.index("acknowledge_player_digging")])
    stages = [each["destroyStage"] for each in watcher.client.received("block_break_animation")]
    assert stages == [0, 1, 2, 3, 4, 5, 6, 7, -1]
    assert watcher.client.last("world_event")["data"] == vanilla().state_of("stone")
    assert not bot.client.received("world_event")


def test_after_an_early_finish_the_block_breaks_at_its_full_time(bot):
    bot.run("setblock 0 80 2 stone")
    bot.hold("wooden_pickaxe")
    bot.act(START, AHEAD)
    bot.step(14)
    bot.act(FINISH, AHEAD)
    bot.step(8)
    assert bot.has_block(AHEAD, "stone")
    bot.step()
    assert bot.has_block(AHEAD, "air")


def test_a_refused_dig_is_corrected(bot):
    def is_refused(cell, block, *actions):
        bot.run("setblock {} {} {} ".format(*cell) + block)
        bot.step()
        for action in actions:
            bot.act(action, cell)
        bot.step(20)
        bot.client.clear()
        bot.act(FINISH, cell)
        return bot.has_block(cell, block) and bot.block_changes() == [(cell, block)]

    assert not is_refused((0, 81, 5), "dirt", START)  # beyond the reach of a task's agent
    assert is_refused((0, 81, 6), "dirt", START)
    assert is_refused((1, 80, 2), "dirt")
    assert is_refused((2, 80, 2), "dirt", START, ABORT)
    assert is_refused((3, 80, 2), "bedrock", START)
    bot.run("gamemode adventure")
    assert is_refused(AHEAD, "dirt", START)


def test_some_blocks_break_at_the_start(bot):
    bot.run("setblock 0 80 2 torch", "setblock 1 80 2 obsidian", "setblock 2 80 2 dirt")
    bot.hold("diamond_shovel[enchantments={efficiency:5}]")
    for x in range(3):
        bot.act(START, (x, 80, 2))
    assert [bot.has_block((x, 80, 2), "air") for x in range(3)] == [True, False, True]
    bot.run("gamemode creative", "kill @e[type=item]")
    bot.hold("iron_sword")
    bot.act(START, (1, 80, 2))
    assert bot.has_block((1, 80, 2), "obsidian")
    bot.hold("diamond_pickaxe")
    bot.act(START, (1, 80, 2))
    assert bot.has_block((1, 80, 2), "air")
    assert not bot.test("entity @e[type=item]")


def test_placing_is_answered_with_two_blocks_whatever_happens(bot):
    def answer(cell, **options):
        bot.client.clear()
        bot.use_on(cell, **options)
        return bot.block_changes()

    bot.hold("dirt 5", "offhand")
    bot.step()
    assert answer(FLOOR, hand=1) == [(FLOOR, "stone"), (AHEAD, "dirt")]
    assert answer((0, 79, 5), hand=1)[1] == ((0, 80, 5), "dirt")
    assert answer((0, 79, 6), hand=1) == []
    assert answer((1, 79, 2), hand=1, cursor=(float("nan"), 0, 0)) == []
    bot.step()
    assert answer((0, 79, 0), hand=1) == [((0, 79, 0), "stone"), ((0, 80, 0), "air")]  # the bot is there
    bot.step()
    assert name_and_count(bot.client.last("set_slot")["item"]) == ("dirt", 3)
    bot.run("gamemode adventure")
    assert answer((1, 79, 2), hand=1)[1] == ((1, 80, 2), "air")
    bot.run("gamemode creative")
    assert answer((1, 79, 2), hand=1)[1] == ((1, 80, 2), "dirt")
    assert bot.count("dirt") == 3


def test_a_block_is_placed_by_the_face_and_the_point_that_was_clicked(bot):
    bot.run("setblock 0 82 3 stone")
    cells = {DOWN: (0, 81, 3), UP: (0, 83, 3), NORTH: (0, 82, 2), WEST: (-1, 82, 3), EAST: (1, 82, 3)}
    for item, side, height, expected in [
        ("torch", NORTH, 0.5, "wall_torch[facing=north]"),
        ("torch", UP, 1, "torch"),
        ("torch", DOWN, 0, "air"),
        ("poppy", WEST, 0.5, "air"),
        ("ladder", EAST, 0.5, "ladder[facing=east]"),
        ("ladder", UP, 1, "air"),
        ("oak_log", WEST, 0.5, "oak_log[axis=x]"),
        ("oak_log", NORTH, 0.5, "oak_log[axis=z]"),
        ("oak_slab", NORTH, 0.8, "oak_slab[type=top]"),
        ("oak_slab", NORTH, 0.2, "oak_slab[type=bottom]"),
        ("oak_stairs", DOWN, 0, "oak_stairs[half=top,facing=south]"),
        ("oak_trapdoor", WEST, 0.9, "oak_trapdoor[half=top,facing=west]"),
        ("oak_sign", UP, 1, "oak_sign[rotation=8]"),
        ("oak_sign", WEST, 0.5, "oak_wall_sign[facing=west]"),
        ("oak_hanging_sign", DOWN, 0, "oak_hanging_sign"),
        ("lever", DOWN, 0, "lever[face=ceiling]"),
        ("lantern", DOWN, 0, "lantern[hanging=true]"),
        ("end_rod", EAST, 0.5, "end_rod[facing=east]"),
        ("furnace", UP, 1, "furnace[facing=north]"),
        ("tube_coral", UP, 1, "tube_coral[waterlogged=false]"),
    ]:
        bot.hold(item)
        bot.use_on((0, 82, 3), side, (0.5, height, 0.5))
        assert bot.has_block(cells[side], expected), (item, side)
        bot.box.run("setblock {} {} {} air".format(*cells[side]))


def test_slabs_chests_stairs_and_doors_join_their_neighbours(bot):
    bot.hold("oak_slab 2")
    bot.use_on(FLOOR)
    bot.use_on(AHEAD)
    assert bot.has_block(AHEAD, "oak_slab[type=double]")
    assert bot.count("oak_slab") == 0
    for item, z in (("chest", 3), ("oak_door", -2)):
        bot.hold(f"{item} 2")
        bot.use_on((1, 79, z), cursor=(0.9, 1, 0.5))
        bot.use_on((0, 79, z), cursor=(0.9, 1, 0.5))
    assert bot.has_block((0, 80, 3), "chest[facing=north,type=left]")
    assert bot.has_block((1, 80, 3), "chest[facing=north,type=right]")
    assert bot.has_block((1, 81, -2), "oak_door[hinge=left]")
    assert bot.has_block((0, 81, -2), "oak_door[hinge=right]")
    bot.run("setblock -2 80 3 oak_stairs[facing=east]", "setblock 0 80 1 wall_torch[facing=north]")
    bot.hold("oak_stairs")
    bot.use_on((-2, 79, 2))
    assert bot.has_block((-2, 80, 2), "oak_stairs[facing=south,shape=outer_left]")
    bot.run("gamemode creative")
    bot.act(START, (0, 80, 3))
    bot.act(START, AHEAD)
    assert bot.has_block((1, 80, 3), "chest[type=single]")
    assert bot.has_block((0, 80, 1), "air")


def test_a_door_opens_unless_the_player_sneaks_with_an_item(bot):
    bot.hold("oak_door")
    bot.use_on(FLOOR)
    bot.hold("dirt")
    bot.use_on(AHEAD, EAST)
    assert bot.has_block((0, 81, 2), "oak_door[open=true]")
    bot.sneak()
    bot.use_on(AHEAD, EAST)
    assert bot.has_block(AHEAD, "oak_door[open=true]")
    assert bot.has_block((1, 80, 2), "dirt")


def test_tilling_sowing_and_buckets(bot):
    bot.run("setblock 0 79 2 dirt", "time set day")
    for item in ("iron_hoe", "carrot"):
        bot.hold(item)
        bot.use_on(FLOOR)
    assert bot.has_block(AHEAD, "carrots")
    bot.hold("water_bucket")
    bot.use_on((2, 79, 0))  # the game's client sends both packets for one click
    bot.use(yaw=-90, pitch=39)
    assert bot.has_block((2, 80, 0), "water")
    assert bot.count("bucket") == 1
    bot.use(yaw=-90, pitch=39)
    assert bot.count("water_bucket") == 1
    assert bot.data("Rotation") == [0, 0]


def test_only_a_sign_that_was_opened_can_be_written(bot):
    def write(text):
        lines = {"text1": text, "text2": "", "text3": "", "text4": ""}
        bot.client.send("update_sign", location=location(AHEAD), isFrontText=True, **lines)

    bot.hold("oak_sign")
    bot.use_on(FLOOR)
    assert bot.client.last("open_sign_entity") == {"location": location(AHEAD), "isFrontText": True}
    write("§c你好")
    write("again")
    assert bot.has_block(AHEAD, """oak_sign{front_text:{messages:['"你好"']}}""")
    bot.go(0.5, 80, 4.5)
    bot.use_on(AHEAD, SOUTH)
    assert not bot.client.last("open_sign_entity")["isFrontText"]


def test_eating_ends_with_its_event_before_the_slot_changes(bot):
    bot.hold("golden_apple 2", "offhand")
    bot.use(hand=1)
    bot.step(20)
    bot.act(RELEASE)
    bot.use(hand=1)
    bot.step(20)
    bot.client.send("held_item_slot", slotId=3)  # which does not concern the off hand
    bot.step(11)
    assert bot.count("golden_apple") == 2
    bot.client.clear()
    bot.step()
    assert bot.count("golden_apple") == 1
    seen = [each for each in bot.client.packets if each.name in ("entity_status", "set_slot")]
    assert [each.name for each in seen] == ["entity_status", "set_slot"]
    assert seen[0].fields == {"entityId": bot.client.entity_id, "entityStatus": 9}


def test_a_bow_shoots_at_the_release_and_armour_is_put_on(bot):
    bot.hold("bow")
    bot.run("give @s arrow")
    bot.use()
    bot.step(25)
    assert not bot.test("entity @e[type=arrow]")
    bot.act(RELEASE)
    assert bot.test("entity @e[type=arrow]")
    bot.hold("iron_helmet")
    bot.use()
    assert bot.test("items entity @s armor.head iron_helmet")


def test_dropping_and_swapping_hands(bot):
    bot.hold("dirt 9")
    bot.hold("stick 4", "offhand")
    bot.act(DROP_ITEM)
    bot.act(SWAP_HANDS)
    bot.act(DROP_STACK)
    assert (bot.count("dirt"), bot.count("stick")) == (8, 0)
    assert bot.test("items entity @s weapon.offhand dirt")
    assert bot.test("entity @e[nbt={Item:{id:'minecraft:stick',count:4}}]")


def test_an_attack_reaches_four_blocks_and_leaves_the_head_alone(bot):
    bot.hold("iron_sword")
    cow = summon(bot, "cow", 5.2, "")
    bot.client.send("use_entity", target=cow, mouse=1, sneaking=False)
    assert bot.data("Health", "@n[type=cow]") == 10
    bot.go(0.5, 80, 1.0, 90, 10)
    bot.run("tp @n[type=cow] 0.5 80 5.2")
    bot.client.send("use_entity", target=cow, mouse=1, sneaking=False)
    assert bot.data("Health", "@n[type=cow]") == 4
    assert bot.data("Motion[2]", "@n[type=cow]") > 0.3
    assert bot.count("iron_sword[damage=1]") == 1
    assert bot.data("Rotation") == [90, 10]
    bot.hold("bucket", "offhand")
    bot.client.send("use_entity", target=cow, mouse=0, hand=1, sneaking=False)
    assert bot.test("items entity @s weapon.offhand milk_bucket")


@pytest.mark.parametrize("is_drop", [False, True])
def test_attacking_oneself_or_a_drop_kicks(bot, is_drop):
    target = summon(bot, "item", 3, "Item:{id:stick}") if is_drop else bot.client.entity_id
    bot.client.send("use_entity", target=target, mouse=1, sneaking=False)
    assert "invalid" in str(bot.client.wait_for_kick())


def test_a_bed_sets_the_spawn_point_by_day_and_passes_the_night(bot):
    bot.run("time set day", "gamerule playersSleepingPercentage 1")
    bot.hold("red_bed")
    bot.use_on(FLOOR)
    bot.client.clear()
    bot.use_on(AHEAD)
    said = [each["content"]["translate"] for each in bot.client.received("system_chat")]
    assert said == ["block.minecraft.bed.no_sleep", "block.minecraft.set_spawn"]
    bot.run("time set midnight")
    bot.box.run("kill @e[type=!player]")
    bot.use_on(AHEAD)
    bot.step(101)
    assert bot.box.run("time query daytime").result < 100
