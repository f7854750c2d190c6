"""Playing on the page: menus, armour, air, flight and death."""

import re

import pytest
from playwright.sync_api import expect
from support.assisting import by_request, count, running
from support.browser import say
from support.world_view import Person, open_stage, open_view, tick_until

CHEST = "0 81 2"


@pytest.fixture
def game(tmp_path):
    with open_stage(
        tmp_path, by_request({"make it noon": [running("time set noon"), "It is noon."]})
    ) as game:
        yield game


@pytest.fixture
def steve(game, new_page):
    return Person(game.box, open_view(new_page, game, viewport={"width": 720, "height": 450}))


def run(box, *commands):
    for command in commands:
        assert box.run(command).ok, command


def test_from_empty_hands_to_an_iron_ingot(steve):
    box, keyboard = steve.box, steve.page.keyboard
    stones = [(x, y, z) for z in (0, 1) for x in (1, -1) for y in (81, 82, 80)]
    run(box, "fill -2 79 -2 2 82 6 bedrock", "fill -1 80 -1 1 82 1 air", "fill 0 80 2 0 81 3 stone")
    run(box, "fill -1 83 0 1 83 2 oak_leaves", "fill 0 80 1 0 82 1 oak_log", "setblock 0 81 4 iron_ore")
    run(box, *(f"setblock {x} {y} {z} stone" for x, y, z in stones))
    assert not box.run("execute if items entity Steve container.* *").ok

    for y in (81, 80, 82):
        steve.dig(0, y, 1)
    tick_until(box, lambda: count(box, "Steve", "oak_log") == 3, ticks=4)
    steve.open_inventory()
    steve.pick_up(steve.slot(36))
    steve.slot(1).click()
    steve.take(0, "Oak Planks")
    steve.put("Oak Planks", 1, 3)
    steve.take(0, "Stick")
    steve.put("Oak Planks", 1, 2, 3, 4)
    steve.take(0, "Crafting Table")
    steve.close()

    steve.place("crafting_table", 0, 80, -1)
    steve.open(0, 80, -1)
    steve.put("Oak Planks", 1, 2, 3)
    steve.put("Stick", 5, 8)
    steve.take(0, "Wooden Pickaxe")
    steve.close()
    steve.hold("wooden_pickaxe")
    for cell in stones:
        steve.dig(*cell)
    tick_until(box, lambda: count(box, "Steve", "cobblestone") >= 11, ticks=4)

    steve.open(0, 80, -1)
    steve.put("Cobblestone", 1, 2, 3)
    steve.put("Stick", 5, 8)
    steve.take(0, "Stone Pickaxe")
    steve.put("Cobblestone", 1, 2, 3, 4, 6, 7, 8, 9)
    steve.take(0, "Furnace")
    steve.close()
    steve.hold("stone_pickaxe")
    for cell in (0, 81, 2), (0, 80, 2), (0, 81, 3), (0, 80, 3):
        steve.dig(*cell)
    keyboard.down("w")
    tick_until(box, "entity @p[x=0.5,y=80,z=3.7,distance=..0.25]", ticks=4)
    keyboard.up("w")
    steve.dig(0, 81, 4)
    tick_until(box, "items entity Steve hotbar.* raw_iron", ticks=4)

    steve.place("furnace", 0, 80, 2)
    steve.open(0, 80, 2)
    steve.put("Raw Iron", 0)
    steve.put("Oak Planks", 1)
    box.step(100)
    expect(steve.page.get_by_role("progressbar", name="Progress")).to_have_attribute("aria-valuenow", "50")
    box.step(100)
    assert count(box, "Steve", "iron_ingot") == 0
    steve.take(2, "Iron Ingot")
    assert count(box, "Steve", "iron_ingot") == 1


