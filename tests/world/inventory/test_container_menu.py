"""The game's rules for clicks in a menu."""

import random
from collections import Counter

import pytest
from support.playground import short

from gymcraft.sandbox import Sandbox
from gymcraft.world.inventory.container_menu import OUTSIDE, ClickType, ContainerMenu

PICKUP, QUICK_MOVE, SWAP, CLONE, THROW, QUICK_CRAFT, PICKUP_ALL = ClickType
BLOCK = (0, 80, 2)


class Screen:
    """Steve's open menu. The sandbox's thread is idle between two commands."""

    def __init__(self, box, block=None, *items):
        self.box, self.level = box, box._server.level
        ContainerMenu(self.level, self.level.body(), None).close()
        for command in [
            "clear Steve",
            "gamemode survival Steve",
            "setblock 0 80 2 air",
            "kill @e[type=item]",
        ]:
            box.run(command)
        assert not block or box.run(f"setblock 0 80 2 {block}").ok
        for slot, item in enumerate(items):
            assert box.run(f"item replace entity Steve hotbar.{slot} with {item}").ok
        self.menu = ContainerMenu(self.level, self.level.body(), BLOCK if block else None)

    def click(self, slot, button=0, click_type=PICKUP):
        self.menu.clicked(slot, button, click_type)

    def drag(self, slots, kind=0):
        for stage, slot in [(0, OUTSIDE), *((1, slot) for slot in slots), (2, OUTSIDE)]:
            self.click(slot, kind << 2 | stage, QUICK_CRAFT)

    def shown(self):
        stacks = {number: slot.stack for number, slot in enumerate(self.menu.slots)}
        stacks["cursor"] = self.menu.carried
        return {key: f"{self._name(stack.item)} {stack.count}" for key, stack in stacks.items() if stack.item}

    def dropped(self):
        return self._count(self.level.entity_rows()["stack"])

    def everything(self):
        return self.dropped() + self._count(self.level.container_rows()["slots"].ravel())

    def _count(self, stacks):
        found = Counter()
        for item, count in stacks[["item", "count"]].tolist():
            found[self._name(item)] += count
        return +found

    def _name(self, item):
        return short(self.level.rules.items[item].name)


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("world"), port=0, seed=1, size=32, realtime=False) as box:
        for command in ["fill -6 79 -6 6 79 6 stone", "fill -6 80 -6 6 84 6 air", "tp Steve 0.5 80 0.5 0 0"]:
            box.run(command)
        yield box


def test_left_and_right_clicks_take_put_and_exchange(box):
    screen = Screen(box, None, "dirt 7", "stone 64")
    screen.click(36, 1)
    assert screen.shown() == {36: "dirt 3", 37: "stone 64", "cursor": "dirt 4"}
    screen.click(9, 1)
    screen.click(37)
    assert screen.shown() == {9: "dirt 1", 36: "dirt 3", 37: "dirt 3", "cursor": "stone 64"}
    screen.click(5)
    screen.click(OUTSIDE, 1)
    assert screen.shown()["cursor"] == "stone 63"
    assert screen.dropped() == {"stone": 1}


def test_a_shift_click_crafts_as_often_as_it_can_into_the_end_of_the_hotbar(box):
    screen = Screen(box, None, "oak_log 20")
    screen.click(36)
    screen.click(1)
    assert screen.shown() == {0: "oak_planks 4", 1: "oak_log 20"}
    screen.click(0, 1)
    screen.click(0)
    assert screen.shown()["cursor"] == "oak_planks 8"
    screen.click(0, 0, QUICK_MOVE)
    assert screen.shown() == {44: "oak_planks 64", 43: "oak_planks 8", "cursor": "oak_planks 8"}


def test_a_drag_fills_a_grid_and_closing_gives_the_rest_back(box):
    screen = Screen(box, "crafting_table", "cobblestone 19")
    screen.click(37)
    screen.drag([1, 2, 3, 4, 6, 7, 8, 9, 0])
    assert (screen.shown()[0], screen.shown()[9]) == ("furnace 1", "cobblestone 2")
    screen.click(0, 3, SWAP)
    screen.menu.close()
    assert screen.shown() == {37: "cobblestone 11", 40: "furnace 1"}


