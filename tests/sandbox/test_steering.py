"""Keyboard and mouse control of a player, checked with commands."""

import re

import pytest

from gymcraft.sandbox._controls import SlotClick
from gymcraft.sandbox._player import FirstPersonView
from gymcraft.world.inventory.container_menu import ClickType


class Steve:
    def __init__(self, box):
        self.box, self.seat = box, FirstPersonView(box.join("Steve"))
        self.seat.moment()

    def run(self, *commands):
        for command in commands:
            assert self.box.run(command).ok, command

    def press(self, *keys, ticks=0):
        """With no ticks it is a tap, which ends before the next tick begins."""
        self.seat.controls.hold(frozenset(keys))
        self.box.step(ticks)
        self.seat.controls.hold(frozenset())
        self.box.step()

    def click(self, *slots):
        number = self.hud.menu.number
        for slot in slots:
            self.seat.controls.request(SlotClick(number, slot, 0, ClickType.PICKUP))
        self.seat.moment()

    def aim_at(self, *point):
        self.box.join("Steve").look_at(*point)
        return self.hud.aimed

    def test(self, condition):
        return self.box.run(f"execute if {condition}").ok

    def count(self, item):
        return self.box.run(f"clear Steve {item} 0").result

    @property
    def place(self):
        said = self.box.run("data get entity Steve Pos").messages[0]
        return [float(number) for number in re.findall(r"(\S+)d\b", said.split("[")[1])]

    @property
    def hud(self):
        return self.seat.moment().hud


@pytest.fixture
def steve(box):
    steve = Steve(box)
    box.run("kill @e[type=!player]")
    box.run("fill -9 80 -9 9 84 9 air")
    steve.run("fill -9 79 -9 9 79 9 stone", "tp Steve 0.5 80 0.5 0 0")
    box.step(2)
    return steve


def test_the_paces_are_the_games(steve):
    for keys, pace in [((), 4.317), (("sprint",), 5.612), (("sneak",), 1.295)]:
        steve.run("tp Steve 0.5 80 -8.5")
        steve.seat.controls.hold(frozenset({"forward", *keys}))
        steve.box.step(15)
        start = steve.place[2]
        steve.box.step(20)
        assert steve.place[2] - start == pytest.approx(pace, abs=0.01)


def test_he_turns_jumps_and_swims(steve):
    steve.seat.controls.turn(90, 200)
    steve.run("setblock -1 80 0 stone")
    steve.press("forward", "jump", ticks=8)
    steve.box.step(10)
    assert steve.place[0] < 0 and steve.place[1] == 81
    assert steve.test("entity @p[x_rotation=90,y_rotation=90]")
    steve.run("fill 3 79 3 7 84 7 glass", "fill 4 80 4 6 84 6 water", "tp Steve 5 80 5")
    steve.press("jump", ticks=30)
    assert steve.place[1] > 82


def test_a_dig_takes_its_time_and_its_drop_comes_into_the_hotbar(steve):
    steve.run("setblock 0 81 1 dirt", "give Steve stick")
    assert steve.hud.aimed == "Dirt"
    for _ in range(2):  # letting go loses the progress
        steve.press("hit", ticks=12)
    assert steve.test("block 0 81 1 dirt")
    steve.press("hit", ticks=15)
    assert steve.test("block 0 81 1 air")
    steve.box.step(20)
    assert steve.test("items entity Steve hotbar.1 dirt")


def test_creative_digs_at_once_and_spends_nothing_and_adventure_changes_nothing(steve):
    steve.run("fill 0 81 2 0 81 3 obsidian", "give Steve gold_block", "gamemode adventure Steve")
    steve.press("use")
    steve.press("hit")
    assert steve.test("block 0 81 1 air") and steve.hud.doing == ""
    steve.run("gamemode creative Steve")
    steve.press("hit", ticks=3)
    assert steve.test("block 0 81 2 air") and not steve.test("entity @e[type=item,x=0,y=80,z=0,distance=..9]")
    steve.press("use")
    assert steve.test("block 0 81 2 gold_block") and steve.count("gold_block") == 1


def test_slots_keep_their_numbers_whichever_is_chosen(steve, start):
    steve.run("give Steve dirt 2", "give Steve stick", """give Steve bread[custom_name='"Lunch"']""")
    before = steve.box.run("data get entity Steve Inventory").messages
    for slot, scroll, chosen, held in [(1, 0, 1, "Stick"), (0, -1, 8, ""), (None, 3, 2, "Lunch")]:
        steve.seat.controls.choose(slot, scroll)
        assert (steve.hud.chosen, steve.hud.held) == (chosen, held)
        assert steve.box.run("data get entity Steve Inventory").messages == before
    steve.box.close()
    box = start()
    assert box.run("data get entity Steve SelectedItemSlot").result == 2
    assert "bread" in box.run("data get entity Steve SelectedItem").messages[0]