@pytest.mark.firefox
def test_a_chest_offers_the_games_clicks(steve):
    box, page, keyboard = steve.box, steve.page, steve.page.keyboard
    run(box, f"setblock {CHEST} chest", f"item replace block {CHEST} container.0 with coal 40")
    run(box, """item replace entity Steve inventory.26 with bread[custom_name='"<b>Lunch"'] 2""")
    steve.open(0, 81, 2)
    assert count(box, "Steve", "coal") == 0
    steve.slot(53).hover()  # the last stack of the inventory
    expect(page.get_by_role("tooltip")).to_have_text("<b>Lunch")
    keyboard.press("q")
    keyboard.press("3")
    steve.expect_slots({53: "Empty", 56: "<b>Lunch ×1"})
    assert box.run("execute if items entity @e[type=item] contents bread").ok

    steve.slot(0).click(button="right")
    expect(page.locator(".menu-carried")).to_have_text("20")
    steve.drag([1, 2, 3])
    steve.expect_slots({0: "Coal ×20", 1: "Coal ×6", 3: "Coal ×6"})
    steve.slot(4).click(button="right")
    page.mouse.click(20, 300)  # beside the window
    expect(page.locator(".menu-carried img")).to_be_hidden()
    assert box.run("execute if items entity @e[type=item] contents coal[count=1]").ok
    steve.slot(1).dblclick()
    expect(page.locator(".menu-carried")).to_have_text("39")
    steve.slot(13).click()
    steve.expect_slots({0: "Empty", 13: "Coal ×39"})

    for key in ("g", "ArrowRight", "Enter", "ArrowLeft", "Shift+Enter"):
        keyboard.press(key)
    steve.expect_slots({13: "Empty", 14: "Coal ×20", 62: "Coal ×19"})
    keyboard.press("h")
    keyboard.press("Escape")  # closes only the chat
    steve.pick_up(steve.slot(14))
    steve.close("Escape")
    assert count(box, "Steve", "coal") == 39

    run(box, f"setblock {CHEST} stonecutter", "give Steve stone 3")
    steve.open(0, 81, 2)
    steve.put("Stone", 0)
    page.get_by_role("button", name="Stone Slab ×2").click()
    steve.take(1, "Stone Slab")
    assert count(box, "Steve", "stone_slab") == 2


def test_armour_air_flight_and_death(steve):
    box, page, keyboard = steve.box, steve.page, steve.page.keyboard
    armor, air = (page.get_by_role("img", name=re.compile(f"^{name} ")) for name in ("Armour", "Air"))
    expect(armor.or_(air)).to_have_count(0)
    run(box, "give Steve iron_chestplate", "give Steve iron_helmet")
    keyboard.press("g")
    tick_until(box, "items entity Steve armor.chest iron_chestplate")
    steve.open_inventory()
    steve.take(37, "Iron Helmet")
    steve.close()
    expect(armor).to_have_accessible_name("Armour 8 of 20")
    run(box, "fill -1 80 -1 1 82 1 glass", "fill 0 80 0 0 81 0 water")
    box.step(160)
    expect(air).to_have_accessible_name("Air 10 of 20")

    run(box, "tp Steve 5 80 5", "gamemode creative Steve")
    box.step(2)
    for _ in range(2):
        keyboard.press("Space")
        page.wait_for_timeout(300)
        box.step(3)
    tick_until(box, "entity @p[nbt={abilities:{flying:1b}}]")

    run(box, "gamemode survival Steve", "kill Steve")
    expect(page.locator(".view-death")).to_contain_text("You died!Steve died")
    say(page, "make it noon")
    expect(page.locator("#chat")).to_contain_text("It is noon.")
    assert box.run("time query daytime").result == 6000
    keyboard.press("Escape")
    box.step(40)
    assert box.run("data get entity Steve Health").result == 0
    page.get_by_role("button", name="Respawn").click()
    expect(page.locator(".view-death")).to_be_hidden()
    assert box.run("data get entity Steve Health").result == 20
    run(box, "kill Steve")
    expect(page.locator(".view-death")).to_be_visible()
    page.close()
    tick_until(box, "entity @p[nbt={Health:20f}]")