def test_a_shift_click_puts_armour_on_and_sorts_a_furnaces_items(box):
    screen = Screen(box, None, "iron_boots", "shield", "iron_boots")
    for slot in (36, 37, 38):
        screen.click(slot, 0, QUICK_MOVE)
    assert screen.shown() == {8: "iron_boots 1", 45: "shield 1", 9: "iron_boots 1"}
    screen = Screen(box, "furnace", "coal 2", "raw_iron 3", "dirt")
    for slot in (30, 31, 32):
        screen.click(slot, 0, QUICK_MOVE)
    assert screen.shown() == {0: "raw_iron 3", 1: "coal 2", 3: "dirt 1"}
    box.step(250)
    assert screen.menu.data == [1351, 1600, 50, 200]
    screen.click(3)
    screen.click(2)
    assert (screen.shown()[2], screen.shown()["cursor"]) == ("iron_ingot 1", "dirt 1")


def test_a_double_click_gathers_from_the_small_stacks_first(box):
    screen = Screen(box, "chest", "dirt 64", "dirt 5", "dirt 10")
    screen.click(55, 0, QUICK_MOVE)
    screen.click(56)
    screen.click(56, 0, PICKUP_ALL)
    assert screen.shown() == {54: "dirt 15", "cursor": "dirt 64"}


def test_a_stonecutter_cuts_what_was_chosen(box):
    screen = Screen(box, "stonecutter", "stone 2")
    screen.click(29, 0, QUICK_MOVE)
    results = [short(screen.level.rules.items[each.result].name) for each in screen.menu.buttons()]
    screen.menu.click_button(results.index("stone_slab"))
    screen.click(1, 0, QUICK_MOVE)
    assert screen.shown() == {37: "stone_slab 4"}


def test_only_creative_mode_clones(box):
    screen = Screen(box, None, "dirt")
    screen.click(36, 2, CLONE)
    assert "cursor" not in screen.shown()
    box.run("gamemode creative Steve")
    screen.click(36, 2, CLONE)
    assert screen.shown() == {36: "dirt 1", "cursor": "dirt 64"}


def test_commands_reach_the_cursor_and_the_grid(box):
    screen = Screen(box, None, "dirt 3")
    screen.click(36)
    screen.click(4, 1)
    assert box.run("execute if items entity Steve player.cursor dirt").result == 2
    assert box.run("execute if items entity Steve player.crafting.3 dirt").result == 1
    assert box.run("clear Steve").result == 3
    assert screen.shown() == {}


def test_a_chest_that_was_replaced_takes_nothing(box):
    screen = Screen(box, "chest", "diamond")
    box.run("setblock 0 80 2 air")
    box.run("setblock 0 80 2 chest")
    screen.click(54, 0, QUICK_MOVE)
    assert not screen.menu.still_valid()
    assert screen.shown() == {54: "diamond 1"}


@pytest.mark.parametrize("block", [None, "chest", "furnace", "crafting_table", "shulker_box"])
def test_no_clicks_make_or_lose_an_item(box, block):
    items = [
        "dirt 64",
        "dirt 9",
        "ender_pearl 16",
        "iron_helmet",
        "carved_pumpkin 5",
        "lava_bucket",
        "shield",
    ]
    screen, rng = Screen(box, block, *items), random.Random(1)
    before, seen = screen.everything(), set()
    for _ in range(3000):
        filled = [key for key in screen.shown() if key != "cursor"]
        slot = rng.choice([rng.randrange(-1, 70), rng.randrange(10), rng.choice(filled)])
        if rng.random() < 0.1:
            screen.drag(rng.sample(range(46), rng.randint(1, 5)), rng.randrange(4))
        else:
            screen.click(
                slot, rng.choice([0, 0, 1, 1, 2, 5, 40, 99]), rng.choice([*set(ClickType) - {THROW}])
            )
        seen.add(str(screen.shown()))
        assert all(each.stack.count <= each.max_stack_size(each.stack) for each in screen.menu.slots)
    screen.menu.close()
    assert screen.everything() == before
    assert len(seen) > 300