def test_a_meal_needs_the_button_held_and_a_drop_flies(steve):
    steve.run("give Steve golden_apple 3")
    steve.press("use", ticks=20)
    steve.box.step(20)
    assert steve.count("golden_apple") == 3
    steve.press("use", ticks=33)
    steve.press("drop")
    assert steve.count("golden_apple") == 1 and steve.test("entity @e[type=item,x=0,y=80,z=0,distance=..9]")


def test_a_blow_takes_a_click(steve):
    steve.run("summon iron_golem 0.5 80 2.5 {NoAI:1b}")
    assert steve.hud.aimed == "Iron Golem"
    steve.press("hit", ticks=30)
    assert steve.box.run("data get entity @n[type=iron_golem] Health").result == 99


def test_words_death_and_lightning_are_seen_for_a_while(steve):
    steve.run('title Steve title "Hi"', "kill Steve", "summon lightning_bolt 8 80 8")
    said = [("title", "Hi"), ("chat", "Steve died")]
    assert [line[1:] for line in steve.hud.lines] == said and steve.hud.health == 20
    steve.box.step(8)
    assert len(steve.seat.moment().bolts) == 1
    steve.box.step(200)
    assert not steve.hud.lines and not len(steve.seat.moment().bolts)


def test_he_farms_and_in_creative_uses_nothing_up(steve):
    player = steve.box.join("Steve")
    steve.run("setblock 0 79 2 dirt", "give Steve iron_hoe", "give Steve wheat_seeds", "give Steve bread")
    steve.run("gamemode creative Steve")
    for item in ("iron_hoe", "wheat_seeds"):
        player.hold(item)
        assert player.use((0, 79, 2))
    assert steve.test("block 0 80 2 wheat") and steve.count("wheat_seeds") == 1
    assert steve.count("iron_hoe[damage=1]") == 0


def test_a_block_is_placed_by_the_point_aimed_at_and_falls_with_its_wall(steve):
    steve.run("fill 0 81 2 1 81 2 dirt")
    for item, x in (("torch", 0), ("oak_slab", 1)):
        steve.run(f"item replace entity Steve weapon.mainhand with {item}")
        steve.aim_at(x + 0.1, 81.9, 2)
        steve.press("use")
    assert steve.test("block 0 81 1 wall_torch[facing=north]")
    assert steve.test("block 1 81 1 oak_slab[type=top]")
    steve.aim_at(0.1, 81.9, 2)
    steve.press("hit", ticks=16)
    assert steve.test("block 0 81 1 air")


def test_he_feeds_what_he_looks_at(steve):
    player = steve.box.join("Steve")
    steve.run("summon cow 0.5 80 2.5 {NoAI:1b}", "give Steve wheat 2")
    player.look_at(0.5, 81, 2.5)
    assert player.use() and not player.use()
    assert steve.test("entity @e[type=cow,nbt={InLove:600,Age:0}]") and steve.count("wheat") == 1


def test_he_shoots_when_he_lets_go(steve):
    steve.run("summon iron_golem 0.5 80 6.5 {NoAI:1b}", "give Steve bow", "give Steve arrow 2")
    steve.seat.controls.hold(frozenset({"use"}))
    steve.box.step(60)
    assert steve.count("arrow") == 2
    steve.press()
    steve.box.step(5)
    assert steve.count("arrow") == 1
    assert 89 <= steve.box.run("data get entity @n[type=iron_golem] Health").result <= 94


def test_the_night_passes_when_enough_players_sleep(steve):
    steve.box.join("Alex")
    steve.run("setblock 0 80 2 red_bed[facing=south]", "setblock 0 80 3 red_bed[facing=south,part=head]")
    steve.run("gamerule doMobSpawning false", "gamerule doDaylightCycle true", "time set day")
    steve.seat.controls.turn(0, 30)
    steve.press("use")
    assert "only at night" in steve.hud.lines[-1].text
    steve.run("time set 14000")
    steve.press("use")
    steve.box.step(700)
    assert steve.box.run("time query daytime").result > 14_700
    steve.run("gamerule playersSleepingPercentage 50")
    steve.box.step(2)
    assert steve.box.run("time query daytime").result < 10


