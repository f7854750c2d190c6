"""Keyboard and mouse control of a player, checked with commands."""

import re

import pytest

from gymcraft.sandbox._player import FirstPersonView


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
    steve.run("item replace entity Steve inventory.2 with apple")
    before = steve.box.run("data get entity Steve Inventory").messages
    for slot, scroll, chosen, held in [(1, 0, 1, "Stick"), (0, -1, 8, ""), (None, 3, 2, "Lunch")]:
        steve.seat.controls.choose(slot, scroll)
        assert (steve.hud.chosen, steve.hud.held) == (chosen, held)
        assert steve.box.run("data get entity Steve Inventory").messages == before
    steve.press("row")
    steve.box.close()
    box = start()
    assert box.run("data get entity Steve SelectedItemSlot").result == 2
    assert "apple" in box.run("data get entity Steve SelectedItem").messages[0]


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
    said = [("title", "Hi"), ("death", "Steve died"), ("chat", "Steve died")]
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