@pytest.mark.parametrize(
    ("block", "name", "height"),
    [
        ("wall_torch[facing=north]", "Torch", 0.6),
        ("oak_wall_sign[facing=north]", "Oak Sign", 0.7),
        ("stone_button[face=wall,facing=north]", "Stone Button", 0.47),
    ],
)
def test_a_block_on_a_wall_is_aimed_at_where_it_is_drawn(steve, block, name, height):
    steve.run("fill -1 80 3 1 82 3 dirt", f"setblock 0 81 2 {block}", "gamemode creative Steve")
    assert steve.aim_at(0.5, 81.05, 2.95) == "Dirt"  # through the bottom of its cell
    assert steve.aim_at(0.5, 81 + height, 2.9) == name
    low, high = steve.seat.moment().outline
    assert low[2] > 2.8 and high[2] == 3 and low[1] < 81 + height < high[1]
    steve.press("hit")
    assert steve.test("block 0 81 2 air") and steve.test("block 0 81 3 dirt")


def test_a_sign_is_aimed_at_by_its_board_and_a_tall_plant_by_its_top(steve):
    steve.run("setblock 0 80 2 oak_sign")
    assert steve.aim_at(0.9, 80.9, 2.5) == "Oak Sign"
    steve.run("setblock 0 80 2 sugar_cane")
    assert steve.aim_at(0.5, 80.9, 2.5) == "Sugar Cane"


def test_a_double_jump_flies_only_in_creative_mode(steve, start):
    def double_jump():
        steve.press("jump", ticks=1)
        steve.press("jump", ticks=1)

    flying = "entity @p[nbt={abilities:{flying:1b}}]"
    double_jump()
    steve.box.step(20)
    assert steve.place[1] == 80
    steve.run("gamemode creative Steve")
    double_jump()
    steve.press("jump", ticks=10)
    height = steve.place[1]
    steve.press("stay_crouched", ticks=20)
    assert steve.place[1] == height > 84 and steve.test(flying)
    steve.press("sneak", ticks=20)
    assert steve.place[1] == 80 and not steve.test(flying)

    double_jump()
    steve.run("tp Steve 0.5 100 -15.5")
    steve.seat.controls.hold(frozenset({"forward"}))
    steve.box.step(50)
    before = steve.place[2]
    steve.box.step(5)
    assert 4 * (steve.place[2] - before) == pytest.approx(10.89, abs=0.1)  # the game's blocks a second
    steve.box.close()
    steve.box = start()
    steve.box.step(10)
    assert steve.place[1] == 100
    steve.run("gamemode survival Steve")
    steve.box.step(10)
    assert steve.place[1] < 98


def test_a_menu_moves_nothing_by_itself_and_closes_with_its_block(steve):
    steve.run("setblock 0 81 2 furnace", "item replace block 0 81 2 container.2 with iron_ingot 3")
    steve.press("use", ticks=5)
    assert steve.hud.menu.type == "furnace" and steve.count("iron_ingot") == 0
    steve.press("forward", ticks=5)
    assert steve.place[2] == 0.5
    steve.seat.controls.request(SlotClick(steve.hud.menu.number - 1, 2, 0, ClickType.PICKUP))
    assert steve.hud.menu.carried.amount == 0  # that click was for an earlier menu
    steve.click(2)
    steve.run("setblock 0 81 2 chest", "setblock 0 82 2 stone")
    assert steve.hud.menu is None and steve.test("items entity Steve hotbar.0 iron_ingot[count=3]")
    steve.press("use")
    assert steve.hud.menu is None and "keeps it shut" in steve.hud.lines[-1].text
    steve.run("setblock 0 82 2 air")
    steve.press("use", "sneak")
    assert steve.hud.menu is None


@pytest.mark.parametrize("way", ["leave", "die", "stop", "close the page"])
def test_the_items_on_the_cursor_and_in_the_grid_are_never_lost(steve, start, way):
    steve.run("give Steve dirt 5", "give Steve stick 2", "gamerule keepInventory true")
    steve.seat.controls.connect()
    steve.seat.controls.request("inventory")
    steve.click(36, 1, 37)
    assert not steve.test("items entity Steve container.* *")
    if way == "leave":
        steve.box.join("Steve").leave()
        steve.box.join("Steve")
    elif way == "die":
        steve.run("kill Steve")
        steve.seat.controls.request("respawn")
    elif way == "stop":
        steve.box.close()
        steve = Steve(start())
    else:
        steve.seat.controls.disconnect()
    assert steve.hud.menu is None
    for stack in ("dirt[count=5]", "stick[count=2]"):
        assert steve.test(f"items entity Steve hotbar.* {stack}")


def test_the_death_screen_waits_only_while_a_page_shows_it(steve):
    steve.seat.controls.connect()
    steve.run("kill Steve")
    steve.box.step(50)
    assert (steve.hud.death, steve.hud.health) == ("Steve died", 0) and not steve.box.join("Steve").use()
    steve.seat.controls.disconnect()
    steve.box.step()
    assert (steve.hud.death, steve.hud.health) == ("", 20)
    steve.seat.controls.connect()
    steve.run("gamerule doImmediateRespawn true", "kill Steve")
    assert (steve.hud.death, steve.hud.health) == ("", 20)
